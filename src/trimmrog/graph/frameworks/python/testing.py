"""The test clients of Django, REST framework, Flask, WebTest and Starlette."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from trimmrog.graph.facts import Binds, Call, Expr, Member, Site, last_name
from trimmrog.graph.frameworks.claims import BY_NAME, Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.python.flask import APP
from trimmrog.graph.frameworks.python.names import slot_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import At, Term
from trimmrog.graph.frameworks.routers import METHODS, VERBS
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

CLIENT = "python test client"
_CASE = r"(django.test|rest_framework.test|flask_testing)(.\w+)?.\w*TestCase"
_SENDING = f"{VERBS}|post_json|put_json|patch_json|delete_json|websocket_connect"
_FIXTURES = ("client", "admin_client", "async_client")
"""Those of pytest-django and pytest-flask."""

rules = Rules()
rules.kind(
    CLIENT,
    rf"django.test(.client)?.(Async)?Client|rest_framework.test.(APIClient|RequestsClient)"
    rf"|{_CASE}.(async_)?client|{APP}.test_client|flask.testing.FlaskClient|werkzeug.test.Client"
    r"|(flask_)?webtest(.app)?.TestApp|django_webtest.(DjangoTestApp|WebTest.app)"
    r"|(fastapi|starlette).testclient.TestClient|async_asgi_testclient.TestClient",
)


@rules.call(f"{CLIENT}.({_SENDING})")
def _verb(use: Use) -> Iterator[Claim]:
    call = use.call
    method = call.word.replace("websocket_connect", "get").removesuffix("_json")
    base = call.receiver.origin().arg(None, "base_url").literal
    prefix = re.sub(r"^\w+://[^/]*", "", base)
    yield from requests(use, method, call.arg(0, "path", "url"), prefix, is_whole=True)


@rules.call(f"{CLIENT}.(request|generic|stream)")
def _request(use: Use) -> Iterator[Claim]:
    call = use.call
    yield from requests(use, call.arg(0, "method"), call.arg(1, "url", "path"), is_whole=True)


@rules.call(f"{CLIENT}.open")
def _open(use: Use) -> Iterator[Claim]:
    call = use.call
    yield from requests(use, call.arg(None, "method") or "GET", call.arg(0, "path"), is_whole=True)


@rules.file(r"(?:tests?/.*|test_[^/]*|[^/]*_test|tests|conftest)\.py")
def _supplied(use: Use) -> Iterator[Claim]:
    """The client that a plug-in of pytest passes to a test, or puts in its class."""
    where = use.where
    for key, sites in where.ask.places.lines(use.path).sites.items():
        for site in sites:
            callee = site.use.callee if type(site.use) is Call else None
            if type(callee) is not Member or callee.name.upper() not in METHODS:
                continue
            if last_name(callee.owner) in _FIXTURES:
                at = At(where.ask, where.scope.file.scope(key), None, site.line)
                yield from use.each([site], partial(_if_supplied, callee.owner, at))


def _if_supplied(client: Expr | None, at: At, site: Site) -> Iterator[Claim]:
    slot = slot_of(client, at)
    if type(client) is not Member and not (slot and slot.bindings[-1].kind is Binds.PARAMETER):
        return
    at.ask.trail.clear()
    with at.ask.following(False):
        found, call = at.value(client), at.ask.uncalled(site.use, at)
    is_unknown = type(found) is Term or found.name in _FIXTURES
    if is_unknown and (url := call.arg(0, "path")).text.startswith(("/", BY_NAME)):
        place = at.ask.places.at_line(at.scope, site.line, site.holder)
        method = last_name(call.made.call.callee) if call.made else ""
        yield from requests(Use(call, place, at, Own(at.scope, at)), method, url, is_whole=True)
