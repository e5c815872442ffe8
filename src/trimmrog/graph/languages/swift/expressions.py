"""Expressions: calls with their labels, closures, and members of an expected type."""

from __future__ import annotations

import re

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    EXPORTS,
    NULL,
    Argument,
    Binding,
    Binds,
    Builtin,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Index,
    Inline,
    Items,
    Kind,
    Made,
    Member,
    Name,
    Operation,
    Param,
    Parameter,
    Part,
    Returned,
    Super,
    Text,
    This,
    Typed,
    TypeOf,
    any_of,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.names import last_name
from trimmrog.graph.languages.swift.modules import TARGET
from trimmrog.graph.languages.swift.types import TypeReader, after
from trimmrog.graph.languages.syntax import child, children, parts, text_of

_OPERATORS = re.compile(
    r"(?:additive|multiplicative|comparison|equality|conjunction|disjunction|infix|range|prefix"
    r"|open_start_range|nil_coalescing|try|await|ternary)_expression|bitwise_operation"
)
_CHAINS = ("call_expression", "navigation_expression", "postfix_expression", "try_expression")
_WAITING = (
    "lambda_literal",
    "array_literal",
    "dictionary_literal",
    "ternary_expression",
    "key_path_expression",
)
_MAKERS = ("decode", "decodeIfPresent", "resolve", "load")
"""Methods that libraries give a `T.self`, to get a `T` back."""
_ENVIRONMENT = ("Environment", "environment", "transformEnvironment")
"""What takes a key path into SwiftUI's environment."""
_HANDING_ON = {
    ("navigationDestination", "for"),
    ("navigationDestination", "item"),
    ("sheet", "item"),
    ("fullScreenCover", "item"),
    ("popover", "item"),
    ("onChange", "of"),
}
"""SwiftUI's modifiers that give their last closure what their first argument, so labelled, is."""
_ELEMENT_WISE = ("map", "flatMap", "compactMap", "filter", "forEach")
_OWN_TYPE = TypeOf(Typed(This()))
"""`Self`, which is the same in a static method as in any other."""
_THROUGH = {"!=": ("==",), ">": ("<",), "<=": ("<",), ">=": ("<",)}
"""The operators that the standard library builds on others."""
_TARGETS = ("target", "executableTarget", "testTarget", "macro", "plugin")


def _is_dotted(node: Node) -> bool:
    return node.type == "prefix_expression" and node.children[0].type == "."


def _is_type_value(node: Node) -> bool:
    """`T.self`, which stands for a `T` as `T.Type` does."""
    return node.type == "navigation_expression" and text_of(node.children[-1]) == ".self"


def _awaiting_type(node: Node) -> Node | None:
    """The part of an expression that takes its type from the code around it, if any."""
    while node.type in _CHAINS and (inner := parts(node)):
        node = inner[-1 if node.type == "try_expression" else 0]
    return node if node.type in _WAITING or _is_dotted(node) else None


def _outcomes(node: Node) -> list[Node]:
    """The expressions that give an `if` or a `switch` its value. Any other node is its own."""
    found = []
    for each in (waiting := [node]):
        if each.type in ("if_statement", "switch_statement", "switch_entry"):
            waiting += children(each, "if_statement", "switch_entry")
            waiting += [one[0] for one in map(parts, children(each, "statements")) if len(one) == 1]
        else:
            found.append(each)
    return found


def initialised(label: str) -> str:
    """What a struct's property is also bound as, if its memberwise initialiser sets it."""
    return f"init.{label}"


