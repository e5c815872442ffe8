"""Reading code that can mean several things, once for each.

A variable may have two values, and a parameter one for each caller. A rule sees one value for each,
and is run again until it has seen every combination that it asked about.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

MAX_READINGS = 1000
"""Of one use. A wrapper of a client has one for each of its callers."""
MAX_IDLE_READINGS = 24
"""A query that ten `if`s each narrow has a thousand combinations, which all say the same. After so
many that gave nothing, each option is still tried, but no longer with every other."""


class Choices:
    def __init__(self) -> None:
        self._made: dict[Hashable, int] = {}
        self._open: list[tuple[Hashable, int]] = []
        """The choices of this reading in the order in which they came up, and their sizes."""

    def pick(self, key: Hashable, options: Sequence[T]) -> T:
        """One of the options, and the same whenever this reading asks again."""
        if len(options) == 1:
            return options[0]
        if key not in self._made:
            self._made[key] = 0
            self._open.append((key, len(options)))
        return options[self._made[key] % len(options)]

    def readings(self, read: Callable[[], Iterable[T]]) -> list[T]:
        """All that `read` gives, under each way of making the choices that are not made yet."""
        fixed, found, idle, tried = len(self._open), list[T](), 0, set[Hashable]()
        try:
            for _ in range(MAX_READINGS):
                found += (new := [*read()])
                idle = 0 if new else idle + 1
                if not self._advance(fixed, tried, skips=idle > MAX_IDLE_READINGS):
                    break
        finally:
            while len(self._open) > fixed:
                del self._made[self._open.pop()[0]]
        return found

    def _advance(self, fixed: int, tried: set[Hashable], *, skips: bool) -> bool:
        """`tried` gathers the choices that have had all their options."""
        while len(self._open) > fixed:
            key, size = self._open[-1]
            self._made[key] += 1
            if self._made[key] < size and not (skips and (key, size) in tried):
                return True
            tried.add((key, size))
            del self._made[self._open.pop()[0]]
        return False
