"""Environment variables."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

rules = Rules()


@rules.call("os.(Getenv|LookupEnv)")
def _read(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0))
