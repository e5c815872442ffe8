"""The `#else` of a part of a statement, which is missing from the tree that is walked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from trimmrog.graph.languages.csharp.directives import MAX_BRANCHES, Source

_CODE = ("_expression", "_statement", "block", "argument", "argument_list", "expression_clause")


class Alternative(NamedTuple):
    start: int
    """Where the branch begins that it stands in for."""
    data: bytes
    node: Node


def alternatives(source: Source, grammar: Language) -> list[Alternative]:
    """The expressions and statements of all rival branches but the first, from last to first."""
    found = []
    for choice in range(1, min(max(map(len, source.rivals), default=0), MAX_BRANCHES)):
        data = source.variant(choice)
        root = Parser(grammar).parse(data).root_node
        for spans in (spans for spans in source.rivals if choice < len(spans)):
            found += [Alternative(spans[0][0], data, n) for n in _within(root, *spans[choice])]
    return sorted(found, key=lambda each: (each.start, each.node.start_byte), reverse=True)


def _within(root: Node, start: int, end: int) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if start <= node.start_byte and node.end_byte <= end and node.type.endswith(_CODE):
            yield node
        else:
            pending += [c for c in node.named_children if c.start_byte < end and start < c.end_byte]
