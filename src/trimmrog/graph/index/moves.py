"""Where the lines of an edited file went, as far as other files' shards show them.

Most edits move everything below them, and so change a number in hundreds of shards. Those need
not be worked out again if the lines have kept their order.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from trimmrog.graph.index.graph import EDGES, Graph
from trimmrog.graph.model import Edge


def _by_target(edges: Iterable[Edge]) -> Mapping[str, list[Edge]]:
    found = defaultdict(list)
    for edge in edges:
        found[edge.target].append(edge)
    return found


def _are_alike(old: list[Edge], new: list[Edge]) -> bool:
    return len(old) == len(new) and all(
        (a.kind, a.source, a.likely, a.sealed) == (b.kind, b.source, b.likely, b.sealed)
        for a, b in zip(old, new, strict=True)
    )


def only_moved(before: Iterable[Edge], after: Iterable[Edge]) -> dict[str, list[tuple[int, int]]]:
    """The targets whose edges differ at most in their lines, with each old and new line."""
    new = _by_target(after)
    return {
        key: [(a.line, b.line) for a, b in zip(old, new[key], strict=True)]
        for key, old in _by_target(before).items()
        if _are_alike(old, new[key])
    }


class Positions:
    """One file's symbols and edges before an update."""

    def __init__(self, graph: Graph, path: str) -> None:
        self._graph, self._path = graph, path
        self._symbols = graph.symbols(path)
        self._edges = self._stored_edges()

    def moves(self) -> dict[int, int] | None:
        """Each line's number now. None if lines were split, joined or put in another order."""
        pairs = sorted(set(self._pairs()))
        is_in_order = all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(pairs))
        return dict(pairs) if is_in_order else None

    def _pairs(self) -> Iterator[tuple[int, int]]:
        for key, symbol in self._graph.symbols(self._path).items():
            if key in self._symbols:
                yield self._symbols[key].line, symbol.line
        for at, blob in self._stored_edges().items():
            if at in self._edges:
                for pairs in only_moved(EDGES.decode(self._edges[at]), EDGES.decode(blob)).values():
                    yield from pairs

    def _stored_edges(self) -> dict[tuple[str, int], bytes]:
        query = "SELECT target, step, edges FROM edges WHERE source = ?1 AND target != ?1"
        return {(to, step): blob for to, step, blob in self._graph.db.run(query, self._path)}
