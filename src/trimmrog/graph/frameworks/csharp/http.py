"""The requests of `HttpClient`."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import GAP, Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

CLIENT, _HTTP = "http client", "System.Net.Http"
_SENDING = """
    GetAsync GetStringAsync GetStreamAsync GetByteArrayAsync GetFromJsonAsync PostAsync
    GetFromJsonAsAsyncEnumerable PostAsJsonAsync PutAsync PutAsJsonAsync PatchAsync
    PatchAsJsonAsync DeleteAsync DeleteFromJsonAsync
"""

rules = Rules()
_MAKERS = (
    rules.package(_HTTP, "IHttpClientFactory"),
    rules.package("Microsoft.AspNetCore.Mvc.Testing", "WebApplicationFactory`1"),
    rules.package("Microsoft.AspNetCore.TestHost", "TestServer"),
)
_MAKING = "CreateClient|CreateDefaultClient|GetTestClient"
# A test's factory may be known only as the base of a base, or as what a builder gives.
rules.kind(
    CLIENT, rules.package(_HTTP, "HttpClient") + rf"|({'|'.join(_MAKERS)})(.\w+)*.({_MAKING})"
)


def _request(use: Use, method: str, url: Term) -> Iterator[Claim]:
    """Outside tests, its base address is set where the client is registered."""
    is_based = not use.is_test and not url.spelled(as_url=True)[0].startswith(GAP)
    if url:
        yield from requests(use, method, url, GAP if is_based else "")


@rules.call(f"{CLIENT}.({'|'.join(_SENDING.split())})")
def _send(use: Use) -> Iterator[Claim]:
    yield from _request(use, method_of(use.call.word), use.call.arg(0, "requestUri"))


@rules.call(rules.package(_HTTP, "HttpRequestMessage"))
def _message(use: Use) -> Iterator[Claim]:
    method = use.call.arg(0, "method")
    yield from _request(use, method.arg(0).literal or method.word, use.call.arg(1, "requestUri"))
