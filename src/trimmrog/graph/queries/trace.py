"""Following what runs: down to the models and services that it reaches, or to one place."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from trimmrog.graph.application import Entry, Model, Place, Reach, Service
from trimmrog.graph.frameworks.claims import Setting
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.languages import traits_of
from trimmrog.graph.model import (
    CALLABLE_KINDS,
    DATA_MARK,
    FRAMEWORK,
    LINK,
    REFERENCE,
    Edge,
    firmness,
)
from trimmrog.graph.queries.calls import Calls
from trimmrog.graph.queries.ways import served

Found = TypeVar("Found", Service, Setting)


@dataclass(eq=False)
class Step:
    """A symbol, an unnamed function or a file, and the shortest way by which it was reached."""

    place: Place
    parent: Step | None = None
    edge: Edge | None = None
    """From the parent's file."""
    entry: Entry | None = None
    """The entry that it handles, if the way led through one."""
    is_implementation: bool = False
    models: list[Model] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    unresolved: int = 0
    reach: Reach | None = None
    """What leads to it in place of an edge."""

    @property
    def is_likely(self) -> bool:
        how = self.edge or self.reach
        return how is not None and how.likely

    def way(self) -> list[Step]:
        """From the start to here."""
        found = [self]
        while parent := found[-1].parent:
            found.append(parent)
        return found[::-1]


