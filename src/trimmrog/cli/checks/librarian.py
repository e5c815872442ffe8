"""Checks of the knowledge folder, and of the librarian's agent, confinement and cycles."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import replace

from trimmrog.cli.checks.common import Finding, Subject, cause_and_fix, failure, note, ok
from trimmrog.knowledge.folder import find, followed, history
from trimmrog.librarian import confinement, log, running
from trimmrog.librarian.agents.run import found_agents, readiness
from trimmrog.librarian.breakers import judge, read_state
from trimmrog.librarian.builtin import JOURNALS
from trimmrog.text import counted

INIT = "Run `trimmrog init`."
REFLECT = "Run `trimmrog reflect`."
REFLECT_NOW = "Run `trimmrog reflect now`."
EXAMINED_ROWS = 20


def knowledge(subject: Subject) -> Iterator[Finding]:
    """Is the knowledge folder there, whole and current?"""
    root, settings = subject.root, subject.settings
    folder = find(root, settings)
    if folder is None:
        yield failure(f"{settings.knowledge_root} has no folder for this repository.", INIT)
        return
    if copies := [path.name for path in folder.copies()]:
        yield note(f"{folder.path} is in use, and not the copies beside it", paths=copies)
    if (folder.path / ".git").exists():
        history.require_at_rest(folder.path)
    manifest = folder.manifest()
    branch, tip = followed(root, settings, manifest.branch)
    if not os.access(folder.path, os.W_OK):
        yield failure(f"{folder.path} is not writable.", "Give yourself write permission there.")
    elif not (folder.path / ".git").exists():
        yield failure(f"{folder.path} has lost its git history.", REFLECT)
    elif gone := [name for name in manifest.generated if not os.path.lexists(folder.path / name)]:
        lacking = counted(len(gone), "generated file")
        yield failure(f"{folder.path} lacks {lacking}", REFLECT_NOW, gone)
    elif damaged := [journal.name for journal in JOURNALS if journal.is_damaged(folder.path)]:
        yield failure(f"{folder.path} has a damaged record of its last cycle", REFLECT, damaged)
    elif folder.mapped() != tip:
        yield note(f"{folder.path} does not describe the tip of {branch or 'HEAD'} yet.", REFLECT)
    else:
        yield ok(f"{folder.path} describes {branch or 'HEAD'} at {tip[:7]}.")


def agent(subject: Subject) -> Iterator[Finding]:
    settings = subject.settings
    if settings.agent == "none":
        choices = "|".join([*found_agents([subject.root]), "api"])
        fix = f"`trimmrog init --agent {choices}` adds one, which spends money."
        yield note("None is set, so only the built-in librarian writes.", fix)
    # Confinement has a check of its own.
    elif problem := readiness(replace(settings, allow_unconfined=True), [subject.root]):
        yield failure(*cause_and_fix(problem))
    else:
        yield ok(f"{settings.agent} is set up. Its model and login were not tried.")


def boundary(subject: Subject) -> Iterator[Finding]:
    settings = subject.settings
    if settings.agent == "none":
        return
    method, explanation = confinement.describe(settings.agent)
    if method:
        yield ok(explanation)
    elif settings.allow_unconfined:
        fix = "`trimmrog config allow_unconfined false` stops that."
        yield note(f"The agent runs unconfined, and can write wherever you can. {explanation}", fix)
    else:
        fix = "Mend that, or accept the risk with `trimmrog config allow_unconfined true`."
        yield failure(f"Nothing can confine the agent, so it does not run. {explanation}", fix)


def breakers(subject: Subject) -> Iterator[Finding]:
    root, settings, now = subject.root, subject.settings, time.time()
    if settings.agent == "none" or not (folder := find(root, settings)):
        return
    state = read_state(folder.path, now)
    verdict = judge(state, settings, followed(root, settings, folder.manifest().branch)[1], now)
    if verdict.run:
        spent = f"${state.spent(now):.2f} of ${settings.hourly_dollars:.2f}"
        yield ok(f"None has tripped. Automatic cycles spent {spent} in the last hour.")
    else:
        # What lifts by itself is no failure.
        yield (note if verdict.retry_at else failure)(*cause_and_fix(verdict.reason))


def cycles(subject: Subject) -> Iterator[Finding]:
    if not (folder := find(subject.root, subject.settings)):
        return
    rows = [*log.recent(folder.path, EXAMINED_ROWS), running.killed(folder.path)]
    tried = [row for row in rows if row and row.stop != "skipped"]
    if not tried:
        return
    last, see = tried[-1], f"See {folder.path / log.FILE_NAME}."
    if last.failed and last.agent in (subject.settings.agent, "built-in"):
        step = (
            "That text was left out; to ask again,"
            if last.stop == "rejected"
            else "Mend that, then"
        )
        fix = f"{step} run `trimmrog reflect now`. {see}"
        yield failure(f"The last one failed (stop={last.stop}). {last.detail}".strip(), fix)
    elif failed := sum(row.failed for row in tried):
        yield note(f"{failed} of the last {counted(len(tried), 'cycle')} failed.", see)
    else:
        yield ok(f"No failure in the last {counted(len(tried), 'cycle')}.")
    if strayed := sum("boundary" in row.flags for row in tried):
        yield note(f"The agent tried to write outside its draft in {strayed} of them.", see)
