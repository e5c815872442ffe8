"""What the adapters share: a reading of an agent's events, and the caps that it is held to."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from typing import Any

from trimmrog.librarian.task import Caps, Spend, Stop

Event = dict[str, Any]
KEPT_COMPLAINTS = 5
MAX_AMOUNT = 10**12
"""Of tokens or dollars in one event. A greater number is no measurement."""


class Reader(ABC):
    """Follows one run through the JSON lines that the agent prints. Does no I/O."""

    def __init__(self) -> None:
        self.spend = Spend()
        self.stop: Stop | None = None
        """How the run ended, if the stream were to end here. None in the middle of the work."""
        self.reply = ""
        self.error = ""
        self.written: list[str] = []
        """Each path that a tool was asked to change, as the model gave it."""
        self.read: list[str] = []
        """Likewise each that was read or searched."""
        self.mentioned: list[str] = []
        """What looks like a path in a command, and each folder that one was run in."""
        self.session = ""
        """The id that the program gave the conversation."""
        self.refused: list[str] = []
        """Refusals that the agent's own sandbox reported."""
        self.complaints: deque[str] = deque(maxlen=KEPT_COMPLAINTS)

    def feed(self, line: bytes) -> None:
        # Launchers print notices between the events, and new versions add new shapes. An event
        # that is passed over cannot make a run count as done.
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self.take(json.loads(line))

    @abstractmethod
    def take(self, event: Event) -> None: ...

    def keeps(self, record: Event) -> bool:
        """Take a record of the session file, and say whether the next run should have it.

        A tally of what was spent is left out, or that run would report it again as its own.
        """
        return True

    def complaint(self, line: str) -> None:
        """Take a line of the error output."""
        self.complaints.append(line)


def passed_cap(spend: Spend, caps: Caps) -> Stop | None:
    if spend.dollars is not None and spend.dollars >= caps.dollars:
        return "dollars"
    return "tokens" if spend.tokens >= caps.tokens else None


def tokens_in(value: object) -> int:
    """A reported count, or 0 for anything that the caps could not add and compare."""
    return int(dollars_in(value) or 0)


def dollars_in(value: object) -> float | None:
    """A reported price, or None if it is none."""
    return value if isinstance(value, int | float) and 0 <= value < MAX_AMOUNT else None


def text_in(value: object) -> str:
    return value if isinstance(value, str) else ""


def text_blocks(content: list[Event]) -> str:
    return "\n".join(block["text"] for block in content if block["type"] == "text")
