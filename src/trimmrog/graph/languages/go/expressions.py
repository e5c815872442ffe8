"""Reading expressions, and the calls and mentions in them."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import Call, Expr, How, Implicit, Index, Member, Name, Typed
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.go.types import BASIC_TYPES, TypeReader
from trimmrog.graph.languages.syntax import code_in


class ExpressionReader(TypeReader):
    _callee_at = -1
    """The byte where the name being called starts. A call of it is not also a mention."""

    # Brackets and slicing keep the type of the first child.
    on_parenthesized_expression = on_slice_expression = TypeReader.visit_first
    on_type_assertion_expression = handlers.cast("operand", "type")

    def on_interpreted_string_literal(self, node: Node) -> Expr:
        return self.text_literal("string", self.text(node)[1:-1])

    on_raw_string_literal = on_interpreted_string_literal

    def on_identifier(self, node: Node) -> Expr:
        text = self.text(node)
        name = self.name(text)
        is_global = name.id == text and text != "_" and text not in self.packages
        if is_global and node.start_byte != self._callee_at:
            self.site(node, name)
        return name

    def on_selector_expression(self, node: Node) -> Expr:
        parts = node.named_children
        is_called = parts[-1].start_byte == self._callee_at
        found = self.member(self.visit(parts[0]), self.text(parts[-1]))
        return found if is_called or type(found) is not Member else self.refer(parts[-1], found)

    def on_call_expression(self, node: Node) -> Expr | None:
        function = node.child_by_field_name("function")
        arguments = code_in(node.child_by_field_name("arguments"))
        if function is not None:
            self._callee_at = _name_token(function).start_byte
        callee = self.visit(function)
        if type(callee) is Name and callee.id in ("make", "new") and arguments:
            return self._allocation(arguments)
        types = self.type_arguments(node) or (callee.args if type(callee) is Index else ())
        spread = bool(arguments) and arguments[-1].type == "variadic_argument"
        call = Call(callee, tuple([self.visit(each) for each in arguments]), (), types, spread)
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
        made, *_ = [self.visit(argument) for argument in arguments]
        return Typed(made) if arguments[0].type.endswith(("_type", "type_identifier")) else made

    def on_type_conversion_expression(self, node: Node) -> Expr:
        """The grammar also reads `Generic[T](x)` and `handlers[i](x)` as conversions."""
        target = node.child_by_field_name("type")
        operand = self.visit(node.child_by_field_name("operand"))
        if target is None or target.type != "generic_type":
            return Typed(self.visit(target))
        name = target.named_children[0]
        first, *members = [self.text(part) for part in code_in(name) or [name]]
        owner = self.member(self.name(first), members[0]) if members else self.name(first)
        types = self.type_arguments(target)
        return self._called(name, Call(Index(owner, types), (operand,), (), types))

    def on_type_instantiation_expression(self, node: Node) -> Expr:
        owner, *types = self.visit_all(node)
        return Index(owner, tuple(types))

    def on_index_expression(self, node: Node) -> Expr:
        owner = self.visit_field(node, "operand")
        index = self.visit(node.child_by_field_name("index"))
        return Index(owner, (index,))

    def on_unary_expression(self, node: Node) -> Expr | None:
        operand = self.visit_field(node, "operand")
        return Implicit("first", operand) if node.children[0].type == "<-" else operand

    def on_binary_expression(self, node: Node) -> Expr | None:
        """Long sums lean to the left, and are read without recursion."""
        operands = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            operands.append(left.child_by_field_name("right"))
            left = left.child_by_field_name("left")
        found = [self.visit(operand) for operand in (left, *reversed(operands))]
        tests = self.field_text(node, "operator") in handlers.TESTS
        return None if tests else next(filter(None, found), None)

    def on_composite_literal(self, node: Node) -> Expr:
        made = Typed(self.visit_field(node, "type"))
        elements = self._elements(node.child_by_field_name("body"), made)
        return Typed(made.type, handlers.any_function(elements))

    def _elements(self, literal: Node | None, made: Expr) -> list[Expr | None]:
        """Read a literal's body, and return the values that may be a collection's."""
        found = []
        may_hold = type(made) is Typed and type(made.type) is Index
        for element in code_in(literal):
            name = None
            if element.type == "keyed_element":
                key, element = element.named_children[0], element.named_children[-1]
                name = key.child(0)
                if name is None or name.type != "identifier":
                    self._element(key, Implicit("first", made))
                    name, may_hold = None, True
            found.append(self._element(element, Implicit("index", made)))
            if name:  # It is a field's, unless the literal is of a map.
                text = self.text(name)
                how = How.FIELD_OR_KEY if self.name(text).id == text else How.PLAIN
                self.site(name, Member(made, text), how, found[-1])
        return found if may_hold else []

    def _element(self, element: Node, elided: Expr) -> Expr | None:
        """Read a key or a value, which may be a literal whose type is left out."""
        inner = element.child(0) if element.type == "literal_element" else element
        if inner is None or inner.type != "literal_value":
            return self.visit(inner)
        if self.descend():
            self._elements(inner, elided)
            self.depth -= 1
        return elided


def _name_token(node: Node) -> Node:
    """The token whose line stands for a callee: in a chain, the last name."""
    while node.type in ("index_expression", "parenthesized_expression"):
        node = node.named_children[0]
    return node.child_by_field_name("field") or node
