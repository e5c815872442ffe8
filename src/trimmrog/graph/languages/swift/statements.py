"""Statements, and the patterns that bind names in them."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import (
    Argument,
    Call,
    Expr,
    FirstOf,
    Implicit,
    Member,
    Name,
    Part,
    Returned,
    Typed,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.swift.expressions import ExpressionReader
from trimmrog.graph.languages.syntax import child, children, parts

_OWNERS = ("user_type", "navigation_expression", "simple_identifier")
"""What may stand before the `.case` of a pattern."""


class StatementReader(ExpressionReader):
    on_statements = handlers.block

    def pattern(self, nodes: list[Node], value: Expr | None, binds: bool, depth: int = 0) -> None:
        """Bind the names in a pattern's nodes to the parts of a value."""
        kinds = [node.type for node in nodes]
        binds = binds or "value_binding_pattern" in kinds
        if "as" in kinds:
            value = Typed(self.visit(nodes[-1]))
            nodes, kinds = nodes[: kinds.index("as")], kinds[: kinds.index("as")]
        inner = [node for node in nodes if node.type == "pattern"]
        case = nodes[kinds.index(".") + 1] if "." in kinds[:-1] else None
        if case:
            if (dot := kinds.index(".")) and kinds[dot - 1] in _OWNERS:
                value = Typed(self.visit(nodes[dot - 1]))
            # A case with a payload is a function, and a property often has the same name.
            maker, plain = (Member(value, self.word(case), method) for method in (True, False))
            self.site(case, maker if inner else FirstOf((maker, plain)))
        for at, node in enumerate(inner if depth < MAX_NESTING else ()):
            part = value
            if case and self.word(case) != "some":
                part = Argument(Call(Member(value, self.word(case)), (None,) * len(inner)), at)
            elif len(inner) > 1:
                part = Part(value, at)
            self.pattern(node.children, part, binds, depth + 1)
        for node in nodes if not inner and not case else ():
            if node.type == "simple_identifier" and binds:
                self.bind_new(self.word(node), value=value)
            elif node.is_named:
                self.value(node, value)

    def _condition(self, nodes: list[Node]) -> None:
        kinds = [node.type for node in nodes]
        values = [node for node in nodes if node.is_named]
        if "case" not in kinds and "value_binding_pattern" not in kinds:
            for node in values:
                self.visit(node)
            return
        value = self.visit(values[-1])  # In `if let name`, that is the name itself.
        left = nodes[: kinds.index("=")] if "=" in kinds else nodes
        if left and left[-1].type == "type_annotation":
            value = Typed(self.visit(left.pop()))
        self.pattern(left, value, binds=False)

    def on_guard_statement(self, node: Node, whole: bool = True) -> None:
        clause: list[Node] = []
        nesting = 0
        for each in node.children[1 : None if whole else -1]:
            nesting += (each.type == "(") - (each.type == ")")
            if not nesting and each.type in (",", "{", "else"):
                self._condition(clause)
                clause = []
            elif each.type == "statements":
                self.visit(each)
            elif not each.is_extra:
                clause.append(each)
        self._condition(clause)

    def on_if_statement(self, node: Node) -> None:
        for link, last in else_if.chain(node):
            with self.new_block():
                self.on_guard_statement(link, whole=last)

    on_while_statement = on_if_statement

    def on_for_statement(self, node: Node) -> None:
        source = self.visit_field(node, "collection")
        for operation in ("loop", "step"):
            self.implicit(node, Implicit(operation, source))
        element = Implicit("iterate", source)
        with self.new_block():
            if item := child(node, "pattern"):
                self.pattern(item.children, element, binds=True)
            self.visit(child(node, "where_clause"))
            self.visit(child(node, "statements"))

    def on_switch_statement(self, node: Node) -> None:
        subject = self.visit_field(node, "expr")
        for entry in children(node, "switch_entry"):
            self._arm(entry, subject)

    def on_catch_block(self, node: Node) -> None:
        with self.new_block():
            if child(node, "pattern") is None:
                self.bind_new("error", type=Name("Error"))
            self._arm(node, None)

    def _arm(self, node: Node, subject: Expr | None) -> None:
        with self.new_block():
            for each in parts(node):
                if each.type in ("switch_pattern", "pattern"):
                    self.pattern(each.children, subject, binds=False)
                else:
                    self.visit(each)

    def on_control_transfer_statement(self, node: Node) -> None:
        for each in parts(node):
            if node.children[0].type == "return":
                self.result(self.value(each, Returned()))
            else:
                self.visit(each)
