"""Spring's functional routers, for the servlet and the reactive stack, and Kotlin's DSL."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import TRAILING, Call, Member
from trimmrog.graph.frameworks.claims import Claim, Layer, Layers
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.routers import METHODS, method_of, routes
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_HOME = "org.springframework.web.(servlet.function|reactive.function.server)"
_VERBS, BUILDER = "|".join(METHODS), "spring routes"

rules = Rules()
_ROUTERS = rules.package(_HOME, "RouterFunctions")
_PREDICATES = rules.package(_HOME, "RequestPredicates")
_DSL = rules.package(_HOME, "router coRouter")
_START = rules.package(f"{_HOME}.RouterFunctions", "route nest")
rules.package(f"{_HOME}.RequestPredicates", " ".join([*METHODS, "path"]))
rules.kind(BUILDER, rf"{_START}|{BUILDER}.\w+(.<0>)?|{_HOME}.RouterFunctions.Builder")


def _tests(predicate: Term) -> tuple[str, Term]:
    """The method and the path that `GET("/a").and(accept(json))` asks for."""
    parts = [p for step in predicate.chain() for p in (step, step.arg(0)) if p.made]
    found = next((p for p in parts if p.fits(f"{_PREDICATES}.({_VERBS}|path)")), ABSENT)
    return method_of(found.word), found.arg(0)


def _layers(use: Use) -> Layers:
    """The prefixes of the calls that it is nested in, by a lambda or as an argument."""
    prefixes = []
    for call in (*use.around(), *_taking(use)):
        if call.word == "path" or call.fits(f"{_START}|{BUILDER}.(nest|andNest)"):
            first = call.arg(0)
            prefixes.append(_tests(first)[1].text if first.made else first.text)
        elif call.word == "nest" and call.source and type(written := call.source[0]) is Call:
            owner = written.callee.owner if type(written.callee) is Member else None
            prefixes.append(call.source[1].value(owner).literal)
    return tuple([Layer("", prefix, is_app=True) for prefix in ("", *prefixes)])


def _taking(use: Use) -> Iterator[Term]:
    own = use.call.made.call if use.call.made else None
    for call in reversed(use.calls_in(use.subject)):
        inner = call.made.call.args[-1] if call.made and call.made.call.args else None
        while type(inner) is Call and inner != own:
            inner = inner.callee.owner if type(inner.callee) is Member else None
        if inner == own:
            yield call


@rules.call(f"{BUILDER}.({_VERBS})")
def _built(use: Use) -> Iterator[Claim]:
    call = use.call
    path = call.arg(0) if len(call.args) > 1 and not call.arg(0).made else ""
    yield from routes(use, _layers(use), [call.word], path, call.arg(-1))


@rules.call(f"({_ROUTERS}|{BUILDER}).(route|andRoute)")
def _tested(use: Use) -> Iterator[Claim]:
    method, path = _tests(use.call.arg(0))
    if path:
        yield from routes(use, _layers(use), [method], path, use.call.arg(1))


@rules.call(f"({_VERBS})")
def _in_dsl(use: Use) -> Iterator[Claim]:
    call = use.call
    handler = call.arg(None, TRAILING) or (call.arg(-1) if len(call.args) > 1 else ABSENT)
    if handler and any(each.fits(_DSL) for each in use.around()):
        yield from routes(use, _layers(use), [call.word], call.arg(0), handler)
