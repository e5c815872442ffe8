"""What a flow is made of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from trimmrog.graph.application import Entry, Place, Service
from trimmrog.graph.model import Symbol
from trimmrog.knowledge.wiki.about import Command
from trimmrog.knowledge.wiki.access import Touch


@dataclass
class Step:
    path: str
    symbol: Symbol | None
    """None for the top level of a script, and for a function with no name."""
    calls: list[Step] = field(default_factory=list)
    line: int = 0
    """Where it begins, if it has no symbol."""
    called_at: int = 0
    """The line in its caller's file, where that decides its place among the touches."""
    entry: Entry | None = None
    """What a request reached it by, or the framework runs it for."""
    interface: str = ""
    """The method that its caller names, and that it implements."""
    others: int = 0
    """How many more implement that."""
    touches: list[Touch] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    unfollowed: list[Place] = field(default_factory=list)
    """What else it calls, that which leads to the most code first."""

    def walk(self) -> Iterator[Step]:
        yield self
        for call in self.calls:
            yield from call.walk()


class Flow(NamedTuple):
    start: Step
    is_program: bool
    command: Command | None = None
    clients: tuple[Place, ...] = ()
    """The calls that lead to the request for its entry, that request last."""
