"""Routes that are asked for by their helpers, and in tests."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import BY_NAME, Claim, Request
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term, Words
from trimmrog.graph.frameworks.routers import VERBS
from trimmrog.graph.frameworks.ruby import dsl
from trimmrog.graph.frameworks.ruby.rails.routes import action_name
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

HELPER = r"\w+_(path|url)"
_HOLDERS = "(*.)?(url_helpers|helpers|main_app|view_context)"
_CONTROLLER_TEST = re.compile(r".*?/(?:controllers|functional)/(.+)_controller_(?:spec|test)\.rb")

rules = Rules()


@rules.means(f"(*.)?{HELPER}")
def named_url(call: Term) -> Term | None:
    """What `order_path(order)` gives. A model's column may be named like that too."""
    if call.made is None:
        return None
    owner, (written, at) = call.receiver, call.made
    if dsl.is_bare(written):
        cls = Use(call, Place(at.scope.file.path), at, Own(at.scope, at)).cls
        is_helper = bool(written.args) or not (cls and cls.base("ActiveRecord.Base"))
    else:
        is_helper = not owner.is_instance if type(owner) is Own else owner.fits(_HOLDERS)
    return Words(BY_NAME + call.word.rpartition("_")[0], at.via) if is_helper else None


@rules.file(r".*\.rb")
def _file(use: Use) -> list[Claim]:
    """In a test, a helper alone is mostly what a redirect is compared with."""
    if use.is_test:
        return use.each(dsl.everywhere(use, f"{VERBS}|visit"), _tested)
    return use.each(dsl.everywhere(use, HELPER), _linked)


def _linked(call: dsl.Statement) -> Iterator[Claim]:
    url = call.made.at.value(call.made.call).text if call.made else ""
    if url == BY_NAME + call.word.rpartition("_")[0]:
        yield Request("http", "GET", url, call.at)


def _tested(call: dsl.Statement) -> Iterator[Claim]:
    if not call.is_bare or not call.is_librarys:
        return
    method, url = call.word.replace("visit", "get").upper(), call.arg(0)
    tested = _CONTROLLER_TEST.fullmatch(call.at.path)
    if tested and url.literal.isidentifier():
        yield Request("http", "", BY_NAME + action_name(tested[1], url.literal), call.at)
    else:
        yield from requests(call.use(), method, url, is_whole=True)
