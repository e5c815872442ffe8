"""Express."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import GAP, Claim
from trimmrog.graph.frameworks.reading.terms import Sum, Term, Words
from trimmrog.graph.frameworks.routers import VERBS, Routers, guards_of, method_of, routes
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

ROUTER, ROUTE = "express router", "express route"
_ROUTERS = Routers(kind=ROUTER, apps="express", prefixes={"route": 0})

rules = Rules()
rules.kind(
    ROUTER, f"express(.(Router|IRouter|Express|Application))?|{ROUTER}.(use|set|{VERBS}|all)"
)
rules.kind(ROUTE, f"{ROUTER}.route|{ROUTE}.({VERBS}|all)")


@rules.call(f"({ROUTER}|{ROUTE}).({VERBS}|all)")
def _route(use: Use) -> Iterator[Claim]:
    call = use.call
    given: list[Term] = call.args if call.receiver.kind == ROUTER else [Words(""), *call.args]
    if handlers := [item for each in given[1:] for item in each.items]:
        on, method = _ROUTERS.layers(call.receiver), method_of(call.word)
        yield from routes(use, on, [method], given[0], handlers[-1], guards_of(handlers[:-1]))


@rules.call(f"{ROUTER}.use")
def _use(use: Use) -> Iterator[Claim]:
    given = [item for each in use.call.args for item in each.items]
    paths = [each for each in given if isinstance(each, Words | Sum)]
    rest = [each for each in given if each not in paths]
    children = [each for each in rest if each.kind == ROUTER]
    guards = [each for each in rest if each not in children]
    prefixes = [each.text for each in paths]
    if not paths and children and guards[:1] == given[:1] and not _is_function(guards[0]):
        prefixes, guards = [GAP], guards[1:]
    for prefix in prefixes or [""]:
        for child in children:
            yield _ROUTERS.mount(use, child, use.call.receiver, prefix, guards)
        if not children:
            yield from _ROUTERS.middleware(use, use.call.receiver, guards, prefix)


def _is_function(term: Term) -> bool:
    return term.is_code or term.made is not None
