"""Fiber."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim, Mount
from trimmrog.graph.frameworks.go.handlers import TITLED, VERSION, distinct, route_of, served
from trimmrog.graph.frameworks.reading.terms import Sum, Words
from trimmrog.graph.frameworks.routers import Routers, first_parameter
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

FIBER, ROUTER = f"github.com/gofiber/fiber{VERSION}", "go fiber router"
APP = f"{FIBER}.(New|App)"
_ROUTERS = Routers(kind=ROUTER, apps=APP, prefixes={"Group": 0, "Route": 0}, guards={"Group": 1})

rules = Rules()
rules.kind(ROUTER, f"{APP}|{FIBER}.(Router|Group)|{ROUTER}.(Group|Use|Name|Route(.<0>)?|{TITLED})")
rules.means(f"{ROUTER}.Group")(distinct)


@rules.call(f"{ROUTER}.({TITLED}|All|Add)")
def _route(use: Use) -> Iterator[Claim]:
    methods, given = route_of(use.call, "Add")
    if given[1:]:
        on = _ROUTERS.layers(use.call.receiver)
        yield from served(use, on, methods, given[0], given[-1], given[1:-1])


@rules.call(f"{ROUTER}.Route")
def _group(use: Use) -> Iterator[Claim]:
    if (inner := first_parameter(use.call.arg(1))) and not inner.word.startswith("<"):
        yield Mount(inner.id, _ROUTERS.layers(use.call), "", use.at, trail=use.trail)


@rules.call(f"{ROUTER}.(Use|Mount)")
def _use(use: Use) -> Iterator[Claim]:
    given, router, prefix = use.call.args, use.call.receiver, ""
    if given and (isinstance(given[0], Words | Sum) or use.call.word == "Mount"):
        given, prefix = given[1:], given[0].text
    if given and given[-1].fits(ROUTER):
        yield _ROUTERS.mount(use, given[-1], router, prefix)
    else:
        yield from _ROUTERS.middleware(use, router, given, prefix)
