"""The callers of a file's symbols, without pairing each implementation with each call.

All implementations of a base method have its calls among their callers. So whatever is worked out
from those calls is worked out once, and shared.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import attrgetter, is_
from typing import Any, TypeVar

from trimmrog.graph.index.graph import Caller, Graph
from trimmrog.graph.model import REFERENCE, Edge, display_name

Row = TypeVar("Row", bound=tuple[Any, ...])
MakeRow = Callable[[str, Edge, int, tuple[str, str] | None], Row]
"""Is given a caller's file, its edge, its count of others, and its `via`."""


def folded(edges: Iterable[Edge]) -> list[tuple[Edge, int]]:
    """One file's edges, with one reference to each symbol, and how many more that stands for.

    The top level's reference is most often an import, so any other use goes before it.
    """
    found = []
    references: dict[str, list[Edge]] = {}
    for edge in edges:
        if edge.kind is not REFERENCE:
            found.append((edge, 0))
        elif edge.target in references:
            references[edge.target].append(edge)
        else:
            references[edge.target] = [edge]
    used = {edge.target for edge, _ in found} if references else ()
    for target, same in references.items():
        if len(same) > 1:
            found.append((_firmest(same), len(same) - 1))
        elif same[0].source or target not in used:
            found.append((same[0], 0))
    return found


def _firmest(references: list[Edge]) -> Edge:
    for edge in references:
        if edge.source and not edge.likely:
            return edge
    return min(references, key=lambda e: (e.likely, not e.source))


def first_callers(
    graph: Graph, path: str, row: MakeRow[Row], limit: int | None
) -> tuple[list[tuple[str, Row]], int]:
    """The first of the distinct rows in order, each after its symbol's name, and how many are left.

    The edges are `folded`. `row` must tell direct calls from the others, and those by the name of
    their base method.
    """
    direct: dict[str, set[Row]] = defaultdict(set)
    for source, edges in graph.incoming(path).items():
        for edge, others in folded(edges):
            if edge.kind.is_use:
                direct[display_name(edge.target)].add(row(source, edge, others, None))
    bases: dict[str, dict[str, list[list[Caller]]]] = defaultdict(dict)
    for key, through in graph.dispatched_callers(path):
        _, base = through[0].via or ("", "")
        bases[display_name(key)].setdefault(display_name(base), []).append(through)
    found: list[tuple[str, Row]] = []
    total = 0
    for name in sorted(direct.keys() | bases.keys()):
        room = None if limit is None else limit - len(found)
        rows = list(direct.get(name, ()))
        total += len(rows)
        for namesakes in bases[name].values():
            shared = _rows(graph, namesakes, row)
            rows += shared[:room]
            total += len(shared)
        found += [(name, each) for each in sorted(rows)[:room]]
    return found, total - len(found)


def outside_callers(graph: Graph, path: str) -> dict[str, list[Caller]]:
    """The callers in other files, for each symbol that has any. Lists may be shared."""

    def outside(callers: Iterable[Caller]) -> list[Caller]:
        return [caller for caller in callers if caller.path != path]

    found = {key: outside(callers) for key, callers in graph.direct_callers(path).items()}
    shared: dict[int, list[Caller]] = {}
    for key, through in graph.dispatched_callers(path):
        if id(through) not in shared:
            shared[id(through)] = outside(through)
        found[key] = found[key] + shared[id(through)] if found.get(key) else shared[id(through)]
    return {key: callers for key, callers in found.items() if callers}


def dispatching_files(graph: Graph, path: str) -> list[str]:
    """The other files that call a base method of one of this file's methods, sorted."""
    distinct = {id(through): through for _, through in graph.dispatched_callers(path)}
    return sorted({caller.path for through in distinct.values() for caller in through} - {path})


def _rows(graph: Graph, calls: Sequence[list[Caller]], row: MakeRow[Row]) -> list[Row]:
    known = graph.derived(_known_rows)
    key = row, *[through[0].via for through in calls]
    # The graph gives the same lists for as long as the calls in them are unchanged.
    if key not in known or not all(map(is_, known[key][0], calls)):
        rows = {
            row(source, edge, others, through[0].via)
            for through in calls
            for source, callers in groupby(through, attrgetter("path"))
            for edge, others in folded([caller.edge for caller in callers])
        }
        known[key] = calls, sorted(rows)
    return known[key][1]


def _known_rows(graph: Graph) -> dict[object, tuple[Sequence[list[Caller]], list[Any]]]:
    return {}
