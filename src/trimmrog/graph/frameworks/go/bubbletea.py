"""Bubble Tea, whose program runs the methods of the model that it is given."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim, Link
from trimmrog.graph.frameworks.go.handlers import VERSION
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

rules = Rules()


@rules.call(f"(github.com/charmbracelet|charm.land)/bubbletea{VERSION}.NewProgram")
def _program(use: Use) -> Iterator[Claim]:
    for name in ("Init", "Update", "View"):
        method = use.call.arg(0).get(name)
        if method.is_code and method.place:
            yield Link(use.at, method.place, REFERENCE)
