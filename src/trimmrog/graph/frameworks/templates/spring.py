"""The views that Spring's controllers name."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts import RETURN, Implicit, Site
from trimmrog.graph.frameworks.claims import Claim, Want
from trimmrog.graph.frameworks.jvm.spring.mappings import annotation
from trimmrog.graph.frameworks.members import methods, nearest_decorator
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.thymeleaf import view_key
from trimmrog.graph.frameworks.use import Use

_WEB = "org.springframework.web"
_ANNOTATIONS = f"{_WEB}.bind.annotation"

rules = Rules()
_CONTROLLER = rules.package("org.springframework.stereotype", "Controller")
_ADVICE = rules.package(_ANNOTATIONS, "ControllerAdvice")
_BODY = rules.package(_ANNOTATIONS, "ResponseBody")
_HANDLES = rules.package(_ANNOTATIONS, "ExceptionHandler") + rf"|{_ANNOTATIONS}.\w+Mapping"
_MODEL_AND_VIEW = rules.package(f"{_WEB}.servlet", "ModelAndView")
_REGISTRY = rules.package(f"{_WEB}.servlet.config.annotation", "ViewControllerRegistry")


def _view(name: Term, at: Place) -> Iterator[Claim]:
    if name.literal:
        yield Want(view_key(name.literal), at)


@rules.decorator(_CONTROLLER)
@rules.decorator(_ADVICE)
def _controller(use: Use) -> Iterator[Claim]:
    cls = use.subject
    if not cls.is_class or annotation(cls, _BODY):
        return
    for overrides in methods(cls):
        if nearest_decorator(overrides, _HANDLES)[1] and not nearest_decorator(overrides, _BODY)[1]:
            yield from _returned(use, overrides[0])


def _returned(use: Use, handler: Own) -> list[Claim]:
    """Its own, and those of the methods beside it that it calls for a string."""
    places, called = handler.at.ask.places, use.calls_in(handler)
    beside = [c for c in called if type(c) is Own and c.scope.parent is handler.scope.parent]
    returns = [
        (method, site)
        for method in [handler, *[each for each in beside if each.returns.word == "String"]]
        for site in places.sites(method.scope)
    ]

    def read(pair: tuple[Own, Site]) -> Iterator[Claim]:
        method, site = pair
        if type(site.use) is Implicit and site.use.operation == RETURN:
            yield from _view(method.at.value(site.use.of), places.at_line(method.scope, site.line))

    return use.each(returns, read)


@rules.call(_MODEL_AND_VIEW)
@rules.call(f"({_MODEL_AND_VIEW}|{_REGISTRY}.addViewController).setViewName")
@rules.call(r"org.thymeleaf.(\w+.)?\w*TemplateEngine.process")
def _named(use: Use) -> Iterator[Claim]:
    return _view(use.call.arg(0), use.at)
