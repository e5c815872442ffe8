"""The statements that steer the flow of assignments."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from trimmrog.graph.facts import (
    Expr,
    Implicit,
    Kind,
    Made,
    Typed,
)
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.php.variables import VariableReader
from trimmrog.graph.languages.syntax import child, code_in

LOOP_METHODS = ("getiterator", "rewind", "valid", "current", "next")
"""Those that `foreach` calls, of an object that has them. Each is an operation of its own."""


class StatementReader(VariableReader):
    on_throw_expression = on_continue_statement = on_exit_statement = handlers.jump
    on_for_statement = handlers.loop

    def on_if_statement(self, node: Node) -> None:
        with self.branches() as branches:
            clauses = []
            for link, last in else_if.chain(node):
                clauses += [
                    link,
                    *link.children_by_field_name("alternative")[: None if last else -1],
                ]
            for clause in clauses:
                if (condition := clause.child_by_field_name("condition")) is None:
                    self.visit_field(clause, "body")
                    continue
                self.visit(condition)
                self.arm(branches, condition, clause.child_by_field_name("body"))

    def _alternatives(self, paths: Sequence[Node]) -> None:
        with self.branches() as branches:
            for path in paths:
                with branches.path():
                    if path.type == "case_statement":
                        self.assume(path.child_by_field_name("value"), True)
                    self.visit(path)

    def on_switch_block(self, node: Node) -> None:
        self._alternatives(node.named_children)

    def on_while_statement(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        with self.branches() as branches, branches.path():
            self.assume(condition, True)
            self.visit_field(node, "body")

    def on_foreach_statement(self, node: Node) -> None:
        inner = code_in(node)
        if len(inner) < 2:
            return
        source = self.visit(inner[0])
        for step in LOOP_METHODS:
            self.operate(inner[0], step, source)
        *keys, target = code_in(inner[1]) if inner[1].type == "pair" else [inner[1]]
        with self.branches() as branches, branches.path():
            for key in keys:
                self.store(key, source and Implicit("first", source))
            self.store(target, source and Implicit("iterate", source))
            self.retype(self.doc_of(node))
            for statement in inner[2:]:
                self.visit(statement)

    def on_catch_clause(self, node: Node) -> None:
        with self.branches() as branches, branches.path():
            caught = self.type_of(node.child_by_field_name("type"))
            self.store(node.child_by_field_name("name"), Typed(caught))
            self.visit_field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        value = self.visit_last(node)
        self._gives(value)
        self.ended = True

    def on_yield_expression(self, node: Node) -> None:
        value = self.visit_last(node)
        each = Implicit("iterate", value) if child(node, "yield from") else value
        self._gives(Made("generator", (each,)))

    def _gives(self, value: Expr | None) -> None:
        if self.scope.kind is Kind.FUNCTION and self.scope.returns is None:
            self.result(value)
