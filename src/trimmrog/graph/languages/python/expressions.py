"""Python's expressions, as facts."""

from __future__ import annotations

import re
from itertools import chain, zip_longest

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Argument,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Index,
    Inline,
    Items,
    Joined,
    Made,
    Member,
    Name,
    Part,
    Super,
    Text,
    This,
    Typed,
    TypeOf,
    any_of,
    joined,
    listed,
    paired,
    without_text,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.names import last_name
from trimmrog.graph.languages.python import dynamic_imports
from trimmrog.graph.languages.python.narrowing import NarrowingReader
from trimmrog.graph.languages.python.syntax import (
    ARGUMENT_LIST,
    ARGUMENTS_FIELD,
    ATTRIBUTE,
    ATTRIBUTE_FIELD,
    BUILTINS,
    COMMENT,
    DICTIONARY_SPLAT,
    IDENTIFIER,
    KEYWORD_ARGUMENT,
    LIST_SPLAT,
    OPERATORS,
    STRING,
    SUBSCRIPT,
    VALUE_FIELD,
    kind_id,
)
from trimmrog.graph.languages.python.types import is_generic
from trimmrog.graph.languages.syntax import parts

MAX_TUPLE_ITEMS = 8

STR, BOOL = Made("str"), Made("bool")
_TRUE, _FALSE = Text("bool", "true"), Text("bool", "false")
_CONSTANTS: dict[int, Expr] = {
    kind_id("true"): _TRUE,
    kind_id("false"): _FALSE,
    kind_id("none"): NULL,
}
_QUOTES = frozenset(b"\"'")
_NOT_POSITIONAL = frozenset({LIST_SPLAT, DICTIONARY_SPLAT, COMMENT})
_POSTFIX = frozenset(map(kind_id, ("call", "attribute", "subscript")))
_STAR = ord("*")
_MAY_BE_OURS = (Name, Member, Call, Index, Part, Implicit, Either, Joined)
_TYPED_OPERATORS = frozenset("/+-&*")
"""Those whose result is taken from their method."""


_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[\d.]*[a-z]")


def _formatted(pattern: str, given: Expr | None) -> Expr | None:
    """`"/orders/%d" % number`."""
    first, *texts = [Text("str", text) for text in _PLACEHOLDER.split(pattern)]
    values = given.items if type(given) is Items else () if "%(" in pattern else (given,)
    pairs = zip_longest(values[: len(texts)], texts)
    return joined([first, *chain.from_iterable(pairs)], STR)


