"""Net::HTTP, Faraday, HTTParty and RestClient. Bundler loads them, so no file need require them."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.routers import VERBS, method_of
from trimmrog.graph.frameworks.ruby.dsl import declared
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

rules = Rules(marks="HTTP Faraday HTTParty RestClient")


@rules.call(f"Net.HTTP.({VERBS.title()})")
@rules.call(f"Net.HTTP(.start.<0>)?.({VERBS}|get_response|post_form)")
def _standard(use: Use) -> Iterator[Claim]:
    call, method = use.call, method_of(use.call.word)
    opened = next((step for step in call.receiver.chain() if step.made), None)
    if opened:
        yield from requests(use, method, call.arg(0), f"//{opened.arg(0).text}")
    elif call.word.startswith("get") and call.arg(1).text.startswith("/"):
        yield from requests(use, method, call.arg(1), f"//{call.arg(0).text}")
    else:
        yield from requests(use, method, call.arg(0))


@rules.call(f"(Faraday(.Connection)?|RestClient).({VERBS})")
def _faraday(use: Use) -> Iterator[Claim]:
    connection = use.call.receiver.origin()
    base = connection.option("url") or connection.arg(0)
    yield from requests(use, use.call.word, use.call.arg(0), "" if base.is_record else base)


@rules.call(f"HTTParty.({VERBS})")
def _httparty(use: Use) -> Iterator[Claim]:
    owner = use.call.receiver
    base = declared(owner, "base_uri").text if type(owner) is Own else ""
    start = f"//{base}" if "." in base and "//" not in base else base
    yield from requests(use, use.call.word, use.call.arg(0), start)
