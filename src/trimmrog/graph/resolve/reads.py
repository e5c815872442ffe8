"""What each answer was read from, so that an edit re-resolves only the files that it can affect.

A read is a 32-bit hash of the thing looked at. A collision costs a needless re-resolution.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar
from zlib import crc32

from msgspec.structs import replace

from trimmrog.graph.facts import Scope

T = TypeVar("T")

MAX_DEPTH = 120
"""Declarations that one answer may pass through. A call that needs more stays unresolved."""

# Beside its names one by one, a scope is read in these parts.
NAME_SET = "<names>"
RESULTS = "<results>"

Table = dict[Any, Any]
_ACTIVE = object()


class TooDeep(Exception):
    """An answer needs more than `MAX_DEPTH` steps."""


def read_key(topic: str, subject: str) -> int:
    """The read of a fact about the repository: "exists", "folder", "named", "text", ..."""
    return crc32(f"{topic}\0{subject}".encode())


def header_key(path: str, scope: str) -> int:
    """The read of a scope's kind, parameters and bases, and those of the scopes around it."""
    return crc32(f"{path}\0{scope}\0".encode())


def name_key(header: int, name: str) -> int:
    return crc32(name.encode(), header)


def changed_reads(path: str, old: Mapping[str, Scope], new: Mapping[str, Scope]) -> set[int]:
    """The reads that give another answer now that a file's scopes have changed."""
    changed = set()
    reshaped = set()
    for key, before in old.items():  # A scope comes after its parent.
        header, after = header_key(path, key), new.get(key)
        if after is None or before.parent in reshaped:
            reshaped.add(key)
        elif before != after:
            if replace(before, names=after.names, results=after.results) != after:
                reshaped.add(key)
            if before.results != after.results:
                changed.add(name_key(header, RESULTS))
            if _layout(before) != _layout(after):
                changed.add(name_key(header, NAME_SET))
            for name in before.names.keys() | after.names.keys():
                if before.names.get(name) != after.names.get(name):
                    changed.add(name_key(header, name))
    return changed | {header_key(path, key) for key in reshaped | (new.keys() - old.keys())}


def _layout(scope: Scope) -> list[tuple[str, set[int]]]:
    return [(name, {b.kind for b in bindings}) for name, bindings in scope.names.items()]


class Memory:
    """Remembers answers with their reads.

    No answer may depend on which files were resolved earlier, or an update would differ from a
    cold build. An answer that met a cycle depends on where the cycle was entered, so it is kept
    only until the next file; and a remembered answer counts for its full depth.
    """

    def __init__(self) -> None:
        self.reads: set[int] = set()
        self._provisional: Table = {}
        self._met_cycle = False
        self._depth = 0
        self._deepest = 0

    def begin_file(self) -> None:
        self.reads = set()
        self._provisional.clear()

    def recall(
        self, table: Table, key: Hashable, on_cycle: T, compute: Callable[..., T], *args: object
    ) -> T:
        """Return `compute(*args)`, remembered in `table`, or `on_cycle` if it needs itself."""
        entry = table.get(key)
        if entry is None:
            entry = self._provisional.get((id(table), key)) if self._provisional else None
            if entry is None:
                return self._compute(table, key, compute, args)
            self._met_cycle = True
        elif entry is _ACTIVE:
            self._met_cycle = True
            return on_cycle
        self.reads.update(entry[1])
        depth = self._depth + entry[2]
        if depth > self._deepest:
            if depth > MAX_DEPTH:
                raise TooDeep
            self._deepest = depth
        value: T = entry[0]
        return value

    def _compute(
        self, table: Table, key: Hashable, compute: Callable[..., T], args: tuple[object, ...]
    ) -> T:
        depth = self._depth
        if depth >= MAX_DEPTH:
            raise TooDeep
        outer_reads, outer_cycle, outer_deepest = self.reads, self._met_cycle, self._deepest
        reads: set[int] = set()
        self.reads = reads
        self._met_cycle = False
        self._depth = self._deepest = depth + 1
        table[key] = _ACTIVE
        try:
            value = compute(*args)
        finally:
            del table[key]
            outer_reads.update(reads)
            self.reads, self._depth = outer_reads, depth
        entry = (value, tuple(reads), self._deepest - depth)
        if self._met_cycle:
            self._provisional[id(table), key] = entry
        else:
            table[key] = entry
            self._met_cycle = outer_cycle
        if outer_deepest > self._deepest:
            self._deepest = outer_deepest
        return value
