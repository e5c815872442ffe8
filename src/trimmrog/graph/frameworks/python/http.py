"""The HTTP clients requests, HTTPX, aiohttp and urllib."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import VERBS
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

CLIENT = "python http client"
_SENDERS = f"({CLIENT}|requests(.api)?|httpx|aiohttp)"

rules = Rules()
rules.kind(
    CLIENT,
    r"requests(.sessions)?.[Ss]ession|httpx.(Async)?Client|aiohttp(.client)?.ClientSession"
    r"|requests_oauthlib.OAuth\dSession|requests_toolbelt.sessions.BaseUrlSession",
)


def _base(call: Term) -> Term:
    client = call.receiver.origin()
    return (
        client.arg(0, "base_url")
        if client.fits("(aiohttp|requests_toolbelt).*")
        else client.arg(None, "base_url")
    )


@rules.call(f"{_SENDERS}.(ws_connect|{VERBS})")
def _verb(use: Use) -> Iterator[Claim]:
    method = "GET" if use.call.word == "ws_connect" else use.call.word
    yield from requests(use, method, use.call.arg(0, "url"), _base(use.call))


@rules.call(f"{_SENDERS}.(request|stream|build_request|Request)")
def _request(use: Use) -> Iterator[Claim]:
    yield from requests(use, use.call.arg(0, "method"), use.call.arg(1, "url"), _base(use.call))
