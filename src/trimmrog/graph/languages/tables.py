"""Reading manifests that hold tables, in which any value may have the wrong type."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import Any

from trimmrog.graph.facts.language import Project, joined


def read_table(project: Project, path: str, loads: Callable[[str], object]) -> dict[str, Any]:
    """A manifest's content, which is empty if the file is missing or half edited."""

    def parse() -> dict[str, Any]:
        try:
            return table(loads(project.text(path) or ""))
        except (ValueError, RecursionError):
            return {}

    return project.remember(("table", path), parse)


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table that the keys lead to, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """The strings in a value that may be one string, or a list."""
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is str]


def resolved(folder: str, relative: str) -> str:
    """Where a path leads from a folder. One written on Windows may have backslashes."""
    path = posixpath.normpath(joined(folder, relative.replace("\\", "/")))
    return "" if path == "." else path
