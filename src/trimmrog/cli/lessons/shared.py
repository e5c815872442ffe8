"""What the subcommands of `lessons` have in common."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.common import conclude, warn
from trimmrog.lessons.read.lesson import IMPORTANCE_MARKS, IMPORTANCES, STATUS_MARKS, TYPES, Lesson
from trimmrog.lessons.read.page import one_line
from trimmrog.lessons.read.store import Store, find_root
from trimmrog.lessons.write.materialize import Applied

MAX_DAMAGE_WARNINGS = 5
TYPE = click.Choice(TYPES, case_sensitive=False)
IMPORTANCE = click.Choice(IMPORTANCES, case_sensitive=False)
force_option = click.option(
    "--force", is_flag=True, help="Overwrite a file that exists, and keep a backup."
)


def open_store(repo: Path) -> Store:
    """The store of the project that holds `repo`. Warns of what it cannot use."""
    store = Store(find_root(repo))
    index = store.read_index()
    damaged, unused = index.damaged, store.unused_pages(index)
    for fault in damaged[:MAX_DAMAGE_WARNINGS]:
        warn(f"{store.index_path}: {fault}. It is kept but not used; mend or delete it.")
    if len(damaged) > MAX_DAMAGE_WARNINGS:
        warn(f"{len(damaged) - MAX_DAMAGE_WARNINGS} more; `lessons stats --json` lists them all.")
    for fault in unused[:MAX_DAMAGE_WARNINGS]:
        warn(f"{fault}. Until then the lesson has the text of the index.")
    if len(unused) > MAX_DAMAGE_WARNINGS:
        warn(f"{len(unused) - MAX_DAMAGE_WARNINGS} more; `trimmrog doctor` lists them all.")
    return store


def headline(lesson: Lesson) -> str:
    marks = f"{STATUS_MARKS[lesson.status]} {IMPORTANCE_MARKS[lesson.importance]}"
    flags = " (unreviewed)" * lesson.unreviewed + " (saved elsewhere)" * lesson.from_clone
    return f"{marks} {lesson.id} [{lesson.type}] {one_line(lesson.title)}{flags}"


def report(
    lesson: Lesson, lines: list[str], as_json: bool, applied: Applied | None = None, **extra: object
) -> None:
    """Say what was done to one lesson."""
    if applied:
        lesson = applied.lesson
        extra |= {"path": applied.path, "backup": applied.backup or None}
        extra["unchanged"] = applied.unchanged
        done = (
            f"{applied.path} already has this content."
            if applied.unchanged
            else f"Wrote {applied.path}"
        )
        lines = [*lines, f"{STATUS_MARKS['written']} {done}"]
        if applied.backup:
            lines.append(f"What it held before is in {applied.backup}")
        if lesson.from_clone:
            lines.append("This lesson was saved elsewhere. Read the file before you run it.")
    conclude(as_json, {**lesson.as_json(), **extra, "message": "\n".join(lines)}, *lines)
