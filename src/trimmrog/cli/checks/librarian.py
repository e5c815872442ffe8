"""Can the agent run, is it confined, and how have its cycles gone?"""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace

from trimmrog.cli.checks.finding import Finding, cause_and_fix, failure, note, ok
from trimmrog.cli.checks.subject import Subject
from trimmrog.knowledge.folder import find, followed
from trimmrog.librarian import confinement, log, running
from trimmrog.librarian.agents.run import found_agents, readiness
from trimmrog.librarian.breakers import judge, read_state
from trimmrog.text import counted

EXAMINED_ROWS = 20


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
