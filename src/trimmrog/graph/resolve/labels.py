"""Matching arguments to parameters, where labels are part of a function's name."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.facts import Inline, Param


def places(params: Sequence[Param], labels: Sequence[str]) -> list[int] | None:
    """The position of each argument's parameter, or None if the labels are another function's."""
    found: list[int] = []
    at = 0
    for label in labels:
        if label == "_" and found and params[found[-1]].rest:
            found.append(found[-1])
            continue
        while at < len(params) and not _accepts(params[at], label, at == len(params) - 1):
            if _is_needed(params[at]):
                return None
            at += 1
        if at == len(params):
            return None
        found.append(at)
        at += 1
    return None if any(map(_is_needed, params[at:])) else found


def _is_needed(param: Param) -> bool:
    return not (param.optional or param.rest)


def _accepts(param: Param, label: str, last: bool) -> bool:
    if label:
        return param.name == label
    return type(param.type) is Inline or _is_needed(param) or last
