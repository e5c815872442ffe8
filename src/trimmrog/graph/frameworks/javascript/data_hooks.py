"""SWR and RTK Query, which request what a component names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import (
    GAP,
    Claim,
)
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.javascript.sending import base_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
    Words,
)
from trimmrog.graph.frameworks.routers import (
    method_of,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_RTK = "@reduxjs/toolkit/query(/react)?.createApi|rtk api.(injectEndpoints|enhanceEndpoints)"

rules = Rules()
rules.kind("rtk api", _RTK)


@rules.call("(swr/)?(swr|immutable|infinite|mutation)")
def _swr(use: Use) -> Iterator[Claim]:
    """A key is a URL if its fetcher passes it on. With no fetcher in sight, if it looks so."""
    key = next(iter(code.result(use.call.arg(0)).items), ABSENT)
    fetcher, text = use.call.arg(1), key.spelled(as_url=True)[0]
    if type(fetcher) is not Own or not fetcher.is_function:
        if use.call.word != "swr/mutation" and re.match(f"/|https?:|{GAP}/", text):
            yield from requests(use, "GET", key)
        return

    def passed_on(inner: Use) -> Iterator[Claim]:
        call = inner.call
        url = call.arg(0).spelled(as_url=True)[0]
        if "/" in text and text in url:
            named = method_of(call.word) if call.name else "ANY"
            method = named if named != "ANY" else call.arg(1).get("method") or "GET"
            yield from requests(use, method, Words(url), base_of(call) or "")

    yield from code.each_call(use, code.given(fetcher, Words(text)), ".*", passed_on)


@rules.call("rtk api.injectEndpoints")
@rules.call("@reduxjs/toolkit/query(/react)?.createApi")
def _endpoints(use: Use) -> Iterator[Claim]:
    api = next((step for step in use.call.chain() if step.word == "createApi"), ABSENT)
    query, endpoints = api.arg(0).get("baseQuery"), use.call.arg(0).get("endpoints")
    if query.word == "retry":
        query = query.arg(0)
    base = query.arg(0).get("baseUrl") if query.word == "fetchBaseQuery" else Term()

    def endpoint(inner: Use) -> Iterator[Claim]:
        function = inner.call.arg(0).get("query")
        if type(function) is Own:
            inner.at = function.header
            told = function.called()
            url = told.get("url") if told.is_record else told
            method = told.get("method") if told.is_record else ABSENT
            yield from requests(inner, method or "GET", url, base or "")

    if type(endpoints) is Own:
        yield from code.each_call(use, endpoints, "query|mutation|infiniteQuery", endpoint)
