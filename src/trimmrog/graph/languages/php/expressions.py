"""Expressions and assignments."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Call,
    Either,
    Expr,
    Implicit,
    Kind,
    Made,
    Member,
    Part,
    This,
    Typed,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.php.autoload import ANY_FOLDER
from trimmrog.graph.languages.php.types import ARRAY, NAMES, Doc, TypeReader
from trimmrog.graph.languages.syntax import code_in

MAX_SAMPLES = 6
"""Elements of an array literal that its type is inferred from."""
MAX_TEST_DEPTH = 16
"""Operators of a condition, or of an included path, that are looked through."""
MAX_FOLDERS_UP = 32
_NARROWABLE = re.compile(r"\$\w+(?:->\w+)?")
_STRINGS = ("string", "encapsed_string")


def constant(name: str) -> str:
    """What a class constant is bound as, apart from the methods and properties of that name."""
    return f"$:{name}"


class ExpressionReader(TypeReader):
    on_null = handlers.constant(NULL)
    on_parenthesized_expression = on_clone_expression = TypeReader.visit_last
    on_error_suppression_expression = on_array_element_initializer = TypeReader.visit_last
    on_by_ref = TypeReader.visit_last

    def _literal(self, node: Node) -> str:
        inner = node.named_children if node.type in _STRINGS else []
        return self.text(inner[0]) if [n.type for n in inner] == ["string_content"] else ""

    def _class(self, node: Node | None) -> Expr | None:
        """What stands before `::`, or after `instanceof`."""
        if node and node.type in NAMES:
            return self.class_named(self.text(node), node)
        return self.visit(node)

    # Values

    def on_variable_name(self, node: Node) -> Expr | None:
        text = self.text(node)
        return This() if text == "$this" else self.name(text) if text in self.flow else None

    def on_array_creation_expression(self, node: Node) -> Expr:
        items = code_in(node)
        values = [self.visit(item) for item in items]
        if len(items) == 2 and values[0] and len(second := code_in(items[1])) == 1:
            method = self._literal(second[0])
            if method.isidentifier():  # `[$this, 'method']` is a callable.
                self.site(items[1], Member(values[0], method))
        samples = tuple(dict.fromkeys(filter(None, values)))[:MAX_SAMPLES]
        return Made(ARRAY, (Either(samples) if samples else None,))

    def on_subscript_expression(self, node: Node) -> Expr | None:
        owner = self.visit_first(node)
        return owner and Implicit("index", owner)

    def on_member_access_expression(self, node: Node) -> Expr | None:
        owner, name = self.visit_field(node, "object"), node.child_by_field_name("name")
        if node.named_children[0].type == "variable_name" and self.text(node) in self.flow:
            return self.name(self.text(node))  # A test has narrowed this property.
        if name and name.type == "name":
            return Member(owner, f"${self.text(name)}") if owner else None
        self.visit(name)
        return None

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_scoped_property_access_expression(self, node: Node) -> Expr:
        return Member(self._class(node.child_by_field_name("scope")), self.field_text(node, "name"))

    def on_class_constant_access_expression(self, node: Node) -> Expr | None:
        children = code_in(node)
        if not children:
            return None
        owner, name = self._class(children[0]), self.text(children[-1])
        return owner if name.lower() == "class" else Member(owner, constant(name))

    def on_binary_expression(self, node: Node) -> Expr | None:
        operator = self.field_text(node, "operator").lower()
        left = self.visit_field(node, "left")
        right = node.child_by_field_name("right")
        if operator == "instanceof":
            self._class(right)
        elif operator in ("&&", "and", "||", "or"):
            with self.branches() as branches, branches.path():
                self.assume(node.child_by_field_name("left"), operator in ("&&", "and"))
                self.visit(right)
        elif operator == "??":
            with self.branches() as branches, branches.path():
                return Either((left, self.visit(right)))
        else:
            self.visit(right)
        return None

    def on_conditional_expression(self, node: Node) -> Expr:
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
        tested = self.visit(condition)
        first, second = self.fork(condition, body, node.child_by_field_name("alternative"))
        return Either((first if body else tested, second))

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
        return Either(tuple(values[:MAX_SAMPLES]))

    # Calls

    def call(self, callee: Expr | None, at: Node, arguments: Node | None) -> Expr | None:
        args: list[Expr | None] = []
        keywords: list[str] = []
        spread = False
        for argument in code_in(arguments) if arguments else ():
            if argument.type == "variadic_placeholder":  # `f(...)` makes a closure of `f`.
                if callee:
                    self.site(at, callee)
                return callee
            inner = (code_in(argument) or [argument])[-1]
            value = self.visit(inner)
            if inner.type == "variadic_unpacking":
                spread = True
                continue
            args.append(value)
            if (keyword := self.field_text(argument, "name")) or keywords:
                keywords.append(f"${keyword}")
        return self.call_site(at, Call(callee, tuple(args), tuple(keywords), spread=spread))

    def on_function_call_expression(self, node: Node) -> Expr | None:
        function = node.child_by_field_name("function") or node.children[0]
        arguments = node.child_by_field_name("arguments")
        if function.type not in NAMES:
            return self.call(self.visit(function), function, arguments)
        name = self.text(function)
        if name.lower() in ("isset", "empty", "exit", "die"):
            self.visit(arguments)
            self.ended |= name.lower() in ("exit", "die")
            return None
        value = self.call(self.function_named(name), function, arguments)
        if name.lower().lstrip("\\") == "assert" and arguments and code_in(arguments):
            self.assume(code_in(arguments)[0], True)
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
        return self._method_call(self._class(node.child_by_field_name("scope")), node)

    def on_object_creation_expression(self, node: Node) -> Expr | None:
        made = (code_in(node) or node.children)[0]
        if made.type == "anonymous_class":
            return Typed(self.visit(made))
        callee = self.class_named(self.text(made)) if made.type in NAMES else self.visit(made)
        arguments = next((c for c in node.named_children if c.type == "arguments"), None)
        return self.call(callee, made, arguments)

    def on_attribute(self, node: Node) -> None:
        for child in code_in(node):
            self._class(child)

    # Includes

    def on_require_expression(self, node: Node) -> None:
        self.visit_children(node)
        path = self._path(code_in(node)[0], 0) if code_in(node) else ""
        if "." in path.rpartition("/")[2] and not path.endswith("."):
            self.add_import(path, node)

    on_require_once_expression = on_include_expression = on_require_expression
    on_include_once_expression = on_require_expression

    def _path(self, node: Node, depth: int) -> str:
        """What is known of a path, from the file's own folder or from `ANY_FOLDER`."""
        inner = code_in(node) if depth < MAX_TEST_DEPTH else []
        if node.type in ("parenthesized_expression", "argument") and inner:
            return self._path(inner[-1], depth + 1)
        if len(inner) == 2 and self.field_text(node, "operator") == ".":
            left, right = (self._path(side, depth + 1) for side in inner)
            if right.startswith(ANY_FOLDER):
                return right
            return left + (right.lstrip("/") if left == ANY_FOLDER else right)
        if len(inner) == 2 and self.field_text(node, "function").lstrip("\\") == "dirname":
            args = code_in(inner[1])
            levels = self.text(args[1]) if len(args) == 2 else "1"
            if args and len(levels) < 3 and levels.isdecimal():
                return self._path(args[0], depth + 1) + "/.." * min(int(levels), MAX_FOLDERS_UP)
        known = {"__DIR__": ".", "__FILE__": "./__FILE__", "DIRECTORY_SEPARATOR": "/"}
        word = self.text(node).upper() if node.type == "name" else ""
        return known.get(word) or self._literal(node) or ANY_FOLDER

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expr | None:
        value = self.visit_field(node, "right")
        self.store(node.child_by_field_name("left"), value)
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> Expr | None:
        value = Either((self.visit_field(node, "left"), self.visit_field(node, "right")))
        if self.field_text(node, "operator") != "??=":
            return None
        self.store(node.child_by_field_name("left"), value)
        return value

    def on_static_variable_declaration(self, node: Node) -> None:
        self.store(node.child_by_field_name("name"), self.visit_field(node, "value") or NULL)

    def store(self, target: Node | None, value: Expr | None, depth: int = 0) -> None:
        if target is None or depth > MAX_TEST_DEPTH:
            return
        inner = code_in(target)
        if target.type == "member_access_expression":
            self.flow.pop(self.text(target), None)
        if target.type == "variable_name":
            self.bind(name := self.text(target), value=value)
            for narrowed in self.narrowed.get(name, ()):
                self.flow.pop(narrowed, None)
        elif target.type == "by_ref" and inner:
            self.store(inner[0], value, depth + 1)
        elif target.type == "list_literal":
            for index, item in enumerate(inner):
                self.store(item, value and Part(value, index), depth + 1)
        elif target.type == "subscript_expression" and inner:
            for index_node in inner[1:]:
                self.visit(index_node)
            held: Expr = Made(ARRAY, (value,))
            if inner[0].type == "variable_name":
                held = Either((self.visit(inner[0]), held))
            if value or inner[0].type != "variable_name":
                self.store(inner[0], value and held, depth + 1)
        elif type(field := self.visit(target)) is Member and self.owner and value:
            # Putting an element into a property does not make that an array.
            is_own = field.owner in (This(), self.owner.own, self.class_named("static"))
            if is_own and (not depth or field.name in self.scopes[self.owner.key].names):
                self.bind_in(self.owner.key, field.name, value=value)

    def on_expression_statement(self, node: Node) -> None:
        self.visit_children(node)
        inner = node.named_children
        if inner and inner[0].type == "assignment_expression":
            target = self.field_text(inner[0], "left")
            types = self.doc_variables(self.doc_of(node), "var")
            if (type_ := types.get(target) or types.get("")) and target[1:].isidentifier():
                self.bind(target, value=Typed(type_))

    def on_comment(self, node: Node) -> None:
        text = self.text(node)
        if "var" in text and text.startswith("/**") and self.scope.kind is not Kind.CLASS:
            self.retype(Doc(node, text))

    def retype(self, doc: Doc) -> None:
        for name, type_ in self.doc_variables(doc, "var").items():
            if name:
                self.bind(name, value=Typed(type_))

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
