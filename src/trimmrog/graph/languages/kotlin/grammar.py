"""Parsing, with a second try for sound code that the grammar rejects."""

from __future__ import annotations

import re

import tree_sitter_kotlin
from tree_sitter import Language, Node, Parser, Tree

from trimmrog.graph.languages.syntax import child, code_in

GRAMMAR = Language(tree_sitter_kotlin.language())
_CLOSED_ON_ITS_LINE = re.compile(rb"(?<=[^\s{;,]) (?=\})")
_MODIFIER_AS_NAME = re.compile(
    rb"\b(?:inline|open|data|value|inner|final|operator|actual|expect|external|internal|sealed"
    rb"|annotation|infix|const|abstract|override)(?=[(.]| [{=])"
)


def parse(data: bytes) -> Tree:
    """Parse a file. The second try keeps every offset, so names are read from the true text."""
    parser = Parser(GRAMMAR)
    tree = parser.parse(data + b"\n")
    if not tree.root_node.has_error:
        return tree
    # The grammar wants a separator after a class's last member, and reserves the modifiers.
    mended = _MODIFIER_AS_NAME.sub(lambda word: word[0].upper(), data)
    other = parser.parse(_CLOSED_ON_ITS_LINE.sub(b";", mended) + b"\n")
    return min(other, tree, key=lambda each: _damage(each.root_node))


def _damage(root: Node) -> int:
    """The bytes that were not understood."""
    total, pending = 0, [root]
    for node in pending:
        if node.is_error or node.is_missing:
            total += 1 + node.end_byte - node.start_byte
        else:
            pending += [child for child in node.children if child.has_error]
    return total


def after(node: Node, token: str) -> Node | None:
    """The first named child that follows a token."""
    mark = child(node, token)
    return next((p for p in code_in(node) if mark and p.start_byte >= mark.end_byte), None)
