"""Making and reading the expressions that are names."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from trimmrog.graph.facts import Expr, Member, Name


def dotted(owner: Expr, names: Iterable[str]) -> Expr:
    """`owner.a.b`."""
    return reduce(Member, names, owner)


def last_name(expr: Expr | None) -> str:
    """The `b` of `a.b`, or of `b`."""
    return expr.id if type(expr) is Name else expr.name if type(expr) is Member else ""
