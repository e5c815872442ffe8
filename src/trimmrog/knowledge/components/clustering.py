"""Dividing a weighted graph into groups. The same graph always gives the same groups."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping

Affinity = Mapping[str, Mapping[str, float]]
"""Symmetric weights. Every node is a key, and none is its own neighbour."""

MAX_REFINING_PASSES = 10
# Groups tied this many times more than chance would have it are joined even below the count.
COMPELLING_TIE = 4


def cluster(affinity: Affinity, count: int, fewest: int) -> list[list[str]]:
    """Divide the nodes that have a neighbour into `count` groups, or down to `fewest`."""
    volume = {node: sum(near.values()) for node, near in sorted(affinity.items()) if near}
    group_of = _agglomerate(affinity, volume, count, fewest)
    _refine(affinity, volume, group_of)
    groups = defaultdict(list)
    for node in volume:
        groups[group_of[node]].append(node)
    return sorted(groups.values())


def _agglomerate(
    affinity: Affinity, volume: Mapping[str, float], count: int, fewest: int
) -> dict[str, int]:
    """Keep joining the two groups that are tied most beyond what their size would explain."""
    number = {node: index for index, node in enumerate(volume)}
    members = {number[node]: [node] for node in volume}
    weight = {number[node]: volume[node] for node in volume}
    near = {number[a]: {number[b]: w for b, w in affinity[a].items()} for a in volume}

    def candidate(a: int, b: int) -> tuple[float, int, int]:
        # Rounding keeps the last bits of a platform's logarithm from breaking a draw.
        return round(-near[a][b] / (weight[a] * weight[b]), 9), a, b

    heap = sorted(candidate(a, b) for a in near for b in near[a] if a < b)
    joined = len(number)
    total = sum(volume.values())
    while heap and len(members) > fewest:
        score, a, b = heapq.heappop(heap)
        if len(members) <= count and -score * total < COMPELLING_TIE:
            break
        if a not in members or b not in members:
            continue
        members[joined] = members.pop(a) + members.pop(b)
        weight[joined] = weight[a] + weight[b]
        near[joined] = defaultdict(float)
        for half in (a, b):
            for other, tie in near.pop(half).items():
                if other in members:
                    near[joined][other] += tie
                    del near[other][half]
        for other, tie in near[joined].items():
            near[other][joined] = tie
            heapq.heappush(heap, candidate(other, joined))
        joined += 1
    return {node: group for group, nodes in members.items() for node in nodes}


def _refine(affinity: Affinity, volume: Mapping[str, float], group_of: dict[str, int]) -> None:
    """Undo early joins that turned out wrong, by moving single nodes to raise modularity."""
    total = sum(volume.values())
    weight: dict[int, float] = defaultdict(float)
    size: dict[int, int] = defaultdict(int)
    for node, group in group_of.items():
        weight[group] += volume[node]
        size[group] += 1
    for _ in range(MAX_REFINING_PASSES):
        moved = False
        for node, own in volume.items():
            home = group_of[node]
            if size[home] == 1:
                continue
            weight[home] -= own
            pull: dict[int, float] = defaultdict(float, {home: 0.0})
            for other, tie in affinity[node].items():
                pull[group_of[other]] += tie
            gains = {g: round(tie - own * weight[g] / total, 9) for g, tie in pull.items()}
            best = max(gains, key=gains.__getitem__)
            weight[best] += own
            size[home] -= 1
            size[best] += 1
            group_of[node] = best
            moved |= best != home
        if not moved:
            return
