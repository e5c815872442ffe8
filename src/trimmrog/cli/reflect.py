"""`trimmrog reflect`: one cycle of the librarian."""

from __future__ import annotations

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trimmrog.cli.common import conclude, json_option, print_json, repo_option, say, tell, warn
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import load_settings
from trimmrog.text import counted

if TYPE_CHECKING:
    from trimmrog.librarian.cycle import Outcome
    from trimmrog.librarian.work import Work

# Coding agents and build servers may well give their commands a terminal.
_UNATTENDED = ("CI", "CLAUDECODE", "CURSOR_AGENT", "GEMINI_CLI", "AI_AGENT", "TRIMMROG_IN_CYCLE")
_UNATTENDED_PREFIXES = ("CODEX_", "PI_")
# People keep these in their own shell's profile.
_OWN_SETTINGS = ("CODEX_HOME", "CODEX_API_KEY", "PI_CODING_AGENT_DIR", "PI_OFFLINE")


@click.command()
@click.argument("words", nargs=-1, metavar="[now [NOTE]... | resume]")
@click.option("--automatic", is_flag=True, hidden=True)
@repo_option
@json_option
def command(words: tuple[str, ...], automatic: bool, repo: Path, as_json: bool) -> None:
    """Bring the wiki and the canvas up to date.

    Runs if the followed branch has moved. With `now` it runs in any case, and the agent goes on
    with its outline, or does what a NOTE asks. `resume` clears the breakers that have paused it.
    """
    if words[:1] == ("resume",) and words[1:]:
        raise click.UsageError("`resume` takes no note. A note follows `now`.")
    if words and words[0] not in ("now", "resume"):
        raise click.UsageError(
            f"Expected `now`, not {words[0]!r}. A note follows `now`; `resume` clears the breakers."
        )
    from trimmrog.librarian import cycle

    root = find_root(repo)
    settings = load_settings(root)
    if words == ("resume",):
        folder = cycle.resume(root, settings, _say_waiting)
        line = "The breakers are cleared. `trimmrog reflect` takes up where the agent left off."
        conclude(as_json, {"resumed": True, "folder": folder}, line)
        return
    note = " ".join(words[1:]).strip()
    trigger: cycle.Trigger = "commit" if automatic else "now" if words else "reflect"
    outcome = cycle.reflect(root, settings, trigger, note, _is_attended(), _say_waiting)
    if note and settings.agent == "none":
        warn("No agent is configured, so the note was not used.")
    if outcome.mapped:
        warn(*outcome.mapped.warnings)
    is_skipped = outcome.row is not None and outcome.row.stop == "skipped"
    if outcome.row and is_skipped:
        warn(f"The agent was not run. {outcome.row.detail}")
    if outcome.work:
        _warn_of(outcome.work)
    if outcome.outline:
        warn(*map(str, outcome.outline.problems))
    if as_json:
        print_json(_report(outcome))
    else:
        _tell(outcome)
    if (outcome.work and not outcome.work.is_clean) or (is_skipped and words):
        raise click.exceptions.Exit(1)


def _is_attended() -> bool:
    names = (name for name, value in os.environ.items() if value and name not in _OWN_SETTINGS)
    is_called = any(name in _UNATTENDED or name.startswith(_UNATTENDED_PREFIXES) for name in names)
    return not is_called and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def _say_waiting() -> None:
    tell("Another cycle is running. Waiting for it to end…", err=True)


def _report(outcome: Outcome) -> dict[str, object]:
    from trimmrog.knowledge.changes import records

    mapped, row = outcome.mapped, outcome.row
    report: dict[str, object] = {"ran": mapped is not None, "folder": outcome.folder}
    report |= {"tip": outcome.tip, "commit": None, "retry_at": outcome.retry_at}
    if mapped and row:
        changes = None if mapped.changes is None else records.as_json(mapped.changes)
        report |= asdict(mapped) | {"changes": changes}
        report |= {"stop": row.stop, "flags": row.flags, "detail": row.detail}
        report["agent"] = asdict(outcome.work) if outcome.work else None
        if plan := outcome.outline:
            waiting = [item.page for item in plan.waiting]
            report["outline"] = {
                "pages": len(plan.items),
                "written": plan.written,
                "waiting": waiting,
            }
    return report


def _warn_of(work: Work) -> None:
    if work.stop != "done":
        warn(work.detail or f"The agent's run ended early: {work.stop}.")
    for attempt in work.boundary:
        warn(f"The agent tried to reach outside its draft: {attempt}")
    for finding in work.findings:
        warn(f"Not committed: {finding}")
    for name in work.dropped:
        warn(f"{name} is not the agent's to write, so its version was discarded.")
    for name in work.kept:
        warn(f"You have changed {name}, so the agent's version was discarded.")


def _tell(outcome: Outcome) -> None:
    mapped, work, tip = outcome.mapped, outcome.work, outcome.tip[:7]
    if mapped is None:
        say(f"The knowledge is at {tip} already. `trimmrog reflect now` runs a cycle anyway.")
        return
    for part in (mapped, work):
        if part and part.commit:
            say(f"Committed {part.commit[:7]} in {outcome.folder}: {part.subject}")
    if not (mapped.commit or work):
        say(f"Nothing to change in {outcome.folder} at {tip}.")
    if mapped.revised:
        stale = f", marking {counted(mapped.stale, 'citation')} stale" if mapped.stale else ""
        pages = counted(len(mapped.revised), "written page")
        say(f"Revised {pages}{stale}. `trimmrog check` lists what still needs a look.")
    if work:
        cost = "an unknown cost" if work.spend.dollars is None else f"${work.spend.dollars:.2f}"
        result = "" if work.commit else ", and nothing of its work was committed"
        result = ", and changed nothing" if work.is_clean and not work.commit else result
        say(f"The agent used {counted(work.spend.tokens, 'token')} for {cost}{result}.")
    elif outcome.row and outcome.row.stop == "idle":
        say("Nothing new for the agent. `trimmrog reflect now NOTE` wakes it all the same.")
    if (plan := outcome.outline) and (work or plan.is_open):
        onward = " `trimmrog reflect now` goes on with it." * plan.is_open
        say(f"The outline: {plan}.{onward}")
