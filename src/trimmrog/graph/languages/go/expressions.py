"""Reading expressions, and the calls and mentions in them."""

from __future__ import annotations

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    Builtin,
    Call,
    Expr,
    How,
    Implicit,
    Index,
    Items,
    Joined,
    Made,
    Member,
    Name,
    Text,
    Typed,
    TypeOf,
    joined,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.go.types import BASIC_TYPES, TypeReader
from trimmrog.graph.languages.syntax import code_in

MAX_LITERAL_BYTES = 30_000
"""A longer composite literal is data, and only its type is kept."""


class ExpressionReader(TypeReader):
    _callee_at = -1
    """The byte where the name being called starts. A call of it is not also a mention."""

    # Brackets and slicing keep the type of the first child.
    on_parenthesized_expression = on_slice_expression = TypeReader.visit_first
    on_type_assertion_expression = handlers.cast("operand", "type")
    on_int_literal = handlers.literal("int")
    on_float_literal = handlers.literal("float64")
    on_true = on_false = handlers.literal("bool")
    on_variadic_argument = handlers.implicit("second")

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
        operands, operators = [], []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            operands.append(left.child_by_field_name("right"))
            operators.append(self.field_text(left, "operator"))
            left = left.child_by_field_name("left")
        found = [self.visit(operand) for operand in (left, *reversed(operands))]
        like = next((each for each in found if each and not _is_number(each)), None)
        if operators[0] in handlers.TESTS:
            return None
        is_text = set(operators) == {"+"} and not any(map(_is_number, found))
        if is_text and type(whole := joined(found, like)) is Joined:
            return whole
        return Made(like.name) if type(like) is Text else like

    def on_composite_literal(self, node: Node) -> Expr:
        made = Typed(self.visit_field(node, "type"))
        named = len(self.sites) - 1
        elements, given = self._elements(node.child_by_field_name("body"), made)
        whole = Typed(made.type, handlers.any_function(elements), given)
        if type(made.type) is Member and type(given) is Call:  # It may set up a library's object.
            self.sites[named] = replace(self.sites[named], value=whole)
        return whole

    def _elements(
        self, literal: Node | None, made: Expr
    ) -> tuple[list[Expr | None], Call | Made | None]:
        """Read a literal's body: the values that may be a collection's, and all that it lists."""
        found, keys = list[Expr | None](), list[Expr | None]()
        type_ = made.type if type(made) is Typed else None
        may_hold = type(type_) is Index
        for element in code_in(literal):
            name = None
            if element.type == "keyed_element":
                key, element = element.named_children[0], element.named_children[-1]
                name = key.child(0)
                if name is None or name.type != "identifier":
                    keys.append(self._element(key, Implicit("first", made)))
                    name, may_hold = None, True
            found.append(value := self._element(element, Implicit("index", made)))
            if name:  # It is a field's, unless the literal is of a map.
                text = self.text(name)
                keys.append(self.name(text))
                how = How.FIELD_OR_KEY if self.name(text).id == text else How.PLAIN
                short = Typed(value.type, value.holds) if type(value) is Typed else value
                self.site(name, Member(made, text), how, short)
        is_kept = literal and literal.end_byte - literal.start_byte <= MAX_LITERAL_BYTES
        return found if may_hold else [], _given(type_, keys, found) if is_kept else None

    def _element(self, element: Node, elided: Expr) -> Expr | None:
        """Read a key or a value, which may be a literal whose type is left out."""
        inner = element.child(0) if element.type == "literal_element" else element
        if inner is None or inner.type != "literal_value":
            return self.visit(inner)
        given = None
        if self.descend():
            _, given = self._elements(inner, elided)
            self.depth -= 1
        return Typed(TypeOf(elided), None, given)


def _is_number(value: Expr | None) -> bool:
    return type(value) is Text and value.name != "string"


def _given(
    type_: Expr | None, keys: list[Expr | None], values: list[Expr | None]
) -> Call | Made | None:
    if len(keys) not in (0, len(values)) or all(v is None or _is_number(v) for v in values):
        return None
    is_collection = type(type_) is Index and type(type_.owner) is Builtin
    fields = [key.id.partition("'")[0] for key in keys if type(key) is Name]
    if not is_collection and len(fields) == len(keys):
        return Call(None, tuple(values), tuple(fields))
    if keys:
        return Made("_map", (None, None), tuple(map(Items, zip(keys, values, strict=True))))
    return Made("_slice", (None,), tuple(values))


def _name_token(node: Node) -> Node:
    """The token whose line stands for a callee: in a chain, the last name."""
    while node.type in ("index_expression", "parenthesized_expression"):
        node = node.named_children[0]
    return node.child_by_field_name("field") or node
