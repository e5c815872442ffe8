"""Echo."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.go.handlers import UPPER, VERSION, distinct, route_of, served
from trimmrog.graph.frameworks.routers import Routers
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

ECHO, ROUTER = f"github.com/labstack/echo{VERSION}", "go echo router"
APP = f"{ECHO}.(New|NewWithConfig|Echo)"
_ROUTERS = Routers(kind=ROUTER, apps=APP, prefixes={"Group": 0}, guards={"Group": 1, "Host": 1})

rules = Rules()
rules.kind(ROUTER, f"{APP}|{ECHO}.Group|{ROUTER}.(Group|Host)")
rules.means(f"{ROUTER}.Group")(distinct)


@rules.call(f"{ROUTER}.({UPPER}|Any|Add|Match)")
def _route(use: Use) -> Iterator[Claim]:
    methods, given = route_of(use.call, "Add", "Match")
    if given[1:]:
        on = _ROUTERS.layers(use.call.receiver)
        yield from served(use, on, methods, given[0], given[1], given[2:])


@rules.call(f"{ROUTER}.(Use|Pre)")
def _use(use: Use) -> Iterator[Claim]:
    """That of the application holds for all routes, and a group's for those that follow."""
    router = use.call.receiver
    yield from _ROUTERS.middleware(
        use, router, use.call.args, in_order=not router.origin().fits(APP)
    )
