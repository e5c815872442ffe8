"""How much one answer may hold. What does not fit is not recorded as told, and comes later."""

from __future__ import annotations

MAX_ANSWER_BYTES = 9900
"""Codex cuts at 2,500 tokens, which it takes to be 10,000 bytes. Over 10,000 characters, Claude
Code gives the model a short preview in place of the text."""
GAP = "\n\n"
CUT = "\n… cut short"


def size(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))


class Room:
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
