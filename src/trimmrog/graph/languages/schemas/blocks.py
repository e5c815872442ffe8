"""What Prisma's and Protocol Buffers' syntaxes share: comments as in C, and blocks in braces."""

from __future__ import annotations

import re

_STRING = r""""(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""
_COMMENT = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_BRACE = re.compile(rf"{_STRING}|[{{}}]")
_INK = re.compile(r"[^\n]")


def blanked(text: str) -> str:
    """As many spaces, on as many lines."""
    return _INK.sub(" ", text)


def without_comments(text: str) -> str:
    """Everything else stays at its offset."""
    return _COMMENT.sub(lambda found: found[1] or blanked(found[0]), text)


def closers(text: str) -> dict[int, int]:
    """By the offset just after each opening brace, that of the one which closes it."""
    found, opened = dict[int, int](), list[int]()
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.end())
        elif brace[0] == "}" and opened:
            found[opened.pop()] = brace.start()
    return found | dict.fromkeys(opened, len(text))
