"""Finding the code that a new lesson is about."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.ties.mentions import definitions, named, relative
from trimmrog.lessons.ties.tie_table import file_of
from trimmrog.shards.brief_store import is_ours

if TYPE_CHECKING:
    from trimmrog.graph.index.graph import Graph

MAX_CHOICES_SHOWN = 5


def tie(
    root: str, text: str, files: Iterable[str] = (), symbols: Iterable[str] = ()
) -> tuple[list[str], list[str]]:
    """Return the files and `path::Name` symbols that were given, or that the text names.

    Files outside the project are left out. Raises TrimmrogError for a given symbol that names
    no definition, or several.
    """
    root = os.path.realpath(root)
    paths = [path for file in files if (path := relative(root, file))]
    symbols = list(symbols)
    with _graph(root, fresh=bool(symbols)) as graph:
        given = [_given(root, graph, symbol, paths) for symbol in symbols]
        found = list(dict.fromkeys((*paths, *given, *named(root, graph, text, paths))))
        if graph and found and is_ours(root):
            from trimmrog.lessons.ties.following import add

            add(Path(root), graph, found)
    return [t for t in found if "::" not in t], [t for t in found if "::" in t]


def project_files(root: str) -> list[str]:
    """What a glob can match."""
    from trimmrog.repo import git

    return git.records(Path(root), "ls-files", "-z", "-co", "--exclude-standard")


def _given(root: str, graph: Graph | None, symbol: str, near: list[str]) -> str:
    file, _, name = symbol.replace("::", ":").rpartition(":")
    path = relative(root, file)
    if graph is None:
        if path and name:
            return f"{path}::{name}"
        raise TrimmrogError(f"There is no map to find {symbol!r} in. Give it as PATH::NAME.")
    found = definitions(graph, name, {path} if file else set(near))
    found = [place for place in found if not file or file_of(place) == path]
    if f"{path}::{name}" in found:
        return f"{path}::{name}"
    if not found:
        raise TrimmrogError(f"No function, method or type is named {symbol!r}. Check its spelling.")
    if len(found) > 1:
        choices = ", ".join(found[:MAX_CHOICES_SHOWN])
        raise TrimmrogError(f"{symbol!r} names {len(found)} symbols. Give one, as in: {choices}")
    return found[0]


@contextmanager
def _graph(root: str, *, fresh: bool) -> Iterator[Graph | None]:
    """The map, if there is one. Unless `fresh`, as it stands: a hook cannot wait for an update."""
    if not is_ours(root):
        yield None
        return
    from trimmrog.graph.index import as_stored, fresh_graph
    from trimmrog.repo.settings import load_settings

    if fresh:
        with fresh_graph(Path(root), load_settings(Path(root))) as graph:
            yield graph
    else:
        with as_stored(Path(root)) as index:
            yield index.graph if index else None
