"""httprouter."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.go.handlers import UPPER, route_of, served
from trimmrog.graph.frameworks.routers import Routers
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

ROUTER = "go httprouter router"
_ROUTERS = Routers(kind=ROUTER, apps=ROUTER)

rules = Rules()
rules.kind(ROUTER, "github.com/julienschmidt/httprouter.(New|Router)")


@rules.call(f"{ROUTER}.({UPPER}|Handle|Handler|HandlerFunc)")
def _route(use: Use) -> Iterator[Claim]:
    methods, given = route_of(use.call, "Handle", "Handler", "HandlerFunc")
    if given[1:]:
        yield from served(use, _ROUTERS.layers(use.call.receiver), methods, given[0], given[1])
