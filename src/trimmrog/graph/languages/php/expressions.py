"""Expressions and assignments."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Items,
    Joined,
    Made,
    Member,
    Text,
    Typed,
    any_of,
    joined,
    kept,
    listed,
)
from trimmrog.graph.facts.builder import MAX_TEXT_CHARS
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.php.annotations import annotations_in
from trimmrog.graph.languages.php.autoload import CONSTANT, FUNCTION
from trimmrog.graph.languages.php.types import (
    ARRAY,
    NAMES,
    SCALAR,
    STRING,
    TypeReader,
    constant,
    promoted,
)
from trimmrog.graph.languages.syntax import child, code_in

MAX_TEST_DEPTH = 16
"""Operators of a condition, or of an included path, that are looked through."""
MAX_START_CHARS = 60
"""What is kept of a long string."""
_NARROWABLE = re.compile(r"\$\w+(?:->\w+)?")
_STRINGS = ("string", "encapsed_string")
_PLAIN = ("string_content", "escape_sequence")
_CLASS_NAME = re.compile(r"""['"]\\{0,2}(\w+(?:\\{1,2}[A-Z]\w*)+)['"]""")
_OPERATING = {"count": "count", "sizeof": "count", "json_encode": "encode", "strval": "text"}
"""Functions that perform one of the language's operations on their first argument."""


