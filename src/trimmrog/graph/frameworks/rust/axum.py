"""axum. A layer holds for what was added before it, so it counts as a router around that."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Guard
from trimmrog.graph.frameworks.claims import Claim, Layer, Layers, Mount
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import VERBS, method_of, routes
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.rust.handlers import function_of, guard_of
from trimmrog.graph.frameworks.rust.inline_tests import in_test
from trimmrog.graph.frameworks.use import Use

ROUTER, METHODS = "axum router", "axum methods"
_LAYERS = ("layer", "route_layer")
_ADDS = f"({VERBS}|any|on)(_service)?"

rules = Rules()
rules.kind(ROUTER, rf"axum(.routing)?.Router(.new|.default)?|{ROUTER}.\w+")
rules.kind(METHODS, rf"axum.(routing(.method_routing)?|handler).{_ADDS}|{METHODS}.\w+")
rules.kind(METHODS, _ADDS)  # After `use axum::routing::*`. They only count inside a `route`.


def _layers(router: Term) -> Layers:
    """What its last layer made of it. One that nothing nests is taken to be served as it is."""
    steps = [step for step in router.chain() if step.fits(ROUTER) and step.id != step.name]
    last = next((step for step in reversed(steps) if step.word in _LAYERS), None)
    return (Layer((last or next(iter(steps), router)).id, is_app=any(s.made for s in steps[:1])),)


def _guards(layer: Term) -> list[Guard]:
    """`from_fn(auth)` goes by its function, and a `ServiceBuilder` by what it holds."""
    if layer.fits("tower.ServiceBuilder.*"):
        return [g for step in layer.chain() if step.word == "layer" for g in _guards(step.arg(0))]
    return [guard_of(layer)]


@rules.call(f"{ROUTER}.(route|route_service)")
def _route(use: Use) -> Iterator[Claim]:
    if in_test(use):
        return
    on, path, given = _layers(use.call.receiver), use.call.arg(0), use.call.arg(1)
    steps = [step for step in given.chain() if step.fits(METHODS) and step.made]
    if not steps:
        yield from routes(use, on, ["ANY"], path, given)
    for at, step in enumerate(steps):
        if step.fits(f"(*.)?{_ADDS}"):
            layers = [each.arg(0) for each in reversed(steps[at:]) if each.word in _LAYERS]
            guards = [guard for layer in layers for guard in _guards(layer)]
            method = method_of(step.arg(0).word if step.arg(1) else step.word)
            yield from routes(use, on, [method], path, function_of(step.arg(-1)), guards)


@rules.call(f"{ROUTER}.(nest|nest_service|merge)")
def _nest(use: Use) -> Iterator[Claim]:
    call, child = use.call, use.call.arg(-1)
    if child.fits(ROUTER) and not in_test(use):
        prefix = "" if call.word == "merge" else call.arg(0).text
        yield Mount(_layers(child)[0].id, _layers(call.receiver), prefix, use.at)


@rules.call(f"{ROUTER}.(layer|route_layer)")
def _layer(use: Use) -> Iterator[Claim]:
    if not in_test(use):
        inner, guards = _layers(use.call.receiver)[0], tuple(_guards(use.call.arg(0)))
        yield Mount(inner.id, _layers(use.call), "", use.at, guards)


@rules.means(rf"{ROUTER}.\w+")
def _same_everywhere(call: Term) -> None:
    """A step keeps the id of its call, whichever variable it is put in."""
    call.is_fresh = call.is_fresh and call.word not in _LAYERS
