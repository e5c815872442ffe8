"""What Python's web frameworks share: views behind their wrappers, and which of those guard."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from trimmrog.graph.application import Guard
from trimmrog.graph.facts import Call, Inline, Member, Name
from trimmrog.graph.frameworks.claims import Claim, Link, Route
from trimmrog.graph.frameworks.python.names import method_named, slot_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.routers import METHODS
from trimmrog.graph.frameworks.use import Use

GUARDING = re.compile(
    r"login(?!_not)|auth|perm|required$|required?mixin|staff|admin|role|protect|limit|throttle"
    r"|passes_?test|scope|jwt|access|guard|verif",
    re.IGNORECASE,
)
"""For the names of what libraries put before a view. Most of that only documents or caches."""
_EXEMPTING = re.compile(r"exempt|not_required|allow_?any", re.IGNORECASE)
MAX_WRAPPERS = 12


class View(NamedTuple):
    target: Term
    """The function or class, be it the project's or a library's."""
    wrappers: Sequence[Term]
    """The calls around it, outermost first."""
    as_view: Term = ABSENT
    """The call that makes a view of a class."""

    @property
    def code(self) -> Own | None:
        return self.target if type(self.target) is Own and self.target.is_code else None


def view_of(term: Term, depth: int = 0) -> View:
    """Of `signed_in(Orders.as_view())`, or of a variable that holds that."""
    if not term.source or depth == MAX_WRAPPERS:
        return View(term, ())
    expr, at = term.source
    if type(expr) is not Call:
        slot = slot_of(expr, at)
        value = slot.bindings[-1].value if slot else None
        if slot and isinstance(value, Call | Name | Member | Inline):
            return view_of(at.ask.home(slot.bindings[-1], slot.owner.at).value(value), depth + 1)
        is_made = term.made and term.word == "as_view"
        return View(term.receiver, (), term) if is_made else View(term, ())
    call = at.ask.uncalled(expr, at)
    if type(expr.callee) is Member and expr.callee.name == "as_view":
        return View(at.value(expr.callee.owner), (), call)
    for inner in (view_of(arg, depth + 1) for arg in call.args[:1]):
        if inner.as_view or (inner.code and (inner.code.is_function or inner.code.made)):
            return inner._replace(wrappers=(call, *inner.wrappers))
    return View(term, ())


def decorated(use: Use) -> View:
    """The view under a route's decorator. One above that wraps what the framework never calls."""
    written = [use.call.source[0]] if use.call.source else []
    own = use.subject.scope.facts.decorators
    first = next((at + 1 for at, each in enumerate(own) if each in written), 0)
    return View(use.subject, use.subject.decorators[first:])


def guards_among(wrappers: Iterable[Term]) -> tuple[Guard, ...]:
    """The project's own, and those of libraries that are named for turning requests away."""
    found: list[Guard] = []
    for each in wrappers:
        words = each.written.rpartition(".")[2], each.name.rpartition(".")[2]
        if each.fits("django.utils.decorators.method_decorator"):
            found += guards_among(each.arg(0, "decorator").items)
        elif any(map(_EXEMPTING.search, words)):
            continue
        elif each.is_code or any(map(GUARDING.search, words)):
            found.append(each.guard)
    return tuple(found)


def linked(route: Route, cls: Own | None) -> Iterator[Claim]:
    """A route, with links to the methods of its class, which only a convention names."""
    yield route
    if cls and cls.is_class:
        methods = [each for each in (route.handler, *route.runs) if each and each != cls.place]
        yield from (Link(route.at, each) for each in methods)


def verbs_of(cls: Own) -> dict[str, Own]:
    """The methods of a class that are named for those of HTTP."""
    return {verb: found for verb in METHODS if (found := method_named(cls, verb.lower()))}
