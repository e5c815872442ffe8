"""Which symbols a diff touches."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import Symbol, display_name
from trimmrog.graph.queries.calls import Call, Calls, Node
from trimmrog.graph.queries.lookup import identity, symbol_at, target_of
from trimmrog.repo.diff import FileChange, changed_lines
from trimmrog.repo.sources import Source


class FormerCaller(NamedTuple):
    """A symbol that called a removed one."""

    path: str
    key: str
    line: int | None
    """Where the call stands now, if it still does."""


class _Lines(NamedTuple):
    """What became of a file's lines."""

    kept: dict[int, int]
    """From numbers in the commit to numbers now."""
    added: dict[int, bytes]


class SymbolEdit(NamedTuple):
    """A changed symbol; the key "" is code outside any."""

    key: str
    status: Literal["added", "modified", "removed"]
    line: int
    """For a removed symbol, its line in the commit."""
    former_callers: tuple[FormerCaller, ...] = ()
    """What called a removed symbol in the commit, and is still there."""


class FileEdit(NamedTuple):
    """A changed source file."""

    change: FileChange
    symbols: list[SymbolEdit]
    former_dependents: list[str]
    """Files that may be left pointing at something that is gone, and so have lost their edge."""


class Differ:
    """Compares files of the working tree with those of a commit.

    `old_graph` is only called when lines are gone, since indexing the commit takes time.
    """

    def __init__(
        self, graph: Graph, tree: Source, commit: Source | None, old_graph: Callable[[], Graph]
    ) -> None:
        self._graph = graph
        self._tree = tree
        self._commit = commit
        self._old_graph = old_graph
        self._lines: dict[str, _Lines] = {}

    def edit(self, change: FileChange) -> FileEdit | None:
        """Describe a change, or return None if the file is mapped on neither side."""
        path, _, old_path = change
        mapped = path in self._graph.files
        moved = old_path is not None and change.status != "modified"
        if not mapped and not (moved and old_path in self._old_graph().files):
            return None
        before = self._commit.read(old_path) if self._commit and old_path else b""
        removed, added = changed_lines(before, self._tree.read(path) if mapped else b"")

        symbols = self._graph.outline(path).symbols if mapped else ()
        old_symbols = self._old_graph().outline(old_path).symbols if old_path and removed else ()
        # Where no line is gone, a symbol was there before unless its name is on a new line.
        known = old_symbols if removed else [s for s in symbols if s.line not in added]
        existed = {"", *(identity(symbol.key) for symbol in known)}
        present = {identity(symbol.key): symbol for symbol in reversed(symbols)}
        touched = _touched(old_symbols, removed) | _touched(symbols, added)
        edits = [
            SymbolEdit(symbol.key, "modified" if name in existed else "added", symbol.line)
            for name, symbol in present.items()
            if name in touched or name not in existed
        ]
        if mapped and "" in touched:
            edits.append(SymbolEdit("", "modified" if old_path else "added", touched[""]))
        gone = {identity(s.key): s for s in reversed(old_symbols) if identity(s.key) not in present}
        former: set[str] = set()
        if old_path and gone:
            edits += self._removals(old_path, gone.values())
            former.update(caller.path for edit in edits for caller in edit.former_callers)
        if old_path and (moved or gone or (removed and "" in touched)):
            former.update(self._old_graph().dependents().get(old_path, ()))
        edits.sort(key=lambda edit: (edit.line, edit.key))
        return FileEdit(change, edits, sorted(former & self._graph.files.keys() - {path}))

    def _removals(self, path: str, symbols: Iterable[Symbol]) -> list[SymbolEdit]:
        old = self._old_graph()
        calls = Calls(old)
        edits = []
        for symbol in symbols:
            found = calls.callers(target_of(old, path, symbol.key))
            callers = {
                FormerCaller(*now, self._call_line(call, now[1]))
                for call in found
                for now in self._survivors(call.source_path, call.edge.source)
            }
            ordered = sorted(callers, key=lambda c: (c.path, c.line or 0, c.key))
            edits.append(SymbolEdit(symbol.key, "removed", symbol.line, tuple(ordered)))
        return edits

    def _call_line(self, call: Call, key: str) -> int | None:
        """Follow a call's line. If that was edited, take a new one of the caller with its name."""
        path = call.source_path
        if path not in self._lines:
            assert self._commit
            self._lines[path] = _follow(self._commit.read(path), self._tree.read(path))
        kept, added = self._lines[path]
        if call.edge.line in kept:
            return kept[call.edge.line]
        name = display_name(call.edge.target).rpartition(".")[2]
        word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(name.encode()))
        naming = {line for line, text in added.items() if word.search(text)}
        return _touched(self._graph.outline(path).symbols, naming).get(identity(key))

    def _survivors(self, path: str, old_key: str) -> list[Node]:
        """What a symbol of the commit is now. Its key may have been numbered anew."""
        if path not in self._graph.files:
            return []
        if not old_key:
            return [(path, old_key)]
        return [(path, s.key) for s in target_of(self._graph, path, old_key).overloads[:1]]


def _follow(before: bytes, after: bytes) -> _Lines:
    removed, added = changed_lines(before, after)
    old, new = (
        {
            n: text
            for n, text in enumerate(data.removeprefix(BOM_UTF8).split(b"\n"), 1)
            if text.strip()
        }
        for data in (before, after)
    )
    kept = zip(sorted(old.keys() - removed), sorted(new.keys() - added), strict=True)
    return _Lines(dict(kept), {line: new[line] for line in added})


def _touched(symbols: Iterable[Symbol], lines: set[int]) -> dict[str, int]:
    """The innermost symbols that hold any of the lines, each with the first such line."""
    around: dict[int, list[Symbol]] = {line: [] for line in sorted(lines)}
    for symbol in symbols:
        for line in lines.intersection(range(symbol.start, symbol.end + 1)):
            around[line].append(symbol)
    found: dict[str, int] = {}
    for line, holders in around.items():
        holder = symbol_at(holders, line)
        found.setdefault(identity(holder.key) if holder else "", line)
    return found
