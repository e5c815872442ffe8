"""Operators, assignments and casts."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Made,
    Operation,
    Text,
    Typed,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.csharp.expressions import BOOLEAN, STRING, ExpressionReader, operand

_PLAIN = (Made, Text, Either, type(None))
"""Operands that are of no class of the project."""


def _is_string(value: Expr | None) -> bool:
    return type(value) is Text or (value.otherwise if type(value) is Operation else value) == STRING


class OperatorReader(ExpressionReader):
    def on_assignment_expression(self, node: Node) -> Expr | None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type in ("declaration_expression", "tuple_expression"):
            self.local(left, self.visit(right))
            return None
        target = self.use(left, How.WRITE)
        value = self.value(right, target)
        if (operator := self.field_text(node, "operator")) != "-=":
            self.write_last(target, handlers.any_function([value]))
        if operator not in ("=", "??="):
            self._operation(node, operator[:-1], target, handlers.unjoined(value))
        return target

    def _operation(self, node: Node, operator: str, *operands: Expr | None) -> Expr | None:
        """Record the use of an operator that a class of the project may overload."""
        otherwise = BOOLEAN if operator in handlers.TESTS or operator == "!" else None
        if operator == "+" and any(map(_is_string, operands)):
            otherwise = STRING
        if operator in ("&&", "||", "??") or all(type(each) in _PLAIN for each in operands):
            return otherwise or operands[0]
        use = Operation(f"operator{operator}", handlers.shortened(operands), otherwise)
        self.implicit(node.child_by_field_name("operator") or node, use)
        return use

    def on_binary_expression(self, node: Node) -> Expr | None:
        left = self.visit_field(node, "left")
        right = self.value(node.child_by_field_name("right"), handlers.unjoined(left))
        operator = self.field_text(node, "operator")
        result = self._operation(node, operator, handlers.unjoined(left), handlers.unjoined(right))
        if operator == "??" and type(left) is Call:
            self.or_else(right)
        return handlers.added(left, right, result) if operator == "+" else result

    def on_prefix_unary_expression(self, node: Node) -> Expr | None:
        prefix = node.type.startswith("prefix")
        operator = node.children[0 if prefix else -1].type
        steps = operator in ("++", "--")
        value = self.use(operand(node), How.WRITE if steps else How.PLAIN)
        if steps or (prefix and operator in ("+", "-", "!", "~")):
            return self._operation(node, operator, value)
        return value

    on_postfix_unary_expression = on_prefix_unary_expression

    def on_conditional_expression(self, node: Node) -> Expr | None:
        self.visit_field(node, "condition")
        one = self.value(node.child_by_field_name("consequence"), None)
        other = self.value(node.child_by_field_name("alternative"), one)
        return other if one is None or one == NULL else one

    def on_parenthesized_expression(self, node: Node) -> Expr | None:
        return self.visit(operand(node))

    on_checked_expression = on_ref_expression = on_argument = on_parenthesized_expression

    def on_await_expression(self, node: Node) -> Expr:
        return Implicit("await", self.visit(operand(node)))

    def on_cast_expression(self, node: Node) -> Expr:
        cast = Typed(self.visit_type(node.child_by_field_name("type")))
        self.value(node.child_by_field_name("value"), cast)
        return cast

    def on_as_expression(self, node: Node) -> Expr:
        self.visit_field(node, "left")
        return Typed(self.visit_type(node.child_by_field_name("right")))

    def on_is_expression(self, node: Node) -> Expr:
        self.visit_field(node, "left")
        tested = node.child_by_field_name("right")  # The grammar takes a constant for a type.
        if tested and tested.type == "qualified_name":
            self.refer(tested, self.unmentioned_type(tested))
        else:
            self.visit_type(tested)
        return BOOLEAN
