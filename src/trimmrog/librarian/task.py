"""What an agent is given, and what comes of its run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Stop = Literal["done", "error", "dollars", "tokens", "time", "missing", "unconfined"]
"""Why a run ended: by itself, in failure, at a cap, or unstarted for want of program or sandbox."""


@dataclass(frozen=True)
class Spend:
    dollars: float | None = 0.0
    """None if the price is not known."""
    tokens: int = 0

    def __add__(self, other: Spend) -> Spend:
        unknown = self.dollars is None or other.dollars is None
        dollars = None if unknown else (self.dollars or 0) + (other.dollars or 0)
        return Spend(dollars, self.tokens + other.tokens)


@dataclass(frozen=True)
class Caps:
    dollars: float
    tokens: int
    seconds: float


@dataclass(frozen=True)
class Task:
    draft: Path
    """The working folder: a copy of the knowledge folder, and all that the agent may change."""
    code_copy: Path
    """The commit's files, read-only. Prompts call it the snapshot."""
    scratch: Path
    """An empty folder for the program's own needs, deleted after the cycle."""
    protected: tuple[Path, ...]
    """The watched repository, its git folder and the real knowledge folder."""
    role: str
    """Added to the system prompt."""
    prompt: str
    caps: Caps
    ask: Callable[[str], str] = lambda _: "Nothing can be asked here."
    """Answers questions to the graph, one on each line. It is called in this process."""
    conversation: Path | None = None
    """A folder that outlasts the run. If an earlier one left its conversation there, it goes on."""


@dataclass(frozen=True)
class Run:
    stop: Stop
    spend: Spend
    reply: str = ""
    """The agent's last message."""
    detail: str = ""
    """For any stop but "done", the cause and the fix."""
    refused: tuple[str, ...] = ()
    """The writes outside the draft that it tried, each described in a line."""
    has_read: bool = False
    """It read or searched the snapshot."""
