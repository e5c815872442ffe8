"""Spring's request mappings: those of controllers are routes, and those of clients requests."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.application import Guard
from trimmrog.graph.facts import RETURN, Implicit
from trimmrog.graph.frameworks.claims import GAP, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.joins.paths import under
from trimmrog.graph.frameworks.jvm import urls
from trimmrog.graph.frameworks.members import decorated_at, methods, nearest_decorator
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term, Words
from trimmrog.graph.frameworks.routers import method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_WEB = "org.springframework.web"
_VERBS = ("Get", "Post", "Put", "Patch", "Delete")

rules = Rules()
REST_CONTROLLER = rules.package(f"{_WEB}.bind.annotation", "RestController")
_CONTROLLER = rules.package("org.springframework.stereotype", "Controller")
_FEIGN = rules.package("org.springframework.cloud.(openfeign|netflix.feign)", "FeignClient")
_MAPPINGS = rules.package(
    f"{_WEB}.bind.annotation", " ".join([f"{verb}Mapping" for verb in (*_VERBS, "Request")])
)
_EXCHANGES = rules.package(
    f"{_WEB}.service.annotation", " ".join([f"{verb}Exchange" for verb in (*_VERBS, "Http")])
)
_MAPPING = f"{_MAPPINGS}|{_EXCHANGES}"
_GUARDS = (
    rules.package("org.springframework.security.access.prepost", "PreAuthorize"),
    rules.package("org.springframework.security.access.prepost", "PostAuthorize"),
    rules.package("org.springframework.security.access.annotation", "Secured"),
    rules.package("(javax|jakarta).annotation.security", "RolesAllowed DenyAll"),
)


def values(annotation: Term, *names: str) -> list[Term]:
    """What is given to an annotation's main element."""
    given = annotation.args or [annotation.arg(None, "value", *names)]
    return [item for each in given for item in each.items]


def annotation(holder: Own, pattern: str) -> Term:
    """One that it has, or that one of its annotations of the project's own has."""
    found = holder.decorators
    found += [inner for each in found if type(each) is Own for inner in each.decorators]
    return next((each for each in found if each.fits(pattern)), ABSENT)


def _paths(mapping: Term) -> list[str]:
    """A single star stands for one segment."""
    found = [urls.configured(each.text) for each in values(mapping, "path", "url")]
    return [re.sub(r"(?<![^/])\*(?![^/])", "{segment}", path) for path in found] or [""]


def _verbs(mapping: Term) -> list[str]:
    named = [each.literal or each.word for each in mapping.arg(None, "method").items]
    return [verb for verb in map(method_of, named or [mapping.word]) if verb != "ANY"]


def _mapped(cls: Own, overrides: list[Own]) -> Iterator[tuple[str, str, Own, Term]]:
    """A method's verbs and paths, with the method that bears their annotation, and that."""
    holder, mapping = nearest_decorator(overrides, _MAPPING)
    outer = next(filter(None, (annotation(each, _MAPPING) for each in cls.lineage)), ABSENT)
    for verb in (_verbs(outer) + _verbs(mapping) or ["ANY"]) if mapping else ():
        for prefix in _paths(outer):
            yield from ((verb, under(prefix, path), holder, mapping) for path in _paths(mapping))


def _guards(holders: list[Own]) -> Iterator[Guard]:
    """Of each sort, a method's takes the place of its class's."""
    for pattern in _GUARDS:
        if found := next(filter(None, (annotation(each, pattern) for each in holders)), None):
            given = ", ".join([each.literal or "…" for each in values(found)])
            yield Guard(f"{found.word}({given})" if given else found.word)


@rules.decorator(_MAPPINGS)
@rules.decorator(_CONTROLLER)
@rules.decorator(REST_CONTROLLER)
def _controller(use: Use) -> Iterator[Claim]:
    """A class that only an annotation of the project's own marks is found by its mappings."""
    cls, marks = use.cls, f"{_CONTROLLER}|{REST_CONTROLLER}"
    if not cls or cls.modifiers & {"abstract", "interface"}:
        return
    if use.call.fits(_MAPPINGS) and (cls.decorator(marks) or not annotation(cls, marks)):
        return

    def read(overrides: list[Own]) -> Iterator[Claim]:
        handler = overrides[0]
        for verb, path, holder, mapping in _mapped(cls, overrides):
            guards, at = tuple(_guards(overrides + cls.lineage)), decorated_at(holder, mapping)
            yield Route("http", SERVED, verb, path, at, handler.place, guards)
        yield from _redirects(handler)

    yield from use.each([r for r in methods(cls) if use.subject.id in (cls.id, r[0].id)], read)


def _redirects(handler: Own) -> Iterator[Claim]:
    places = handler.at.ask.places
    for site in places.sites(handler.scope):
        if type(site.use) is Implicit and site.use.operation == RETURN:
            text = handler.at.value(site.use.of).spelled(as_url=True)[0]
            if text.startswith("redirect:/"):
                url = urls.with_gaps(text.removeprefix("redirect:"))
                yield Request("http", "GET", url, places.at_line(handler.scope, site.line), True)


@rules.decorator(_FEIGN)
def _feign(use: Use) -> Iterator[Claim]:
    """Without a URL, its name is that of a service, which may be one of this repository."""
    host, path = (urls.configured(use.call.arg(None, name).text) for name in ("url", "path"))
    host = host if "://" in host or GAP in host or not host else f"//{host}"
    base = under(host or "//localhost", path)
    yield from use.each(methods(use.subject), lambda row: _asked(use, use.subject, row, base))


@rules.decorator(_EXCHANGES)
def _exchange(use: Use) -> Iterator[Claim]:
    cls = use.subject.outer
    if use.subject.is_function and cls and "interface" in cls.modifiers:
        yield from _asked(use, cls, [use.subject], GAP)


def _asked(use: Use, cls: Own, overrides: list[Own], base: str) -> Iterator[Claim]:
    for verb, path, holder, mapping in _mapped(cls, overrides):
        url = Words(path or "/", decorated_at(holder, mapping))
        yield from urls.request(use, "GET" if verb == "ANY" else verb, url, base)
