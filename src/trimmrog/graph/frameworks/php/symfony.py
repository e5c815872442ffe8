"""Symfony's routes and commands, as attributes or annotations declare them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

import yaml

from trimmrog.graph.application import Guard
from trimmrog.graph.facts.language import folder_of, joined
from trimmrog.graph.frameworks.claims import GAP, SERVED, Claim, Layer, Route
from trimmrog.graph.frameworks.clients import requests, url_of
from trimmrog.graph.frameworks.php import code
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.routers import method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.tables import read_table, resolved, strings, table

_EXTRA = "Sensio.Bundle.FrameworkExtraBundle.Configuration"
_ROUTE = f"(Symfony.Component.Routing.(Attribute|Annotation)|{_EXTRA}).Route"
_GUARD = f"(Symfony.Component.Security.Http.Attribute|{_EXTRA}).(IsGranted|Security)"
_CONFIGURATION = ("routes.yaml", "routes/annotations.yaml", "routes/attributes.yaml")
_BUNDLE = "Symfony.Bundle.FrameworkBundle"
_NAMED = (
    f"({_BUNDLE}.Controller.(Abstract)?Controller"
    "|Symfony.Component.Routing.(Generator.UrlGenerator|Router)(Interface)?)"
    ".(generateUrl|redirectToRoute|generate)"
)
_CLIENT = f"{_BUNDLE}.(KernelBrowser|Client|Test.WebTestCase.createClient)"

rules = Rules()


@rules.decorator(_ROUTE)
def _route(use: Use) -> Iterator[Claim]:
    """On a class it is a prefix, unless the class is invoked and no method has a route."""
    call, cls, action = use.call, use.cls, use.subject
    if cls is None:
        return
    above = cls.decorator(_ROUTE)
    if action.is_class:
        invoked = code.method_in(cls, "__invoke")
        if not invoked or any(slot.decorator(_ROUTE) for slot in cls.slots):
            return
        action, above = invoked, ABSENT
    older = action.decorator(f"{_EXTRA}.Method").arg(0)
    methods = code.texts(call.option("$methods"), above.option("$methods"), older) or ["ANY"]
    marks = [each for holder in (cls, action) for each in holder.decorators if each.fits(_GUARD)]
    guards = tuple(
        [Guard(f"{each.word} {each.arg(0, '$attribute').literal}".strip()) for each in marks]
    )
    names = tuple(filter(None, [call.arg(1, "$name").text]))
    for outer, prefix in product(_imports(use), _paths(above)):
        on = outer, Layer("", prefix, namespace=above.arg(1, "$name").text)
        for path in _paths(call):
            for method in map(method_of, methods):
                yield Route("http", on, method, path, use.at, action.place, guards, names)


def _imports(use: Use) -> list[Layer]:
    """What the configuration puts before the routes of this file, each time it takes them in."""
    root, found = use.folder_with("composer.json"), []
    for path in (joined(root, f"config/{name}") for name in _CONFIGURATION):
        for row in map(table, read_table(use.project, path, _yaml).values()):
            given = row.get("resource")
            for source in strings(table(given).get("path", given)):
                folder = resolved(folder_of(path), re.split(r"[*{]", source)[0])
                if source == "routing.controllers" or f"{use.path}/".startswith(f"{folder}/"):
                    prefixes = strings([*table(row.get("prefix")).values(), row.get("prefix")])
                    name = "".join(strings(row.get("name_prefix")))
                    found += [
                        Layer("", re.sub(r"%[\w.()]+%", GAP, each), is_app=True, namespace=name)
                        for each in prefixes or [""]
                    ]
    return found or [*SERVED]


def _yaml(text: str) -> object:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError from error


def _paths(route: Term) -> list[str]:
    """One for each locale, where they differ."""
    given = route.arg(0, "$path", "$value")
    return code.texts(*given.pairs.values() if given.is_record else [given]) or [""]


@rules.means(_NAMED)
def _url(call: Term) -> Term:
    return url_of(call.arg(0, "$route", "$name"))


@rules.call(_NAMED)
def _named(use: Use) -> Iterator[Claim]:
    if not use.is_test:
        yield from requests(use, "GET" * (use.call.word == "redirectToRoute"), _url(use.call))


@rules.call(f"{_CLIENT}.(request|jsonRequest|xmlHttpRequest)")
def _tested(use: Use) -> Iterator[Claim]:
    yield from requests(use, use.call.arg(0, "$method"), use.call.arg(1, "$uri"), is_whole=True)


@rules.decorator("Symfony.Component.Console.Attribute.AsCommand")
def _attribute(use: Use) -> Iterator[Claim]:
    if not use.subject.base("Illuminate.*"):
        yield from _command(use.subject, use.call.arg(0, "$name"), use.call.arg(1, "$description"))


@rules.subclass("Symfony.Component.Console.Command.Command")
def _subclass(use: Use) -> Iterator[Claim]:
    cls, configure = use.subject, code.method_in(use.subject, "configure")
    names = [each.call.arg(0) for each in code.calls_of(configure, "setName")] if configure else []
    yield from _command(cls, next(iter(names), cls.own("$defaultName")), ABSENT)


def _command(cls: Own, name: Term, description: Term) -> Iterator[Claim]:
    if word := name.literal.strip("|").partition("|")[0]:
        run, note = code.method_in(cls, "execute", "__invoke") or cls, description.literal
        yield Route("command", SERVED, "", word, cls.header, run.place, names=(word,), note=note)
