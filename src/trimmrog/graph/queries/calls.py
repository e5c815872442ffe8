"""The callers and callees of one symbol."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from trimmrog.graph.application import Entry, Place
from trimmrog.graph.index.graph import Caller, Graph
from trimmrog.graph.model import (
    INHERITS,
    OVERRIDES,
    Edge,
    EdgeKind,
    Unresolved,
    data_key,
    firmness,
    identity,
)
from trimmrog.graph.queries.lookup import Target, target_of

Node = tuple[str, str]
"""A file and a symbol's key; the key "" is the file's top level."""


class Via(NamedTuple):
    """The symbol that a call names, where that is not the one asked about."""

    relation: Literal["interface", "implementation", "subclass"]
    path: str
    key: str


class Call(NamedTuple):
    """A call or a reference, with the files at both of its ends."""

    source_path: str
    target_path: str
    edge: Edge
    via: Via | None = None


class Calls:
    """Answers for many symbols share what was loaded. Make a new one after an update."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._dispatched: dict[str, dict[str, list[list[Caller]]]] = {}
        self._constructors: dict[str, dict[str, list[str]]] = {}

    def callers(self, target: Target) -> list[Call]:
        """What can run the symbol, then the calls that name one of its implementations.

        Of an entry, only its requests.
        """
        if target.entry:
            return list(requests_of(target))
        path = target.path
        keys = [symbol.key for symbol in target.overloads]
        keys += [made for key in keys for made in self.constructors(path, key)]
        found = [call for key in keys for call in self.reaching((path, key))]
        heirs = {heir for key in keys for heir in self.implementations_of((path, key))}
        if target.alone:
            heirs.intersection_update(self.implementations(target))
        for heir_path, key in sorted(heirs):
            via = Via("implementation", heir_path, key)
            callers = self._graph.direct_callers(heir_path).get(key, ())
            found += [Call(each.path, heir_path, each.edge, via) for each in callers]
        return _one_for_each(found, lambda call: (call.source_path, call.edge.line))

    def reaching(self, node: Node, followed: set[int] | None = None) -> Iterator[Call]:
        """The calls that can run a symbol: by name, through an interface, or by constructing.

        Questions that share a `followed` set get the calls of each base method only once.
        """
        path, key = node
        callers = list(self._graph.direct_callers(path).get(key, ()))
        followed = set() if followed is None else followed
        for through in self._dispatched_in(path).get(key, ()):
            if id(through) not in followed:
                followed.add(id(through))
                callers += through
        for each in callers:
            yield Call(each.path, path, each.edge, each.via and Via("interface", *each.via))
        symbol = self._graph.symbols(path).get(key)
        if symbol and symbol.kind == "constructor":
            yield from self._constructions((path, key.rpartition(".")[0]))

    def bases(self, node: Node) -> list[Node]:
        """The interfaces' and bases' methods through whose calls a symbol can run."""
        lists = self._dispatched_in(node[0]).get(node[1], ())
        return [through[0].via for through in lists if through[0].via]

    def callees(self, target: Target) -> list[Call]:
        """The calls and references written in a symbol, its members and nested functions."""
        found = [
            Call(target.path, path, edge)
            for path, edges in self._graph.outgoing(target.path).items()
            for edge in edges
            if edge.kind.is_use and _is_written_in(edge.source, edge.line, target)
        ]
        return _one_for_each(found, lambda c: (c.edge.line, c.target_path, c.edge.target))

    def unresolved_callees(self, target: Target) -> list[Unresolved]:
        every = self._graph.unresolved(target.path)
        found = (call for call in every if _is_written_in(call.source, call.line, target))
        return sorted(found, key=lambda call: (call.line, call.name))

    def namesakes(self, target: Target) -> list[tuple[str, Unresolved]]:
        """The unresolved uses that bear the symbol's name, any of which may be its own."""
        family = self._graph.files[target.path].family
        name = target.symbol.short_name
        names = {name}
        if target.symbol.kind == "constructor":
            names.update(target.symbol.name.split(".")[-2:])
        found = [
            (path, call)
            for each in names
            for path in self._graph.unresolved_bearing(family, each)
            for call in self._graph.unresolved(path)
            if call.name == each and not call.indirect
        ]
        if (target.path, target.symbol.key) in self._graph.published(data_key(family, name)):
            is_member = "." in target.symbol.name
            found += self._graph.untyped(family, name) if is_member else ()
        return sorted(found, key=lambda pair: (pair[0], pair[1].line, pair[1].name))

    def entries(self, target: Target) -> list[Entry]:
        """The manifests and routes that name a symbol; for a method, also its library base."""
        if target.entry:
            return []
        symbol = target.symbol
        owner = symbol.key.rpartition(".")[0] if symbol.kind == "method" else None
        found = self._graph.entries(target.path)
        return [
            each
            for each in found
            if each.key == (owner if each.kind == "base" else symbol.key)
            or Place(target.path, symbol.key) in each.runs
        ]

    def implementations(self, target: Target) -> list[Node]:
        """The methods that override a method, or the types that inherit from a type."""
        found: set[Node] = set()
        waiting = [(target.path, symbol.key) for symbol in target.overloads]
        while waiting:
            node = waiting.pop()
            fresh = {*self.heirs(node, OVERRIDES), *self.heirs(node, INHERITS)} - found
            found |= fresh
            waiting += fresh
        return sorted(found)

    def implementations_of(self, node: Node) -> list[Node]:
        """The methods that a call of this method may run in its place."""
        if not self.heirs(node, OVERRIDES):
            return []
        return self.implementations(target_of(self._graph, *node))

    def heirs(self, node: Node, kind: EdgeKind) -> list[Node]:
        return self._graph.heirs(node[0]).get((kind, node[1]), [])

    def constructors(self, path: str, class_key: str) -> list[str]:
        if path not in self._constructors:
            found = self._constructors[path] = {}
            for symbol in self._graph.outline(path).symbols:
                if symbol.kind == "constructor":
                    found.setdefault(symbol.key.rpartition(".")[0], []).append(symbol.key)
        return self._constructors[path].get(class_key, [])

    def _dispatched_in(self, path: str) -> dict[str, list[list[Caller]]]:
        if path not in self._dispatched:
            found = self._dispatched[path] = {}
            for key, through in self._graph.dispatched_callers(path):
                found.setdefault(key, []).append(through)
        return self._dispatched[path]

    def _constructions(self, owner: Node) -> Iterator[Call]:
        """The calls of a class, and of the subclasses that have no constructor of their own."""
        seen, waiting = {owner}, [owner]
        while waiting:
            node = path, key = waiting.pop()
            via = None if node == owner else Via("subclass", path, key)
            for each in self._graph.direct_callers(path).get(key, ()):
                if each.edge.kind.runs:
                    yield Call(each.path, path, each.edge, via)
            for heir in self.heirs(node, INHERITS):
                if heir not in seen and not self.constructors(*heir):
                    seen.add(heir)
                    waiting.append(heir)


def requests_of(target: Target) -> Iterator[Call]:
    for each in target.entry.callers if target.entry else ():
        edge = Edge(each.kind, each.at.key, each.at.line, target.symbol.key, each.likely)
        yield Call(each.at.path, target.path, edge)


def _is_written_in(source: str, line: int, target: Target) -> bool:
    return within(source, target) if target.lines is None else line in target.lines


def within(key: str, target: Target) -> bool:
    """Whether a key is the symbol's or a member's. Methods need not lie in their type's lines."""
    own, other = target.symbol.key, key
    if not target.alone:
        own, other = identity(own), identity(other)
    return other == own or other.startswith(f"{own}.")


def _one_for_each(calls: Iterable[Call], place: Callable[[Call], Any]) -> list[Call]:
    """Sort calls by place, direct ones first, and keep the firmest at each."""
    firmest: dict[object, Call] = {}
    for call in sorted(calls, key=lambda c: (bool(c.via), firmness(c.edge))):
        firmest.setdefault((place(call), call.edge.source), call)
    return sorted(firmest.values(), key=lambda call: (bool(call.via), place(call)))
