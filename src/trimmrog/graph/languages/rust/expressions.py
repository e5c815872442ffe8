"""Reading patterns, and all expressions but calls."""

from __future__ import annotations

import re

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    Binds,
    Call,
    Either,
    Expr,
    Implicit,
    Items,
    Joined,
    Kind,
    Made,
    Member,
    Name,
    Narrowed,
    Param,
    Parameter,
    Part,
    Returned,
    Text,
    This,
    Typed,
    any_of,
)
from trimmrog.graph.facts.builder import MAX_NESTING, MAX_TEXT_CHARS
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.rust.types import SCOPED, TypeReader, code_in, is_type

WRAPPERS = {"Some": "try", "Ok": "try", "Err": "error"}
"""The standard variants, each with the operation that gives what it holds."""
PLACEHOLDER = re.compile(r"\b_\b")
PATHS = ("identifier", *SCOPED)
BOOL = Made("bool")


class ExpressionReader(TypeReader):
    on_self = handlers.constant(This())
    on_boolean_literal = handlers.literal("bool")
    on_integer_literal = on_float_literal = handlers.literal("_number")
    on_attribute_item = on_inner_attribute_item = on_label = on_lifetime = handlers.constant(None)
    on_range_expression = handlers.giving(Made("Iterator", (Made("_number"),)))
    on_type_cast_expression = handlers.cast("value", "type")
    on_await_expression = handlers.implicit("await")
    on_while_expression = handlers.block

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._expected: dict[int, Expr] = {}
        """By node: a value of the type that the code around it expects."""

    def statements(self, node: Node) -> Expr | None:
        raise NotImplementedError

    def await_type(self, variable: Name, value: Expr | None, declaration: Node) -> None:
        raise NotImplementedError

    def iterated(self, at: Node, source: Expr | None) -> None:
        raise NotImplementedError

    def expected(self, node: Node) -> Expr | None:
        return self._expected.get(node.id)

    def expecting(self, node: Node | None, expected: Expr | None) -> Expr | None:
        if node is None or expected is None:
            return self.visit(node)
        self._expected[node.id] = expected
        value = self.visit(node)
        self._expected.pop(node.id, None)
        return value

    def passing_on(self, outer: Node, inner: Node | None) -> Expr | None:
        return self.expecting(inner, self._expected.get(outer.id))

    def held(self, value: Expr | None) -> Expr | None:
        """A short expression for a value that is about to be used more than once."""
        if value is None or type(value) in (Name, This):
            return value
        self.bind_new("<held>", value=value)
        return self.name("<held>")

    # Patterns

    def pattern(self, node: Node | None, value: Expr | None) -> None:
        if node is None or self.depth >= MAX_NESTING:
            return
        self.depth += 1
        kind = node.type
        if kind in ("identifier", "shorthand_field_identifier") and not is_type(self.word(node)):
            self.bind_new(self.word(node), value=value)
        elif kind in PATHS:
            self.mention(self.segments(node)[-1], self.named(node))
        elif kind in ("tuple_struct_pattern", "struct_pattern"):
            self._fields(node, value)
        elif kind.endswith("_pattern"):
            parts = _positions(node)
            value = self.held(value) if parts[1:] else value
            for at, part in parts:
                if kind == "tuple_pattern":
                    self.pattern(part, Part(value, at))
                elif kind == "slice_pattern" and not self.text(part).endswith(".."):
                    self.pattern(part, Implicit("index", value))
                else:
                    self.pattern(part, value)
        self.depth -= 1

    def _fields(self, node: Node, value: Expr | None) -> None:
        name = node.children[0]
        words = [self.word(part) for part in self.segments(name)]
        prefix = f".{words[-1]}"
        if words[-1] in WRAPPERS and words[-2:-1] in ([], ["Option"], ["Result"]):
            for _, part in _positions(node, skip=1):
                self.pattern(part, Implicit(WRAPPERS[words[-1]], value))
            return
        found = self.named(name)
        if words[1:] and is_type(words[-2]) and type(found) is Member:
            self.mention(self.segments(name)[-1], found)
            owner = found.owner
            value = Narrowed(value, owner.type if type(owner) is Typed else owner)
        else:
            prefix = "" if words == ["Self"] else prefix
            value = Narrowed(value, self.mention(name, found))
        value = self.held(value)
        for at, part in _positions(node, skip=1):
            field = part.child_by_field_name("name") if part.type == "field_pattern" else None
            inner = part.child_by_field_name("pattern") or field if field else part
            member = Member(value, f"{prefix}.{self.word(field) or at}")
            self.pattern(inner, self.refer(field, member) if field else member)

    def on_let_declaration(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        declared = self.visit(written)
        typed = Typed(declared) if declared else None
        value = self.expecting(node.child_by_field_name("value"), typed)
        self.visit_field(node, "alternative")
        pattern = node.child_by_field_name("pattern")
        if written and typed and not (value and PLACEHOLDER.search(self.text(written))):
            if pattern and pattern.type == "identifier" and type(value) in (Call, Joined, Text):
                self.bind_new(self.word(pattern), value=value, type=declared)
            else:
                self.pattern(pattern, typed)
        else:
            self.pattern(pattern, value)
            if pattern and pattern.type == "identifier":
                self.await_type(self.name(self.word(pattern)), value, node)

    on_let_condition = on_let_declaration

    # Control

    def on_block(self, node: Node) -> Expr | None:
        with self.new_block():
            return self.statements(node)

    def on_if_expression(self, node: Node) -> Expr | None:
        values = []
        for link, _ in else_if.chain(node):
            with self.new_block():
                self.visit_field(link, "condition")
                values.append(self.passing_on(node, link.child_by_field_name("consequence")))
        return self.any_of(
            [*values, self.passing_on(node, link.child_by_field_name("alternative"))]
        )

    def on_for_expression(self, node: Node) -> None:
        source = self.visit_field(node, "value")
        self.iterated(node.child_by_field_name("value") or node, source)
        with self.new_block():
            self.pattern(node.child_by_field_name("pattern"), Implicit("loop", source))
            self.visit_field(node, "body")

    def on_match_expression(self, node: Node) -> Expr | None:
        subject = self.held(self.visit_field(node, "value"))
        values = []
        for arm in code_in(node.child_by_field_name("body")):
            with self.new_block():
                if test := arm.child_by_field_name("pattern"):
                    self.pattern(test.child(0), subject)
                    self.visit_field(test, "condition")
                values.append(self.passing_on(node, arm.child_by_field_name("value")))
        return self.any_of(values)

    def on_return_expression(self, node: Node) -> None:
        for value in code_in(node):
            self.returned(value)

    def returned(self, node: Node | None) -> None:
        value = self.expecting(node, Returned())
        if value and self.scope.returns:
            self.result(value)

    def on_closure_expression(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            self.scope.context = self._expected.get(node.id)
            with self.new_block():
                listed = node.child_by_field_name("parameters")
                for at, param in _positions(listed) if listed else ():
                    if param.type == "parameter":
                        self.parameter(param)
                    else:
                        name = self.word(param)
                        self.scope.params += (Param(name if name.isidentifier() else ""),)
                        self.pattern(param, Parameter(at))
                self.scope.returns = self.visit_field(node, "return_type")
                self.result(self.expecting(node.child_by_field_name("body"), Returned()))
        return function

    def parameter(self, node: Node) -> None:
        type_, pattern = self.visit_field(node, "type"), node.child_by_field_name("pattern")
        name = self.word(pattern)
        if name != "self":
            self.scope.params += (Param(name if name.isidentifier() else "", type_),)
        if pattern and pattern.type == "identifier":
            self.bind_new(name, Binds.PARAMETER, type=type_)
        else:
            self.pattern(pattern, Typed(type_))

    # Values

    def on_parenthesized_expression(self, node: Node) -> Expr | None:
        parts = [part for part in code_in(node) if part.type != "empty_statement"]
        values = [self.passing_on(node, part) for part in parts]
        return values[-1] if values else None

    on_else_clause = on_parenthesized_expression
    on_unsafe_block = on_async_block = on_expression_statement = on_parenthesized_expression

    def on_string_literal(self, node: Node) -> Expr:
        text = self.text(node).partition('"')[2].rpartition('"')[0]
        if len(text) > MAX_TEXT_CHARS:  # Its start still tells what an option's help is about.
            return Joined((Text("str", text[:MAX_TEXT_CHARS]), None), Made("str"))
        return Text("str", text)

    on_raw_string_literal = on_string_literal

    def on_char_literal(self, node: Node) -> Expr:
        return Text("char", self.text(node).partition("'")[2][:-1])

    def on_identifier(self, node: Node) -> Expr:
        name = self.name(self.word(node))
        return name if "'" in name.id else self.mention(node, name)

    def on_scoped_identifier(self, node: Node) -> Expr:
        return self.mention(node.children[-1], self.named(node))

    def on_array_expression(self, node: Node) -> Expr:
        expected = self.expected(node)
        each = expected and Implicit("index", expected)
        values = [self.expecting(part, each) for part in code_in(node)]
        if node.child_by_field_name("length"):
            return Made("_Slice", (values[0],))
        return Made("_Slice", (_sample(values),) if values else ())

    def on_tuple_expression(self, node: Node) -> Expr:
        expected, parts = self.expected(node), enumerate(code_in(node))
        return Items(tuple([self.expecting(p, expected and Part(expected, at)) for at, p in parts]))

    def on_field_expression(self, node: Node) -> Expr:
        """A field is bound as `.name`, since a method may bear the same name."""
        owner, name = self.visit_field(node, "value"), self.word(node.children[-1])
        if name.isdecimal():
            if len(name) > 3 or type(owner) is This:
                return Member(owner, f".{name}")
            owner = self.held(owner)
            return Either((Part(owner, int(name)), Member(owner, f".{name}")))
        return self.refer(node.children[-1], Member(owner, f".{name}"))


def _sample(values: list[Expr | None]) -> Expr | None:
    """Elements are all of one type, so only strings have more to say than the first."""
    return any_of(values) if type(values[0]) is Text and values[0].name == "str" else values[0]


def _positions(node: Node, skip: int = 0) -> list[tuple[int, Node]]:
    """The parts of a pattern, each with its position; after `..`, counted from the end."""
    parts = [child for child in node.children[skip:] if child.is_named or child.type == "_"]
    parts = [part for part in parts if not part.is_extra and part.type != "mutable_specifier"]
    kinds = [part.type for part in parts]
    gap = kinds.index("remaining_field_pattern") if "remaining_field_pattern" in kinds else None
    return [(at if gap is None or at < gap else at - len(parts), p) for at, p in enumerate(parts)]
