"""Reading expressions, and the calls and mentions in them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from tree_sitter import Node

from trimmrog.graph.builder import MAX_NESTING
from trimmrog.graph.facts import Call, Expr, Implicit, Index, Member, Name, Typed
from trimmrog.graph.languages.go.types import BASIC_TYPES, TYPES, TypeReader, code_in

_LEAVES = """comment int_literal float_literal imaginary_literal rune_literal true false nil iota
    interpreted_string_literal raw_string_literal break_statement continue_statement
    goto_statement label_name"""
_SKIPPED = frozenset(_LEAVES.split())

Readers = Mapping[str, Callable[[Any, Node], Expr | None]]


class ExpressionReader(TypeReader):
    readers: ClassVar[Readers]
    """By node type. Any other node is only searched for these."""

    def walk(self, node: Node | None) -> Expr | None:
        if node is None or (kind := node.type) in _SKIPPED:
            return None
        if self.depth >= MAX_NESTING:
            self.partial = True
            return None
        self.depth += 2
        found = None
        if read := self.readers.get(kind):
            found = read(self, node)
        else:
            for child in node.named_children:
                self.walk(child)
        self.depth -= 2
        return found

    def value(self, node: Node | None) -> Expr | None:
        """Read a value that is passed on or stored, and so may be a function that is not called."""
        found = self.walk(node)
        named = found.owner if type(found) is Index else found
        if node and (type(named) is Member or (type(named) is Name and "'" not in named.id)):
            self.site(_name_token(node), named)
        return found

    def values(self, node: Node | None) -> list[Expr | None]:
        return [self.value(child) for child in code_in(node)]

    def _identifier(self, node: Node) -> Expr:
        return self.name(self.text(node))

    def _selector(self, node: Node) -> Expr:
        parts = node.named_children
        return self.member(self.walk(parts[0]), self.text(parts[-1]))

    def _call(self, node: Node) -> Expr | None:
        function = node.child_by_field_name("function")
        arguments = code_in(node.child_by_field_name("arguments"))
        callee = self.walk(function)
        if type(callee) is Name and callee.id in ("make", "new") and arguments:
            return self._allocation(arguments)
        types = self.type_arguments(node) or (callee.args if type(callee) is Index else ())
        spread = bool(arguments) and arguments[-1].type == "variadic_argument"
        call = Call(callee, tuple([self.value(each) for each in arguments]), (), types, spread)
        return self._called(function, call)

    def _called(self, function: Node | None, call: Call) -> Call:
        named = call.callee.owner if type(call.callee) is Index else call.callee
        if function and (type(named) is Member or (type(named) is Name and self._may_link(named))):
            self.site(_name_token(function), call)
        return call

    def _may_link(self, name: Name) -> bool:
        """Is calling this more than a conversion to a basic type or a type parameter?"""
        return name.id not in BASIC_TYPES and name.id not in self.placeholders

    def _allocation(self, arguments: list[Node]) -> Expr | None:
        made, *_ = [self.walk(argument) for argument in arguments]
        return Typed(made) if arguments[0].type in TYPES else made

    def _conversion(self, node: Node) -> Expr:
        """The grammar also reads `Generic[T](x)` and `handlers[i](x)` as conversions."""
        target = node.child_by_field_name("type")
        operand = self.value(node.child_by_field_name("operand"))
        if target is None or target.type != "generic_type":
            return Typed(self.type_of(target))
        name = target.named_children[0]
        owner = self.qualified(name) if name.type == "qualified_type" else self._identifier(name)
        types = self.type_arguments(target)
        return self._called(name, Call(Index(owner, types), (operand,), (), types))

    def _instantiation(self, node: Node) -> Expr:
        owner, *types = [self.type_of(child) for child in code_in(node)]
        return Index(owner, tuple(types))

    def _index(self, node: Node) -> Expr:
        owner = self.walk(node.child_by_field_name("operand"))
        index = self.value(node.child_by_field_name("index"))
        return Index(owner, (index,))

    def _operand(self, node: Node) -> Expr | None:
        """Brackets and slicing keep the type of the first child."""
        found = [self.walk(child) for child in code_in(node)]
        return found[0] if found else None

    def _unary(self, node: Node) -> Expr | None:
        operand = self.walk(node.child_by_field_name("operand"))
        return Implicit("first", operand) if node.children[0].type == "<-" else operand

    def _binary(self, node: Node) -> Expr | None:
        """Long sums lean to the left, and are read without recursion."""
        arithmetic = True
        operands = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            operands.append(left.child_by_field_name("right"))
            left = left.child_by_field_name("left")
        if operator := node.child_by_field_name("operator"):
            arithmetic = operator.type not in ("==", "!=", "<", "<=", ">", ">=", "&&", "||")
        found = [self.walk(operand) for operand in (left, *reversed(operands))]
        return next(filter(None, found), None) if arithmetic else None

    def _assertion(self, node: Node) -> Expr:
        self.walk(node.child_by_field_name("operand"))
        return Typed(self.type_of(node.child_by_field_name("type")))

    def _composite(self, node: Node) -> Expr:
        type_ = self.type_of(node.child_by_field_name("type"))
        if body := node.child_by_field_name("body"):
            self._elements(body)
        return Typed(type_)

    def _elements(self, node: Node) -> None:
        for element in node.named_children:
            if element.type == "keyed_element":
                key, element = element.named_children[0], element.named_children[-1]
                inner = key.child(0)
                if inner and inner.type != "identifier":  # A bare name is a field's.
                    self.walk(inner)
            self.value(element.child(0) if element.type == "literal_element" else element)


def _name_token(node: Node) -> Node:
    """The token whose line stands for a callee: in a chain, the last name."""
    while node.type in ("index_expression", "parenthesized_expression"):
        node = node.named_children[0]
    return node.child_by_field_name("field") or node


EXPRESSIONS: Readers = {
    **dict.fromkeys(TYPES, TypeReader.type_of),
    "identifier": ExpressionReader._identifier,
    "selector_expression": ExpressionReader._selector,
    "call_expression": ExpressionReader._call,
    "type_conversion_expression": ExpressionReader._conversion,
    "type_instantiation_expression": ExpressionReader._instantiation,
    "index_expression": ExpressionReader._index,
    "slice_expression": ExpressionReader._operand,
    "parenthesized_expression": ExpressionReader._operand,
    "unary_expression": ExpressionReader._unary,
    "binary_expression": ExpressionReader._binary,
    "type_assertion_expression": ExpressionReader._assertion,
    "composite_literal": ExpressionReader._composite,
    "literal_value": ExpressionReader._elements,
}
