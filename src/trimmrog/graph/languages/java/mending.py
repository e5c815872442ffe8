"""Second tries for sound code that a grammar of the JVM rejects.

Each try is given a copy with some bytes replaced. Offsets and lines stay as they were, so the
walker reads every name from the true text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node, Parser, Tree

Edit = tuple[int, bytes]
"""An offset, and the bytes to write over those there."""
Mend = tuple[bytes, Callable[[bytes], bytes]]
"""A pattern, and what to put in place of its group."""
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blank(text: bytes) -> bytes:
    return text.translate(_BLANK)


def edited(data: bytes, edits: Sequence[Edit]) -> bytes:
    copy = bytearray(data)
    for at, text in edits:
        copy[at : at + len(text)] = text
    return bytes(copy)


def damage(tree: Tree) -> int:
    """The bytes that were not understood."""
    total, pending = 0, list[Node]([tree.root_node])
    for node in pending:
        if node.is_error or node.is_missing:
            total += 1 + node.end_byte - node.start_byte
        else:
            pending += [child for child in node.children if child.has_error]
    return total


def parse(parser: Parser, data: bytes, mends: Sequence[Mend]) -> tuple[Tree, bytes]:
    """The better of the two trees, and the bytes that it was made of."""
    tree, mended = parser.parse(data), data
    if not tree.root_node.has_error:
        return tree, data
    for pattern, mend in mends:
        found = re.finditer(pattern, mended, re.MULTILINE)
        mended = edited(mended, [(each.start(1), mend(each[1])) for each in found])
    other = parser.parse(mended)
    return (other, mended) if damage(other) <= damage(tree) else (tree, data)
