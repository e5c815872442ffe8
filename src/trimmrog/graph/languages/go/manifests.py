"""Reading go.mod and go.work, which share one syntax."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.graph.facts.language import Project, folder_of

_WORD = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!//|=>)[^\s()"`])+')


class Manifest(NamedTuple):
    module: str
    requires: list[str]
    replaces: dict[str, str | None]
    """The folder that stands in for a module; None if it is not in the repository."""
    uses: list[str]
    """The folders of a workspace's modules."""


def read(project: Project, path: str) -> Manifest:
    return project.remember(
        ("go manifest", path), lambda: _parse(project.text(path) or "", folder_of(path))
    )


def relative_to(folder: str, path: str) -> str | None:
    """Follow a relative path, unless it leaves the repository."""
    target = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    if target.partition("/")[0] in ("..", ""):
        return None
    return "" if target == "." else target


def check_syntax(text: str) -> None:
    """Raise ValueError if a block is left open, and so swallows the directives after it."""
    brackets = "".join(word for word in _WORD.findall(text) if word in ("(", ")"))
    if brackets.replace("()", ""):
        raise ValueError("its brackets do not match")


def check_module(text: str) -> None:
    """Also raise if a go.mod names no module. An empty one only fences its folder off."""
    check_syntax(text)
    says_something = any(not word.startswith("//") for word in _WORD.findall(text))
    if says_something and not _parse(text, "").module:
        raise ValueError("it has no `module` line")


def _parse(text: str, folder: str) -> Manifest:
    module = ""
    requires, uses = [], []
    replaces: dict[str, str | None] = {}
    for verb, first, *rest in _directives(text):
        if verb == "module":
            module = first
        elif verb == "require":
            requires.append(first)
        elif verb == "use" and (used := relative_to(folder, first)) is not None:
            uses.append(used)
        elif verb == "replace" and "=>" in rest[:-1]:
            target = rest[rest.index("=>") + 1]
            replaces[first] = relative_to(folder, target) if target.startswith(".") else None
    return Manifest(module, requires, replaces, uses)


def _directives(text: str) -> Iterator[list[str]]:
    """Each directive's verb and arguments, with bracketed blocks written out."""
    block: list[str] = []
    for line in text.splitlines():
        words = [word.strip('"`') for word in _WORD.findall(line) if not word.startswith("//")]
        if words[1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif len(block + words) > 1:
            yield block + words
