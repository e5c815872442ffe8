"""Expressions: calls with their labels, closures, and members of an expected type."""

from __future__ import annotations

import re

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    EXPORTS,
    NULL,
    Argument,
    Binds,
    Call,
    Either,
    Expr,
    Implicit,
    Index,
    Inline,
    Items,
    Kind,
    Made,
    Member,
    Name,
    Param,
    Parameter,
    Part,
    Returned,
    Super,
    This,
    Typed,
    TypeOf,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.names import last_name
from trimmrog.graph.languages.swift.modules import TARGET
from trimmrog.graph.languages.swift.types import TypeReader, after
from trimmrog.graph.languages.syntax import child, parts

_OPERATORS = re.compile(
    r"(?:additive|multiplicative|comparison|equality|conjunction|disjunction|infix|range|prefix"
    r"|open_start_range|nil_coalescing|try|await|ternary)_expression|bitwise_operation"
)
_CHAINS = ("call_expression", "navigation_expression", "postfix_expression", "try_expression")
_ELEMENT_WISE = ("map", "flatMap", "compactMap", "filter", "forEach")
_OWN_TYPE = TypeOf(Typed(This()))
"""`Self`, which is the same in a static method as in any other."""
_TARGETS = ("target", "executableTarget", "testTarget", "macro", "plugin")


def _is_dotted(node: Node) -> bool:
    return node.type == "prefix_expression" and node.children[0].type == "."


def _awaiting_type(node: Node) -> Node | None:
    """The part of an expression that takes its type from the code around it, if any."""
    while node.type in _CHAINS and (inner := parts(node)):
        node = inner[-1 if node.type == "try_expression" else 0]
    waits = node.type in ("lambda_literal", "array_literal", "ternary_expression")
    return node if waits or _is_dotted(node) else None


