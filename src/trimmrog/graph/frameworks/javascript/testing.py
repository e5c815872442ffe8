"""supertest, chai-http, and the requests of Playwright and Cypress."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import (
    Claim,
)
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.javascript.sending import Client
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
)
from trimmrog.graph.frameworks.routers import (
    METHODS,
    VERBS,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_PLAYWRIGHT = "(@playwright/test|playwright(/test)?)"

rules = Rules()
rules.kind("supertest", "supertest.(default|agent|SuperTest|SuperAgentTest|Agent)")
rules.kind("supertest", "chai(-http)?.request(.agent|.execute)?")
rules.kind("playwright request", f"{_PLAYWRIGHT}.(APIRequestContext|(*.)?request(.newContext)?)")

rules.call(f"playwright request.({VERBS}|fetch)")(Client().send)


@rules.call(f"supertest.({VERBS}|del)")
def _supertest(use: Use) -> Iterator[Claim]:
    """It is given an application, or else the URL of one that runs."""
    target = use.call.receiver.origin().arg(0)
    return Client().send(use, target if code.is_text(target) else ABSENT)


@rules.call("cy.request")
def _cypress(use: Use) -> Iterator[Claim]:
    call = use.call
    if call.arg(0).literal.upper() in METHODS:
        return requests(use, call.arg(0), call.arg(1))
    return Client().send(use)