class Tracer:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._calls = Calls(graph)
        self._edges: dict[str, dict[str, list[tuple[str, Edge]]]] = {}
        # A model that calls make may have no symbol of its own, and share the one around it.
        sharing = Counter((m.at.path, m.at.key) for m in graph.models())
        alone = [m for m in graph.models() if sharing[m.at.path, m.at.key] == 1]
        self._models = {(m.at.path, m.at.key): m for m in alone if m.at.key}
        self._unnamed = {m.at.path: m for m in alone if not m.at.key}
        self._services = _by_file(graph.services())
        self._settings = _by_file(graph.settings())

    def of_entry(self, entry: Entry, parent: Step | None = None, edge: Edge | None = None) -> Step:
        declared = Place(entry.file, entry.key, entry.line, entry.line)
        return Step(entry.handler or declared, parent, edge, entry)

    def down(self, starts: Iterable[Step]) -> Iterator[Step]:
        """Each place once, the nearest first. What is exact goes before any guess."""
        sure, guessed, seen = list(starts), list[Step](), set[Place]()
        for queue in (sure, guessed):
            for step in queue:
                if step.place not in seen:
                    seen.add(step.place)
                    for next_ in self._next(step):
                        is_guess = queue is guessed or next_.is_likely
                        (guessed if is_guess else sure).append(next_)
                    yield step

    def way(self, starts: Iterable[Step], is_goal: Callable[[str, str], bool]) -> list[Step]:
        """The shortest way to a use of a file's symbol, or nothing."""
        for step in self.down(starts):
            if is_goal(step.place.path, step.place.key):
                return step.way()
            for path, edge in self._written_in(step.place):
                if (
                    edge.kind not in (FRAMEWORK, LINK)
                    and not edge.likely
                    and is_goal(path, edge.target)
                ):
                    return Step(Place(path, edge.target), step, edge).way()
        return []

    def _next(self, step: Step) -> list[Step]:
        place, graph = step.place, self._graph
        step.services = [each for each in self._services[place.path] if _holds(place, each.at)]
        step.settings = [each for each in self._settings[place.path] if _holds(place, each.at)]
        lost = [Place(place.path, c.source, c.line) for c in graph.unresolved(place.path)]
        step.unresolved = sum(_holds(place, each) for each in lost)
        found = [Step(also, step) for also in step.entry.runs] if step.entry else []
        found += [Step(r.at, step, reach=r) for r in step.entry.reaches] if step.entry else []
        constructors = () if place.line else self._calls.constructors(place.path, place.key)
        found += [Step(Place(place.path, key), step) for key in constructors]
        models = [self._model_of(place.path, place.key)]
        for path, edge in self._written_in(place):
            is_unnamed = edge.kind is REFERENCE and not edge.target
            models.append(
                self._unnamed.get(path) if is_unnamed else self._model_of(path, edge.target)
            )
            found += self._along(step, path, edge)
        is_data = not place.line and place.key.endswith(DATA_MARK)
        if not (is_data and step.parent) or step.reach or self._is_query(place.path, place.key):
            step.models = list(dict.fromkeys(filter(None, models)))
        return found

    def _along(self, step: Step, path: str, edge: Edge) -> Iterator[Step]:
        if edge.kind is LINK and (step.parent or step.entry):
            return  # A click is followed only on the page that was asked about.
        requested = self._requested.get((step.place.path, edge.line), ())
        entries = [each for each in requested if _leads_to(each, path, edge)]
        yield from (self.of_entry(entry, step, edge) for entry in entries)
        symbol = self._graph.symbols(path).get(edge.target)
        if entries or (path, edge.target) in self._models:
            return
        if edge.kind is REFERENCE and not (symbol and self._may_run(path, symbol.key, symbol.kind)):
            return
        yield Step(Place(path, edge.target), step, edge)
        for heir in self._calls.implementations_of((path, edge.target)) if edge.dispatches else ():
            if not self._graph.files[heir[0]].test:
                yield Step(Place(*heir), step, edge, is_implementation=True)

    def _may_run(self, path: str, key: str, kind: str) -> bool:
        """A function that is passed on, a name under which something is injected, or a query."""
        own = self._by_source(path).get(key, ())
        is_function = kind in CALLABLE_KINDS and traits_of(path).is_code
        return is_function or self._is_query(path, key) or any(e.kind is FRAMEWORK for _, e in own)

    def _is_query(self, path: str, key: str) -> bool:
        """A constant that holds SQL, since nothing else can refer to a model of a schema."""
        own = self._by_source(path).get(key, ()) if key.endswith(DATA_MARK) else ()
        return any((to, e.target) in self._models and not traits_of(to).is_code for to, e in own)

    def _model_of(self, path: str, key: str) -> Model | None:
        return self._models.get((path, key)) or self._models.get((path, key.rpartition(".")[0]))

    def _written_in(self, place: Place) -> list[tuple[str, Edge]]:
        by_source = self._by_source(place.path)
        if not place.line:
            return by_source.get(place.key, [])
        edges = (pair for pairs in by_source.values() for pair in pairs)
        return [(path, edge) for path, edge in edges if place.line <= edge.line <= place.end]

    def _by_source(self, path: str) -> dict[str, list[tuple[str, Edge]]]:
        if path not in self._edges:
            found = self._edges[path] = defaultdict(list)
            pairs = [(to, e) for to, edges in self._graph.outgoing(path).items() for e in edges]
            for to, edge in sorted(pairs, key=lambda pair: (pair[1].line, firmness(pair[1]))):
                if edge.kind.is_use:
                    found[edge.source].append((to, edge))
        return self._edges[path]

    @cached_property
    def _requested(self) -> dict[tuple[str, int], list[Entry]]:
        found = defaultdict(list)
        for entry in served(self._graph):
            for caller in entry.callers:
                found[caller.at.path, caller.at.line].append(entry)
        return found


def _by_file(found: Iterable[Found]) -> dict[str, list[Found]]:
    grouped = defaultdict(list)
    for each in found:
        grouped[each.at.path].append(each)
    return grouped


def _holds(place: Place, at: Place) -> bool:
    return place.line <= at.line <= place.end if place.line else at.key == place.key


def _leads_to(entry: Entry, path: str, edge: Edge) -> bool:
    ends = (entry.handler or Place(entry.file, entry.key), *entry.runs)
    return edge.kind in (FRAMEWORK, LINK) and any(
        (e.path, e.key) == (path, edge.target) for e in ends
    )