class ExpressionReader(TypeReader):
    on_null = handlers.constant(NULL)
    on_integer = on_float = handlers.literal(SCALAR)
    on_parenthesized_expression = TypeReader.visit_last
    on_error_suppression_expression = on_array_element_initializer = TypeReader.visit_last
    on_by_ref = TypeReader.visit_last
    on_goto_statement = on_named_label_statement = handlers.constant(None)

    def literal(self, node: Node) -> str:
        inner = node.named_children if node.type in _STRINGS else []
        return self.text(inner[0]) if [n.type for n in inner] == ["string_content"] else ""

    def class_at(self, node: Node | None) -> Expr | None:
        """What stands before `::`, or after `instanceof`."""
        if node and node.type in NAMES:
            return self.class_named(self.text(node), node.start_point[0] + 1)
        return self.visit(node)

    # Values

    def operate(self, at: Node, operation: str, value: Expr | None) -> None:
        """Record what the language does unasked, if the value may be an object."""
        if value and not isinstance(value, Text | Made | Joined):
            self.implicit(at, Implicit(operation, value))

    def _as_text(self, node: Node | None) -> Expr | None:
        if node is None:
            return None
        self.operate(node, "text", value := self.visit(node))
        return value

    def on_boolean(self, node: Node) -> Expr:
        return Text(SCALAR, self.text(node).lower())

    def on_string(self, node: Node) -> Expr | None:
        if named := _CLASS_NAME.fullmatch(self.text(node)):
            self.class_named("\\" + named[1].replace("\\\\", "\\"), node.start_point[0] + 1)
        inner = code_in(node)
        if node.type in _STRINGS and all(part.type in _PLAIN for part in inner):
            text = "".join(map(self._plain, inner))
            if len(text) > MAX_TEXT_CHARS:  # Its first word may name it, as a command's does.
                return Joined((Text(STRING, text[:MAX_START_CHARS]), None), Made(STRING))
            return Text(STRING, text)
        return joined([self._piece(part) for part in inner], Made(STRING))

    def _plain(self, part: Node) -> str:
        text = self.text(part)
        return text[1:] if text in ("\\\\", "\\'", '\\"', "\\$") else text

    def _piece(self, part: Node) -> Expr | None:
        if part.type in _PLAIN:
            return self.text_literal(STRING, self._plain(part))
        braced = self.data[part.start_byte - 1 : part.start_byte] == b"{"
        if part.type == "subscript_expression" and not braced:
            self.visit(part.children[0])  # In "$row[key]", the key is no constant.
            return None
        return self._as_text(part)

    on_encapsed_string = on_heredoc_body = on_string

    def on_echo_statement(self, node: Node) -> None:
        for part in (waiting := code_in(node)):
            if part.type == "sequence_expression":
                waiting += code_in(part)
            else:
                self._as_text(part)

    on_print_intrinsic = on_echo_statement

    def on_cast_expression(self, node: Node) -> None:
        value = self.visit_field(node, "value")
        if self.field_text(node, "type").lower() == "string":
            self.operate(node, "text", value)

    def on_clone_expression(self, node: Node) -> Expr | None:
        self.operate(node, "clone", value := self.visit_last(node))
        return value

    def on_name(self, node: Node) -> Expr | None:
        if self.text(node).upper() == "__CLASS__":
            return self.class_named("self", node.start_point[0] + 1)
        return self.refer(node, self.global_named(CONSTANT, self.text(node)), How.KEY)

    on_qualified_name = on_relative_name = on_name

    def on_array_creation_expression(self, node: Node) -> Expr:
        items = code_in(node)
        entries = [[self.visit(side) for side in code_in(item)] or [None] for item in items]
        values = [entry[-1] for entry in entries]
        if len(items) == 2 and values[0] and len(second := code_in(items[1])) == 1:
            method = self.literal(second[0])
            if method.isidentifier() and type(values[0]) is not Text:  # `[$this, 'method']`
                self.site(items[1], Member(values[0], method, method=True))
        found = listed(ARRAY, values)
        if all(len(entry) == 1 for entry in entries):
            return found
        elements = [Items(tuple(entry)) if entry[1:] else entry[0] for entry in entries]
        # The second sample only marks it as a map: an array's type leaves its keys out.
        return Made(ARRAY, (*found.holds, None), kept(elements))

    def on_subscript_expression(self, node: Node, operation: str = "index") -> Expr | None:
        owner, key, *_ = [self.visit(part) for part in code_in(node)] + [None, None]
        key = key if type(key) is Text and key.name == STRING else None
        if owner and not isinstance(owner, Text | Made | Joined):
            self.implicit(node, Implicit(operation, owner, key))
        return owner and Implicit("index", owner, key)

    def probe(self, nodes: list[Node], operation: str) -> None:
        """Read the operands of `isset` or `unset`."""
        for node in nodes:
            if node.type == "subscript_expression":
                self.on_subscript_expression(node, operation)
            else:
                self.visit(node)

    def on_unset_statement(self, node: Node) -> None:
        self.probe(code_in(node), "remove")

    def on_member_access_expression(self, node: Node, how: int = How.PLAIN) -> Expr | None:
        owner, name = self.visit_field(node, "object"), node.child_by_field_name("name")
        if name is None or name.type != "name":
            self.visit(name)
            return None
        found = self.refer(name, Member(owner, f"${self.text(name)}"), how)
        if node.named_children[0].type == "variable_name" and self.text(node) in self.flow:
            return self.name(self.text(node))  # A test has narrowed this property.
        return found if owner else None

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_scoped_property_access_expression(self, node: Node) -> Expr:
        owner = self.class_at(node.child_by_field_name("scope"))
        return self.refer(node.children[-1], Member(owner, self.field_text(node, "name")))

    def on_class_constant_access_expression(self, node: Node) -> Expr | None:
        children = code_in(node)
        if not children:
            return None
        owner, name = self.class_at(children[0]), self.text(children[-1])
        if name.lower() == "class":
            return owner
        return self.refer(children[-1], Member(owner, constant(name)))

    def on_binary_expression(self, node: Node) -> Expr | None:
        operator = self.field_text(node, "operator").lower()
        left = self.visit_field(node, "left")
        right = node.child_by_field_name("right")
        if operator == "instanceof":
            self.class_at(right)
        elif operator in ("&&", "and", "||", "or"):
            with self.branches() as branches, branches.path():
                self.assume(node.child_by_field_name("left"), operator in ("&&", "and"))
                self.visit(right)
        elif operator == "??":
            with self.branches() as branches, branches.path():
                return self._either(left, self.visit(right))
        elif operator == ".":
            self.operate(node, "text", left)
            before = left.parts if type(left) is Joined else (left,)
            return joined((*before, self._as_text(right)), Made(STRING))
        else:
            self.visit(right)
        return None

    def on_conditional_expression(self, node: Node) -> Expr:
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
        tested = self.visit(condition)
        first, second = self.fork(condition, body, node.child_by_field_name("alternative"))
        return Either((first, second)) if body else self._either(tested, second)

    def _either(self, value: Expr | None, fallback: Expr | None) -> Expr:
        if isinstance(value, Call | Implicit):
            self.or_else(fallback)
        return Either((value, fallback), in_order=True)

    def on_match_expression(self, node: Node) -> Expr:
        self.visit_field(node, "condition")
        body, values = node.child_by_field_name("body"), []
        with self.branches() as branches:
            for arm in code_in(body) if body else ():
                with branches.path():
                    if tests := arm.child_by_field_name("conditional_expressions"):
                        self.visit(tests)
                        self.assume(tests, True)
                    values.append(self.visit_field(arm, "return_expression"))
        return any_of(values) or NULL

    # Calls

    def arguments(self, callee: Expr | None, arguments: Node | None) -> Call:
        args: list[Expr | None] = []
        keywords: list[str] = []
        spread = False
        for argument in code_in(arguments):
            inner = (code_in(argument) or [argument])[-1]
            value = self.visit(inner)
            if inner.type == "variadic_unpacking":
                spread = True
                continue
            args.append(value)
            if (keyword := self.field_text(argument, "name")) or keywords:
                keywords.append(f"${keyword}")
        return Call(callee, tuple(args), tuple(keywords), spread=spread)

    def call(self, callee: Expr | None, at: Node, arguments: Node | None) -> Expr | None:
        if not child(arguments, "variadic_placeholder"):
            return self.call_site(at, self.arguments(callee, arguments))
        if type(callee) is Member:  # `f(...)` makes a closure of `f`.
            self.site(at, Member(callee.owner, callee.name, method=True))
        return callee

    def on_function_call_expression(self, node: Node) -> Expr | None:
        function = node.child_by_field_name("function") or node.children[0]
        arguments = node.child_by_field_name("arguments")
        if function.type not in NAMES:
            return self.call(self.visit(function), function, arguments)
        name = self.text(function)
        word, args = name.lower().lstrip("\\"), code_in(arguments)
        if word in ("isset", "empty", "exit", "die"):
            self.probe([each for arg in args for each in code_in(arg)], "has")
            self.ended |= word in ("exit", "die")
            return None
        value = self.call(self.global_named(FUNCTION, name), function, arguments)
        if word == "assert" and args:
            self.assume(args[0], True)
        elif word in _OPERATING and type(value) is Call and value.args:
            self.operate(function, _OPERATING[word], value.args[0])
        return value

    def _method_call(self, owner: Expr | None, node: Node) -> Expr | None:
        name = node.child_by_field_name("name") or node.children[-1]
        callee = Member(owner, self.text(name)) if name.type == "name" else None
        if callee is None:
            self.visit(name)
        return self.call(callee, name, node.child_by_field_name("arguments"))

    def on_member_call_expression(self, node: Node) -> Expr | None:
        return self._method_call(self.visit_field(node, "object"), node)

    on_nullsafe_member_call_expression = on_member_call_expression

    def on_scoped_call_expression(self, node: Node) -> Expr | None:
        return self._method_call(self.class_at(node.child_by_field_name("scope")), node)

    def on_object_creation_expression(self, node: Node) -> Expr | None:
        made = (code_in(node) or node.children)[0]
        if made.type == "anonymous_class":
            return Typed(self.visit(made))
        callee = self.class_named(self.text(made)) if made.type in NAMES else self.visit(made)
        arguments = child(node, "arguments")
        for argument in code_in(arguments):
            if keyword := self.field_text(argument, "name"):
                self.refer(argument, Member(Typed(callee), promoted(f"${keyword}")), How.KEY)
        return self.call(callee, made, arguments)

    def attributes(self, node: Node) -> tuple[Expr | None, ...]:
        groups = code_in(node.child_by_field_name("attributes"))
        written = [
            self.arguments(self.class_at(child(each, *NAMES)), child(each, "arguments"))
            for group in groups
            for each in code_in(group)
        ]
        return (*annotations_in(self, self.doc_of(node)), *written)

    # Conditions

    def assume(self, test: Node | None, holds: bool, depth: int = 0) -> None:
        """Narrow the variables of a condition that is known to hold, or known not to."""
        inner = code_in(test) if test and depth < MAX_TEST_DEPTH else []
        if not test or not inner:
            return
        operator = self.field_text(test, "operator").lower()
        if test.type in ("parenthesized_expression", "argument", "match_condition_list"):
            if len(inner) == 1:
                self.assume(inner[0], holds, depth + 1)
        elif operator == "!":
            self.assume(inner[0], not holds, depth + 1)
        elif operator in (("&&", "and") if holds else ("||", "or")):
            for side in inner:
                self.assume(side, holds, depth + 1)
        elif operator == "instanceof" and inner[-1].type in NAMES:
            name = self.text(inner[0])
            if _NARROWABLE.fullmatch(name) and name != "$this":
                if "->" in name:
                    self.narrowed.setdefault(name.partition("->")[0], set()).add(name)
                if name not in self.flow:
                    self.bind(name, value=self.visit(inner[0]))
                self.narrow(name, self.class_named(self.text(inner[-1])), holds)
