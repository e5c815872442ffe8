"""Minimal APIs: the routes and groups that are mapped on an application."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from trimmrog.graph.application import Guard
from trimmrog.graph.frameworks.claims import Claim, Layers, Middleware
from trimmrog.graph.frameworks.csharp.aspnet.guards import ANONYMOUS, guards_in, named
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import Routers, method_of, routes
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

ROUTES, ENDPOINT = "dotnet routes", "dotnet endpoint"
_CORE = "Microsoft.AspNetCore"
_MAPPING = "MapGet|MapPost|MapPut|MapPatch|MapDelete|MapMethods"
_GUARDING = ("RequireAuthorization", "AddEndpointFilter", "RequireRateLimiting")
_NO_ROUTERS = "Services|Configuration|Environment|Logger|Lifetime"

rules = Rules(marks=f"{_MAPPING.replace('|', ' ')} MapGroup MapHub {' '.join(_GUARDING)}")
_APP = rules.package(f"{_CORE}.Builder", "WebApplication")
_HOST = rules.package(f"{_CORE}.Builder", "WebApplicationBuilder IApplicationBuilder")
_ROUTER = rules.package(f"{_CORE}.Routing", "IEndpointRouteBuilder RouteGroupBuilder")
_APPS = (
    rf"{_APP}(.Create)?|({_APP}.Create\w+|{_HOST})(.\w+)*.(Build|UseEndpoints.<0>)"
    rf"|{ROUTES}.UseEndpoints.<0>|{_CORE}.Routing.IEndpointRouteBuilder"
)
rules.kind(ENDPOINT, rf"{ROUTES}.({_MAPPING}|Map(?!Group$)\w*)|{ENDPOINT}.\w+")
rules.kind(ROUTES, rf"{_APPS}|{_ROUTER}|{ROUTES}.(?!({_NO_ROUTERS})$)\w+")
_ROUTERS = Routers(ROUTES, _APPS, {"MapGroup": 0})


def _layers(router: Term) -> Layers:
    """A group is known by where it is made, since it may be reached from either end."""
    found = _ROUTERS.layers(router)
    return tuple([replace(g, id=f"{g.at} {g.prefix}") if g.at else g for g in found])


def _guard(call: Term) -> Guard:
    cls = next((each for each in call.types if each.is_code), None)
    given = [each for each in call.args if not each.is_code]
    return Guard(cls.word, cls.place) if cls else Guard(named(call.word, given))


@rules.call(f"{ROUTES}.({_MAPPING}|Map|MapHub)")
def _map(use: Use) -> Iterator[Claim]:
    call = use.call
    handler = call.types[0] if call.word == "MapHub" and call.types else call.arg(-1, "handler")
    if call.arg(0).is_code:  # The project's own overload, which is read where it maps.
        return
    handler = handler.origin()
    after = [step for step in use.continued().chain() if step.name.startswith(ENDPOINT)]
    attributes = handler.decorators if type(handler) is Own else []
    layers = _layers(call.receiver)
    words = {step.word for step in (*call.chain(), *after)}
    if "AllowAnonymous" in words or any(each.fits(ANONYMOUS) for each in attributes):
        layers = tuple([replace(layer, id="") for layer in layers])  # No group's guard holds.
    listed = call.arg(1, "httpMethods").items if call.word == "MapMethods" else []
    verbs = [each.literal or each.word for each in listed] or [call.word.removeprefix("Map")]
    guards = [*guards_in(attributes), *[_guard(s) for s in after if s.word in _GUARDING]]
    names = [step.arg(0).literal for step in after if step.word == "WithName"]
    yield from routes(
        use, layers, map(method_of, verbs), call.arg(0, "pattern"), handler, guards, names
    )


@rules.call(f"{ROUTES}.({'|'.join(_GUARDING)})")
def _guarded(use: Use) -> Iterator[Claim]:
    yield Middleware(_layers(use.call.receiver)[-1].id, _guard(use.call), use.at)
