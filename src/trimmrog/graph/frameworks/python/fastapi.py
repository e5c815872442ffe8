"""FastAPI, and Starlette, on which it is built."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts import Call, Member, Super
from trimmrog.graph.frameworks.claims import Claim, Layer, Layers, Middleware, Mount, Route
from trimmrog.graph.frameworks.clients import requests, url_of
from trimmrog.graph.frameworks.python.depends import guards_in, guards_listed, links_of
from trimmrog.graph.frameworks.python.names import as_held, method_named
from trimmrog.graph.frameworks.python.views import (
    GUARDING,
    View,
    decorated,
    guards_among,
    linked,
    verbs_of,
    view_of,
)
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Frame, Term
from trimmrog.graph.frameworks.routers import METHODS, VERBS
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

APP, PART = "starlette app", "starlette router"
ROUTER = f"({APP}|{PART})"
_APPS = "fastapi(.applications)?.FastAPI|starlette.applications.Starlette"
_ROUTING = "(starlette|fastapi).routing"
_URL_FOR = f"({ROUTER}|(fastapi|starlette)(.requests)?.Request).(url_path_for|url_for)"
MAX_NESTING = 8

rules = Rules()
rules.kind(APP, _APPS)
rules.kind(PART, f"fastapi.APIRouter|{_ROUTING}.(API)?Router|{APP}.router")


def _layers(router: Term) -> Layers:
    router = router.origin()
    router = router.receiver.origin() if router.name == f"{APP}.router" else router
    inner = _super_call(router)
    prefix = inner.arg(None, "prefix") or router.arg(None, "prefix")
    guards = guards_listed(inner) or guards_listed(router)
    return (Layer(router.id, prefix.text, guards, router.fits(APP)),)


def _super_call(router: Term) -> Term:
    """How the constructor of the project's own class of routers calls the library's."""
    new = method_named(router, "__init__") if type(router) is Own else None
    if new and router.made:
        at = new.at._replace(frame=Frame(new.scope, router.made, router, None))
        for site in at.ask.places.sites(new.scope):
            if type(site.use) is Call and site.use.callee == Member(Super(), "__init__"):
                return at.ask.uncalled(site.use, at)
    return ABSENT


def _routes(call: Term, on: Layers, at: Place, view: View) -> Iterator[Claim]:
    code = view.code
    listed = [each.literal.upper() or "ANY" for each in call.arg(None, "methods").items]
    listed = [call.word.upper()] if call.word.upper() in METHODS else listed
    verbs = verbs_of(code) if code and code.is_class else {}
    path, via = call.arg(0, "path").spelled(as_url=False)
    name = call.arg(None, "name").text or view.target.word
    note = "websocket" if "websocket" in call.word.lower() else ""
    for method in listed or verbs or ["GET"]:
        handler = verbs.get(method, code)
        guards = guards_listed(call) + guards_among(view.wrappers)
        if handler:
            asked = [each for each in handler.decorators if each.fits("starlette.*.requires")]
            guards += (*guards_in(handler), *[each.guard for each in asked])
            yield from links_of(handler)
        place = handler.place if handler else view.target.named
        yield from linked(
            Route("http", on, method, path, via or at, place, guards, (name,), note=note), code
        )


@rules.decorator(f"{ROUTER}.(api_route|route|websocket|websocket_route|{VERBS})")
def _route(use: Use) -> Iterator[Claim]:
    yield from _routes(use.call, _layers(use.call.receiver), use.at, decorated(use))


@rules.call(f"{ROUTER}.(add_api_route|add_route|add_api_websocket_route|add_websocket_route)")
def _add(use: Use) -> Iterator[Claim]:
    view = view_of(use.call.arg(1, "endpoint", "route"))
    yield from _routes(use.call, _layers(use.call.receiver), use.at, view)


@rules.call(f"{ROUTER}.include_router")
def _include(use: Use) -> Iterator[Claim]:
    call, child = use.call, _layers(use.call.arg(0, "router"))[0]
    yield Mount(
        child.id, _layers(call.receiver), call.arg(None, "prefix").text, use.at, guards_listed(call)
    )


@rules.call(f"{ROUTER}.mount")
def _mount(use: Use) -> Iterator[Claim]:
    yield from _mounted(use, use.call, _layers(use.call.receiver), use.at, 0)


def _mounted(use: Use, call: Term, on: Layers, at: Place, depth: int) -> Iterator[Claim]:
    prefix, child, name = call.arg(0, "path").text, call.arg(1, "app"), call.arg(None, "name").text
    namespace = f"{name}:" if name else ""
    if child.fits(ROUTER):
        yield Mount(_layers(child)[0].id, on, prefix, at, (), namespace)
    yield from _listed(use, call, (*on, Layer("", prefix, namespace=namespace)), depth + 1)


@rules.call(r"(fastapi|starlette)(.\w+)?.(FastAPI|Starlette|Router|APIRouter)")
def _made(use: Use) -> Iterator[Claim]:
    if use.call.arg(None, "routes"):
        yield from _listed(use, use.call, _layers(as_held(use.call)), 0)


def _listed(use: Use, holder: Term, on: Layers, depth: int) -> list[Claim]:
    def read(item: Term) -> Iterator[Claim]:
        at = item.place or use.at
        if item.fits(f"{_ROUTING}.Mount"):
            yield from _mounted(use, item, on, at, depth)
        elif item.fits(rf"{_ROUTING}.\w*Route"):
            yield from _routes(item, on, at, view_of(item.arg(1, "endpoint")))

    return use.each(holder.arg(None, "routes").items, read) if depth < MAX_NESTING else []


@rules.call(f"{APP}.add_middleware")
def _middleware(use: Use) -> Iterator[Claim]:
    """Most of it only adds headers or logs, and would drown the guards of each route."""
    if GUARDING.search((added := use.call.arg(0)).written):
        yield Middleware(_layers(use.call.receiver)[0].id, added.guard, use.at)


@rules.means(_URL_FOR)
def _url(call: Term) -> Term:
    return url_of(call.arg(0, "name"))


@rules.call(_URL_FOR)
def _named(use: Use) -> Iterator[Claim]:
    if not use.is_test:
        yield from requests(use, "", _url(use.call))
