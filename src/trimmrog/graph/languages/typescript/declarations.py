"""A file, and the declarations in it."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    EXPORTS,
    NULL,
    TOP,
    Binds,
    Expr,
    Facts,
    Flag,
    Implicit,
    Inline,
    Kind,
    Member,
    Typed,
)
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript import comments
from trimmrog.graph.languages.typescript.options import INSTANCE
from trimmrog.graph.languages.typescript.patterns import is_import
from trimmrog.graph.languages.typescript.reader import Naming, first, parser
from trimmrog.graph.languages.typescript.statements import StatementReader

GLOBALS = "global"
"""The key of a `declare global` block."""
_AROUND_DECLARATIONS = ("export_statement", "ambient_declaration")
_CONSTRUCTOR = re.compile(
    rb"\b([A-Z][\w$]*)\.prototype\b|\bnew ([A-Z][\w$]*)"
    rb"|function ([A-Z][\w$]*) ?\([^(){}]*\)\s*\{\s*this\."
)


def _end_of_chain(node: Node | None) -> Node | None:
    """The function of `var Client = module.exports = function () {}`."""
    while node and node.type == "assignment_expression":
        node = node.child_by_field_name("right")
    return node


class FileReader(StatementReader):
    def read(self, root: Node, markup: bytes = b"") -> Facts:
        """Read a file's code, and then the code that stands for its markup."""
        self.doc, self.doc_line = comments.file_doc(self.data)
        if not self.typed:
            found = _CONSTRUCTOR.findall(self.data)
            self.constructors = frozenset(b"".join(groups).decode() for groups in found)
        if self.data.startswith(b"#!"):
            self.entry_points.append(TOP)
        self.statements(root)
        if markup:
            self._read_markup(markup)
        for assigned in self.assigned:
            self.define_data(*assigned)
        self.part_statics()
        self.settle_exports()
        return self.finish(root)

    def _read_markup(self, code: bytes) -> None:
        tree = parser("typescript" if self.typed else "javascript").parse(code)
        self.partial |= tree.root_node.has_error
        self.exports()
        with self.reading(code, tree.language), self.new_scope(Kind.FUNCTION):
            self.scope.stars = (Member(Member(Inline(EXPORTS), "default"), INSTANCE),)
            self.statements(tree.root_node)

    def _whole(self, node: Node) -> Node:
        """A declaration with its `export` or `declare`."""
        outer = self.statement
        return outer if outer and outer.type in _AROUND_DECLARATIONS else node

    def _naming(self, node: Node) -> Naming | None:
        token = node.child_by_field_name("name")
        return Naming(self.text(token), token, self._whole(node)) if token else None

    def _hold(self, name: str, value: Expr | None) -> None:
        self.hold(self.key, self.type_name(name).id, value)

    def on_function_declaration(self, node: Node) -> None:
        if naming := self._naming(node):
            if naming.name in self.constructors:
                made = self.constructor_function(node, naming)
                self.hoist(naming.name, Binds.CLASS, made)
                self._hold(naming.name, made)
                return
            defined = self.function(node, naming)
            self.hoist(naming.name, Binds.FUNCTION, defined)
            if defined.scope == "main":
                self.entry_points.append("main")

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_class_declaration(self, node: Node) -> None:
        if naming := self._naming(node):
            made = (self.enum if node.type == "enum_declaration" else self.class_)(node, naming)
            self.hoist(
                naming.name,
                Binds.TYPE if node.type == "interface_declaration" else Binds.CLASS,
                made,
            )
            self._hold(naming.name, made)

    on_abstract_class_declaration = on_interface_declaration = on_class_declaration
    on_enum_declaration = on_class_declaration

    def on_type_alias_declaration(self, node: Node) -> None:
        if naming := self._naming(node):
            with self.new_scope(Kind.ALIAS, naming.name, Flag.ERASED) as alias:
                meaning = node.child_by_field_name("value")
                body = meaning if meaning and meaning.type == "object_type" else None
                self.define("type", naming.token, naming.whole, body)
                self.type_parameters(node)
                if self.is_outlined(self.scope.parent or TOP):
                    self.outline_type(meaning)
                self.scope.returns = self.visit_type(meaning)
            self.hoist(naming.name, Binds.TYPE, alias)

    def on_comment(self, node: Node) -> None:
        if not self.typed and self.data.find(b"@typedef", node.start_byte, node.end_byte) >= 0:
            self.refer_in(self.text(node), node.start_point[0] + 1)
            for name, text in comments.typedefs(self.text(node)):
                if type_ := self.comment_type(text):
                    self.hoist(name, Binds.TYPE, type_)

    def on_internal_module(self, node: Node) -> None:
        token, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if token is None or body is None:
            return
        quoted = token.type == "string"
        path = [self.text(token)] if quoted else self.text(token).split(".")
        keys = [self.open(Kind.NAMESPACE, "" if quoted else name.strip()) for name in path]
        self.statements(body)
        for name, key in zip(reversed(path), reversed(keys), strict=True):
            self.close()
            self.hoist(name.strip(), Binds.CLASS, Inline(key))

    on_module = on_internal_module

    def on_ambient_declaration(self, node: Node) -> None:
        inner = first(node)
        if inner and inner.type == "statement_block":
            with self.new_scope(Kind.NAMESPACE, GLOBALS):
                self.statements(inner)
        else:
            self.visit(inner)

    def on_lexical_declaration(self, node: Node) -> None:
        declarators = parts(node)
        for declarator in declarators:
            pattern = declarator.child_by_field_name("name")
            if pattern is None:
                self.visit(declarator)
                continue
            if node.type == "variable_declaration":
                for name in self.names_in(pattern):
                    self.declare_var(name)
            self._variable(
                declarator, pattern, self._whole(node) if len(declarators) == 1 else declarator
            )

    on_variable_declaration = on_using_declaration = on_lexical_declaration

    def _variable(self, node: Node, pattern: Node, whole: Node) -> None:
        type_ = self.visit_type(node.child_by_field_name("type"))
        type_ = type_ or self.comment_type(self.documented_types(whole).get("@type"))
        initial = node.child_by_field_name("value")
        if pattern.type != "identifier":
            value = self.visit(initial)
            self.bind_pattern(pattern, Typed(type_) if type_ else value, Binds.VARIABLE)
            return
        name = self.text(pattern)
        kind, value = Binds.VARIABLE, None
        last = _end_of_chain(initial) if name in self.constructors else None
        if last and last.type == "function_expression":
            kind, value = Binds.CLASS, self.constructor_function(last, Naming(name, pattern, whole))
            self.read_ahead[last.id] = value
            self.visit(initial)
        elif initial:
            self.initials[self.key, self.type_name(name).id] = initial
            kind, value = self.definition(initial, Naming(name, pattern, whole, typed=bool(type_)))
            self.expect(value, type_ and Typed(type_))
        if type_ is None:
            self._hold(name, value)
        if kind is not Binds.VARIABLE:
            self.hoist(name, kind, value)
        elif type_ is None and is_import(value):
            self.hoist(name, Binds.IMPORT, value)
        else:
            self.bind(name, kind, value if initial else NULL, type_)
            self.define_variable(pattern, whole, initial)
            if node.parent and node.parent.type == "using_declaration":
                self.implicit(pattern, Implicit("dispose", self.name(name)))
