"""Laravel's routes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from trimmrog.graph.application import Guard, Place
from trimmrog.graph.frameworks.claims import SERVED, Claim, Link, Mount, Offer, Route, Want
from trimmrog.graph.frameworks.inflection import singular
from trimmrog.graph.frameworks.php import code
from trimmrog.graph.frameworks.php.laravel import controllers
from trimmrog.graph.frameworks.php.laravel.container import CONTAINER
from trimmrog.graph.frameworks.php.laravel.groups import (
    ROUTER,
    Attributes,
    files_in,
    groups_of,
    guards_of,
    layers_of,
)
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.routers import VERBS, method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_BEFORE = """prefix middleware withoutMiddleware namespace name as controller domain can missing
    where\\w* scopeBindings withoutScopedBindings group.<0>"""
_ACTIONS = {
    # The methods, whether it is about one record, and the last segment.
    "index": ("GET", False, ""),
    "create": ("GET", False, "/create"),
    "store": ("POST", False, ""),
    "show": ("GET", True, ""),
    "edit": ("GET", True, "/edit"),
    "update": ("PUT PATCH", True, ""),
    "destroy": ("DELETE", True, ""),
}
_BUILDER = rf"({CONTAINER}.configure|Illuminate.Foundation.Configuration.ApplicationBuilder)(.\w+)*"

rules = Rules()
rules.kind(ROUTER, "(Illuminate.Support.Facades.)?Route|Illuminate.Routing.Router")
rules.kind(ROUTER, f"Illuminate.Contracts.Routing.Registrar|{ROUTER}.({'|'.join(_BEFORE.split())})")


@rules.means("base_path|app_path|module_path")
def _path(call: Term) -> Term:
    return call.arg(-1)


@rules.call(f"{ROUTER}.({VERBS}|any|match|view|redirect|permanentRedirect|fallback)")
def _route(use: Use) -> Iterator[Claim]:
    call, groups = use.call, groups_of(use)
    word, first = call.word, int(call.word == "match")
    methods = code.texts(call.arg(0, "$methods")) if first else [word.replace("view", "get")]
    path, action = call.arg(first, "$uri").text, call.arg(first + 1, "$action")
    note = f"view {action.text}" if word == "view" else "redirect" * word.endswith("edirect")
    if word == "fallback":
        methods, path, action = ["get"], "{*path}", call.arg(0)
    own = Attributes(use, action)
    if action.is_record or not action:
        action = next(iter(own.given("uses")), action.items[-1] if action else ABSENT)
    handler, guards = None, own.guards
    if type(action) is Own and action.is_function:
        handler = action.place
    elif not note:
        cls, name = controllers.action_of(use, groups, action)
        handler = method.place if (method := code.method_in(cls, name)) else None
        guards += controllers.middleware_of(use, cls, name) if cls else ()
    whole = f"{own.text('prefix')}/{path.strip('/')}"
    named = own.text("as", "name")
    yield from _served(use, groups, own, methods, whole, handler, guards, named, note)


def _served(
    use: Use,
    groups: list[Attributes],
    own: Attributes,
    methods: list[str],
    path: str,
    handler: Place | None,
    guards: tuple[Guard, ...],
    name: str,
    note: str = "",
) -> Iterator[Claim]:
    dropped = guards_of(t for each in (*groups, own) for t in each.given("withoutMiddleware"))
    first, *inner = layers_of(use, groups)
    guards = (*[guard for layer in inner for guard in layer.guards], *guards)
    guards = tuple([guard for guard in guards if guard not in dropped])
    on = first, *[replace(layer, guards=()) for layer in inner]
    for method in map(method_of, methods):
        names = (name,) if name else ()
        yield Route("http", on, method, path.strip("/"), use.at, handler, guards, names, note=note)
    if handler and not handler.line:
        yield Link(use.at, handler)
    for guard in guards:
        yield Want(f"laravel middleware {guard.name.partition(':')[0]}", use.at)


@rules.call(f"{ROUTER}.(resource|apiResource|singleton|apiSingleton)")
def _one_resource(use: Use) -> Iterator[Claim]:
    call = use.call
    return _resource(use, call.arg(2, "$options"), (call.arg(0).text, call.arg(1, "$controller")))


@rules.call(f"{ROUTER}.(resources|apiResources|singletons|apiSingletons)")
def _resources(use: Use) -> list[Claim]:
    return use.each(use.call.arg(0).pairs.items(), partial(_resource, use, use.call.arg(1)))


def _resource(use: Use, options: Term, pair: tuple[str, Term]) -> Iterator[Claim]:
    """An action that is only implied, and that the controller lacks, is no true route."""
    own, groups, word = Attributes(use, options), groups_of(use), use.call.word.lower()
    cls = controllers.controller_of(use, groups, pair[1])
    prefix, _, name = pair[0].strip("/").rpartition("/")
    only, but = code.texts(*own.given("only")), code.texts(*own.given("except"))
    but += ["create", "edit"] * word.startswith("api")
    is_single, is_shallow = "singleton" in word, own.has("shallow") or own.text("shallow") == "true"
    if is_single:
        but += ["index"] + ["create", "store"] * (not own.has("creatable"))
        but += ["destroy"] * (not own.has("creatable") and not own.has("destroyable"))
    renamed = {k: v.text for each in own.given("parameters") for k, v in each.pairs.items()}
    *parents, last = [
        (each, f"{{{renamed.get(each) or singular(each).replace('-', '_')}}}")
        for each in name.split(".")
    ]
    for action, (methods, is_one, ending) in _ACTIONS.items():
        method = code.method_in(cls, action)
        is_lacking = cls and not method and not only
        if action in but or (only and action not in only) or is_lacking:
            continue
        above = [] if is_one and is_shallow else parents
        segments = [prefix, *map("/".join, above), last[0], last[1] * (is_one and not is_single)]
        path = "/".join(filter(None, [own.text("prefix"), *segments])) + ending
        named = _name(own, ".".join([each for each, _ in (*above, last)]), action)
        guards = own.guards + (controllers.middleware_of(use, cls, action) if cls else ())
        handler = method.place if method else None
        yield from _served(use, groups, own, methods.split(), path, handler, guards, named)


def _name(own: Attributes, base: str, action: str) -> str:
    for names in own.given("names"):
        if names.is_record and (given := names.get(action)):
            return given.text
        base = names.literal or base
    return ".".join(filter(None, [own.text("as").rstrip("."), base, action]))


# Files of routes


@rules.call(f"{ROUTER}.group")
@rules.call("Illuminate.*ServiceProvider.loadRoutesFrom")
def _take_in(use: Use) -> Iterator[Claim]:
    for path in files_in(use, use.call.arg(-1)):
        yield Mount(path, layers_of(use, groups_of(use)), "", use.at)
        yield Link(use.at, Place(path))


@rules.file(r"routes/.*\.php|bootstrap/app\.php|\w*ServiceProvider\.php")
def _includes(use: Use) -> list[Claim]:
    found = [each for part in code.parts_of(use.file) for each in code.calls_of(part, "require")]
    return [claim for claim in use.each(found, _take_in) if type(claim) is Mount]


@rules.call(f"{_BUILDER}.withRouting")
def _with_routing(use: Use) -> Iterator[Claim]:
    given = use.call.arg(None, "$apiPrefix")
    for at, group, prefix in ((1, "web", ""), (2, "api", given.text if given else "api")):
        for path in files_in(use, use.call.arg(at, f"${group}")):
            yield Mount(path, SERVED, prefix, use.at, (Guard(group),))
            yield Link(use.at, Place(path))


# The names of middleware


@rules.call("Illuminate.Foundation.Configuration.Middleware.alias")
def _aliases(use: Use) -> Iterator[Claim]:
    return _offered(use, use.call.arg(0))


@rules.subclass("Illuminate.Foundation.Http.Kernel")
def _kernel(use: Use) -> Iterator[Claim]:
    for name in ("$routeMiddleware", "$middlewareAliases"):
        yield from _offered(use, use.subject.own(name))


def _offered(use: Use, aliases: Term) -> Iterator[Claim]:
    for name, named in aliases.pairs.items():
        if cls := code.class_of(use, named):
            yield Offer(f"laravel middleware {name}", (code.method_in(cls, "handle") or cls).place)
