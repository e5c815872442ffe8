"""What a path to a handler means, and the name that a piece of middleware goes by."""

from __future__ import annotations

from trimmrog.graph.application import Guard
from trimmrog.graph.facts import Call, Member, Name, Typed, last_name
from trimmrog.graph.frameworks.reading.own import Package
from trimmrog.graph.frameworks.reading.terms import Term


def function_of(term: Term) -> Term:
    """`mod login; pub use login::*` gives a module and its function one name."""
    return term.get(term.written.rpartition(".")[2]) if type(term) is Package else term


def guard_of(term: Term) -> Guard:
    """`auth` of `from_fn(auth)`, and `CorsLayer` of `CorsLayer::new().allow_origin(any)`."""
    if term.word.startswith(("from_fn", "map_request")) and term.made:
        return term.arg(-1).guard
    expr, at = term.source or (None, None)
    while type(expr) is Call and type(expr.callee) is Member:
        expr = expr.callee.owner
    if type(expr) is Typed and at and last_name(expr.type):
        return Guard(last_name(expr.type), at.ask.symbol(expr.type, at))
    return at.value(expr).guard if at and type(expr) is Name else term.guard
