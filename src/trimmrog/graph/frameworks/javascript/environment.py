"""The environment, as Node, Bun, Deno and bundlers offer it."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import (
    Claim,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

rules = Rules(marks="env")


@rules.read("((node:)?process|ImportMeta|Bun).env.*")
def _read(use: Use) -> Iterator[Claim]:
    return setting(use.at, use.call.word, use.fallback)


@rules.call("Deno.env.get")
def _get(use: Use) -> Iterator[Claim]:
    return setting(use.at, use.call.arg(0), use.fallback)
