"""Ktor's routes, its client and its configuration."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Guard
from trimmrog.graph.facts import RECEIVER, TRAILING
from trimmrog.graph.frameworks.claims import Claim, Layer, Layers
from trimmrog.graph.frameworks.joins.paths import under
from trimmrog.graph.frameworks.jvm import urls
from trimmrog.graph.frameworks.members import class_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, At, Term
from trimmrog.graph.frameworks.routers import VERBS, method_of, routes
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

_SERVER, _WORDS = "io.ktor(.server)?", VERBS.replace("|", " ")
CLIENT = "ktor client"
MAX_CALLERS = 6
"""Extension functions within each other that a route is followed out of."""

rules = Rules()
_ROUTER = rules.package(f"{_SERVER}.routing", "Route Routing RoutingRoot")
_ROOT = rules.package(f"{_SERVER}.routing", "routing")
_GROUP = rules.package(f"{_SERVER}.routing", "route method")
_TYPED = rules.package(f"{_SERVER}.(resources|locations)", "resource location")
_VERB = rules.package(f"{_SERVER}.(routing|resources|locations)", _WORDS)
_GUARD = rules.package(f"{_SERVER}.auth", "authenticate")
_RESOURCE = rules.package("io.ktor.(resources|(server.)?locations)", "Resource Location")
_TEST = rules.package("io.ktor.server.testing", "testApplication ApplicationTestBuilder")
rules.kind(CLIENT, rules.package("io.ktor.client", "HttpClient") + f"|{CLIENT}.config")


def _layers(use: Use) -> Layers:
    """Those of the blocks around it, and of the calls of the function that it is written in.

    It has none inside a handler or any other function, where `head` may be a tag of HTML.
    """
    layers, has_left = list[Layer](), False
    for _ in range(MAX_CALLERS):
        around, function, ask = use.around(), _function(use.subject), use.where.ask
        roots = [at for at, call in enumerate(around) if _is_root(call)]
        around = around[roots[-1] :] if roots else around
        layers[:0] = map(_layer, around)
        if any(call.fits(_VERB) or call.word == "handle" for call in around):
            return ()
        if roots:
            return (Layer("", is_app=True), *layers)
        if not _receiver(function).fits(_ROUTER):
            return (Layer(""), *layers) if has_left else ()
        has_left = True
        callers = ask.callers(function.scope)
        if not callers:
            break
        home, site = ask.choices.pick((function.scope, "caller"), callers)
        where = At(ask, home, None, site.line)
        use = Use(ABSENT, ask.places.at_line(home, site.line), where, Own(home, where))
    return (Layer("", is_app=_receiver(function).word != "Route"), *layers)


def _receiver(function: Own) -> Term:
    return slot.type if (slot := function.slot(RECEIVER)) else ABSENT


def _function(inner: Own) -> Own:
    while not inner.is_symbol and inner.outer:
        inner = inner.outer
    return inner


def _is_root(call: Term) -> bool:
    is_installed = call.word == "install" and call.arg(0).fits(_ROUTER)
    return call.word == "routing" or is_installed


def _layer(call: Term) -> Layer:
    if call.fits(_GUARD):
        names = ", ".join([each.literal or "…" for each in call.args])
        return Layer("", guards=(Guard(f"authenticate({names})" if names else "authenticate"),))
    return Layer(
        "", _path(call) if call.fits(f"{_GROUP}|{_TYPED}") and call.word != "method" else ""
    )


def _path(call: Term) -> str:
    written = call.arg(0, "path").text or _resource(class_of(call.types[0]) if call.types else None)
    return written.replace("{...}", "{path...}")


def _resource(cls: Own | None) -> str:
    """A resource lies under the one that a parameter of its constructor is of."""
    path, seen = "", set[str]()
    while cls and cls.id not in seen and (mark := cls.decorator(_RESOURCE)):
        seen.add(cls.id)
        path = under(mark.arg(0, "path").text, path)
        held = filter(None, [class_of(slot.type) for slot in cls.slots if slot.type])
        cls = next((each for each in held if each.decorator(_RESOURCE)), None)
    return path


@rules.call(_VERB)
@rules.call("handle")
@rules.call(rules.package(f"{_SERVER}.(websocket|sse)", "webSocket sse"))
def _route(use: Use) -> Iterator[Claim]:
    call, handler = use.call, use.call.arg(None, TRAILING)
    if not handler or not (layers := _layers(use)):
        return
    method = method_of(call.word) if call.fits(_VERB) else "GET"
    if call.word == "handle":
        named = [each.arg(-1).word for each in use.around() if each.fits(_GROUP)]
        method = method_of("".join(named[-1:]))
    yield from routes(use, layers, [method], _path(call), handler)


@rules.call(f"({CLIENT}|client|createClient).({VERBS}|submitForm)")
def _request(use: Use) -> Iterator[Claim]:
    """A test's `client` is a member of the builder that its block runs on."""
    call, around = use.call, (*use.around(), _receiver(_function(use.subject)))
    if call.fits(f"{CLIENT}.*") or any(each.fits(_TEST) for each in around):
        method = call.word.replace("submitForm", "post")
        yield from urls.request(use, method, call.arg(0, "urlString", "url"))


@rules.call(f"({_SERVER}.config.ApplicationConfig|*environment.config).(property|propertyOrNull)")
def _property(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0), kind="config")
