"""How the HTTP clients of JavaScript are told a method, a URL and a base."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.graph.frameworks.claims import (
    Claim,
)
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
)
from trimmrog.graph.frameworks.routers import (
    method_of,
)
from trimmrog.graph.frameworks.use import Use

_BASES = ("baseURL", "baseUrl", "prefixUrl", "prefix")


def _base_in(options: Term) -> Term:
    return next(filter(None, map(options.get, _BASES)), ABSENT) if options.is_record else ABSENT


def base_of(call: Term) -> Term:
    """The base URL that the nearest maker of its client was given."""
    made = (step.arg(0) for step in reversed(call.receiver.chain()) if step.made)
    return next(filter(None, map(_base_in, made)), ABSENT)


class Client(NamedTuple):
    """`client(url, options)`, `client(options)` and `client.get(url, options)`."""

    has_body: str = ""
    """The methods that take a body before their options."""
    is_whole: bool = False

    def send(self, use: Use, base: Term = ABSENT) -> Iterator[Claim]:
        call = use.call
        url = code.result(call.arg(0))
        options = call.arg(2 if call.word in self.has_body.split() else 1)
        if url.is_record:
            url, options = url.get("url"), url
        named = "DELETE" if call.word == "del" else method_of(call.word)
        method = named if named != "ANY" else options.get("method") or "GET"
        base = _base_in(options) or base_of(call) or base
        if url:
            yield from requests(use, method, url, base or "", is_whole=self.is_whole)
