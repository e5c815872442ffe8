"""Finding cycles in a directed graph, without recursion."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from typing import TypeVar

Node = TypeVar("Node")
Edges = Mapping[str, Collection[str]]
"""The targets of each node. A target that is no key is ignored."""


def groups_from(
    start: Node, step: Callable[[Node], Iterable[Node]], settled: Container[Node]
) -> Iterator[list[Node]]:
    """Tarjan's search: the groups of nodes that all reach each other, each after all it reaches.

    The caller adds each group to `settled` before taking the next.
    """
    order, lowest, waiting = {start: 0}, {start: 0}, [start]
    trail = [] if start in settled else [(start, iter(step(start)))]
    while trail:
        node, targets = trail[-1]
        for target in targets:
            if target in settled:
                continue
            if target not in order:
                order[target] = lowest[target] = len(order)
                waiting.append(target)
                trail.append((target, iter(step(target))))
                break
            lowest[node] = min(lowest[node], order[target])
        else:
            trail.pop()
            if lowest[node] == order[node]:
                first = bisect_left(waiting, order[node], key=order.__getitem__)
                yield waiting[first:]
                del waiting[first:]
            else:
                above = trail[-1][0]
                lowest[above] = min(lowest[above], lowest[node])


def knots(edges: Edges) -> list[list[str]]:
    """The groups of two or more nodes that all reach each other, the largest first."""
    groups = []
    placed: set[str] = set()
    for node in edges:
        for group in groups_from(node, lambda at: (t for t in edges[at] if t in edges), placed):
            placed.update(group)
            groups.append(sorted(group))
    return sorted((group for group in groups if group[1:]), key=lambda group: (-len(group), group))


def shortest_loop(edges: Edges, start: str) -> list[str]:
    """The fewest nodes, from `start` on, that lead back to it. Empty if none do."""
    trails = [[start]]
    seen = {start}
    for trail in trails:
        if start in edges[trail[-1]]:
            return trail
        for target in sorted(edges[trail[-1]]):
            if target in edges and target not in seen:
                seen.add(target)
                trails.append([*trail, target])
    return []
