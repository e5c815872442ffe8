"""From what `--file`, `--symbol` and `--untie` name to a lesson's ties."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.ties.finding import project_files, tie
from trimmrog.lessons.ties.mentions import relative
from trimmrog.lessons.ties.tie_table import TieTable, covers, file_of, is_glob
from trimmrog.lessons.write.saving import MAX_LIST_ITEMS


def chosen_ties(
    store: Store, start: Path, files: Sequence[str], symbols: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The paths and globs, and the `path::Name` symbols. Raises for one that names nothing."""
    paths = [path for name in files for path in _paths(store, start, name)]
    return tie(store.root, "", paths, symbols) if paths or symbols else ([], [])


def ties_called(store: Store, start: Path, lesson: Lesson, name: str) -> list[str]:
    """The lesson's ties that go by this name, now or when it was saved. A file has its symbols."""
    table = TieTable(store.root)
    forms = {name, *_expanded(name)}
    paths = {
        relative(store.root, os.path.join(at, x)) for x in forms for at in (start.resolve(), "")
    }

    def is_meant(place: str) -> bool:
        symbol = place.partition("::")[2]
        return place in forms or file_of(place) in paths or f".{symbol}".endswith(f".{name}")

    ties = table.ties(lesson)
    found = [tie for tie in ties if is_meant(tie) or is_meant(table.places.get(tie) or tie)]
    if not (name and found):
        choices = f"Give one of: {', '.join(ties)}" if ties else "It has no ties."
        raise TrimmrogError(f"The lesson is not tied to {name!r}. {choices}")
    return found


def _paths(store: Store, start: Path, name: str) -> list[str]:
    if path := _existing(store, start, name):
        return [path]
    forms = _expanded(name)
    globs = [glob for form in forms if is_glob(form) and (glob := relative(store.root, form))]
    files = project_files(store.root) if globs else []
    if globs and not any(covers(glob, path) for glob in globs for path in files):
        raise TrimmrogError(
            f"{name} matches no file. Write it from the project's top, "
            "with *, ? and {a,b} as its only patterns."
        )
    plain = {x: _existing(store, start, x) for x in forms if not (globs and is_glob(x))}
    if missing := [form for form, path in plain.items() if not path]:
        raise TrimmrogError(
            f"{missing[0]} is not a file of the project. Check the path, or leave it out."
        )
    return [*plain.values(), *globs]


def _existing(store: Store, start: Path, name: str) -> str:
    for folder in (start, store.root):
        path = os.path.join(folder, name)
        if os.path.exists(path) and (real := Path(path).resolve()).is_relative_to(store.root):
            return str(real.relative_to(store.root))
    return ""


def _expanded(name: str) -> list[str]:
    """As a shell would: `*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    if not (braces := re.search(r"\{([^{},]*,[^{}]*)\}", name)):
        return [name]
    forms: dict[str, None] = {}
    for part in braces[1].split(","):
        forms |= dict.fromkeys(_expanded(name[: braces.start()] + part + name[braces.end() :]))
        if len(forms) > MAX_LIST_ITEMS:
            raise TrimmrogError(f"The braces stand for over {MAX_LIST_ITEMS} paths. Use * instead.")
    return [*forms]
