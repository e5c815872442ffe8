"""What a Django view serves: its methods of HTTP, its handlers and its guards."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.graph.application import Guard, Place, Reach
from trimmrog.graph.frameworks.python.django import rest
from trimmrog.graph.frameworks.python.names import method_named
from trimmrog.graph.frameworks.python.views import GUARDING, View, guards_among
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term

_HTTP = "django.views.decorators.http"
_ONLY = {"require_GET": ["GET"], "require_POST": ["POST"], "require_safe": ["GET"]}
_HOOKS = """setup dispatch get post put patch delete head options test_func has_permission
get_queryset get_object get_context_data get_template_names get_form get_form_class get_form_kwargs
get_initial form_valid form_invalid get_success_url get_redirect_url render_to_response items"""


class Served(NamedTuple):
    method: str
    handler: Place | None
    guards: tuple[Guard, ...]
    runs: tuple[Place, ...] = ()
    reaches: tuple[Reach, ...] = ()


def served(view: View) -> Iterator[Served]:
    code, wrappers = view.code, list(view.wrappers)
    if code and code.is_class:
        guards = guards_among(wrappers) + _class_guards(code)
        if found := rest.of_class(code, view.as_view):
            for method, handler, more, runs, reaches in found:
                yield Served(method, handler, guards + more, runs, reaches)
            return
        hooks = [hook for name in _HOOKS.split() if (hook := method_named(code, name))]
        guards += guards_among([each for hook in hooks for each in hook.decorators])
        yield Served("ANY", code.place, guards, tuple([hook.place for hook in hooks]))
        return
    wrappers += code.decorators if code else []
    guards = guards_among([each for each in wrappers if not each.fits("rest_framework.*")])
    guards += rest.of_function(code) if code else ()
    for method in next(filter(None, map(_allowed, wrappers)), ["ANY"]):
        yield Served(method, code.place if code else view.target.named, guards)


def _allowed(wrapper: Term) -> list[str]:
    made = wrapper if wrapper.made is None or not wrapper.receiver.made else wrapper.receiver
    if wrapper.fits(f"{_HTTP}.require_http_methods|{rest.API_VIEW}"):
        listed = made.arg(0, "request_method_list", "http_method_names").items
        return [each.literal.upper() or "ANY" for each in listed] or ["GET"]
    return _ONLY.get(wrapper.word, []) if wrapper.fits(f"{_HTTP}.*") else []


def _class_guards(cls: Own) -> tuple[Guard, ...]:
    mixins = [each for each in (*cls.lineage[1:], *cls.bases) if each.word.endswith("Mixin")]
    places = {each.word: each.place for each in reversed(mixins) if each.word != "AccessMixin"}
    found = [Guard(word, places[word]) for word in reversed(places) if GUARDING.search(word)]
    return (*guards_among([d for each in cls.lineage for d in each.decorators]), *found)
