"""One pass over a syntax tree, with a method for each type of node."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, cast

from tree_sitter import Language, Node

from trimmrog.graph.facts import Expr
from trimmrog.graph.facts.builder import MAX_NESTING, Builder

Handler = Callable[[Any, Node], Expr | None]

_ERROR_KINDS = (0xFFFE, 0xFFFF)
"""The ids that tree-sitter gives to broken code in every grammar."""


class Walker(Builder):
    """Calls `on_<node type>` for a node. A node with no such method has its children visited."""

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data)
        self._handlers = _handlers(cast(Hashable, type(self)), grammar)

    def visit(self, node: Node | None) -> Expr | None:
        """Record the facts in a node, and return it as an expression if it is one."""
        if node is None:
            return None
        depth = self.depth
        if depth >= MAX_NESTING:
            self.partial = True
            return None
        self.depth = depth + 1
        value = self._handlers[node.kind_id](self, node)
        self.depth = depth
        return value

    def visit_children(self, node: Node) -> None:
        for child in node.named_children:
            self.visit(child)

    def visit_field(self, node: Node, name: str) -> Expr | None:
        return self.visit(node.child_by_field_name(name))


@cache
def _handlers(walker: Hashable, grammar: Language) -> dict[int, Handler]:
    kinds = range(grammar.node_kind_count)
    found: dict[int, Handler] = dict.fromkeys((*kinds, *_ERROR_KINDS), Walker.visit_children)
    for kind in filter(grammar.node_kind_is_named, kinds):
        found[kind] = getattr(walker, f"on_{grammar.node_kind_for_id(kind)}", found[kind])
    return found
