"""Can a snapshot be saved before an agent's context is compacted?"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from trimmrog.cli.checks.finding import Finding, failure, note, ok
from trimmrog.cli.checks.subject import Subject
from trimmrog.hosts.compaction import SNAPSHOT
from trimmrog.repo.state import STATE_FOLDER
from trimmrog.system.files import read_regular


def check(subject: Subject) -> Iterator[Finding]:
    path, shown = subject.state / SNAPSHOT, f"{STATE_FOLDER}/{SNAPSHOT}"
    if subject.state.is_dir() and not os.access(subject.state, os.W_OK):
        yield failure(f"{shown} cannot be written.", f"Make {STATE_FOLDER}/ writable.")
    elif (start := read_regular(path, 1)) is None:
        yield note("None was taken yet.", "A compaction takes one, as does `trimmrog snapshot`.")
    elif not start:
        yield failure(f"{shown} is empty.", "Run `trimmrog snapshot`.")
    else:
        taken = time.strftime("%Y-%m-%d %H:%M", time.localtime(path.stat().st_mtime))
        yield ok(f"{shown} was taken at {taken}.")
