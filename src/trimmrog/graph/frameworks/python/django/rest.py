"""Django REST framework: its routers, viewsets, generic views and permissions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from trimmrog.graph.application import UNNAMED, Guard, Place, Reach
from trimmrog.graph.facts import Call, Either, Expr, Member, Name, last_name
from trimmrog.graph.frameworks.claims import GAP, Claim, Layer, Route
from trimmrog.graph.frameworks.python.django import rest_calls
from trimmrog.graph.frameworks.python.django.regexes import paths_of
from trimmrog.graph.frameworks.python.django.settings import configured
from trimmrog.graph.frameworks.python.names import method_named
from trimmrog.graph.frameworks.python.views import guards_among, linked, verbs_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

ROUTER = "rest framework router"
API_VIEW = "rest_framework.decorators.api_view"
_SIGNS = {"__and__": "&", "__invert__": "~"}
_LISTED = {"get": "list", "post": "create"}
_DETAILED = {"get": "retrieve", "put": "update", "patch": "partial_update", "delete": "destroy"}
_GENERIC = [*_LISTED.items(), *_DETAILED.items()]
MAX_NESTING = 6

Handling = tuple[str, Place, tuple[Guard, ...], tuple[Place, ...], tuple[Reach, ...]]
"""A method of HTTP, its handler, its guards, and what else it runs and reaches."""

rules = Rules()
rules.kind(ROUTER, r"rest_framework\w*.routers.\w+Router")


@rules.call(f"{ROUTER}.register")
def _register(use: Use) -> Iterator[Claim]:
    call, router = use.call, use.call.receiver.origin()
    cls, prefix = call.arg(1, "viewset"), _above(router) + _path(call.arg(0, "prefix"))
    if router.name.endswith(".DefaultRouter") and (made := router.place):
        yield Route(
            "http", (Layer(router.id),), "GET", "", made, names=("api-root",), note=router.name
        )
    if type(cls) is not Own or not cls.is_class:
        yield Route(
            "http", (Layer(router.id),), "ANY", f"{prefix}/{{*path}}", use.at, note=cls.name
        )
        return
    base = call.arg(2, "basename", "base_name").literal or _model_of(cls)
    key = cls.own("lookup_url_kwarg").literal or cls.own("lookup_field").literal or "pk"
    slash = "" if router.arg(None, "trailing_slash").text in ("false", "/?") else "/"
    for is_detail, tail, name, actions, options in _actions(cls):
        path = "/".join(filter(None, [prefix, f"{{{key}}}" * is_detail, tail]))
        for method, handler, guards, runs, reaches in _handling(cls, actions, options):
            on, names = (Layer(router.id),), (f"{base}-{name}",) if base else ()
            url = path and path + slash
            route = Route("http", on, method, url, use.at, handler, guards, names, runs)
            yield from linked(replace(route, reaches=reaches), cls)


def _path(regex: Term) -> str:
    return paths_of(regex.text)[0].strip("/")


def _above(router: Term, depth: int = 0) -> str:
    """The routers of drf-nested-routers are served beside their parents, not under them."""
    if not router.word.startswith("Nested") or depth == MAX_NESTING:
        return ""
    parent, lookup = router.arg(0, "parent_router"), router.arg(None, "lookup").text or "nested"
    return f"{_above(parent, depth + 1)}{_path(router.arg(1, 'parent_prefix'))}/{{{lookup}_pk}}/"


def _model_of(cls: Own) -> str:
    slot = cls.slot("queryset")
    expr = slot.bindings[0].value if slot else None
    while slot and isinstance(expr, Call | Member | Name):
        if last_name(expr)[:1].isupper():
            return (slot.owner.at.value(expr).word or last_name(expr)).lower()
        expr = expr.callee if type(expr) is Call else getattr(expr, "owner", None)
    return ""


def _actions(cls: Own) -> Iterator[tuple[bool, str, str, dict[str, str], Term]]:
    """For each URL: is it of one object, its end, its name, its actions and their options."""
    supplied = _supplied(cls, r"\w+ModelMixin|\w*ModelViewSet")
    for is_detail, table in ((False, _LISTED), (True, _DETAILED)):
        actions = {verb: name for verb, name in table.items() if name in supplied or cls.slot(name)}
        yield is_detail, "", "detail" if is_detail else "list", actions, ABSENT
    slots = [slot for slot in cls.all_slots if slot.functions]
    for slot in slots:
        if action := slot.decorator("rest_framework.decorators.(action|detail_route|list_route)"):
            listed = [each.text.lower() for each in action.arg(0, "methods").items]
            actions = dict.fromkeys(listed or ["get"], slot.name)
            for other in slots:
                for each in other.decorators:
                    if each.written.startswith(f"{slot.name}.mapping."):
                        actions[each.word] = other.name
            is_detail = action.arg(1, "detail").text == "true" or action.word == "detail_route"
            name = action.arg(3, "url_name").text or slot.name.replace("_", "-")
            yield is_detail, _path(action.arg(2, "url_path")) or slot.name, name, actions, action


def _supplied(cls: Own, bases: str) -> set[str]:
    """The actions that such classes of the library give it, which their names tell."""
    words = " ".join([base.word for base in cls.bases if re.fullmatch(bases, base.word)])
    words = words.replace("ReadOnlyModelViewSet", "List Retrieve")
    words = words.replace("ModelViewSet", "List Create Retrieve Update Destroy").lower()
    return {name for _, name in _GENERIC if name.removeprefix("partial_") in words}


def of_class(cls: Own, as_view: Term) -> list[Handling]:
    """Nothing, unless it is a view of this framework whose methods are known."""
    if not cls.base(r"rest_framework\w*.*"):
        return []
    actions = {verb: name.text for verb, name in as_view.arg(0, "actions").pairs.items()}
    if not actions:
        supplied = _supplied(cls, r"\w+APIView")
        actions = {verb: name for verb, name in _GENERIC if name in supplied}
        actions |= {verb.lower(): verb.lower() for verb in verbs_of(cls)}
    return list(_handling(cls, actions, as_view))


def _handling(cls: Own, actions: dict[str, str], options: Term) -> Iterator[Handling]:
    allowed = [each.text for each in cls.own("http_method_names").items]
    chooser = method_named(cls, "get_permissions")
    listed = options.arg(None, "permission_classes") or cls.own("permission_classes")
    guards = (Guard(chooser.word, chooser.place, True),) if chooser else _permissions(listed, cls)
    for verb, action in actions.items():
        if verb in allowed or not allowed or GAP in allowed:
            own = method_named(cls, action, action.removeprefix("partial_"))
            hooks, reaches = rest_calls.of_action(cls, action, options)
            handler = (own or cls).place
            runs = tuple([hook for hook in hooks if hook != handler])
            more = guards_among(own.decorators if own else ())
            yield verb.upper(), handler, guards + more, runs, tuple(reaches)


def of_function(function: Own) -> tuple[Guard, ...]:
    if not function.decorator(API_VIEW):
        return ()
    given = function.decorator("rest_framework.decorators.permission_classes")
    return _permissions(given.arg(0), function)


def _permissions(listed: Term, view: Own) -> tuple[Guard, ...]:
    listed = listed or configured(view.at, "REST_FRAMEWORK").get("DEFAULT_PERMISSION_CLASSES")
    named = [_permission(each) for each in listed.items]
    return tuple([each for each in named if each.name not in ("AllowAny", UNNAMED)])


def _permission(term: Term) -> Guard:
    """Classes that are combined make one guard: `IsOwner | IsAdminUser`."""
    sign, operands = _operands(term.source[0] if term.source else None)
    if not sign or not term.source:
        return Guard(term.guard.name.rpartition(".")[2], term.guard.place)
    parts = [_permission(term.source[1].value(each)) for each in operands]
    names = [f"({each.name})" if " " in each.name else each.name for each in parts]
    name = f"~{names[0]}" if sign == "~" else f" {sign} ".join(names)
    return Guard(name, next((each.place for each in parts if each.place), None))


def _operands(expr: Expr | None) -> tuple[str, tuple[Expr | None, ...]]:
    if type(expr) is Call and type(expr.callee) is Member:
        return _SIGNS.get(expr.callee.name, ""), (expr.callee.owner, *expr.args)
    return ("|", expr.options) if type(expr) is Either else ("", ())
