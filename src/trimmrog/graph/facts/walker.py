"""One pass over a syntax tree, with a method for each type of node."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

from tree_sitter import Language, Node

from trimmrog.graph.facts import Expr, Facts
from trimmrog.graph.facts.builder import MAX_NESTING, Branches, Builder

Handler = Callable[[Any, Node], Expr | None]
Reader = Callable[[Node | None], Expr | None]

_ERROR_KINDS = (0xFFFE, 0xFFFF)
"""The ids that tree-sitter gives to broken code in every grammar."""


class Walker(Builder):
    """Calls `on_<node type>` for a node. A node with no such method has its children visited.

    A language's walker is a chain of subclasses, one a file, each of which builds on those before:
    `TypeReader` in `types.py`, `ExpressionReader`, `StatementReader`, and last `FileReader` in
    `declarations.py`.
    """

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data)
        self._handlers, self._type_handlers = _handlers(cast(Hashable, type(self)), grammar)

    def read(self, root: Node) -> Facts:
        self.visit_children(root)
        return self.finish(root)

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

    @staticmethod
    def code_in(node: Node | None, /) -> list[Node]:
        """The children that count as a node's parts. A grammar may call for another choice."""
        return [each for each in node.named_children if not each.is_extra] if node else []

    def visit_all(self, node: Node | None) -> tuple[Expr | None, ...]:
        return tuple([self.visit(part) for part in self.code_in(node)])

    def visit_first(self, node: Node) -> Expr | None:
        """Read every part, and return the first."""
        values = [self.visit(part) for part in self.code_in(node)]
        return values[0] if values else None

    def visit_last(self, node: Node) -> Expr | None:
        """Read every part, and return the last."""
        value = None
        for part in self.code_in(node):
            value = self.visit(part)
        return value

    def type_arguments(self, node: Node) -> tuple[Expr | None, ...]:
        return self.visit_all(node.child_by_field_name("type_arguments"))

    def assume(self, test: Node | None, holds: bool, /) -> None:
        """Narrow the variables that a test, already visited, says something about."""

    def arm(
        self, branches: Branches, test: Node | None, body: Node | None, read: Reader | None = None
    ) -> Expr | None:
        """Read what runs if a test, already visited, holds, and go on as if it did not."""
        with branches.path():
            self.assume(test, True)
            value = (read or self.visit)(body)
        self.assume(test, False)
        return value

    def fork(
        self, test: Node | None, one: Node | None, other: Node | None, read: Reader | None = None
    ) -> tuple[Expr | None, Expr | None]:
        """Read the two ways on from a test, and return their values."""
        with self.branches() as branches:
            return self.arm(branches, test, one, read), (read or self.visit)(other)

    def visit_type(self, node: Node | None) -> Expr | None:
        """For a grammar in which one node may be a value or a type: call `as_type_<node type>`."""
        handler = self._type_handlers.get(node.kind_id) if node else None
        if node is None or handler is None or not self.descend():
            return None
        type_ = handler(self, node)
        self.depth -= 1
        return type_

    def descend(self) -> bool:
        """Count one more level of nesting, unless that is too deep."""
        if self.depth >= MAX_NESTING:
            self.partial = True
            return False
        self.depth += 1
        return True

    @contextmanager
    def reading(self, data: bytes, grammar: Language, line: int = 1) -> Iterator[None]:
        """Visit another tree, which begins at a line, for a while: code in a string or comment."""
        outer = self.data, self.first_line, self._handlers, self._type_handlers
        self.data, self.first_line = data, line
        self._handlers, self._type_handlers = _handlers(cast(Hashable, type(self)), grammar)
        yield
        self.data, self.first_line, self._handlers, self._type_handlers = outer


@cache
def _handlers(walker: Hashable, grammar: Language) -> tuple[dict[int, Handler], dict[int, Handler]]:
    """By the id of a node's type, the methods for `visit` and those for `visit_type`."""
    kinds = range(grammar.node_kind_count)
    found: dict[int, Handler] = dict.fromkeys((*kinds, *_ERROR_KINDS), Walker.visit_children)
    for_types: dict[int, Handler] = {}
    for kind in filter(grammar.node_kind_is_named, kinds):
        name = grammar.node_kind_for_id(kind)
        found[kind] = getattr(walker, f"on_{name}", found[kind])
        if handler := getattr(walker, f"as_type_{name}", None):
            for_types[kind] = handler
    return found, for_types
