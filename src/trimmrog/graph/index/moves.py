"""Where the lines of an edited file went.

Most edits move everything below them, and so change a number in hundreds of shards. Those need
not be worked out again if the lines have kept their order. Nor need the file's own answers, if
only comments and blank lines came or went.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, zip_longest

from msgspec.structs import replace

from trimmrog.graph.index.fact_cache import FactCache, Version
from trimmrog.graph.index.graph import EDGES, OUTLINE, Graph
from trimmrog.graph.index.resolving import USES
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


def _in_order(pairs: Iterable[tuple[int, int]]) -> dict[int, int] | None:
    found = sorted(set(pairs))
    return dict(found) if all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(found)) else None


def same_but_for_lines(facts: FactCache, old: Version, new: Version) -> dict[int, int] | None:
    """Where each line went, if the resolver would meet no other difference between versions."""
    if facts.encoded(old, "scopes") != facts.encoded(new, "scopes"):
        return None
    pairs = []
    for a, b in zip_longest(_at_lines(facts, old), _at_lines(facts, new), fillvalue=(None, 0)):
        if a[0] != b[0]:
            return None
        pairs.append((a[1], b[1]))
    return _in_order(pairs)


def _at_lines(facts: FactCache, version: Version) -> Iterator[tuple[object, int]]:
    encoded, outline = facts.encoded(version, "uses, outline")
    uses = USES.decode(encoded)
    for key, sites in uses.sites.items():
        yield from (((key, replace(site, line=0)), site.line) for site in sites)
    yield from ((replace(each, line=0), each.line) for each in uses.imports)
    for symbol in OUTLINE.decode(outline).symbols:
        # Where data shares a line, the shortest is credited with the uses on it.
        what = symbol.key, symbol.kind, 0 if symbol.is_code else symbol.end - symbol.start
        yield from ((what, line) for line in (symbol.line, symbol.start, symbol.end))


class Positions:
    """One file's symbols and edges before an update."""

    def __init__(self, graph: Graph, path: str) -> None:
        self._graph, self._path = graph, path
        self._symbols = graph.symbols(path)
        self._edges = self._stored_edges()

    def moves(self) -> dict[int, int] | None:
        """Each line's number now. None if lines were split, joined or put in another order."""
        return _in_order(self._pairs())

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
