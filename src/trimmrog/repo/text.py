"""Showing names and messages that came from outside."""

from __future__ import annotations


def printable(text: str) -> str:
    """Escape what could break a line, drive a terminal or fail to encode."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def counted(number: int, noun: str) -> str:
    """Give `1 file` or `2,000 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
