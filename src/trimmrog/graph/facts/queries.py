"""Finding the tables that strings of SQL name, in the syntax tree of any language."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

TABLE = "<table>"
"""The kind of note whose word is such a table."""
MAX_BYTES_BACK = 1500
"""How far before a piece of a query in lower case its beginning may be."""

_SIGNS = (b"select", b"insert ", b"delete from", b"update ", b" join ")
_QUOTE = rb"""(?:\\?["`]|\[)?"""
_NAMED = (
    rb"(?:\s|\\n)+(?:only\s+)?(?:" + _QUOTE + rb"""\w+\\?["`\]]?\.)?""" + _QUOTE + rb"([a-z_]\w*)"
)
# One pattern for each word, since only a pattern with a literal start is searched for quickly.
_USES = {word: re.compile(word + _NAMED) for word in (b"from", b"join", b"into", b"update")}
_STRINGS = re.compile(r"string|heredoc|nowdoc|text_block")
_VERB = (
    rb"(?:select\s|insert\s+(?:or\s+\w+\s+|ignore\s+)?into|delete\s+from"
    rb"|update\s+\S+\s+(?:as\s+)?(?:\w+\s+)?set\s|with\s+(?:recursive\s+)?\w+\s+as\s*\()"
)
_QUERY = re.compile(rb"""(?:\w*["'`]|[\s#(]|--.*\n)*""" + _VERB)
_PIECE = re.compile(
    rb"""(?:\w*["'`]|[\s#(])*(?:from|(?:(?:left|right|inner|outer|cross)\s+)*join)\s"""
)
_BEGINNING = re.compile(rb"""["'`]\s*""" + _VERB)


def tables_in(data: bytes, root: Node) -> list[tuple[int, str]]:
    """Each with its line. A keyword that is not in capitals may be prose, so it needs a query."""
    lowered = data.lower()
    return sorted(set(_found(data, lowered, root))) if any(s in lowered for s in _SIGNS) else []


def _found(data: bytes, lowered: bytes, root: Node) -> Iterator[tuple[int, str]]:
    for word, pattern in _USES.items():
        for found in pattern.finditer(lowered):
            start = found.start()
            if data[start - 1 : start].isalnum() and data[start - 2 : start] != b"\\n":
                continue
            node = root.descendant_for_byte_range(start, start + len(word))
            if node is None or not _STRINGS.search(node.type):
                continue
            if data.startswith(word.upper(), start) or _is_query(data, node):
                line = node.start_point[0] + data.count(b"\n", node.start_byte, found.start(1))
                yield line + 1, data[found.start(1) : found.end(1)].decode()


def _is_query(data: bytes, text: Node) -> bool:
    """Or a further piece of one: after an interpolation, or in a string that is added to it."""
    start, end = text.start_byte, text.end_byte
    whole = text.parent if text.parent and _STRINGS.search(text.parent.type) else text
    if _QUERY.match(data, start, end) or _QUERY.match(data, whole.start_byte, whole.end_byte):
        return True
    before = max(start - MAX_BYTES_BACK, 0)
    return bool(_PIECE.match(data, start, end) and _BEGINNING.search(data, before, start))
