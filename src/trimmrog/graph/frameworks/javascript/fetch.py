"""`fetch`, as browsers and Node have it."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

rules = Rules()


@rules.call("((<?window>?|globalThis).|node-|cross-|isomorphic-)?fetch")
def _fetch(use: Use) -> Iterator[Claim]:
    yield from requests(use, use.call.arg(1).get("method") or "GET", use.call.arg(0))