class ExpressionReader(NarrowingReader):
    on_none = handlers.constant(NULL)
    on_integer = on_float = handlers.literal("int")
    on_true, on_false = handlers.constant(_TRUE), handlers.constant(_FALSE)
    on_comment = handlers.constant(None)
    on_not_operator = handlers.giving(BOOL)
    on_parenthesized_expression = on_type = NarrowingReader.visit_first
    on_await = handlers.implicit("await")

    def assign_to(self, target: Node, value: Expr | None, declare: bool = False) -> None:
        """Bind the names in an assignment's or a loop's target."""
        raise NotImplementedError

    def passed(self, node: Node | None) -> Expr | None:
        """`visit`, with a short way for the commonest arguments and elements."""
        if node is None or self.in_type:
            return self.visit(node)
        kind = node.kind_id
        if kind == IDENTIFIER:
            return self.refer(node, self.name(self.chars[node.start_byte : node.end_byte]))
        if kind == STRING:
            return self.on_string(node)
        return _CONSTANTS[kind] if kind in _CONSTANTS else self.visit(node)

    def operate(
        self, at: Node, operation: str, value: Expr | None, key: Expr | None = None
    ) -> Expr:
        """Record what Python asks of a value unasked, and return the result."""
        value = value.like if type(value) is Joined and operation != "iterate" else value
        result = Implicit(operation, value, key)
        if type(value) in _MAY_BE_OURS and not self.in_type:
            self.implicit(at, result)
        return result

    # Atoms

    def on_identifier(self, node: Node) -> Expr | None:
        text = self.text(node)
        if self.in_type and text in ("Self", "Any"):
            return This() if text == "Self" else None
        return self.refer(node, self.type_name(text) if self.in_type else self.name(text))

    def on_string(self, node: Node) -> Expr | None:
        if self.in_type:
            return self.quoted_type(node)
        start, end = node.start_byte, node.end_byte
        if self._data[start] in _QUOTES:  # With no prefix, it has no code inside.
            text = self.chars[start:end]
            return self.text_literal("str", text.strip(text[0]))
        if self._data.find(b"{", start, end) >= 0:
            pieces = node.named_children[1:-1]
            if any(piece.type == "interpolation" for piece in pieces):
                return joined([self._piece(piece) for piece in pieces], STR)
        text = self.chars[start:end].lstrip("bBfFrRtTuU")
        return self.text_literal("str", text.strip(text[:1]))

    def _piece(self, node: Node) -> Expr | None:
        if node.type != "interpolation":
            return self.text_literal("str", self.text(node).replace("{{", "{").replace("}}", "}"))
        value = self.visit_first(node)
        self.operate(node, "repr" if self.text(node).endswith("!r}") else "str", value)
        return value

    def on_concatenated_string(self, node: Node) -> Expr | None:
        return joined(self.visit_all(node), STR)

    def on_attribute(self, node: Node) -> Expr | None:
        owner, attribute = self._owner(node), node.child_by_field_id(ATTRIBUTE_FIELD)
        name = "" if attribute is None else self.chars[attribute.start_byte : attribute.end_byte]
        if name == "__class__":
            return TypeOf(owner)
        if self.in_type and name in ("Self", "Any"):
            return This() if name == "Self" else None
        member = Member(owner, name)
        if owner is not None:
            self.site(attribute or node, member)
        if (
            name in self.narrowed_attributes
            and type(owner) is Name
            and self.flow.get(path := f"{owner.id}.{name}")
        ):
            return Name(path, self.flow[path])
        return member

    def _owner(self, attribute: Node) -> Expr | None:
        first = attribute.child(0)
        if first is not None and first.kind_id == IDENTIFIER and not self.in_type:
            return self.refer(first, self.name(self.chars[first.start_byte : first.end_byte]))
        return self.visit(first)

    def on_subscript(self, node: Node, operation: str = "index") -> Expr | None:
        owner, keys = self.visit(node.child(0)), node.children_by_field_name("subscript")
        if not keys or self.in_type or is_generic(owner):
            return self.generic(owner, keys)
        key = [self.visit(each) for each in keys][0]  # noqa: RUF015
        key = key if type(key) is Text and key.name == "str" else None
        self.operate(node, operation, owner, key)
        if key:
            return Index(owner, (key,))
        if keys[0].type == "slice":
            return owner
        position = self.text(keys[0]) if keys[0].end_byte - keys[0].start_byte < 3 else ""
        return Part(owner, int(position)) if position in _POSITIONS else Index(owner)

    # Operators

    def on_binary_operator(self, node: Node) -> Expr | None:
        operands, is_sum = [], True
        while True:  # A long sum is a deep tree.
            operands.append(node.child_by_field_name("right"))
            left = node.child_by_field_name("left")
            operator = node.child_by_field_name("operator")
            is_sum = is_sum and operator is not None and operator.type == "+"
            if left is None or left.type != "binary_operator":
                break
            signs = {each.type for each in (operator, left.child_by_field_name("operator")) if each}
            if len(signs) > 1 and signs & {"|", "&"}:
                break
            node = left
        values = [self.visit(operand) for operand in (left, *reversed(operands))]
        symbol = operator.type if operator else ""
        if symbol in OPERATORS:
            self.operate(operator or node, symbol, values[0])
        if symbol == "|":
            return Either(tuple(values))
        first = values[0].like if type(values[0]) is Joined else values[0]
        if type(first) is Text and symbol == "%" and first.name == "str":
            return _formatted(first.text, values[1])
        if type(first) is Text or type(first) is Made:
            first = without_text(first)
        elif symbol != "%":
            others = tuple(values[1:]) if symbol == "&" else ()
            typed = symbol in _TYPED_OPERATORS and first
            first = Call(Member(first, OPERATORS[symbol]), others) if typed else None
        return joined(values, first) if is_sum else first

    def on_comparison_operator(self, node: Node) -> Expr:
        values, sign = self.visit_all(node), node.child(1)
        symbol = sign.type.removeprefix("not ") if sign else ""
        if sign and len(values) > 1 and symbol in OPERATORS:
            self.operate(sign, symbol, values[symbol == "in"])
        return BOOL

    def on_unary_operator(self, node: Node) -> Expr | None:
        sign, value = node.children[0].type, self.visit_first(node)
        self.operate(node, f"unary {sign}", value)
        return Call(Member(value, "__invert__")) if sign == "~" and value else None

    def on_boolean_operator(self, node: Node) -> Expr | None:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        both = operator is not None and operator.type == "and"
        first = self.visit(left)
        flow = self.flow
        self.flow = dict(flow)
        self.assume(left, both)
        second = self.visit_field(node, "right")
        self.keep_assignments(flow)
        return second if both else Either((first, second))

    def on_conditional_expression(self, node: Node) -> Expr | None:
        found = parts(node)
        if len(found) != 3:
            self.visit_children(node)
            return None
        self.visit(found[1])
        values = []
        for branch, truth in ((found[0], True), (found[2], False)):
            flow = self.flow
            self.flow = dict(flow)
            self.assume(found[1], truth)
            values.append(self.visit(branch))
            self.keep_assignments(flow)
        return Either(tuple(values))

    def on_named_expression(self, node: Node) -> Expr | None:
        value = self.visit_field(node, "value")
        if name := node.child_by_field_name("name"):
            self.bind(self.text(name), value=value)
        return value

    # Collections

    def _elements(self, node: Node) -> list[Expr | None]:
        return [self._element(part) for part in node.named_children if not part.is_extra]

    def on_list_splat(self, node: Node) -> Expr | None:
        value = self.visit_first(node)
        # Outside a call's arguments, the grammar reads `*f()` as `(*f)()`, and `*a.b` likewise.
        if node.parent and node.parent.kind_id in _POSTFIX and node.parent.child(0) == node:
            return value
        return self.operate(node, "iterate", value)

    def _element(self, node: Node) -> Expr | None:
        value = self.passed(node)
        is_misread = self._data[node.start_byte] == _STAR and node.kind_id != LIST_SPLAT
        return self.operate(node, "iterate", value) if is_misread else value

    def on_list(self, node: Node) -> Expr:
        return listed(node.type, self._elements(node))

    on_set = on_list

    def on_tuple(self, node: Node) -> Expr:
        items = self._elements(node)
        if len(items) > MAX_TUPLE_ITEMS or any(type(item) is Implicit for item in items):
            return listed("tuple", items)
        return Items(tuple(items))

    on_expression_list = on_tuple

    def on_pair(self, node: Node) -> Expr:
        key = self.visit(node.child(0))
        return Items((key, self.passed(node.child_by_field_id(VALUE_FIELD))))

    def on_dictionary(self, node: Node) -> Expr:
        pairs = [pair.items for pair in self._elements(node) if type(pair) is Items]
        return paired("dict", [(pair[0], pair[1]) for pair in pairs])

    def _comprehension(self, node: Node) -> Expr | None:
        flow = self.flow
        self.flow = dict(flow)
        self.open_block()
        for clause in node.named_children:
            if clause.type == "for_in_clause":
                sources = [self.visit(part) for part in clause.children_by_field_name("right")]
                first = clause.child(0)
                operation = "async iterate" if first and first.type == "async" else "iterate"
                if target := clause.child_by_field_name("left"):
                    each = self.operate(clause, operation, any_of(sources))
                    self.assign_to(target, each, declare=True)
            elif clause.type == "if_clause":
                self.visit_children(clause)
                self.assume(clause.named_child(0), True)
        value = self.visit_field(node, "body")
        self.close_block()
        self.keep_assignments(flow)
        return value

    def on_list_comprehension(self, node: Node) -> Expr:
        return Made(node.type.partition("_")[0], (self._comprehension(node),))

    on_set_comprehension = on_list_comprehension

    def on_generator_expression(self, node: Node) -> Expr:
        return Made("Iterator", (self._comprehension(node),))

    def on_dictionary_comprehension(self, node: Node) -> Expr:
        pair = self._comprehension(node)
        return Made("dict", pair.items if type(pair) is Items else ())

    # Calls

    def on_call(self, node: Node) -> Expr | None:
        in_type, self.in_type = self.in_type, False
        token = node.child(0)
        assert token is not None
        kind = token.kind_id
        callee: Expr | None
        if kind == ATTRIBUTE:
            self.depth += 1  # As `visit` would: a chain of calls nests twice for each link.
            owner = self._owner(token)
            self.depth -= 1
            token = token.child_by_field_id(ATTRIBUTE_FIELD) or token
            name = self.chars[token.start_byte : token.end_byte]
            callee = TypeOf(owner) if name == "__class__" else Member(owner, name)
        elif kind == IDENTIFIER:
            name = self.chars[token.start_byte : token.end_byte]
            callee = self.name(name)
        else:
            callee = self.visit(token)
            name = last_name(callee)
            while token.kind_id == SUBSCRIPT:
                token = token.children[0]
            token = token.child_by_field_id(ATTRIBUTE_FIELD) or token
        arguments = node.child_by_field_id(ARGUMENTS_FIELD)
        value = self._special_call(callee, arguments) if name in _SPECIAL else None
        if value is None:
            value = self._call(callee, arguments)
            self.site(token, value)
            if name in _ASKING and kind == IDENTIFIER and value.args:
                self.operate(token, name if name in BUILTINS else "iterate", value.args[0])
        self.in_type = in_type
        return value

    def _special_call(self, callee: Expr | None, arguments: Node | None) -> Expr | None:
        name, args = last_name(callee), parts(arguments)
        if name == "cast" and len(args) == 2 and _is_from_typing(callee):
            self.visit(args[1])
            return Typed(self.annotation(args[0]))
        if name in dynamic_imports.NAMES:
            return dynamic_imports.imported(self, callee, arguments)
        if type(callee) is not Name or callee.flow:
            return None
        if name == "super":
            return Super()
        return TypeOf(self.visit(args[0])) if name == "type" and len(args) == 1 else None

    def _call(self, callee: Expr | None, arguments: Node | None) -> Call:
        if arguments is None or arguments.kind_id != ARGUMENT_LIST:
            return Call(callee, (self.visit(arguments),))
        if not arguments.named_child_count:
            return Call(callee)
        args: list[Expr | None] = []
        keywords: dict[str, Expr | None] = {}
        spread, scopes_before = False, len(self.scopes)
        for argument in arguments.named_children:
            kind = argument.kind_id
            if kind == KEYWORD_ARGUMENT:
                keyword = self.text(argument.child(0) or argument)
                if last_name(callee)[:1].isupper():
                    self.site(argument, Member(Typed(callee), keyword), How.KEYWORD)
                keywords[keyword] = self.passed(argument.child_by_field_id(VALUE_FIELD))
            elif kind in _NOT_POSITIONAL:
                spread = spread or kind != COMMENT
                self.visit_children(argument)
            else:
                args.append(self.passed(argument))
        if keywords or spread:
            call = Call(callee, (*args, *keywords.values()), tuple(keywords), (), spread)
        else:
            call = Call(callee, tuple(args))
        if len(self.scopes) > scopes_before:  # Some argument may be a lambda.
            for index, value in enumerate(call.args):
                if type(value) is Inline:
                    self.scopes[value.scope].context = Argument(call, index)
        return call


_ASKING = frozenset({*BUILTINS, "enumerate", "list", "set", "sorted", "tuple"})
_SPECIAL = frozenset({"cast", "super", "type"}) | dynamic_imports.NAMES
_POSITIONS = frozenset(map(str, range(-3, MAX_TUPLE_ITEMS)))


def _is_from_typing(callee: Expr | None) -> bool:
    return type(callee) is Name or (
        type(callee) is Member and last_name(callee.owner) in ("t", "ty", "tp", "typing")
    )
