"""Variables, what is assigned to them, and the included files that share the global ones."""

from __future__ import annotations

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    NULL,
    TOP,
    Builtin,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Imported,
    Kind,
    Made,
    Member,
    Name,
    Part,
    This,
    Typed,
)
from trimmrog.graph.languages.php.autoload import ANY_FOLDER, GLOBAL, INCLUDED
from trimmrog.graph.languages.php.expressions import MAX_TEST_DEPTH, ExpressionReader
from trimmrog.graph.languages.php.types import ARRAY, Doc
from trimmrog.graph.languages.syntax import children, code_in

MAX_FOLDERS_UP = 32
REQUIRE = Builtin("require")
"""What an include calls, with its path."""
_SUPERGLOBALS = ("$_ENV", "$_SERVER")
"""Those that tell of the environment."""


class VariableReader(ExpressionReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._globals: set[tuple[str, str]] = set()
        """The functions and variables of `global` statements."""

    def on_variable_name(self, node: Node) -> Expr | None:
        text = self.text(node)
        if text == "$this":
            return This()
        if text in _SUPERGLOBALS:
            return Name(text)
        shared = self._global(node, text) if (self.key, text) in self._globals else None
        if text in self.flow:
            if self.key == TOP and any(binding.symbol for binding in self.scope.names[text]):
                self.refer(node, self.name(text))
            return self.name(text)
        return self._global(node, text, INCLUDED) if self.key == TOP else shared

    def _global(self, at: Node, name: str, where: str = GLOBAL) -> Expr:
        return self.refer(at, Member(Imported(where + name), name), How.KEY)

    def on_global_declaration(self, node: Node) -> None:
        for name in children(node, "variable_name"):
            self._globals.add((self.key, self.text(name)))
            self._global(name, self.text(name))

    def on_subscript_expression(self, node: Node, operation: str = "index") -> Expr | None:
        inner = code_in(node)
        key = self.literal(inner[1]) if len(inner) == 2 else ""
        if key.isidentifier() and self.text(inner[0]) == "$GLOBALS":
            return self._global(node, f"${key}")
        return super().on_subscript_expression(node, operation)

    # Includes

    def on_require_expression(self, node: Node) -> None:
        self.implicit(node, Call(REQUIRE, (self.visit_last(node),)))
        path = self._path(code_in(node)[0], 0) if code_in(node) else ""
        if "." in path.rpartition("/")[2] and not path.endswith("."):
            self.add_import(path, node)
            if self.key == TOP:
                self.scope.stars += (Imported(path),)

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
        return known.get(word) or self.literal(node) or ANY_FOLDER

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expr | None:
        value, target = self.visit_field(node, "right"), node.child_by_field_name("left")
        self.store(target, value)
        if target and self.key == TOP and target.type == "variable_name":
            self.data_symbol("variable", target, node, doc=self.doc_of(node.parent or node).summary)
            self.refer(target, self.name(self.text(target)), How.WRITE)
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> Expr | None:
        value = Either((self.visit_field(node, "left"), self.visit_field(node, "right")))
        if self.field_text(node, "operator") == ".=":
            self.append(self.field_text(node, "left"), *value.options)
        if self.field_text(node, "operator") != "??=":
            return None
        self.store(node.child_by_field_name("left"), value)
        return value

    def on_static_variable_declaration(self, node: Node) -> None:
        self.store(node.child_by_field_name("name"), self.visit_field(node, "value") or NULL)

    def store(self, target: Node | None, value: Expr | None, depth: int = 0) -> None:
        if target is None or depth > MAX_TEST_DEPTH or self.text(target) in _SUPERGLOBALS:
            return
        inner = code_in(target)
        if target.type == "member_access_expression":
            self.flow.pop(self.text(target), None)
        if target.type == "variable_name":
            self.bind(name := self.text(target), value=value)
            if (self.key, name) in self._globals:
                self._global(target, name)
            for narrowed in self.narrowed.get(name, ()):
                self.flow.pop(narrowed, None)
        elif target.type == "by_ref" and inner:
            self.store(inner[0], value, depth + 1)
        elif target.type == "list_literal":
            for index, item in enumerate(inner):
                self.store(item, value and Part(value, index), depth + 1)
        elif target.type == "subscript_expression" and inner:
            element = self.on_subscript_expression(target, "store")
            owner = element.of if type(element) is Implicit else None
            held: Expr = Made(ARRAY, (value,))
            if inner[0].type == "variable_name":
                held = Either((owner, held))
            if value:
                with self.without_sites():
                    self.store(inner[0], held, depth + 1)
        elif target.type == "member_access_expression":
            self._store_field(
                target, self.on_member_access_expression(target, How.WRITE), value, depth
            )
        else:
            self._store_field(target, self.visit(target), value, depth)

    def _store_field(self, at: Node, field: Expr | None, value: Expr | None, depth: int) -> None:
        owner = self.owner
        if type(field) is not Member or owner is None:
            return
        if field.owner in (This(), owner.own, self.class_named("static")):
            owner.assigned.setdefault(field.name, at)
            # Putting an element into a property does not make that an array.
            if value and (not depth or field.name in self.scopes[owner.key].names):
                self.bind_in(owner.key, field.name, value=value)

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
