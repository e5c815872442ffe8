"""REST Assured's requests."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.jvm import urls
from trimmrog.graph.frameworks.reading.terms import Words
from trimmrog.graph.frameworks.routers import VERBS
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

SPEC = "rest assured request"
_HOME = "io.restassured(.module.(mockmvc|webtestclient))?"
_CLASSES = "RestAssured RestAssuredMockMvc RestAssuredWebTestClient"

rules = Rules()
_START = rules.package(_HOME, _CLASSES)
rules.package(_START, f"given when with {VERBS.replace('|', ' ')}")
rules.kind(SPEC, rf"({_START}|{SPEC}).(?!({VERBS})$)\w+|{_HOME}.specification.\w*RequestSpec\w+")


@rules.call(f"({_START}|{SPEC}).({VERBS})")
def _request(use: Use) -> Iterator[Claim]:
    """A base path may also be set for all requests, so its own is not taken for whole."""
    base = "".join([s.arg(0).text for s in use.call.chain() if s.word in ("baseUri", "basePath")])
    text, via = use.call.arg(0).spelled(as_url=True)
    yield from requests(use, use.call.word, Words(urls.with_gaps(text), via), base)
