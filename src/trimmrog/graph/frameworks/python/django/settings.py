"""Django's settings: who reads them, what they hold, and the code that they name."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim, Link
from trimmrog.graph.frameworks.python.names import by_name
from trimmrog.graph.frameworks.reading.own import Package
from trimmrog.graph.frameworks.reading.terms import ABSENT, At, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

SETTINGS = "django.conf.settings"
_LISTS = "MIDDLEWARE MIDDLEWARE_CLASSES AUTHENTICATION_BACKENDS"

rules = Rules()


def configured(at: At, name: str) -> Term:
    """What the project's settings module says."""
    module = at.ask.r.hints.stand_in(at.ask.r, SETTINGS, at.scope)
    return Package(module, at).get(name) if module else ABSENT


@rules.means(f"{SETTINGS}.*", called=False)
def _value(member: Term) -> Term | None:
    source = member.receiver.source
    return (configured(source[1], member.word) or None) if source else None


@rules.read(f"{SETTINGS}.*")
def _read(use: Use) -> Iterator[Claim]:
    if use.call.word.isupper():
        yield from setting(use.at, use.call.word, kind="config")


@rules.call("getattr")
def _read_or_default(use: Use) -> Iterator[Claim]:
    with use.where.ask.following(False):
        is_setting = use.call.arg(0).fits(SETTINGS)
    if is_setting:
        yield from setting(use.at, use.call.arg(1), use.call.arg(2), "config")


@rules.file(words=_LISTS)
def _named(use: Use) -> Iterator[Claim]:
    """These hold for every route, so they would only drown a route's own guards."""
    for slot in filter(None, map(use.file.slot, _LISTS.split())):
        found = [by_name(use, each.text) for each in slot.value.items]
        yield from (Link(slot.header, each.place) for each in found if each)
