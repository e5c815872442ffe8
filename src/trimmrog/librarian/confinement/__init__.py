"""The boundary: an agent's program may write to its draft and to throw-away folders only."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.librarian.confinement.config import PROGRAMS, lend_config
from trimmrog.librarian.task import Task
from trimmrog.system import sandboxes


class UnconfinedError(TrimmrogError):
    """The agent was not started, because nothing would keep it inside its draft."""


@dataclass(frozen=True)
class Confined:
    command: list[str]
    """To be run in the draft."""
    env: dict[str, str]
    temporary: Path
    config: Path


def describe(agent: str) -> tuple[str | None, str]:
    """Name what would confine this agent here, or None, and explain it in a line."""
    if agent not in PROGRAMS:
        return "tools", "It runs no program, and its tools write only to the draft."
    if PROGRAMS[agent].own_sandbox:
        return agent, "Its own sandbox lets commands write only to the draft."
    method, explanation = sandboxes.choose()
    return (method.name if method else None), explanation


@contextmanager
def confine(
    agent: str, command: list[str], env: dict[str, str], task: Task, allow_unconfined: bool
) -> Iterator[Confined]:
    """Yield the command line and environment that run `command` inside the boundary.

    End the program before leaving the block: its temporary and config folders are deleted then.
    """
    _refuse_overlap(task)
    program = PROGRAMS[agent]
    method = None
    if not program.own_sandbox:
        method, explanation = sandboxes.choose()
        if method is None and not allow_unconfined:
            raise UnconfinedError(explanation)
    # New folders for each run, so that a repair run inherits only what is handed to it.
    with tempfile.TemporaryDirectory(dir=task.scratch, ignore_cleanup_errors=True) as private:
        temporary, config = (Path(private).resolve() / part for part in ("tmp", "config"))
        temporary.mkdir()
        config.mkdir()
        if method:
            command = method.wrap(command, [task.draft.resolve(), temporary, config])
        moved = dict.fromkeys(("TMPDIR", *program.temporary_variables), str(temporary))
        with lend_config(program, env, config):
            yield Confined(
                command, env | moved | {program.variable: str(config)}, temporary, config
            )


def _refuse_overlap(task: Task) -> None:
    # A sandbox grants whole trees. The rest of the scratch folder is not granted.
    draft, scratch = task.draft.resolve(), task.scratch.resolve()
    for path in (*task.protected, task.code_copy):
        kept = path.resolve()
        for place in (draft, scratch):
            if place.is_relative_to(kept) or (place == draft and kept.is_relative_to(draft)):
                raise UnconfinedError(
                    f"The agent would write in {place}, which overlaps {path}. "
                    "Keep the knowledge root and TMPDIR outside the watched repository."
                )
