"""How a change spreads from symbol to symbol: to their users, their entries and their requests."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from trimmrog.graph.application import Entry, Place
from trimmrog.graph.index.graph import Graph, reachable
from trimmrog.graph.model import CALLABLE_KINDS, FRAMEWORK, INHERITS, REFERENCE, Record
from trimmrog.graph.queries.calls import Calls
from trimmrog.graph.queries.ways import served

# How long a step is. A chain of short ones is more likely to run.
SURE, GUESSED, UNASKED = 1.0, 2.0, 3.0
KEPT_PER_STEP = 0.7
"""The share of a symbol's weight that goes on to its users, for a step of length 1."""
MAX_FOLLOWED = 2500
"""Places whose users are looked for. Django's `QuerySet.filter` would lead to ten times as many."""
_SHARED = -1
"""In place of a line, it marks the calls of a base method."""


class Step(Record, frozen=True):
    to: Place
    length: float
    is_request: bool = False
    is_use: bool = True
    """It is an edge of the graph, and not only the way from a member to what holds it."""


class Reached(NamedTuple):
    distance: float
    weight: float
    """Of each changed symbol's 1, what arrives here. It is thinned where there are many users."""
    by_request: bool


class Spread:
    """A place is a symbol, a file's top level, or the lines of an entry's unnamed handler."""

    def __init__(self, graph: Graph, changed: Iterable[Place], first: Iterable[Place] = ()) -> None:
        """`first` are users of the change that no edge leads to now."""
        self._graph, self._calls = graph, Calls(graph)
        self._followed: set[int] = set()
        self._handled: dict[Place, list[Entry]] = defaultdict(list)
        self._called: set[Place] = set()
        """Of those, the ones that no other user of their class runs unasked."""
        self._inline: dict[str, list[Place]] = defaultdict(list)
        self._requests: set[tuple[str, int]] = set()
        for entry in served(graph):
            self._know(entry)
        self.changed = list(dict.fromkeys(changed))
        self.first = list(dict.fromkeys(first))
        self.reached: dict[Place, Reached] = {}
        """The nearest first, beginning with what has changed."""
        self.users: dict[Place, list[Place]] = {}
        """For each that was followed, the places that use it themselves."""
        self._used: dict[Place, list[Place]] = defaultdict(list)
        self.is_cut = False
        """Some of the furthest places were not followed to their own users."""
        self._search()

    @property
    def entries(self) -> list[Entry]:
        """Those that run the change with no request in between, the nearest first."""
        direct = (at for at, how in self.reached.items() if not how.by_request)
        return list(dict.fromkeys(e for at in direct for e in self._handled.get(at, ())))

    def leading_to(self, ends: Iterable[Place]) -> set[Place]:
        """The reached places from which the change spreads to any of these."""
        return reachable(ends, self._used)

    def holder(self, path: str, key: str, line: int) -> Place:
        for at in self._inline.get(path, ()):
            if at.key == key and at.line <= line <= at.end:
                return at
        return Place(path, key)

    def _know(self, entry: Entry) -> None:
        ends = [declared(entry), entry.handler, *entry.runs, *[g.place for g in entry.guards]]
        self._called.update(filter(None, ends))
        for at in dict.fromkeys([*filter(None, ends), *[each.at for each in entry.reaches]]):
            self._handled[at].append(entry)
        if entry.handler and entry.handler.line:
            self._inline[entry.handler.path].append(entry.handler)
        self._requests.update(
            (each.at.path, each.at.line) for each in entry.callers if each.kind.runs
        )

    def _search(self) -> None:
        starts = dict.fromkeys(self.first, SURE) | dict.fromkeys(self.changed, 0.0)
        weights = defaultdict(float, {at: KEPT_PER_STEP**far for at, far in starts.items()})
        waiting = sorted((far, False, at) for at, far in starts.items())
        while waiting:
            distance, by_request, at = heappop(waiting)
            if at in self.reached:
                continue
            self.reached[at] = Reached(distance, weights[at], by_request)
            if distance and len(self.reached) > len(self.changed) + MAX_FOLLOWED:
                self.is_cut = True
                continue
            steps = {
                s.to: s for s in sorted(self._steps(at), key=lambda s: -s.length) if s.to != at
            }
            self.users[at] = [to for to, step in steps.items() if step.is_use]
            for to, step in steps.items():
                self._used[to].append(at)
                weights[to] += weights[at] * KEPT_PER_STEP**step.length / len(steps) ** 0.5
                if to not in self.reached:
                    heappush(waiting, (distance + step.length, by_request or step.is_request, to))

    def _steps(self, at: Place) -> Iterator[Step]:
        for entry in self._handled.get(at, ()):
            for each in (each for each in entry.callers if each.kind.depends):
                place = self.holder(each.at.path, each.at.key, each.at.line)
                yield Step(place, GUESSED if each.likely else SURE, is_request=True)
        if at.line:
            return
        node, is_called = (at.path, at.key), at in self._called
        # All implementations share the callers of their base, which only the first is given.
        for base in self._calls.bases(node):
            is_called = True
            self._used[Place(*base, _SHARED)].append(at)
        for source, _, edge, via in self._calls.reaching(node, self._followed):
            is_called |= edge.kind is not REFERENCE or bool(edge.source)
            is_request = edge.kind is FRAMEWORK and (source, edge.line) in self._requests
            if edge.kind.depends and not is_request:
                user = self.holder(source, edge.source, edge.line)
                if via:
                    self._used[user].append(Place(via.path, via.key, _SHARED))
                yield Step(user, GUESSED if edge.likely or via else SURE)
        yield from (Step(Place(*heir), GUESSED) for heir in self._calls.heirs(node, INHERITS))
        if owner := self._run_by(at, is_called):
            yield Step(owner, UNASKED, is_use=False)

    def _run_by(self, at: Place, is_called: bool) -> Place | None:
        """The function or class whose users run a symbol, though they never name it."""
        symbols = self._graph.symbols(at.path)
        own, owner = symbols.get(at.key), symbols.get(at.key.rpartition(".")[0])
        if own is None or owner is None:
            return None
        if owner.kind in CALLABLE_KINDS or self._graph.files[at.path].test:
            return Place(at.path, owner.key)
        bases = [e for e in self._graph.entries(at.path) if e.kind == "base" and e.key == owner.key]
        is_unasked = not is_called or (bases and (own.is_data or own.kind == "class"))
        return Place(at.path, owner.key) if is_unasked else None


def declared(entry: Entry) -> Place:
    """The line that declares an entry, as a place that can change."""
    return Place(entry.file, entry.key if entry.handler is None else "", entry.line, -1)
