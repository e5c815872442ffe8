"""The checks of `trimmrog doctor`. To add an area, add a function and a row in `AREAS`.

A check only reads.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from msgspec import DecodeError

from trimmrog.cli.checks import cache, hosts, leftovers, lessons, librarian, shards, sources
from trimmrog.cli.checks.common import Finding, Subject, cause_and_fix, failure, note, ok
from trimmrog.errors import TrimmrogError
from trimmrog.hosts import guests
from trimmrog.repo import STATE_FOLDER
from trimmrog.repo.settings import load_settings

Check = Callable[[Subject], Iterator[Finding]]

AREAS: Mapping[str, Check] = {
    "daemon": shards.daemon,
    "shards": shards.shards,
    "sources": sources.sources,
    "manifests": sources.manifests,
    "hooks": hosts.hooks,
    "snapshot": hosts.snapshot,
    "packaging": shards.packaging,
    "knowledge": librarian.knowledge,
    "agent": librarian.agent,
    "confinement": librarian.boundary,
    "breakers": librarian.breakers,
    "cycles": librarian.cycles,
    "lessons": lessons.check,
    "cache": cache.check,
    "leftovers": leftovers.check,
}
BEFORE_INIT = ("shards", "lessons", "leftovers")
"""Where nothing is mapped, the other areas would only list what `init` is about to do."""


def examine(root: Path) -> list[tuple[str, Finding]]:
    """Run every check, and return each finding with its area."""
    try:
        settings = load_settings(root)
    except TrimmrogError as error:
        fix = "Correct or remove that setting."
        found = [failure(line, fix) for line in str(error).split("\n")]
        found.append(note("The other checks need the settings, and were not run."))
        return [("settings", finding) for finding in found]
    findings = [("settings", ok(f"They are valid. The layout is {settings.layout}."))]
    with ExitStack() as stack:
        subject = Subject(root, settings, stack)
        before = (*BEFORE_INIT, "hooks") if guests.main_of(str(root)) else BEFORE_INIT
        for area in AREAS if os.path.lexists(subject.state) else before:
            findings += [(area, finding) for finding in _guarded(AREAS[area], subject)]
    return findings


def _guarded(check: Check, subject: Subject) -> Iterator[Finding]:
    """What stops one check is a failure, and does not stop the others."""
    try:
        yield from check(subject)
    except TrimmrogError as error:
        yield failure(*cause_and_fix(str(error)))
    except OSError as error:
        yield failure(str(error), "Check that the path is there and that you may read it.")
    except (sqlite3.DatabaseError, DecodeError) as error:
        fix = f"Delete {STATE_FOLDER}/*.db, then run `trimmrog analyze`."
        yield failure(f"The index is damaged: {error}.", fix)
