"""`fetch`, as browsers and Node have it, and jQuery's requests."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import (
    Claim,
)
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.routers import (
    method_of,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_JQUERY = r"(<?window>?.)?(\$|jQuery|jquery)"

rules = Rules(marks="fetch node-fetch cross-fetch isomorphic-fetch $ jQuery jquery")
rules.kind("object", "RequestInit|RequestInfo|Dictionary|Array")


@rules.call("((<?window>?|globalThis|undici|(node|cross)-fetch).|node-|cross-|isomorphic-)?fetch")
def send(use: Use) -> Iterator[Claim]:
    url, method = use.call.arg(0), use.call.arg(1).get("method")
    if url.name == "Request" and url.made:
        url, method = url.arg(0), method or url.arg(1).get("method")
    yield from requests(use, method or "GET", url)


@rules.call(f"{_JQUERY}.(ajax|get|getJSON|post)")
def _ajax(use: Use) -> Iterator[Claim]:
    call = use.call
    options = call.arg(0) if call.arg(0).is_record else call.arg(1)
    url = options.get("url") if call.arg(0).is_record else call.arg(0)
    named = call.word != "ajax" and method_of(call.word)
    yield from requests(use, named or options.get("method") or options.get("type") or "GET", url)
