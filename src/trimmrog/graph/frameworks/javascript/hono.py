"""Hono, with its OpenAPI variant and its test and RPC clients."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.claims import (
    GAP,
    Claim,
    Middleware,
)
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.javascript import code, fetch
from trimmrog.graph.frameworks.reading.terms import (
    Words,
)
from trimmrog.graph.frameworks.routers import (
    VERBS,
    Routers,
    guards_of,
    method_of,
    routes,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

APP = "hono app"
_ROUTERS = Routers(kind=APP, apps=APP, prefixes={"basePath": 0})
_CHAINED = f"{VERBS}|all|on|use|route|basePath|openapi|onError|notFound|doc"

rules = Rules(followed="use")
rules.kind(APP, f"hono(/tiny|/quick)?.Hono|@hono/zod-openapi.OpenAPIHono|{APP}.({_CHAINED})")
rules.kind(APP, "hono/factory.createFactory.createApp")
rules.means("@hono/zod-openapi.createRoute")(strings.first_argument)


@rules.call(f"{APP}.({VERBS}|all|on)")
def _route(use: Use) -> Iterator[Claim]:
    call, given = use.call, use.call.args
    listed = given.pop(0).items if call.word == "on" and given else []
    methods = [each.text.upper() for each in listed] or [method_of(call.word)]
    if given and given[0].is_code:  # With no path, it takes that of the call before.
        paths = (step.arg(0) for step in reversed(call.receiver.chain()) if step.word in VERBS)
        given.insert(0, next(filter(code.is_text, paths), Words("/")))
    if handlers := [item for each in given[1:] for item in each.items]:
        on = _ROUTERS.layers(call.receiver)
        yield from routes(use, on, methods, given[0], handlers[-1], guards_of(handlers[:-1]))


@rules.call(f"{APP}.openapi")
def _described(use: Use) -> Iterator[Claim]:
    route, on = use.call.arg(0), _ROUTERS.layers(use.call.receiver)
    method, guards = method_of(route.get("method").text), guards_of([route.get("middleware")])
    yield from routes(use, on, [method], route.get("path"), use.call.arg(1), guards)


@rules.call(f"{APP}.route")
def _mount(use: Use) -> Iterator[Claim]:
    if (child := use.call.arg(1)).kind == APP:
        yield _ROUTERS.mount(use, child, use.call.receiver, use.call.arg(0).text)


@rules.call(f"{APP}.use")
def _use(use: Use) -> Iterator[Claim]:
    """Without a star, a path means only itself."""
    given = use.call.args
    path = given.pop(0).text if given and code.is_text(given[0]) else "*"
    layer, only = _ROUTERS.layers(use.call.receiver)[-1].id, "" if "*" in path else r"\w+ /"
    for guard in guards_of(given):
        yield Middleware(layer, guard, use.at, path, True, only)


@rules.call(f"{APP}.request")
def _request(use: Use) -> Iterator[Claim]:
    yield from fetch.send(use)


def _rpc(use: Use) -> Iterator[Claim]:
    """`client.orders[":id"].$get()`."""
    steps = use.call.chain()
    start = next(at for at, step in enumerate(steps) if step.word in ("hc", "testClient"))
    words = [step.word for step in steps[start + 1 : -1] if step.word != "index"]
    path = "/".join([GAP if word.startswith(":") else word for word in words])
    base = steps[start].arg(0) if steps[start].word == "hc" else ""
    yield from requests(use, use.call.word[1:], Words(f"/{path}"), base)


for _verb in VERBS.split("|"):
    rules.call(rf"hono/(client.hc|testing.testClient)(.*)?.\${_verb}")(_rpc)
