"""The HTTP client of Python's own library."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

rules = Rules(marks="urlopen urlretrieve")


@rules.call("urllib.request.(urlopen|urlretrieve|Request)")
def _open(use: Use) -> Iterator[Claim]:
    call = use.call
    has_body = call.word != "urlretrieve" and call.arg(1, "data")
    method = call.arg(5, "method") or ("POST" if has_body else "GET")
    yield from requests(use, method, call.arg(0, "url"))