class ExpressionReader(TypeReader):
    on_self_expression = handlers.constant(This())
    on_super_expression = handlers.constant(Super())
    on_raw_string_literal = handlers.giving(Made("String"))
    on_integer_literal = handlers.constant(Typed(Name("Int")))
    on_boolean_literal = handlers.constant(Made("Bool"))
    on_nil_literal = handlers.constant(NULL)
    on_try_expression = on_await_expression = TypeReader.visit_last
    on_directly_assignable_expression = TypeReader.visit_last
    on_value_argument_label = on_availability_condition = handlers.constant(None)
    on_postfix_expression = handlers.inside("target")

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._expected: dict[int, Expr | None] = {}

    def value(self, node: Node | None, expected: Expr | None) -> Expr | None:
        """Read an expression, where a value like `expected` is wanted."""
        for waiting in filter(None, map(_awaiting_type, _outcomes(node) if node else ())):
            self._expected[waiting.id] = expected
        return self.visit(node)

    def body(self, statements: Node | None) -> None:
        """Read a function's statements. A lone expression is its result."""
        inner = parts(statements)
        if len(inner) == 1:
            self.result(self.value(inner[0], Returned()))
        elif statements:
            self.visit_children(statements)

    def on_simple_identifier(self, node: Node, how: int = How.PLAIN) -> Expr:
        text = self.word(node)
        if text == "Self":
            return _OWN_TYPE
        if text[:1] == "$" and text[1:].isdecimal():
            self.bind(text, Binds.PARAMETER, Parameter(int(text[1:])))
        return self.refer(node, self.name(text), how)

    def on_line_string_literal(self, node: Node) -> Expr:
        holes = children(node, "interpolated_expression")
        for hole in holes:
            if value := self.visit_last(hole):
                self.site(hole, Member(value, "description"), How.KEY)
        text = "".join(map(self.text, parts(node)))
        return Made("String") if holes else self.text_literal("String", text)

    on_multi_line_string_literal = on_line_string_literal

    def on_macro_invocation(self, node: Node) -> None:
        self.visit(child(node, "call_suffix"))

    def on_key_path_expression(self, node: Node) -> Expr:
        """The root of `\\Order.total`, or of `\\.total`."""
        if root := child(node, "type_identifier"):
            return Typed(self.refer(root, Name(self.word(root)), How.TYPE))
        expected = self._expected.get(node.id)
        if type(expected) is Argument and last_name(expected.call.callee) in _ENVIRONMENT:
            return Typed(Name("EnvironmentValues"))
        return Argument(Call(expected, (None,), ("_",)), 0)

    def on_array_literal(self, node: Node) -> Expr:
        whole = self._expected.get(node.id)
        element = None
        if whole:  # A type that is no collection may still be written as an array.
            written = Argument(Call(TypeOf(whole), (None,), ("arrayLiteral",)), 0)
            element = Either((Implicit("iterate", whole), written))
        items = [self.value(each, element) for each in parts(node)]
        pairs = zip(items, map(_awaiting_type, parts(node)), strict=True)
        return Made("Array", (any_of([v for v, waits in pairs if not waits or type(v) is Inline]),))

    def on_dictionary_literal(self, node: Node) -> Expr:
        entry = Implicit("iterate", self._expected.get(node.id))
        items = [self.value(each, Part(entry, at % 2)) for at, each in enumerate(parts(node))]
        plain = [None if _awaiting_type(n) else v for n, v in zip(parts(node), items, strict=True)]
        return Made("Dictionary", (any_of(plain[::2]), any_of(plain[1::2])))

    def on_tuple_expression(self, node: Node) -> Expr | None:
        values = [each for each in node.children_by_field_name("value") if each.is_named]
        if len(items := tuple(map(self.visit, values))) == 1:
            return items[0]
        names = {each.next_named_sibling: each for each in node.children_by_field_name("name")}
        labels = [self.word(names[each]) if each in names else "" for each in values]
        return Items(items, tuple(labels) if names else ())

    def on_as_expression(self, node: Node) -> Expr:
        return Typed(self.visit_last(node))

    def on_nil_coalescing_expression(self, node: Node) -> Expr | None:
        inner = parts(node)
        first = self.visit(inner[0])
        self.value(inner[-1], first)
        return first

    def operate(self, sign: Node, *operands: Expr | None) -> Expr | None:
        """Record the function of the project that an operator may run, and give its result."""
        name = self.text(sign)
        if NULL in operands or all(
            each is None or isinstance(each, Made | Text) for each in operands
        ):
            return Made("String") if type(operands[0]) is Text else operands[0]
        for each in (name, *_THROUGH.get(name, ())):
            self.implicit(sign, Operation(each, operands))
        return Operation(name, operands)

    def on_additive_expression(self, node: Node) -> Expr | None:
        first, last = node.children[0], node.children[-1]
        left = self.visit(first)
        right = self.value(last, left)
        sign = node.child_by_field_name("op") or node
        return self.operate(sign, left, None if _awaiting_type(last) else right)

    on_multiplicative_expression = on_bitwise_operation = on_infix_expression = (
        on_additive_expression
    )

    def on_equality_expression(self, node: Node) -> Expr:
        self.on_additive_expression(node)
        return Made("Bool")

    def on_comparison_expression(self, node: Node) -> Expr | None:
        """The grammar also reads `Box<T>.empty` as `Box < (T > .empty)`."""
        inner = node.children[-1]
        if inner.type == node.type and len(inner.children) == 3:
            argument, sign, rest = inner.children
            if self.data.startswith(b">.", sign.start_byte):
                owner = Index(self.visit(node.children[0]), (self.visit(argument),))
                return self.value(rest, Typed(owner))
        return self.on_equality_expression(node)

    def on_ternary_expression(self, node: Node) -> Expr:
        expected = self._expected.get(node.id)
        self.visit_field(node, "condition")
        return Either(tuple([self.value(each, expected) for each in parts(node)[1:]]))

    def on_prefix_expression(self, node: Node) -> Expr | None:
        target = node.children[-1]
        if dotted := self._dotted(node):
            return self.refer(target, dotted)
        if _is_dotted(node):  # The grammar reads `.a + b` as `.(a + b)`.
            while _OPERATORS.fullmatch(target.type) and parts(target):
                target, *others = parts(target)
                for other in others:
                    self.visit(other)
            if target.type == "simple_identifier":
                return self.refer(target, self._of_expected(node, target))
        value = self.visit(target)
        return value if node.children[0].type == "&" else self.operate(node.children[0], value)

    def _dotted(self, node: Node) -> Member | None:
        """`.name`, which is a member of the type that is expected."""
        if not _is_dotted(node) or node.children[-1].type != "simple_identifier":
            return None
        return self._of_expected(node, node.children[-1])

    def _of_expected(self, node: Node, name: Node) -> Member:
        expected = self._expected.get(node.id)
        return Member(expected and TypeOf(expected), self.word(name))

    def _operand(self, node: Node) -> Node:
        """The grammar reads `a + b.f()` as `(a + b.f)()`. This gives `b.f`, and reads the rest."""
        while _OPERATORS.fullmatch(node.type) and not _is_dotted(node) and parts(node):
            compares = node.type in ("equality_expression", "nil_coalescing_expression")
            *others, node = parts(node)
            values = [self.visit(other) for other in others]
            if compares and values and (waiting := _awaiting_type(node)):
                self._expected[waiting.id] = values[0]
        return node

    def _owner(self, node: Node) -> Expr | None:
        """The grammar reads the `[a.b]` of `[a.b].map` as a type."""
        names = parts(child(node, "user_type")) if node.type == "array_type" else []
        if not names or not self.word(names[-1])[:1].islower():
            return self.visit(node)
        found = This() if self.text(names[0]) == "self" else self.on_simple_identifier(names[0])
        for name in names[1:]:
            found = self.refer(name, Member(found, self.word(name)))
        return Made("Array", (found,))

    def _member(self, node: Node) -> tuple[Expr | None, Node]:
        """What `a.b` stands for, and the token that names it."""
        owner = self._owner(self._operand(node.children[0]))
        token = node.children[-1].children[-1] if node.children[-1].children else node
        name = self.word(token)
        if name.isdecimal():
            return Part(owner, int(name)), token
        return (Typed(owner) if name == "self" else Member(owner, name)), token

    def on_navigation_expression(self, node: Node) -> Expr | None:
        found, token = self._member(node)
        return self.refer(token, found) if type(found) is Member else found

    def on_assignment(self, node: Node) -> None:
        target, result = node.children[0], node.child_by_field_name("result")
        target, sign = (parts(target) or [target])[-1], node.child_by_field_name("operator")
        token = target
        if target.type == "navigation_expression":
            place, token = self._member(target)
        elif target.type == "simple_identifier":
            place = self.on_simple_identifier(target, How.WRITE)
        else:
            place = self.visit(target)
        value = self.value(result, place)
        if result and _awaiting_type(result) and type(value) is not Inline:
            value = None
        if type(place) is Member:
            self.write(token, place, value)
        if sign and sign.type != "=":
            self.operate(sign, place, value)

    def _callee(self, node: Node) -> tuple[Expr | None, Node]:
        node = self._operand(node)
        callee: Expr | None
        if node.type == "navigation_expression":
            callee, node = self._member(node)
        elif node.type == "simple_identifier" and self.text(node)[:1] != "$":
            text = self.word(node)
            callee = _OWN_TYPE if text == "Self" else self.name(text)
        else:
            callee = self._dotted(node) or self.visit(node)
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
            call = self._call(Member(owner, "subscript"), arguments)
            if owner:
                self.implicit(suffixes[0], call)
            if any("range" in each.type for _, each in arguments):
                return owner
            return Index(owner) if set(call.keywords) == {"_"} else call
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
        made = Typed(callee) if type(callee) is TypeOf or last_name(callee)[:1].isupper() else None
        for label, argument in arguments if made else ():
            if label not in ("", "_"):
                self.site(argument, Member(made, initialised(label)), How.KEY)
        if (
            last_name(callee) in _MAKERS
            and call.keywords[:1] == ("_",)
            and _is_type_value(arguments[0][1])
        ):
            return Either((call, call.args[0]))
        if type(callee) is Member and callee.name in _TARGETS and call.keywords[:1] == ("name",):
            self.bind_in(EXPORTS, TARGET + self.text(arguments[0][1]).strip('"'))
        return call

    on_constructor_expression = on_call_expression

    def attribute(self, attribute: Node, has_value: bool = False) -> Call:
        """Read `@Name(…)`. A wrapper's arguments follow the property's value in an initialiser."""
        name, *rest = parts(attribute) or [attribute]
        if not self.word(name)[:1].isupper():  # The language's own, whose arguments are no code.
            return Call(Builtin(self.word(name)))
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
        args: list[Expr | None] = [None] * has_value
        for at, (_, argument) in enumerate(arguments, has_value):
            args.append(self.value(argument, Argument(call, at)))
        return Call(call.callee, tuple(args), labels)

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
                expected = Argument(known, at)
                if at and at == len(args) - 1 and (last_name(callee), labels[0]) in _HANDING_ON:
                    expected = Argument(Call(Builtin("_handOn"), (args[0], None), ("_", "_")), 1)
                value = self.value(node, expected)
                # Any other value may hold the whole call, which would double at each link.
                if type(value) is Inline:
                    args[at] = value
                elif node.type == "array_literal":
                    args[at] = Made("Array", (None,))
        return Call(callee, tuple(args), labels)

    def on_lambda_literal(self, node: Node) -> Expr:
        captured = []
        for item in parts(child(node, "capture_list")):
            name, value = item.child_by_field_name("name"), item.child_by_field_name("value")
            if name and self.text(name) != "self":
                captured.append((self.word(name), self.visit(value or name)))
        with self.new_scope(Kind.FUNCTION) as function:
            self.scope.context = self._expected.get(node.id)
            for text, held in captured:
                self.declare(text)
                self.scope.names[self.name(text).id] = [
                    Binding(Binds.VARIABLE, held, None, self.scope.parent)
                ]
                self.flow[self.name(text).id] = (0,)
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
