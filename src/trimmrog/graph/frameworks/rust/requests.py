"""reqwest, and the requests with which tests of axum and actix-web call a router."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.routers import VERBS
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.rust.inline_tests import in_test
from trimmrog.graph.frameworks.use import Use

CLIENT, BUILDER, REQUEST = "rust client", "reqwest builder", "rust request"
_REQWEST = "reqwest(.blocking)?"
_START = "((axum.)?http|hyper|axum.extract).Request|actix_web.test.TestRequest"

rules = Rules()
rules.kind(CLIENT, rf"{_REQWEST}.Client(.new|.default)?|{BUILDER}.build")
rules.kind(CLIENT, f"axum_test.TestServer(.new)?|{CLIENT}.(new|default|unwrap|expect|clone)")
rules.kind(BUILDER, rf"{CLIENT}.builder|{_REQWEST}.ClientBuilder.new|{BUILDER}.\w+")
rules.kind(REQUEST, rf"{_START}|{REQUEST}.\w+")


@rules.call(f"({CLIENT}|{_REQWEST}).({VERBS}|request)")
def _send(use: Use) -> Iterator[Claim]:
    call = use.call
    method = call.arg(0).word if call.word == "request" else call.word
    yield from requests(use, method, call.arg(-1))


@rules.call(f"{REQUEST}.({VERBS}|uri|with_uri)")
def _built(use: Use) -> Iterator[Claim]:
    method = "GET"
    for step in use.continued().chain():
        if step.word == "method":
            method = step.arg(0).literal or step.arg(0).word
        elif step.made and step.fits(f"*.({VERBS})"):
            method = step.word
    yield from requests(use, method, use.call.arg(0), is_whole=use.is_test or in_test(use))
