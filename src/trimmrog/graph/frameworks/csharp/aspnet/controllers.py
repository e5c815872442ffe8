"""The actions of controllers, routed by their attributes or else by convention."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.csharp.aspnet import conventions
from trimmrog.graph.frameworks.csharp.aspnet.guards import guards_in
from trimmrog.graph.frameworks.joins.paths import under
from trimmrog.graph.frameworks.members import methods, nearest_decorator
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import METHODS, method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_MVC = "Microsoft.AspNetCore.Mvc"
_OF_THE_BASE = r"OnAction(Executing|Executed|ExecutionAsync)|Dispose|ToString|Equals|GetHashCode"

rules = Rules()
_BASE = rules.package(_MVC, "Controller ControllerBase")
_MARK = rules.package(_MVC, "ApiControllerAttribute ControllerAttribute")
_ROUTE = rules.package(_MVC, "RouteAttribute")
_VERB = rules.package(
    _MVC, " ".join([*[f"Http{verb.title()}Attribute" for verb in METHODS], "AcceptVerbsAttribute"])
)
_NO = rules.package(_MVC, "NonActionAttribute NonControllerAttribute")
_RENAMES = rules.package(_MVC, "ActionNameAttribute")
_AREA = rules.package(_MVC, "AreaAttribute")


def _name(cls: Own) -> str:
    return cls.word.removesuffix("Controller")


@rules.subclass(_BASE)
def _derived(use: Use) -> Iterator[Claim]:
    cls = use.subject
    is_concrete = "abstract" not in cls.modifiers and not cls.scope.facts.type_params
    if is_concrete and not nearest_decorator(cls.lineage, _NO)[1]:
        yield from use.each(methods(cls), lambda overrides: _action(use, cls, overrides))


@rules.decorator(_MARK)
@rules.decorator(_ROUTE)
@rules.decorator(_VERB)
def _plain(use: Use) -> Iterator[Claim]:
    """Its name, an attribute or another library's base may make a class one as well."""
    cls = use.cls
    if not cls or cls.base(_BASE) or cls.modifiers & {"abstract", "interface"}:
        return
    if cls.word.endswith("Controller") or cls.decorator(_MARK) or cls.bases:
        rows = [row for row in methods(cls) if use.subject.id in (cls.id, row[0].id)]
        yield from use.each(rows, lambda overrides: _action(use, cls, overrides))


def _action(use: Use, cls: Own, overrides: list[Own]) -> Iterator[Claim]:
    method, words = overrides[0], overrides[0].modifiers
    is_hidden = "public" not in words or "static" in words or nearest_decorator(overrides, _NO)[1]
    if is_hidden or re.fullmatch(_OF_THE_BASE, method.word):
        return
    renamed = nearest_decorator(overrides, _RENAMES)[1].arg(0).text
    tokens = {
        "controller": _name(cls),
        "action": renamed or method.word.removesuffix("Async"),
        "area": nearest_decorator(cls.lineage, _AREA)[1].arg(0).text,
    }
    guards = guards_in(
        [each for holder in cls.lineage[::-1] + overrides for each in holder.decorators]
    )
    prefixes = [_template(each) for each in _attributes(cls.lineage, _ROUTE)]
    for verb, template, name in _selectors(_attributes(overrides, f"{_ROUTE}|{_VERB}")):
        if template is not None and template.startswith(("/", "~/")):
            paths = [template.removeprefix("~")]
        elif template is not None or prefixes:
            paths = [
                under((each or "").removeprefix("~"), template or "") for each in prefixes or [""]
            ]
        else:
            paths = conventions.paths(use, tokens, [each.name for each in method.params])
        names = (f"{tokens['controller']}.{tokens['action']}", *filter(None, [name]))
        for path in paths:
            path = re.sub(r"\[(\w+)\]", lambda found: tokens.get(found[1].lower(), found[0]), path)
            yield Route("http", SERVED, verb, path, method.header, method.place, guards, names)


def _attributes(holders: list[Own], pattern: str) -> list[Term]:
    """Those of the nearest class or method that has any."""
    return [
        each for each in nearest_decorator(holders, pattern)[0].decorators if each.fits(pattern)
    ]


def _template(attribute: Term) -> str | None:
    is_list = attribute.word == "AcceptVerbsAttribute"
    given = attribute.arg(None, "Route") if is_list else attribute.arg(0, "template")
    return given.text if given else None


def _verbs(attribute: Term) -> list[str]:
    listed = [each.text for each in attribute.args if attribute.word == "AcceptVerbsAttribute"]
    return [*map(method_of, listed or [attribute.word.removeprefix("Http")])]


def _selectors(attributes: list[Term]) -> Iterator[tuple[str, str | None, str]]:
    """Verbs, templates and names. A verb without a template holds for each `Route`."""
    bare = [each for each in attributes if _template(each) is None]
    verbs = [verb for each in bare for verb in _verbs(each)]
    for each in attributes:
        template, name = _template(each), each.arg(None, "Name").literal
        if each.fits(_ROUTE):
            yield from ((verb, template, name) for verb in verbs or ["ANY"])
        elif template is not None or not any(other.fits(_ROUTE) for other in attributes):
            yield from ((verb, template, name) for verb in _verbs(each))
    if not attributes:
        yield "ANY", None, ""


@rules.call(f"({_BASE}.)?(RedirectToAction|RedirectToActionPermanent)")
def _redirect(use: Use) -> Iterator[Claim]:
    call, cls = use.call, use.cls
    action = call.arg(0, "actionName").literal
    if cls and action and cls.base(_BASE):
        controller = call.arg(1, "controllerName").literal or _name(cls)
        yield Request("http", "GET", f"{BY_NAME}{controller}.{action}", use.at)
