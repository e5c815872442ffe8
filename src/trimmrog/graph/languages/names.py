"""Making and reading the expressions that are names."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from trimmrog.graph.facts import Expr, Member
from trimmrog.graph.facts import last_name as last_name


def dotted(owner: Expr, names: Iterable[str]) -> Expr:
    """`owner.a.b`."""
    return reduce(Member, names, owner)
