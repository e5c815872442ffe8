"""Jinja's environments, also those of Flask and Starlette: what they render, and their helpers."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import Call, Index, Member
from trimmrog.graph.frameworks.claims import Claim, Offer
from trimmrog.graph.frameworks.python.flask import APP, ROUTER
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term, Written
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.jinja import ANYWHERE
from trimmrog.graph.frameworks.templates.names import helper_key, rendered
from trimmrog.graph.frameworks.use import Use

_STARLETTES = "(starlette|fastapi).templating.Jinja2Templates"
_ENVIRONMENT = rf"(jinja2.(\w+.)?\w*Environment|{APP}.jinja_env|{_STARLETTES}(.env)?)"
_SORTS = ("filter", "global", "test")

rules = Rules()


@rules.call("(flask|quart)(.templating)?.(render_template|stream_template)")
@rules.call(f"{_ENVIRONMENT}.(get_template|select_template|get_or_select_template)")
@rules.call("aiohttp_jinja2.(render_template|render_string|template)")
def _render(use: Use) -> Iterator[Claim]:
    return rendered(use, ANYWHERE, use.call.arg(0, "template_name_or_list", "name", "names"))


@rules.call(f"{_STARLETTES}.TemplateResponse")
def _response(use: Use) -> Iterator[Claim]:
    """The name came first before the request did."""
    call = use.call
    name = call.arg(0, "name") if call.arg(0, "name").literal else call.arg(1, "name")
    return rendered(use, ANYWHERE, name)


def _offered(word: str, name: str, function: Term) -> Iterator[Claim]:
    sort = next(each for each in _SORTS if each in word)
    if function.is_code and function.place:
        yield Offer(helper_key(sort, name or function.word), function.place)


def _words(*prefixes: str) -> str:
    return "|".join([f"{prefix}template_{sort}" for prefix in prefixes for sort in _SORTS])


@rules.decorator(f"{ROUTER}.({_words('', 'app_')})")
def _decorated(use: Use) -> Iterator[Claim]:
    return _offered(use.call.word, use.call.arg(0, "name").literal, use.subject)


@rules.call(f"{ROUTER}.({_words('add_', 'add_app_')})")
def _added(use: Use) -> Iterator[Claim]:
    return _offered(use.call.word, use.call.arg(1, "name").literal, use.call.arg(0, "f"))


@rules.decorator(f"{ROUTER}.(context_processor|app_context_processor)")
def _context(use: Use) -> Iterator[Claim]:
    given = use.subject.called() if type(use.subject) is Own else Term()
    for name, value in given.pairs.items():
        yield from _offered("global", name, value)


@rules.read(f"{_ENVIRONMENT}.(filters|globals|tests)")
def _table(use: Use) -> Iterator[Claim]:
    """`env.filters["money"] = money`, or an `update`."""
    at, word = use.where, use.call.word
    for site in at.ask.places.sites(at.scope):
        written = site.use
        named = written.callee if type(written) is Call else written
        owner = named.owner if isinstance(named, Index | Member) else None
        if site.line != use.at.line or type(owner) is not Member or owner.name != word:
            continue
        if type(written) is Index and written.args:
            if name := at.value(written.args[0]).literal:
                yield from _offered(word, name, at.value(site.value))
        elif type(written) is Call and type(named) is Member and named.name == "update":
            call = Term()
            call.made = Written(written, at)
            for name, value in (call.arg(0).pairs | call.pairs).items():
                yield from _offered(word, name, value)
