"""Can every lesson be read, and is trimmrog alone in writing them?"""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.cli.checks.common import Finding, Subject, failure, note, ok
from trimmrog.hosts.install import old_extension
from trimmrog.lessons.read.store import FOLDER, Store
from trimmrog.text import counted, listed


def check(subject: Subject) -> Iterator[Finding]:
    store = Store(str(subject.root))
    lessons = store.load()
    for fault in (unused := store.unused_pages(store.read_index())):
        cause, _, fix = fault.rpartition(". ")
        yield failure(f"{cause}.", f"{fix}.")
    if store.damaged:
        count = counted(len(store.damaged), "damaged line")
        yield failure(
            f"{FOLDER}/index.jsonl has {count}: {listed(store.damaged)}.",
            "They are kept but not used. Make each one JSON object again, or delete it.",
        )
    elif lessons and not unused:
        yield ok(f"{counted(len(lessons), 'lesson')} can be read.")
    if waiting := sum(lesson.unreviewed for lesson in lessons):
        yield note(f"To review: {counted(waiting, 'lesson')}.", "Run `trimmrog lessons review`.")
    for warning in old_extension.warnings(subject.root):
        yield failure(warning, old_extension.FIX)
