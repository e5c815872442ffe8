"""node-config."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import (
    Name,
)
from trimmrog.graph.frameworks.claims import (
    Claim,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

rules = Rules()


@rules.call("config.(get|has)")
def _get(use: Use) -> Iterator[Claim]:
    """A variable that nothing declares would have the module's name too."""
    source = use.call.receiver.source
    if (source and source[0] != Name("config")) or use.file.slot("config"):
        yield from setting(use.at, use.call.arg(0), use.fallback, "config")
