"""Turning a lesson into its file."""

from __future__ import annotations

import difflib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read.lesson import Lesson, string
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write import targets
from trimmrog.lessons.write.writer import now, writing
from trimmrog.system.files import read_regular

MAX_DIFF_BYTES = 1_000_000


@dataclass(frozen=True)
class Applied:
    lesson: Lesson
    path: str
    """From the project's top, unless it is in the temp folder."""
    backup: str
    """A copy of what was overwritten, or ""."""
    unchanged: bool = False
    """The file already held this content."""


def _planned(store: Store, lesson: Lesson, to: str = "") -> tuple[Path, bytes]:
    if lesson.target is None:
        raise TrimmrogError(
            f"{lesson.id} has no target. Give it one with `trimmrog lessons materialize`."
        )
    content = string(lesson.target, "fileContent")
    if not content.strip():
        raise TrimmrogError(f"{lesson.id} has no file content. Save it again with some.")
    path = targets.resolve(store.root, to or string(lesson.target, "targetPath"))
    return path, content.encode(errors="replace")


def apply(store: Store, id: str, force: bool = False, to: str = "") -> Applied:
    """Write a lesson's target, or the path `to`, which becomes its target. This accepts it."""
    _planned(store, store.get(id), to)
    with writing(store) as writer:
        lesson = writer.get(id)
        path, data = _planned(store, lesson, to)
        target = dict(lesson.target or {})
        shown = target["targetPath"] = targets.portable(store.root, str(path))
        backup = ""
        if (present := read_regular(path, len(data) + 1)) not in (None, data):
            if not force and target.get("action") != "update":
                raise TrimmrogError(
                    f"{shown} already exists. To overwrite it and keep a backup, run "
                    f"`trimmrog lessons apply {lesson.id} --force`."
                )
            backup = writer.back_up(str(path))
        if present != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            writer.write(str(path), data, theirs=True)
        if target.get("executable") is True:
            mode = stat.S_IMODE(path.stat().st_mode)
            os.chmod(path, mode | (mode & 0o444) >> 2)  # For whoever may read it.
        done = {"target": target, "materialized": True, "materializedAt": now(), "review": None}
        return Applied(writer.change(lesson, done), shown, backup, present == data)


def preview(store: Store, lesson: Lesson) -> str:
    """The diff that applying would make, or the reason that there is none. "" for a note."""
    if lesson.target is None:
        return ""
    try:
        path, data = _planned(store, lesson)
        present = read_regular(path, MAX_DIFF_BYTES + 1)
    except (TrimmrogError, OSError) as error:
        return f"Cannot be written: {error}"
    name = targets.portable(store.root, str(path))
    if present == data:
        return f"{name} already has this content."
    lines = []
    if present is not None and lesson.target.get("action") != "update":
        lines.append(f"{name} already exists, so writing it needs force.")
    if present and len(present) > MAX_DIFF_BYTES:
        lines.append(f"{name} is too large to compare. All of it would be replaced.")
        present = b""
    before, after = (
        [line.decode(errors="replace") for line in side.splitlines(keepends=True)]
        for side in (present or b"", data)
    )
    diff = difflib.unified_diff(before, after, "/dev/null" if present is None else name, name)
    return "\n".join([*lines, *(line.rstrip("\r\n") for line in diff)]) + "\n"
