"""Patterns for qualified names.

A pattern is a regular expression for a whole name, in which `.` is a dot, and a `*` after a dot or
at the start is any text: `flask.(Flask|Blueprint).route`, `process.env.*`.
"""

from __future__ import annotations

import re
from functools import cache

_WORDS = re.compile(r"(?:^|[^\w|(])\(?((?:[\w|$!]|\\[][])+)\)?(?:\.\*)?$")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"(?:^|(?<=[.(|]))\*", ".*", pattern.replace(".", r"\.")))


def fits(name: str, pattern: str) -> bool:
    return bool(name and pattern and _compiled(pattern).fullmatch(name))


def words_of(pattern: str) -> frozenset[str]:
    """Its last part, or the one before a last `*`."""
    found = _WORDS.search(pattern)
    if not found:
        raise ValueError(f"The pattern {pattern} must end in a word, or in words as (get|post).")
    return frozenset(found[1].replace("\\", "").split("|"))
