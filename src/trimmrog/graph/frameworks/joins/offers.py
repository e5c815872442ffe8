"""Who gets what is offered under a key: a provider, a template, a helper, a model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from trimmrog.graph.facts.language import folders_above
from trimmrog.graph.frameworks.claims import Link, Offer, Want

T = TypeVar("T")

MAX_RIVALS = 4
"""Equally good offers, for each to be a likely answer."""


def nearest(origin: str, found: list[T], path_of: Callable[[T], str]) -> list[T]:
    """Those in the smallest folder around a file that has any."""
    for folder in folders_above(origin) if len(found) > 1 else ():
        if near := [each for each in found if path_of(each).startswith(f"{folder}/")]:
            return near
    return found


def linked(
    offers: Sequence[Offer], wants: Sequence[Want], is_test: Callable[[str], bool]
) -> list[Link]:
    by_key: dict[str, list[Offer]] = defaultdict(list)
    for offer in offers:
        by_key[offer.key].append(offer)
    links = []
    for want in wants:
        in_test = is_test(want.at.path)
        found = [
            each for each in by_key.get(want.key, ()) if in_test or not is_test(each.target.path)
        ]
        best = max((each.rank for each in found), default=0)
        targets = list(dict.fromkeys([each.target for each in found if each.rank == best]))
        targets = nearest(want.at.path, targets, lambda target: target.path)
        if len(targets) <= MAX_RIVALS:
            links += [
                Link(want.at, to, want.kind, want.likely or len(targets) > 1) for to in targets
            ]
    return links
