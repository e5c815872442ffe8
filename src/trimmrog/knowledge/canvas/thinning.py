"""Choose the few arrows that make a graph readable."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from trimmrog.knowledge.canvas.diagram import Arrow

ARROWS_PER_BOX = 1.4
ALWAYS_READABLE_ARROWS = 8
# Spare room goes only to boxes that have fewer arrows than these.
BUSY_OUTGOING_ARROWS = 3
BUSY_INCOMING_ARROWS = 4


def thin(arrows: Iterable[Arrow]) -> tuple[tuple[Arrow, ...], int]:
    """The arrows to draw, sorted, and how many were left out.

    Like arrows are added up, and those from a box to itself dropped, before anything is counted.
    Boxes that were connected stay connected. Labelled and run-time arrows always stay.
    """
    weights: Counter[Arrow] = Counter()
    for arrow in arrows:
        if arrow.source != arrow.target:
            weights[replace(arrow, weight=0)] += arrow.weight
    every = sorted(
        (replace(arrow, weight=weight) for arrow, weight in weights.items()),
        key=lambda arrow: (arrow.source, arrow.target, arrow.label, arrow.runtime),
    )
    boxes = {end for arrow in every for end in (arrow.source, arrow.target)}
    room = max(ALWAYS_READABLE_ARROWS, round(len(boxes) * ARROWS_PER_BOX))
    if len(every) <= room:
        return tuple(every), 0

    kept = {arrow for arrow in every if arrow.label or arrow.runtime}
    ranked = _ranked(every)
    # A box drawn with no arrow out looks like a leaf, and with none in, like an entry point.
    kept.update({arrow.source: arrow for arrow in reversed(ranked)}.values())
    kept.update({arrow.target: arrow for arrow in reversed(ranked)}.values())
    kept.update(_bridges(boxes, kept, ranked))
    for arrow in ranked:
        if (
            len(kept) < room
            and sum(other.source == arrow.source for other in kept) < BUSY_OUTGOING_ARROWS
            and sum(other.target == arrow.target for other in kept) < BUSY_INCOMING_ARROWS
        ):
            kept.add(arrow)
    return tuple(arrow for arrow in every if arrow in kept), len(every) - len(kept)


def _ranked(arrows: list[Arrow]) -> list[Arrow]:
    """The heavier direction of each pair of boxes, the most telling first."""
    heavier: dict[frozenset[str], Arrow] = {}
    for arrow in sorted(arrows, key=lambda arrow: -arrow.weight):
        heavier.setdefault(frozenset((arrow.source, arrow.target)), arrow)
    # That a box uses what every other box uses says little about it.
    users = Counter(arrow.target for arrow in arrows)
    return sorted(heavier.values(), key=lambda a: -max(a.weight, 1) / math.sqrt(users[a.target]))


def _bridges(boxes: set[str], kept: set[Arrow], ranked: list[Arrow]) -> list[Arrow]:
    """The best arrows that join the islands which `kept` leaves."""
    island = {box: {box} for box in boxes}
    bridges = []
    for arrow in [*kept, *ranked]:
        if island[arrow.source] is not island[arrow.target]:
            joined = island[arrow.source] | island[arrow.target]
            island.update(dict.fromkeys(joined, joined))
            bridges.append(arrow)
    return bridges
