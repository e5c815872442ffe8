"""FastAPI's dependencies: what each function is given, and which of those guard it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.graph.application import Guard
from trimmrog.graph.facts import Call, Expr, last_name
from trimmrog.graph.frameworks.claims import Claim, Link
from trimmrog.graph.frameworks.python.names import method_named, slot_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

DEPENDS = "fastapi(.params|.param_functions)?.(Depends|Security)"
_REFUSAL = re.compile(r"40[13]")
MAX_DEPTH = 5
"""Dependencies of dependencies that are searched for one that turns a request away."""

rules = Rules()


class _Need(NamedTuple):
    marker: Term
    """The call of `Depends`."""
    provider: Term
    named_by: Expr | None = None
    """The parameter's type, where only that names the provider."""


def _needs(function: Own) -> Iterator[_Need]:
    at = function.at
    outside = at.inside(function.scope.parent or function.scope)
    for param in function.scope.facts.params:
        markers = [(at.value(each), False) for each in param.decorators]
        markers += [(outside.value(param.default), False)] if param.default else []
        type_: Term | None = None
        if alias := slot_of(param.type, at):
            last, home = alias.bindings[-1], alias.owner.at
            markers += [(home.value(each), True) for each in last.decorators]
            type_ = home.type(last.value) if last.decorators else None
        for marker, is_aliased in markers:
            if marker.fits(DEPENDS):
                given = marker.arg(0, "dependency")
                provider = given or type_ or at.type(param.type)
                yield _Need(marker, provider, param.type if is_aliased or not given else None)


def _function(provider: Term) -> Own | None:
    """What FastAPI calls of a function, a class or an instance."""
    if type(provider) is not Own or not provider.is_code:
        return None
    name = "__call__" if provider.is_instance else "__init__"
    return provider if provider.is_function else method_named(provider, name)


def links_of(function: Own) -> Iterator[Link]:
    """For the providers that no call in its header names."""
    for _, provider, named_by in _needs(function):
        if named_by and (target := (_function(provider) or provider).place) and provider.is_code:
            header = function.header
            at = function.at.ask.places.of_expression(named_by, function.scope, header.line)
            yield Link(at or header, target)


@rules.call(DEPENDS)
def _depends(use: Use) -> Iterator[Claim]:
    provider = use.call.arg(0, "dependency")
    function = _function(provider)
    if provider.is_code and (target := (function or provider).place):
        yield Link(use.at, target)
    if function:
        yield from links_of(function)


def guards_in(function: Own) -> tuple[Guard, ...]:
    return tuple([_guard(need.provider) for need in _needs(function) if _refuses(need, 0)])


def guards_listed(call: Term) -> tuple[Guard, ...]:
    """Those in `dependencies=[]` give the handler nothing, so they are there to guard it."""
    listed = call.arg(None, "dependencies").items
    return tuple([_guard(each.arg(0, "dependency") or each) for each in listed if each.written])


def _guard(provider: Term) -> Guard:
    return provider.guard if provider.source else Guard(provider.word, provider.place)


def _refuses(need: _Need, depth: int) -> bool:
    """Does it ask for credentials or raise 401 or 403, itself or through its own dependencies?"""
    if need.marker.word == "Security" or need.provider.fits("fastapi.security.*|fastapi_users.*"):
        return True
    function = _function(need.provider)
    if function is None or depth == MAX_DEPTH:
        return False
    for site in function.at.ask.places.sites(function.scope):
        if type(site.use) is Call and last_name(site.use.callee) == "HTTPException":
            status = function.at.value(site.use).arg(0, "status_code")
            if _REFUSAL.search(status.word or status.text):
                return True
    return any(_refuses(each, depth + 1) for each in _needs(function))
