"""chi."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim, Mount
from trimmrog.graph.frameworks.go.handlers import (
    TITLED,
    VERSION,
    distinct,
    route_of,
    served,
    unwrapped,
)
from trimmrog.graph.frameworks.reading.terms import Words
from trimmrog.graph.frameworks.routers import Routers, first_parameter
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

CHI, ROUTER = f"github.com/go-chi/chi{VERSION}", "go chi router"
APP = f"{CHI}.(NewRouter|NewMux|Mux)"
_ROUTERS = Routers(kind=ROUTER, apps=APP, prefixes={"Route": 0}, guards={"With": 0, "Group": 1})

rules = Rules()
rules.kind(ROUTER, f"{APP}|{CHI}.Router|{ROUTER}.(With|(Route|Group)(.<0>)?)")
rules.means(f"{ROUTER}.(With|Group)")(distinct)


@rules.call(f"{ROUTER}.({TITLED}|Handle|HandleFunc|Method|MethodFunc)")
def _route(use: Use) -> Iterator[Claim]:
    methods, given = route_of(use.call, "Method", "MethodFunc")
    if given[1:]:
        text, via = given[0].spelled(as_url=False)
        method, _, path = text.rpartition(" ")
        on = _ROUTERS.layers(use.call.receiver)
        yield from served(use, on, [method] if method else methods, Words(path, via), given[1])


@rules.call(f"{ROUTER}.(Route|Group)")
def _group(use: Use) -> Iterator[Claim]:
    """A function that is written in the call finds its router by itself."""
    if (inner := first_parameter(use.call.arg(-1))) and not inner.word.startswith("<"):
        yield Mount(inner.id, _ROUTERS.layers(use.call), "", use.at, trail=use.trail)


@rules.call(f"{ROUTER}.Mount")
def _mount(use: Use) -> Iterator[Claim]:
    """Only a router of chi's own has the prefix taken off."""
    on, prefix, given = _ROUTERS.layers(use.call.receiver), use.call.arg(0).text, use.call.arg(1)
    child = unwrapped(given)
    if child.inner.fits(ROUTER):
        yield Mount(child.router_id, on, prefix, use.at, child.wrappers, trail=use.trail)
    else:
        yield from served(use, on, ["ANY"], f"{prefix.rstrip('/')}/*", given)


@rules.call(f"{ROUTER}.Use")
def _use(use: Use) -> Iterator[Claim]:
    yield from _ROUTERS.middleware(use, use.call.receiver, use.call.args, in_order=False)
