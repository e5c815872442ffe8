"""The files and symbols that a text names. Hooks import this."""

from __future__ import annotations

import os
import re

from trimmrog.lessons.ties.tie_table import file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from trimmrog.graph.index.graph import Graph

MAX_NAMED = 20
"""Of files, and of symbols, that one text ties a lesson to."""
MAX_SCANNED_CHARS = 20_000

_PATH = re.compile(r"[\w@+./-]+")
_SPAN = re.compile(r"`([^`\n]+)`")
_NAME = re.compile(r"(?<![\w./$-])(`?)([^\W\d][\w$]*+(?:\.[^\W\d][\w$]*+)*+)(?!/)([(`])?")
_JOINED = re.compile(r"[^_]_+[^_]|[a-z0-9][A-Z]|\w\.\w")


def paths_in(text: str) -> list[str]:
    text = text[:MAX_SCANNED_CHARS]
    words = (*_PATH.findall(text), *_SPAN.findall(text))
    paths = (word.rstrip(".").removeprefix("./") for word in words)
    return list(dict.fromkeys(path for path in paths if "." in path or "/" in path))


def names_in(text: str) -> list[str]:
    """Only what is written as code: `save`, save() or save_order, but not the verb."""
    found = _NAME.findall(text[:MAX_SCANNED_CHARS])
    names = (name for tick, name, after in found if after == "(" or tick or _JOINED.search(name))
    return list(dict.fromkeys(names))


def relative(root: str, file: str) -> str:
    """A path from the root, or "" for one that is outside the project or in git's folder."""
    if not file or "\0" in file or not file.isprintable():
        return ""
    path = os.path.relpath(os.path.realpath(os.path.join(root, file)), root)
    return "" if path.split("/")[0] in (".", "..", ".git") else path


def named(root: str, graph: Graph | None, text: str, near: Iterable[str] = ()) -> list[str]:
    """The files that a text names, then the symbols. `near` settles which namesake is meant."""
    paths = []
    for word in paths_in(text):
        if os.path.isfile(os.path.join(root, word)):
            paths.append(relative(root, word))
        elif graph and len(found := graph.derived(_by_file_name).get(word, ())) == 1:
            paths += found
    paths = list(filter(None, paths))[:MAX_NAMED]
    symbols: list[str] = []
    for name in names_in(text) if graph else ():
        if graph and len(found := definitions(graph, name, {*near, *paths})) == 1:
            symbols += found
    return list(dict.fromkeys((*paths, *symbols[:MAX_NAMED])))


def _by_file_name(graph: Graph) -> dict[str, list[str]]:
    """Each source under every ending of its path: `auth.py`, `web/auth.py`."""
    found: dict[str, list[str]] = {}
    for path in graph.files:
        ending = path
        while ending := ending.partition("/")[2]:
            found.setdefault(ending, []).append(path)
    return found


def definitions(graph: Graph, name: str, near: set[str]) -> list[str]:
    found = dict.fromkeys(
        f"{path}::{symbol.name}"
        for path, symbol in graph.named(name.rpartition(".")[2])
        if f".{os.path.splitext(path)[0].replace('/', '.')}.{symbol.name}".endswith(f".{name}")
    )
    return [place for place in found if file_of(place) in near] or list(found)
