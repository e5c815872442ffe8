"""Takes out the directives, which the grammar allows only in some places. No byte moves."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

_PIECE = re.compile(
    rb"^[ \t]*#[ \t]*(?P<word>\w*)(?P<rest>[^\n]*)"
    rb'|/\*.*?(?:\*/|\Z)|//[^\n]*|(?P<quotes>"{3,}).*?(?:(?P=quotes)|\Z)'
    rb"""|@\$?"(?:""|[^"])*"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.DOTALL | re.MULTILINE,
)
_ANY = re.compile(rb"^[ \t]*#", re.MULTILINE)
_NEVER = re.compile(rb"\s*false\s*(?:$|//)")
_SPACES = bytes(10 if byte == 10 else 32 for byte in range(256))
MAX_BRANCHES = 4
"""Alternatives for one part of a statement that are read. Each costs a parse of the file."""

Span = tuple[int, int]


class Source(NamedTuple):
    code: bytes
    """With all branches that are ever built."""
    rivals: list[list[Span]]
    """The branches of each `#if` that cannot stand one after another."""

    def variant(self, choice: int) -> bytes:
        """The code with one of each set of rivals: that at a position, or else the first."""
        code = bytearray(self.code)
        for spans in self.rivals:
            kept = spans[choice] if choice < len(spans) else spans[0]
            for span in spans:
                if span != kept:
                    _blank(code, *span)
        return bytes(code)


def _blank(data: bytearray, start: int, end: int) -> None:
    data[start:end] = data[start:end].translate(_SPACES)


def without_directives(data: bytes) -> Source:
    if not _ANY.search(data):
        return Source(data, [])
    code, bare = bytearray(data), bytearray(data)
    groups: list[list[re.Match[bytes]]] = []
    rivals = []
    for match in _PIECE.finditer(data):
        word = match["word"]
        _blank(bare, *match.span())
        if word is None:
            if not match[0].startswith(b"/"):
                bare[match.start()] = ord('"')
            continue
        _blank(code, *match.span())
        if word == b"if":
            groups.append([match])
        elif groups and word in (b"elif", b"else", b"endif"):
            groups[-1].append(match)
        if groups and word == b"endif":
            live = []
            for mark, following in pairwise(groups.pop()):
                if _NEVER.match(mark["rest"]):
                    _blank(code, mark.end(), following.start())
                    _blank(bare, mark.end(), following.start())
                else:
                    live.append((mark.end(), following.start()))
            if len(live) > 1 and not _stand_together(bare, live):
                rivals.append(live)
                _blank(bare, live[1][0], live[-1][1])
    return Source(bytes(code), rivals)


def _stand_together(bare: bytearray, spans: list[Span]) -> bool:
    """Are the branches whole statements, members or items of a list, or links of a chain?"""
    branches = [bytes(bare[start:end].strip()) for start, end in spans]
    if any(each.count(a) != each.count(b) for each in branches for a, b in (b"{}", b"()")):
        return False
    if all(each.startswith(b".") and not each.endswith((b";", b",")) for each in branches):
        return True
    start = spans[0][0]
    lead = bare[max(bare.rfind(mark, 0, start) for mark in b";{") + 1 : start].strip()
    if lead.count(b"(") > lead.count(b")") or bytes(lead[-1:]) not in b"}],:":
        return False
    return all(each[-1:] in b";}]," for each in branches)
