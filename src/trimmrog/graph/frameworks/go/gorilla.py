"""gorilla/mux, where a route's path, methods and handler are given in any order."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.go.handlers import distinct, methods_in, served
from trimmrog.graph.frameworks.routers import Routers
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

MUX, ROUTER, ROUTE = "github.com/gorilla/mux", "go gorilla router", "gorilla route"
_ROUTERS = Routers(
    kind=ROUTER,
    apps=f"{MUX}.NewRouter",
    prefixes={"PathPrefix": 0, "Path": 0},
    guards={"Subrouter": 0},
)

rules = Rules()
rules.kind(ROUTER, f"{MUX}.(NewRouter|Router)|{ROUTE}.Subrouter")
rules.kind(ROUTER, f"{ROUTER}.(StrictSlash|SkipClean|UseEncodedPath)")
rules.kind(ROUTE, rf"({ROUTER}|{ROUTE}).\w+")
rules.means(f"{ROUTE}.Subrouter")(distinct)


@rules.call(f"({ROUTER}|{ROUTE}).(Handle|HandleFunc|Handler|HandlerFunc)")
def _route(use: Use) -> Iterator[Claim]:
    call, whole = use.call, use.continued()
    named = [step for step in whole.chain() if step.word == "Methods"]
    methods = methods_in(named[-1].args if named else ())
    path = call.arg(0) if call.arg(1) else ""
    yield from served(use, _ROUTERS.layers(whole), methods, path, call.arg(-1))


@rules.call(f"{ROUTER}.Use")
def _use(use: Use) -> Iterator[Claim]:
    yield from _ROUTERS.middleware(use, use.call.receiver, use.call.args, in_order=False)
