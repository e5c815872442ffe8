"""The condition under which a line is written, as its indentation shows."""

from __future__ import annotations

import re
from collections.abc import Sequence

_BRANCH = re.compile(r"(?:\}\s*)?(?:if|unless|else|elif|elsif|elseif)\b")
_NO_HEADER = re.compile(r"$|[#{)\]*]|/[/*]")
"""A blank line, a comment, or the end of a header that began above."""


def condition_above(lines: Sequence[str], line: int) -> int:
    """The line of the nearest branch around it, or 0."""
    depth = _indent(lines[line - 1]) if 0 < line <= len(lines) else 0
    for number in range(line - 1, 0, -1) if depth else ():
        text = lines[number - 1]
        if _indent(text) < depth and not _NO_HEADER.match(text.strip()):
            if _BRANCH.match(text.strip()):
                return number
            depth = _indent(text)
    return 0


def _indent(text: str) -> int:
    spaced = text.expandtabs()
    return len(spaced) - len(spaced.lstrip())
