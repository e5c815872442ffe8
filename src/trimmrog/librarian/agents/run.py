"""Run the chosen agent on a task. A new command-line agent is a module and a line in `PROGRAMS`."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from trimmrog.errors import TrimmrogError
from trimmrog.librarian import confinement
from trimmrog.librarian.agents import api, claude, codex, paths, pi, process, session
from trimmrog.librarian.agents.mailbox import Mailbox
from trimmrog.librarian.agents.stream import Reader, passed_cap
from trimmrog.librarian.task import Run, Spend, Task
from trimmrog.repo.settings import Settings


class Adapter(Protocol):
    INSTALL: str
    ENVIRONMENT: dict[str, str]
    SESSIONS: str
    """Where in its config folder the program keeps conversations."""

    def arguments(self, task: Task, model: str | None, session: str | None) -> list[str]: ...
    def reader(self, task: Task) -> Reader: ...


PROGRAMS: dict[str, Adapter] = {"pi": pi, "claude": claude, "codex": codex}

MAX_REFUSALS = 20
REFUSAL_CHARACTERS = 300
DETAIL_CHARACTERS = 1000
_CAP_SETTINGS = {"dollars": "cycle_dollars", "tokens": "cycle_tokens", "time": "cycle_seconds"}
# These describe the caller's repository or conversation, and would mislead the agent.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "CLAUDECODE", "CLAUDE_PROJECT_DIR")
# These would keep the session out of the config folder.
_SESSION_VARIABLES = ("PI_CODING_AGENT_SESSION_DIR", "CLAUDE_CODE_SKIP_PROMPT_HISTORY")


def found_agents(protected: Sequence[Path] = ()) -> list[str]:
    """The agents whose program is on PATH, outside the `protected` folders. None is run."""
    return [name for name in PROGRAMS if _on_path(name, protected)]


def readiness(settings: Settings, protected: Sequence[Path] = ()) -> str:
    """Why the chosen agent cannot run, with the fix, or "" if nothing is known against it."""
    if settings.agent == "none":
        return ""
    if settings.agent not in PROGRAMS:
        return api.readiness(settings)
    try:
        _program(settings, protected)
    except TrimmrogError as error:
        return str(error)
    method, explanation = confinement.describe(settings.agent)
    return "" if method or settings.allow_unconfined else explanation


def run_agent(task: Task, settings: Settings, on_spend: Callable[[Spend], None]) -> Run:
    """Run the agent to its end or to a cap. `on_spend` is given this run's total so far."""
    if cap := "time" if task.caps.seconds <= 0 else passed_cap(Spend(), task.caps):
        run = Run(cap, Spend())
    elif settings.agent in PROGRAMS:
        run = _run_program(task, settings, on_spend)
    else:
        run = api.run(task, settings, on_spend)
    detail = _one_line(run.detail, DETAIL_CHARACTERS)
    if setting := _CAP_SETTINGS.get(run.stop):
        detail = (
            f"The agent was stopped at the cycle's cap on {run.stop}. "
            f"If the work needs more, raise the setting {setting}."
        )
    refused = dict.fromkeys(_one_line(line, REFUSAL_CHARACTERS) for line in run.refused)
    return replace(run, detail=detail, refused=tuple(refused)[:MAX_REFUSALS])


def _run_program(task: Task, settings: Settings, on_spend: Callable[[Spend], None]) -> Run:
    name = settings.agent
    adapter = PROGRAMS[name]
    try:
        program = _program(settings, task.protected)
    except TrimmrogError as error:
        return Run("missing", Spend(), detail=str(error))
    reader = adapter.reader(task)
    try:
        earlier = session.earlier(task)
        resumed = earlier.id if earlier else None
        command = [program, *adapter.arguments(task, settings.model, resumed)]
        env = _environment(task) | adapter.ENVIRONMENT
        with (
            confinement.confine(name, command, env, task, settings.allow_unconfined) as confined,
            closing(Mailbox(confined.temporary / "mailbox", task.ask)) as mailbox,
        ):
            if earlier:
                session.restore(earlier, confined.config)
            env = confined.env | mailbox.environment
            ended = process.follow(
                confined.command, env, task, reader, on_spend, mailbox.serve, resumed
            )
            session.keep(task, reader, confined.config, adapter.SESSIONS)
    except confinement.UnconfinedError as error:
        return Run("unconfined", Spend(), detail=str(error))
    except (TrimmrogError, OSError) as error:
        return Run("error", reader.spend, detail=f"{name} could not be run: {error}")
    stop = ended.cap or reader.stop or "error"
    detail = ""
    said = " ".join(reader.complaints)
    if resumed and reader.session != resumed and not ended.cap:
        stop, detail = "error", f"{name} failed: {session.CANNOT_GO_ON} {reader.error or said}"
    elif stop == "error":
        cause = reader.error or f"it exited with status {ended.status} unfinished. {said}"
        detail = f"{name} failed (check its login and model by running it yourself): {cause}"
    targets = (paths.real(path, task.draft) for path in reader.written)
    outside = [f"write to {path}" for path in targets if not paths.is_within(path, [task.draft])]
    refused = (*outside, *reader.refused)
    return Run(stop, reader.spend, reader.reply, detail, refused, _has_read(task, reader))


def _has_read(task: Task, reader: Reader) -> bool:
    code = task.code_copy.resolve()
    read = [path for p in reader.read if os.path.exists(path := paths.real(p, task.draft))]
    mentioned = [paths.real(word, task.draft) for word in reader.mentioned]
    is_searched_from_above = any(code.is_relative_to(path) for path in read)
    return is_searched_from_above or any(p.is_relative_to(code) for p in (*read, *mentioned))


def _on_path(name: str, protected: Sequence[Path]) -> str | None:
    found = shutil.which(name, path=paths.search_path(protected))
    return found if found and not paths.is_foreign(found, protected) else None


def _program(settings: Settings, protected: Sequence[Path]) -> str:
    name = settings.agent
    if settings.agent_path:
        if shutil.which(settings.agent_path):
            return str(settings.agent_path)
        raise TrimmrogError(
            f"agent_path is {settings.agent_path}, which is not a program. "
            f"Set it to the full path of {name}."
        )
    if found := _on_path(name, protected):
        return found
    cause = f"{name} is not on PATH"
    if foreign := shutil.which(name):
        cause = f"{foreign} is not run: it is inside the repository, or on a relative PATH entry"
    raise TrimmrogError(f"{cause}. Run `{PROGRAMS[name].INSTALL}`, or set agent_path.")


def _environment(task: Task) -> dict[str, str]:
    dropped = (*_INHERITED, *_SESSION_VARIABLES)
    return {name: value for name, value in os.environ.items() if name not in dropped} | {
        "PATH": paths.search_path(task.protected) or os.defpath,
        "PWD": str(task.draft),
        "TRIMMROG_IN_CYCLE": "1",
    }


def _one_line(text: str, characters: int) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= characters else f"{line[:characters]}…"
