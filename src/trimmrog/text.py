"""Showing names and messages that came from outside."""

from __future__ import annotations

TYPE_CHECKING = False  # Hooks import this, and `typing` is slow to load.
if TYPE_CHECKING:
    from collections.abc import Sequence

LISTED_NAMES = 5


def printable(text: str) -> str:
    """Escape what could break a line, drive a terminal or fail to encode."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def counted(number: int, noun: str) -> str:
    """Give `1 file` or `2,000 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], limit: int = LISTED_NAMES) -> str:
    """Join items with commas, saying how many were left out."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
