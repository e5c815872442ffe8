"""The names in expressions, apart from how each language writes them."""

from __future__ import annotations

import re
from functools import lru_cache

from trimmrog.graph.facts import Call, Expr, Imported, Index, Typed, TypeOf, last_name

_WORD = re.compile(r"\w+")
_FLOW = re.compile(r"flow=\([\d, ]*\)")


@lru_cache(maxsize=1 << 16)
def word_of(name: str) -> str:
    """A name without the marks and the case with which it is bound."""
    words: list[str] = _WORD.findall(name.partition("'")[0]) or [name]
    return words[-1].lower()


def unwrapped(expr: Expr | None) -> Expr | None:
    """What names the class in `new Order<T>`."""
    if type(expr) is TypeOf and type(expr.value) is Typed:
        return unwrapped(expr.value.type)
    return expr.owner if type(expr) is Index else expr


def plain_name(expr: Expr | None) -> str:
    """The last name of a use, a decorator or a base, without its arguments."""
    inner = unwrapped(expr.callee if type(expr) is Call else expr)
    return inner.name or inner.module if type(inner) is Imported else last_name(inner)


def spelling(facts: object) -> str:
    """Equal for facts that are written alike, wherever their names were bound."""
    return _FLOW.sub("", repr(facts))