class ExpressionReader(TypeReader):
    on_self_expression = handlers.constant(This())
    on_super_expression = handlers.constant(Super())
    on_line_string_literal = on_multi_line_string_literal = handlers.giving(Made("String"))
    on_raw_string_literal = handlers.giving(Made("String"))
    on_integer_literal = handlers.constant(Typed(Name("Int")))
    on_boolean_literal = handlers.constant(Made("Bool"))
    on_nil_literal = handlers.constant(NULL)
    on_try_expression = on_await_expression = TypeReader.visit_last
    on_directly_assignable_expression = TypeReader.visit_last
    on_postfix_expression = handlers.inside("target")

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._expected: dict[int, Expr | None] = {}

    def value(self, node: Node | None, expected: Expr | None) -> Expr | None:
        """Read an expression, where a value like `expected` is wanted."""
        if node and (waiting := _awaiting_type(node)):
            self._expected[waiting.id] = expected
        return self.visit(node)

    def body(self, statements: Node | None) -> None:
        """Read a function's statements. A lone expression is its result."""
        inner = parts(statements)
        if len(inner) == 1:
            self.result(self.value(inner[0], Returned()))
        elif statements:
            self.visit_children(statements)

    def on_simple_identifier(self, node: Node) -> Expr:
        text = self.word(node)
        if text == "Self":
            return _OWN_TYPE
        if text[:1] == "$" and text[1:].isdecimal():
            self.bind(text, Binds.PARAMETER, Parameter(int(text[1:])))
        name = self.name(text)
        if not name.flow:
            self.site(node, name)
        return name

    def on_array_literal(self, node: Node) -> Expr:
        whole = self._expected.get(node.id)
        element = None
        if whole:  # A type that is no collection may still be written as an array.
            written = Argument(Call(TypeOf(whole), (None,), ("arrayLiteral",)), 0)
            element = Either((Implicit("iterate", whole), written))
        items = [self.value(each, element) for each in parts(node)]
        first = items[0] if items and not _awaiting_type(parts(node)[0]) else None
        return Made("Array", (first,))

    def on_dictionary_literal(self, node: Node) -> Expr:
        return Made("Dictionary", self.visit_all(node)[:2])

    def on_tuple_expression(self, node: Node) -> Expr | None:
        items = [self.visit(each) for each in node.children_by_field_name("value") if each.is_named]
        return items[0] if len(items) == 1 else Items(tuple(items))

    def on_as_expression(self, node: Node) -> Expr:
        return Typed(self.visit_last(node))

    def on_nil_coalescing_expression(self, node: Node) -> Expr | None:
        inner = parts(node)
        first = self.visit(inner[0])
        self.value(inner[-1], first)
        return first

    on_additive_expression = on_nil_coalescing_expression

    def on_equality_expression(self, node: Node) -> Expr:
        self.on_nil_coalescing_expression(node)
        return Made("Bool")

    def on_ternary_expression(self, node: Node) -> Expr:
        expected = self._expected.get(node.id)
        self.visit_field(node, "condition")
        return Either(tuple([self.value(each, expected) for each in parts(node)[1:]]))

    def on_prefix_expression(self, node: Node) -> Expr | None:
        target = node.children[-1]
        if _is_dotted(node) and target.type == "simple_identifier":
            return Member(self._expected.get(node.id), self.word(target))
        return self.visit(target)

    def _operand(self, node: Node) -> Node:
        """The grammar reads `a + b.f()` as `(a + b.f)()`. This gives `b.f`, and reads the rest."""
        while _OPERATORS.fullmatch(node.type) and not _is_dotted(node) and parts(node):
            *others, node = parts(node)
            for other in others:
                self.visit(other)
        return node

    def _member(self, node: Node) -> tuple[Expr | None, Node]:
        """What `a.b` stands for, and the token that names it."""
        owner = self.visit(self._operand(node.children[0]))
        token = node.children[-1].children[-1] if node.children[-1].children else node
        name = self.word(token)
        if name.isdecimal():
            return Part(owner, int(name)), token
        return (Typed(owner) if name == "self" else Member(owner, name)), token

    def on_navigation_expression(self, node: Node) -> Expr | None:
        found, token = self._member(node)
        is_argument = node.parent is not None and node.parent.type == "value_argument"
        if type(found) is Member and (is_argument or found.name[:1].isupper()):
            self.site(token, found)
        return found

    def _callee(self, node: Node) -> tuple[Expr | None, Node]:
        node = self._operand(node)
        callee: Expr | None
        if node.type == "navigation_expression":
            callee, node = self._member(node)
        elif node.type == "simple_identifier" and self.text(node)[:1] != "$":
            text = self.word(node)
            callee = _OWN_TYPE if text == "Self" else self.name(text)
        else:
            callee = self.visit(node)
        if type(callee) is Member and callee.name == "init" and type(callee.owner) is not Super:
            callee = _type_of(callee.owner)
        return callee, node

    def _arguments(self, suffixes: list[Node]) -> list[tuple[str, Node]]:
        found = []
        label = ""
        for each in (each for suffix in suffixes for each in parts(suffix)):
            if each.type == "value_arguments":
                for argument in filter(parts, parts(each)):
                    name = argument.child_by_field_name("name")
                    found.append((self.word(name) if name else "_", parts(argument)[-1]))
            elif each.type == "lambda_literal":
                found.append((label, each))
            else:
                label = self.word(each)
        return found

    def on_call_expression(self, node: Node) -> Expr | None:
        head, suffixes = node.children[0], [node.children[-1]]
        # `f(x) { … }` is one call, which the grammar sometimes reads as two.
        closure_only = child(suffixes[0], "value_arguments") is None
        if closure_only and head.type in ("call_expression", "constructor_expression"):
            head, suffixes = head.children[0], [head.children[-1], *suffixes]
        arguments = self._arguments(suffixes)
        if self.data[suffixes[0].start_byte : suffixes[0].start_byte + 1] == b"[":
            owner = self.visit(self._operand(head))
            for _, argument in arguments:
                self.visit(argument)
            return owner if any("range" in each.type for _, each in arguments) else Index(owner)
        callee, token = self._callee(head)
        if callee == Name("defer"):
            return self.visit(node.children[-1])
        if callee == Name("type") and [label for label, _ in arguments] == ["of"]:
            return TypeOf(self.visit(arguments[0][1]))
        if child(child(suffixes[0], "value_arguments"), "value_argument") and all(
            each.type == "value_argument_label" for _, each in arguments
        ):
            self.site(token, callee or NULL)  # `f(x:)` names a function without calling it.
            return callee
        call = self._call(callee, arguments)
        if head.type in ("array_literal", "dictionary_literal"):
            return _empty(callee)
        self.site(token, call)
        if type(callee) is Member and callee.name in _TARGETS and call.keywords[:1] == ("name",):
            self.bind_in(EXPORTS, TARGET + self.text(arguments[0][1]).strip('"'))
        return call

    on_constructor_expression = on_call_expression

    def wrapper(self, attribute: Node, has_value: bool) -> None:
        """Read `@Wrapper(…)`, whose arguments follow the property's value in an initialiser."""
        name, *rest = parts(attribute) or [attribute]
        arguments = []
        label = "_"
        for each in rest:
            if each.next_sibling and each.next_sibling.type == ":":
                label = self.word(each)
            else:
                arguments.append((label, each))
                label = "_"
        labels = ("wrappedValue",) * has_value + tuple([label for label, _ in arguments])
        call = Call(self.on_user_type(name), (None,) * len(labels), labels)
        for at, (_, argument) in enumerate(arguments, has_value):
            self.value(argument, Argument(call, at))

    def _call(self, callee: Expr | None, arguments: list[tuple[str, Node]]) -> Call:
        labels = tuple([label for label, _ in arguments])
        waiting = [_awaiting_type(node) for _, node in arguments]
        args = [None if w else self.visit(n) for w, (_, n) in zip(waiting, arguments, strict=True)]
        for at, part in enumerate(waiting):
            if part and _is_dotted(part):  # The name alone helps to choose the overload.
                args[at] = Member(None, self.word(part.children[-1]))
        known = Call(callee, tuple(args), labels)
        for at, (_, node) in enumerate(arguments):
            if waiting[at]:
                value = self.value(node, Argument(known, at))
                # Any other value may hold the whole call, which would double at each link.
                if type(value) is Inline:
                    args[at] = value
                elif node.type == "array_literal":
                    args[at] = Made("Array", (None,))
        return Call(callee, tuple(args), labels)

    def on_lambda_literal(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            self.scope.context = self._expected.get(node.id)
            header = child(node, "lambda_function_type")
            params = parts(child(header, "lambda_function_type_parameters"))
            for at, param in enumerate(params):
                declared = self.visit(after(param, ":"))
                self.scope.params += (Param("_", declared),)
                if name := child(param, "simple_identifier"):
                    given: Expr = Parameter(at)
                    if len(params) > 1:  # One tuple may be taken apart into several parameters.
                        given = Part(Parameter(0), at) if self._takes_pairs(node) else given
                    self.bind_new(self.word(name), Binds.PARAMETER, given, declared)
            self.scope.returns = self.visit(after(header, "->"))
            self.body(child(node, "statements"))
        return function

    def _takes_pairs(self, closure: Node) -> bool:
        context = self._expected.get(closure.id)
        callee = context.call.callee if type(context) is Argument else None
        return type(callee) is Member and callee.name in _ELEMENT_WISE


def _type_of(owner: Expr | None) -> Expr | None:
    """The type that `owner.init` makes."""
    if type(owner) is This:
        return _OWN_TYPE
    return owner if type(owner) is TypeOf or last_name(owner)[:1].isupper() else TypeOf(owner)


def _empty(literal: Expr | None) -> Expr | None:
    """What `[T]()` or `[K: V]()` makes, whose types were read as values."""
    if type(literal) is not Made:
        return None
    return Made(literal.name, tuple([Typed(held) for held in literal.holds]))
