"""What the subcommands of `lessons` have in common."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.common import choice, conclude, warn_of
from trimmrog.lessons.read.lesson import (
    IMPORTANCE_MARKS,
    IMPORTANCES,
    OPTIONAL_SECTIONS,
    STATUS_MARKS,
    TYPES,
    Lesson,
    string,
)
from trimmrog.lessons.read.page import one_line
from trimmrog.lessons.read.store import Store, find_root
from trimmrog.lessons.recall.search import occasions_in
from trimmrog.lessons.write.materialize import Applied

TYPE, IMPORTANCE = choice(TYPES), choice(IMPORTANCES)
force_option = click.option(
    "--force", is_flag=True, help="Overwrite a file that exists, and keep a backup."
)


def open_store(repo: Path) -> Store:
    """The store of the project that holds `repo`. Warns of what it cannot use."""
    store = Store(find_root(repo))
    index = store.read_index()
    kept = "It is kept but not used; mend or delete it."
    damaged = [f"{store.index_path}: {fault}. {kept}" for fault in index.damaged]
    warn_of(damaged, "{} more; `lessons stats --json` lists them all.")
    meanwhile = "Until then the lesson has the text of the index."
    unused = [f"{fault}. {meanwhile}" for fault in store.unused_pages(index)]
    warn_of(unused, "{} more; `trimmrog doctor` lists them all.")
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


def idle_when(lesson: Lesson) -> list[str]:
    """A warning, if no prompt can ever meet its `when`."""
    if not lesson.when or occasions_in(lesson.when):
        return []
    return [
        "Its --when has only words such as `always` or `add`, so no prompt will match it. "
        "Name the task or the symptom, with `trimmrog lessons edit ID --when TEXT`."
    ]


def facts(lesson: Lesson, repeated: Lesson | None = None) -> list[tuple[str, str]]:
    """What a reviewer is told of a lesson, in pi's panel and in trimmrog's."""
    where = "none"
    if target := lesson.target:
        how = [string(target, "targetType"), string(target, "action")]
        how.append("executable" if target.get("executable") is True else "")
        where = f"{string(target, 'targetPath')} ({', '.join(filter(None, how))})"
    known = {
        "type": f"{lesson.type}, {lesson.importance} importance",
        "source": lesson.source + (", came with a clone" if lesson.from_clone else ""),
        "repeats": f"{repeated.id}, {one_line(repeated.title)}" if repeated else "",
        "tags": ", ".join(lesson.tags),
        "when": lesson.when,
        "about": ", ".join([*lesson.files, *lesson.symbols]),
        "target": where,
        "id": lesson.id,
    }
    return [(label, value) for label, value in known.items() if value]


def sections(lesson: Lesson) -> list[tuple[str, str]]:
    return [(n.capitalize(), text) for n in OPTIONAL_SECTIONS if (text := lesson.section(n))]
