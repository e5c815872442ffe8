"""What a view of Rails calls: helpers, the routes' helpers, and the methods of models."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.facts import Call, Member, last_name
from trimmrog.graph.frameworks.claims import BY_NAME, Claim, Link, Offer, Request, Want
from trimmrog.graph.frameworks.inflection import camel
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.ruby import dsl
from trimmrog.graph.frameworks.ruby.rails.requests import HELPER
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.links import known, methods_by_line
from trimmrog.graph.frameworks.templates.names import helper_key
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import CALL

_LINKING = {
    **dict.fromkeys(("link_to", "link_to_if", "link_to_unless", "link_to_unless_current"), "GET"),
    **dict.fromkeys(("button_to", "form_tag", "form_with"), "POST"),
    "form_for": "",
}
"""The helpers that are given a URL, and the method that they take unless told."""
_HOLDERS = ("helpers", "view_context", "h")
_NONE, _OPTIONAL = "no arguments", "optional arguments"
MAX_CALL_LINES = 3
"""Within which a route's name is taken for that of the link or form above."""

rules = Rules()


def _offered(name: str, method: Own) -> Iterator[Claim]:
    yield Offer(helper_key("rails", name), method.place)
    params = method.scope.facts.params
    if all(each.optional or each.rest for each in params):
        yield Offer(helper_key("rails", name, _OPTIONAL if params else _NONE), method.place)


@rules.file(r"helpers/.*_helper\.rb")
def _helpers(use: Use) -> Iterator[Claim]:
    """Every view has the methods of every helper."""
    file, stem = use.where.scope.file, use.path.rpartition("/")[2].removesuffix(".rb")
    for key, symbol in use.where.ask.places.lines(use.path).credits.symbols.items():
        if symbol.kind == "class" and symbol.short_name.lower() == stem.replace("_", ""):
            for slot in Own(file.scope(key), use.where).all_slots:
                for method in slot.functions[-1:]:
                    yield from _offered(slot.name, method)


@rules.file(r".*\.rb")
def _code(use: Use) -> Iterator[Claim]:
    for call in dsl.everywhere(use, "helper_method"):
        for name in call.words:
            if method := dsl.method_in(call.use().cls, name):
                yield from _offered(name, method)
    for key, sites in use.where.ask.places.lines(use.path).sites.items():
        for site in sites:
            callee = site.use.callee if type(site.use) is Call else None
            if type(callee) is Member and _word(callee) in _HOLDERS[:2]:
                at = use.where.ask.places.at_line(use.where.scope.file.scope(key), site.line)
                yield Want(helper_key("rails", callee.name), at)


def _word(callee: Member) -> str:
    """What its receiver is called."""
    owner = callee.owner.callee if type(callee.owner) is Call else callee.owner
    return last_name(owner).lstrip("@")


@rules.file(r".*\.erb")
def _view(use: Use) -> Iterator[Claim]:
    calls, methods = list(dsl.everywhere(use, r"[a-z_]\w*[?!]?")), methods_by_line(use)
    component = _component(use)
    yield from use.each(calls, lambda call: _called(call, component))
    told = use.each([call for call in calls if call.word in _LINKING and call.is_bare], _linked)
    yield from told
    given = {(link.url, link.at.line + below) for link in told for below in range(MAX_CALL_LINES)}
    for call in calls:
        url = BY_NAME + call.word.rpartition("_")[0]
        if not call.fits(HELPER) or not call.made or (url, call.at.line) in given:
            continue
        if call.is_bare or call.made.at.value(call.made.call).text == url:
            yield Request("http", methods.get(call.at.line, ""), url, call.at)


def _component(use: Use) -> Own | None:
    """The class whose template lies beside it."""
    found = re.search(r"(?:^|/)components/([^.]+)", use.path)
    return dsl.class_named(use, "::".join(map(camel, found[1].split("/")))) if found else None


def _called(call: dsl.Statement, component: Own | None) -> Iterator[Claim]:
    callee = call.made.call.callee if call.made else None
    if call.is_bare and (method := dsl.method_in(component, call.word)):
        yield Link(call.at, method.place, CALL)
    elif call.is_bare and call.made and not call.made.call.args and "/_" in call.at.path:
        # It may be one of the partial's variables.
        yield Want(helper_key("rails", call.word, _NONE), call.at)
        yield Want(helper_key("rails", call.word, _OPTIONAL), call.at, likely=True)
    elif call.is_bare or (type(callee) is Member and _word(callee) in _HOLDERS):
        yield Want(helper_key("rails", call.word), call.at)
    elif type(callee) is Member and type(call.owner) is not Own:
        # What is called `story`, `@story` or `hidden_story` is likely a `Story`.
        words = _word(callee).split("_")
        named = (
            dsl.class_named(call.use(), camel("_".join(words[at:]))) for at in range(len(words))
        )
        if method := dsl.method_in(next(filter(None, named), None), call.word):
            yield Link(call.at, method.place, CALL, likely=True)


def _linked(call: dsl.Statement) -> Iterator[Request]:
    said = call.arg(None, "method") or call.arg(None, "data").get("turbo_method")
    said = said or call.arg(None, "html").get("method")
    is_of_record = bool(call.arg(None, "model"))
    method = known(said.literal) if said or is_of_record else _LINKING[call.word]
    given = [call.arg(None, "url")] if call.arg(None, "url") else call.args
    for each in reversed(given):
        url, _ = each.spelled(as_url=True)
        if re.match(rf"{BY_NAME}|/(?:$|[\w~@?#])", url):
            yield Request("http", method, url, call.at, is_whole=True)
            return
