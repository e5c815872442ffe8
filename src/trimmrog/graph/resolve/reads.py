"""What each answer was read from, so that an edit re-resolves only the files that it can affect.

A read is a 32-bit hash of the thing looked at. A collision costs a needless re-resolution.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, TypeVar
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from trimmrog.graph.facts import EXPORTS, Scope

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


def name_keys(header: int, names: Iterable[str]) -> Iterable[int]:
    return map(crc32, map(str.encode, names), repeat(header))


def changed_reads(path: str, old: Mapping[str, Scope], new: Mapping[str, Scope]) -> set[int]:
    """The reads that give another answer now that a file's scopes have changed."""
    changed = set()
    reshaped = set()
    for key, before in old.items():  # A scope comes after its parent.
        header, after = header_key(path, key), new.get(key)
        if after is None or before.parent in reshaped:
            reshaped.add(key)
        elif before != after:
            same = replace(before, names=after.names, results=after.results, fields=after.fields)
            if same != after:
                reshaped.add(key)
            if before.results != after.results:
                changed.add(name_key(header, RESULTS))
            if _layout(before) != _layout(after):
                changed.add(name_key(header, NAME_SET))
            for name in before.names.keys() | after.names.keys():
                if before.names.get(name) != after.names.get(name):
                    changed.add(name_key(header, name))
    # No other scope is asked for before it is known to be there.
    reshaped |= (new.keys() & {EXPORTS}) - old.keys()
    return changed | {header_key(path, key) for key in reshaped}


def _layout(scope: Scope) -> list[tuple[str, set[int]]]:
    return [(name, {b.kind for b in bindings}) for name, bindings in scope.names.items()]


class _Answer(Struct, eq=False):
    value: Any
    depth: int
    reads: Collection[int]
    recalled: Sequence[_Answer]
    """Other answers that it rests on, whose reads are not yet among its own."""
    visit: int
    """Which file was being resolved when it was worked out, by its turn."""

    def all_reads(self) -> Collection[int]:
        if self.recalled or type(self.reads) is list:
            others = [answer.all_reads() for answer in set(self.recalled)]
            self.reads, self.recalled = tuple(set(self.reads).union(*others)), ()
        return self.reads


class Memory:
    """Remembers answers with their reads.

    No answer may depend on which files were resolved earlier, or an update would differ from a
    cold build. An answer that met a cycle depends on where the cycle was entered, so it is kept
    only until the next file; and a remembered answer counts for its full depth. A question that
    went too deep is not asked again from as deep in that file, or each link of a long chain would
    walk the whole of it.

    Most answers serve one file alone. So each only takes its stretch of that file's two logs, and
    its reads are gathered when another file turns out to need it.
    """

    def __init__(self) -> None:
        self.reads: list[int] = []
        """What has been looked at for the current file. It is always the same list."""
        self._recalled: list[_Answer] = []
        self._visit = 0
        self._provisional: Table = {}
        self._too_deep_from: dict[tuple[int, Hashable], int] = {}
        self._met_cycle = False
        self._depth = 0
        self._deepest = 0

    def begin_file(self) -> None:
        self.reads.clear()
        self._recalled.clear()
        self._provisional.clear()
        self._too_deep_from.clear()
        self._visit += 1

    def file_reads(self) -> set[int]:
        """All that the current file's answers rest on."""
        visit = self._visit
        earlier = [answer.all_reads() for answer in set(self._recalled) if answer.visit != visit]
        return set(self.reads).union(*earlier)

    def recall(
        self, table: Table, key: Hashable, on_cycle: T, compute: Callable[..., T], *args: object
    ) -> T:
        """Return `compute(*args)`, remembered in `table`, or `on_cycle` if it needs itself."""
        answer = table.get(key)
        depth = self._depth
        if answer is None and self._provisional:
            answer = self._provisional.get((id(table), key))
            self._met_cycle |= answer is not None
        if answer is _ACTIVE:
            self._met_cycle = True
            return on_cycle
        value: T
        if answer is not None:
            self._recalled.append(answer)
            depth += answer.depth
            if depth > self._deepest:
                if depth > MAX_DEPTH:
                    raise TooDeep
                self._deepest = depth
            value = answer.value
            return value

        failed = self._too_deep_from
        if depth >= (failed.get((id(table), key), MAX_DEPTH) if failed else MAX_DEPTH):
            raise TooDeep
        reads, recalled = self.reads, self._recalled
        first_read, first_recalled = len(reads), len(recalled)
        outer_cycle, outer_deepest = self._met_cycle, self._deepest
        self._met_cycle = False
        self._depth = self._deepest = depth + 1
        table[key] = _ACTIVE
        try:
            value = compute(*args)
        except BaseException as error:
            del table[key]
            if type(error) is TooDeep:
                failed[id(table), key] = depth
            raise
        finally:
            self._depth = depth
        levels = self._deepest - depth
        answer = _Answer(value, levels, reads[first_read:], recalled[first_recalled:], self._visit)
        if self._met_cycle:
            del table[key]
            self._provisional[id(table), key] = answer
        else:
            table[key] = answer
            self._met_cycle = outer_cycle
        if outer_deepest > self._deepest:
            self._deepest = outer_deepest
        return value
