"""Express, and Koa's router, which is written alike."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import (
    Call,
    Member,
    last_name,
)
from trimmrog.graph.frameworks.claims import (
    GAP,
    Claim,
    Layer,
    Layers,
    Middleware,
    Mount,
)
from trimmrog.graph.frameworks.javascript import code, middleware
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import (
    Term,
    Words,
)
from trimmrog.graph.frameworks.routers import (
    VERBS,
    Routers,
    method_of,
    routes,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

ROUTER, ROUTE = "express router", "express route"
_KOA = "(@koa/router|koa-router)(.(default|Router))?"
_ROUTERS = Routers(kind=ROUTER, apps="express(.default)?|koa", prefixes={"route": 0})
_ERROR_PARAMETERS = 4

rules = Rules(followed="use")
rules.kind(ROUTER, f"express(.(default|Router|IRouter|Express|Application))?|koa|{_KOA}")
rules.kind(ROUTER, "express-promise-router|express-serve-static-core.(Router|Express)")
rules.kind(ROUTER, f"{ROUTER}.(use|set|disable|enable|param|prefix|routes|middleware|{VERBS}|all)")
rules.kind(ROUTE, f"{ROUTER}.route|{ROUTE}.({VERBS}|all)")


def _layers(router: Term) -> Layers:
    first, *rest = _ROUTERS.layers(router)
    made = next((step for step in router.chain() if step.made and step.fits(_KOA)), None)
    return Layer(first.id, _own_prefix(made) if made else "", is_app=first.is_app), *rest


def _own_prefix(router: Term) -> str:
    """That of Koa's router is an option, or is set where the router is made."""
    assert router.made
    at, found = router.made.at, router.option("prefix")
    for site in at.ask.places.sites(at.scope):
        if type(site.use) is Call and last_name(site.use.callee) == "prefix":
            call = at.ask.uncalled(site.use, at)
            found = call.arg(0) if call.receiver.id == router.id else found
    return found.text


@rules.call(f"({ROUTER}|{ROUTE}).({VERBS}|all|del)")
def _route(use: Use) -> Iterator[Claim]:
    call = use.call
    given: list[Term] = call.args if call.receiver.kind == ROUTER else [Words(""), *call.args]
    name = given.pop(0).text if given[1:] and code.is_text(given[1]) else ""
    written = len(call.args) - len(given[1:])
    if steps := middleware.arguments(call, written):
        method = "DELETE" if call.word == "del" else method_of(call.word)
        on, guards = _layers(call.receiver), [*steps.values()][:-1]
        if call.receiver.kind == ROUTE:  # `route(path).all(signedIn).get(show)`.
            before = [step for step in call.receiver.chain() if step.name == f"{ROUTE}.all"]
            guards[:0] = [g for step in before for g in middleware.arguments(step).values()]
        if not (call.name == f"{ROUTE}.all" and _is_continued(use)):
            found = routes(use, on, [method], given[0], [*steps][-1], guards, [name])
            yield from middleware.without_catchers(found)


def _is_continued(use: Use) -> bool:
    written = use.call.made.call if use.call.made else None
    calls = [site.use for site in use.where.ask.places.sites(use.where.scope)]
    callees = [call.callee for call in calls if type(call) is Call]
    return any(type(callee) is Member and callee.owner == written for callee in callees)


@rules.call(f"{ROUTER}.use")
def _use(use: Use) -> Iterator[Claim]:
    steps = middleware.arguments(use.call)
    given = list(steps)
    paths = [each for each in given if code.is_text(each)]
    rest = [each for each in given if each not in paths and not _handles_errors(each)]
    children = [each for each in rest if each.kind == ROUTER]
    guards = [each for each in rest if each not in children]
    prefixes = [each.text for each in paths]
    if not paths and children and guards[:1] == given[:1] and not _is_function(guards[0]):
        prefixes, guards = [GAP], guards[1:]
    on, named = _layers(use.call.receiver), tuple([steps[each] for each in guards])
    for prefix in prefixes or [""]:
        for child in children:
            id = _layers(child)[0].id
            yield Mount(id, on, prefix, use.at, named, trail=use.trail)
        if not children:
            yield from (Middleware(on[-1].id, g, use.at, prefix, in_order=True) for g in named)


def _is_function(term: Term) -> bool:
    return term.is_code or term.made is not None


def _handles_errors(term: Term) -> bool:
    if type(term) is Own:
        return len(term.params) == _ERROR_PARAMETERS
    return term.name == f"{ROUTER}.allowedMethods"
