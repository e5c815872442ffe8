"""`ENV`."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import BLOCK
from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

rules = Rules(marks="ENV")


@rules.read("ENV.*")
def _index(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.word, use.fallback)


@rules.call("ENV.fetch")
def _fetch(use: Use) -> Iterator[Claim]:
    block = use.call.arg(None, BLOCK)
    default = block.called() if type(block) is Own else use.call.arg(1)
    yield from setting(use.at, use.call.arg(0), default)
