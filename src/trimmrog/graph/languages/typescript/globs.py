"""The files that a glob import loads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from trimmrog.graph.facts.language import Project
from trimmrog.graph.languages import family_of
from trimmrog.graph.languages.tables import resolved
from trimmrog.graph.languages.typescript import manifests, specifiers

SPACE = "javascript glob "
"""Before the folder of the importer."""
MAX_REPEATS = 4
"""A project's regular expression with more, or with a repeated group, could take for ever."""

_WILD = re.compile(r"[*{]")
_PIECE = re.compile(r"\*\*/|\*\*?|\{[^{}]*\}|[@+]?\([^()]*\)|\[[\w-]+\]|.")
_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def is_glob(module: str) -> bool:
    return bool(_WILD.search(module))


def files(project: Project, folder: str, pattern: str, narrowing: Sequence[str] = ()) -> list[str]:
    """The source files that match, seen from a folder."""
    start, found = _matches(project, folder, pattern)
    for each in narrowing:
        if each.startswith("!**"):
            found = [path for path in found if not _fits(each[1:], path)]
        elif each.startswith("!"):
            left_out = set(_matches(project, folder, each[1:])[1])
            found = [path for path in found if path not in left_out]
        else:
            found = [path for path in found if _passes(each[1:], f"./{path.removeprefix(start)}")]
    return found


def _matches(project: Project, folder: str, pattern: str) -> tuple[str, list[str]]:
    """The folder that a pattern begins with, and the files that match it."""
    head = _WILD.split(pattern)[0].rpartition("/")[0]
    rest = pattern.removeprefix(head).lstrip("/")
    if pattern.startswith("/"):
        starts = [resolved(manifests.package_around(project, folder) or "", f".{head}")]
    elif pattern.startswith("."):
        starts = [resolved(folder, head)]
    else:
        starts = [resolved("", at) for at in specifiers.aliased(project, folder, f"{head}/")]
    for start in filter(project.has_folder, starts):
        prefix = f"{start}/" if start else ""
        below = _below(project, start, deep="/" in rest or "**" in rest)
        code = (path for path in below if family_of(path) == "javascript")
        return prefix, sorted(path for path in code if _fits(rest, path.removeprefix(prefix)))
    return "", []


def _below(project: Project, folder: str, deep: bool) -> Iterator[str]:
    yield from project.files_in(folder)
    for inner in project.folders_in(folder) if deep else ():
        yield from _below(project, inner, deep)


def _fits(pattern: str, path: str) -> bool:
    def translated(piece: str) -> str:
        if piece in _MEANINGS or len(piece) == 1:
            return _MEANINGS.get(piece) or re.escape(piece)
        if piece.startswith("["):
            return piece
        options = re.split("[,|]", piece.lstrip("@+")[1:-1])
        return f"(?:{'|'.join(''.join(map(translated, each)) for each in options)})"

    try:
        return bool(re.fullmatch("".join(map(translated, _PIECE.findall(pattern))), path))
    except re.error:
        return False


def _passes(regex: str, path: str) -> bool:
    if re.search(r"\)[*+{]", regex) or len(re.findall(r"[*+{]", regex)) > MAX_REPEATS:
        return False
    try:
        return bool(re.search(regex, path))
    except re.error:
        return False
