"""Flask, and Quart, which is written the same."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim, Mount
from trimmrog.graph.frameworks.clients import requests, url_of
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import VERBS, Routers, routes
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

APP, BLUEPRINT = "flask app", "flask blueprint"
ROUTER = f"({APP}|{BLUEPRINT})"
_ROUTERS = Routers(kind=ROUTER, apps=APP)

rules = Rules()
rules.kind(APP, "flask(.app)?.Flask|quart.Quart")
rules.kind(BLUEPRINT, "(flask|quart)(.blueprints)?.Blueprint")


@rules.decorator(f"{ROUTER}.(route|{VERBS})")
def _route(use: Use) -> Iterator[Claim]:
    call = use.call
    listed = [each.text.upper() for each in call.arg(None, "methods").items]
    methods = (listed or ["GET"]) if call.word == "route" else [call.word.upper()]
    name = call.arg(None, "endpoint").text or use.subject.word
    on = _ROUTERS.layers(call.receiver)
    yield from routes(use, on, methods, call.arg(0, "rule"), use.subject, names=[name])


@rules.call(f"{ROUTER}.register_blueprint")
def _register(use: Use) -> Iterator[Claim]:
    """A prefix or a name that is given here takes the place of the blueprint's own."""
    call, child = use.call, use.call.arg(0, "blueprint").origin()
    prefix = call.arg(None, "url_prefix") or child.arg(5, "url_prefix")
    name = call.arg(None, "name") or child.arg(0, "name")
    yield Mount(child.id, _ROUTERS.layers(call.receiver), prefix.text, use.at, (), f"{name.text}.")


@rules.means("(flask|quart).url_for")
def _url(call: Term) -> Term:
    return url_of(call.arg(0, "endpoint"))


@rules.call("(flask|quart).url_for")
def _named(use: Use) -> Iterator[Claim]:
    yield from requests(use, "", _url(use.call))
