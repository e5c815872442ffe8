"""The middleware among a call's arguments, each under the name that tells what it is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from trimmrog.graph.application import UNNAMED, Guard
from trimmrog.graph.facts import NULL, Call, Either, Expr, Implicit, Member, Name
from trimmrog.graph.frameworks.claims import Route
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.reading.terms import At, Listing, Term, Thing

_PLAIN = "with|express|route|handler?|middleware|safe|errors?|fn"
_CATCHES = re.compile(
    rf"(?:.*\.)?(?:{_PLAIN}|_)*(?:(?:async|catch|try|wrap(?:per)?|promise)(?:{_PLAIN}|_)*)+",
    re.IGNORECASE,
)
"""A wrapper that only hands errors on, such as `asyncHandler`. Any other may decide something."""


def arguments(call: Term, start: int = 0) -> dict[Term, Guard]:
    """With lists unpacked. What cannot be worked out keeps its place, so that none is lost."""
    if not call.made:
        return {}
    written, at = call.made
    return dict(step for each in written.args[start:] for step in _steps(each, at))


def without_catchers(routes: Iterable[Route]) -> Iterator[Route]:
    """The wrapper that passes a handler's errors on guards nothing."""
    for route in routes:
        kept = [guard for guard in route.guards if not _CATCHES.fullmatch(guard.name)]
        yield replace(route, guards=tuple(kept))


def _steps(expr: Expr | None, at: At) -> list[tuple[Term, Guard]]:
    if type(expr) is Implicit and expr.operation == "iterate":
        expr = expr.of
    if expr == NULL:
        return []
    term = _value(expr, at)
    if type(expr) is Either:
        return [(each, _guard(term)) for each in term.items or [Term()]]
    if type(term) is not Listing or term.is_record:
        return [(each, _guard(each)) for each in term.items]
    with at.ask.deeper() as may:
        steps = [step for each in term.elements if may for step in _steps(each, term.at)]
    is_named = type(expr) in (Name, Member, Call)
    return [(t, term.guard if is_named and _first_call(t) else guard) for t, guard in steps]


def _value(expr: Expr | None, at: At) -> Term:
    term = at.value(expr) or Term()
    term.source = (expr, at) if expr is not None else None
    return term


def _guard(term: Term) -> Guard:
    if not term.source or code.is_text(term):
        return term.guard
    expr, at = term.source
    if type(expr) is Either:
        names = dict.fromkeys(_option(each, at) for each in expr.options)
        return Guard(" or ".join(names))
    if first := _first_call(term):
        return at.ask.uncalled(first, at).guard
    own = term.guard
    if type(expr) is Call and expr.args:
        if _CATCHES.fullmatch(own.name):
            return _guard(_value(expr.args[0], at))
        given = [_value(each, at) for each in expr.args]
        inner = [_guard(each).name for each in given if code.is_function(each)]
        if named := [name for name in inner if name != UNNAMED]:
            return Guard(f"{own.name}({', '.join(named)})", own.place)
    return own


def _option(expr: Expr | None, at: At) -> str:
    return " and ".join(dict.fromkeys(guard.name for _, guard in _steps(expr, at))) or "nothing"


def _first_call(term: Term) -> Call | None:
    """Of a chain on a library's object: `body("url")` of `body("url").trim().isURL()`."""
    whole = first = term.source[0] if term.source and type(term) is Thing else None
    while type(first) is Call and type(first.callee) is Member and type(first.callee.owner) is Call:
        first = first.callee.owner
    return first if type(first) is Call and first is not whole else None
