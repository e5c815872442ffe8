"""Are the coding agents on this machine wired to trimmrog?"""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.cli.checks.finding import Finding, failure, note, ok
from trimmrog.cli.checks.subject import Subject
from trimmrog.hosts.install import HOSTS, inspect
from trimmrog.shards.brief_store import is_ours


def check(subject: Subject) -> Iterator[Finding]:
    statuses = [status for status in inspect(subject.root) if status.wired or status.problem]
    if not statuses:
        fix = f"`trimmrog init --host {'|'.join(HOSTS)}` wires one."
        yield note("No coding agent was found.", fix)
    for status in statuses:
        title = HOSTS[status.name].title
        yield failure(status.problem, status.fix) if status.problem else ok(f"{title} is wired.")
        if status.note:
            yield note(f"{title}: {status.note}")
    if any(status.wired for status in statuses) and not is_ours(str(subject.root)):
        message = "The hooks stay silent, as no briefs were made in this copy of the repository."
        yield failure(message, "Run `trimmrog analyze`.")
