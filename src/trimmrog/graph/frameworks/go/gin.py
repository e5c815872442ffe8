"""Gin."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.go.handlers import UPPER, distinct, route_of, served
from trimmrog.graph.frameworks.routers import Routers
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

GIN, ROUTER = "github.com/gin-gonic/gin", "go gin router"
APP = f"{GIN}.(Default|New|Engine)"
_ROUTERS = Routers(kind=ROUTER, apps=APP, prefixes={"Group": 0}, guards={"Group": 1})

rules = Rules()
rules.kind(ROUTER, f"{APP}|{GIN}.(RouterGroup|IRouter|IRoutes)")
rules.kind(ROUTER, f"{ROUTER}.(Group|RouterGroup|Use|With|Any|Handle|Handler|{UPPER})")
rules.means(f"{ROUTER}.Group")(distinct)


@rules.call(f"{ROUTER}.({UPPER}|Any|Handle|Match)")
def _route(use: Use) -> Iterator[Claim]:
    methods, given = route_of(use.call, "Handle", "Match")
    if given[1:]:
        on = _ROUTERS.layers(use.call.receiver)
        yield from served(use, on, methods, given[0], given[-1], given[1:-1])


@rules.call(f"{ROUTER}.Use")
def _use(use: Use) -> Iterator[Claim]:
    yield from _ROUTERS.middleware(use, use.call.receiver, use.call.args)
