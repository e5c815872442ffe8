"""ky, got, ofetch, superagent, Angular's `HttpClient` and openapi-fetch."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import (
    Claim,
)
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.javascript.sending import Client
from trimmrog.graph.frameworks.reading.terms import (
    Words,
)
from trimmrog.graph.frameworks.routers import (
    VERBS,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

rules = Rules()
rules.kind("ky", "ky.(default|create|extend|KyInstance)|ky-universal")
rules.kind("got", "got.(default|got|extend|Got)")
rules.kind("ofetch", r"ofetch.(ofetch|\$fetch|\$Fetch|create)")
rules.kind("superagent", "superagent(-(promise|use|defaults|bluebird-promise)|.agent)")
rules.kind("HttpClient", "@angular/common/http.HttpClient")
rules.kind("openapi-fetch", "openapi-fetch.(default|Client)")

rules.call(f"(ky|got).({VERBS})")(Client().send)
rules.call("(ky|got|ofetch)")(Client().send)
rules.call("ofetch.(ofetch|raw)")(Client().send)
rules.call(r"ofetch.\$fetch")(Client().send)
rules.call(f"(superagent|HttpClient).({VERBS}|del)")(Client("post put patch").send)
rules.call(f"openapi-fetch.({VERBS.upper()})")(Client().send)


@rules.call("superagent")
@rules.call("HttpClient.request")
def _method_first(use: Use) -> Iterator[Claim]:
    call = use.call if not use.call.arg(0).fits("*.HttpRequest") else use.call.arg(0)
    method = call.arg(0) if call.arg(1) else Words("GET")
    yield from requests(use, method, call.arg(1) or call.arg(0))
