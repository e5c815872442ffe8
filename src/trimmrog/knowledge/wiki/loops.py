"""Finding cycles in a directed graph, without recursion."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

Edges = Mapping[str, Collection[str]]
"""The targets of each node. A target that is no key is ignored."""


def knots(edges: Edges) -> list[list[str]]:
    """The groups of two or more nodes that all reach each other, the largest first."""
    sources = defaultdict(list)
    finished = []
    unseen = set(edges)
    stack = [(node, False) for node in edges]
    while stack:
        node, is_done = stack.pop()
        if is_done:
            finished.append(node)
        elif node in unseen:
            unseen.remove(node)
            stack.append((node, True))
            for target in edges[node]:
                sources[target].append(node)
                stack.append((target, False))

    # Backwards from the node that finished last, nothing but its own group is reached.
    groups = []
    unplaced = set(edges)
    for node in reversed(finished):
        group, waiting = [], [node]
        while waiting:
            if (member := waiting.pop()) in unplaced:
                unplaced.remove(member)
                group.append(member)
                waiting += sources[member]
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
