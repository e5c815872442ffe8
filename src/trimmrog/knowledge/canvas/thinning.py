"""Choose the few arrows that make a graph readable."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from trimmrog.knowledge.canvas.diagram import Arrow

ARROWS_PER_BOX = 1.5
ALWAYS_READABLE_ARROWS = 12
# A box with this many arrows gets more only where the picture would mislead without them.
BUSY_OUTGOING_ARROWS = 4
BUSY_INCOMING_ARROWS = 5
# Next to its box's heaviest arrow, one under this share would stand in for the real dependency.
SLIGHT_SHARE = 0.25
FAINT_SHARE = 0.05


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
    out = Counter(arrow.source for arrow in kept)
    into = Counter(arrow.target for arrow in kept)

    def keep(arrow: Arrow) -> None:
        if arrow not in kept:
            kept.add(arrow)
            out[arrow.source] += 1
            into[arrow.target] += 1

    heaviest = {arrow.source: arrow.weight for arrow in sorted(every, key=lambda a: a.weight)}

    def welcome(arrow: Arrow) -> bool:
        return (
            arrow.weight >= SLIGHT_SHARE * heaviest[arrow.source]
            and out[arrow.source] < BUSY_OUTGOING_ARROWS
            and into[arrow.target] < BUSY_INCOMING_ARROWS
        )

    # Whoever uses a box most is the first thing that a reader asks about it.
    main_users = {arrow.target: arrow for arrow in sorted(ranked, key=lambda arrow: arrow.weight)}
    for arrow in sorted(main_users.values(), key=lambda arrow: -arrow.weight):
        if not into[arrow.target] and out[arrow.source] < BUSY_OUTGOING_ARROWS:
            keep(arrow)
    # A box drawn with no arrow out looks like a leaf, and with none in, like an entry point.
    for arrow in ranked:
        if welcome(arrow) and not (out[arrow.source] and into[arrow.target]):
            keep(arrow)
    for arrow in ranked:
        if not into[arrow.target]:
            keep(arrow)
    for arrow in _bridges(boxes, kept, ranked):
        keep(arrow)
    for arrow in ranked:
        if len(kept) < room and welcome(arrow):
            keep(arrow)
    # A small picture has room for the lighter arrows too.
    for arrow in ranked:
        if (
            len(kept) < ALWAYS_READABLE_ARROWS
            and arrow.weight >= FAINT_SHARE * heaviest[arrow.source]
        ):
            keep(arrow)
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
