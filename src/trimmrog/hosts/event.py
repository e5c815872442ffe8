"""One record for whatever any host reports.

The modules that answer hooks load on every tool call, so they do without `typing`, `dataclasses`
and `pathlib`, which would cost more than all their work.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Kind = Literal["start", "prompt", "tool", "stop", "compacting", "compacted", "cleared", "other"]
    Channel = Literal["context", "another turn", "plain", "none"]

MAX_ANSWER_BYTES = 9900
"""Codex cuts at 2,500 tokens, which it takes to be 10,000 bytes. Over 10,000 characters, Claude
Code gives the model a short preview in place of the text."""
GAP = "\n\n"
CUT = "\n… cut short"


def size(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))


class AnswerSpace:
    """What an answer can still hold. What does not fit is not noted as told, and comes later."""

    def __init__(self) -> None:
        self.left = MAX_ANSWER_BYTES

    def take(self, text: str) -> bool:
        """Set room aside for one part of the answer, if it fits."""
        if size(text) > self.left:
            return False
        if text:
            self.left = max(self.left - size(text + GAP), 0)
        return True

    def take_or_cut(self, text: str) -> str:
        """Return the text if it fits, its start if no answer could hold it, and otherwise ""."""
        if size(text) > MAX_ANSWER_BYTES == self.left:
            start = text.encode(errors="backslashreplace")[: self.left - size(CUT)]
            text = start.decode(errors="ignore") + CUT
        return text if self.take(text) else ""


class Event:
    def __init__(self, kind: Kind, channel: Channel, cwd: str, name: str = "") -> None:
        self.kind = kind
        self.channel = channel
        """How an answer can reach the model."""
        self.is_held = False
        """The host drops this event's answer, so it has to go with the next one."""
        self.cwd = cwd
        self.name = name
        """The host's own name for it."""
        self.host = ""
        """Empty if the hook's command does not name it."""
        self.conversation = ""
        """Empty when a person or an editor is calling."""
        self.transcript = ""
        self.prompt = ""
        self.failed = False
        self.fields: dict[str, object] = {}
        """The payload as the host sent it."""
        self.space = AnswerSpace()
        self.reads: list[str] = []
        """Absolute paths without symlinks, as are `edits`."""
        self.lines: dict[str, list[range]] = {}
        """The lines that were shown of each of those. A file that is absent was shown whole."""
        self.searches: list[tuple[str, list[str]]] = []
        """Each name that was searched for, and the files and folders that it was sought in."""
        self.edits: list[str] = []
        """Files written or deleted, and folders deleted."""
