"""One record for what an agent did, whichever host it ran in."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Step(NamedTuple):
    kind: Literal["prompt", "command", "edit", "compaction"]
    mark: str = ""
    """Names a tool call, and is the same wherever and however often the host reports it."""
    text: str = ""
    """The prompt or the command."""
    output: str = ""
    failed: bool = False
    """Of a prompt: the person stopped the agent, or refused its call, to say it."""
    folder: str = ""
    """Where the agent was, if the host says."""
    path: str = ""
    """An edited file: from the repository's root, or absolute if it is outside."""
    changes: tuple[tuple[str, str], ...] = ()
    """Old and new text. The old is empty where a whole file was written."""


def split(steps: list[Step], kind: str) -> list[list[Step]]:
    """Cut before each step of a kind."""
    parts: list[list[Step]] = [[]]
    for step in steps:
        if step.kind == kind:
            parts.append([])
        parts[-1].append(step)
    return parts
