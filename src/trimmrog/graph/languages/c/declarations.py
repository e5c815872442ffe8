"""A whole file, and its classes, enums and aliases."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Builtin,
    Expr,
    Facts,
    Index,
    Inline,
    Kind,
    Member,
    Param,
)
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.c.comments import file_doc
from trimmrog.graph.languages.c.declarators import (
    path_of,
    qualified,
    unwrap,
)
from trimmrog.graph.languages.c.expressions import PATTERNS
from trimmrog.graph.languages.c.variables import VariableReader
from trimmrog.graph.languages.syntax import children, code_in

_PARAMETER_NAME = re.compile(r"(?:[\w.*&]\s+|\.\.\.)(\w+)\s*(?=[,=>])")


class FileReader(VariableReader):
    on_compound_statement = on_for_statement = on_while_statement = handlers.block
    on_if_statement = else_if.block

    def read(self, root: Node) -> Facts:
        self.doc, self.doc_line = file_doc(root)
        self.visit_children(root)
        self.read_directives()
        self.settle()
        return self.finish(root)

    def on_template_declaration(self, node: Node) -> None:
        outer = self.template
        self.template |= set(_PARAMETER_NAME.findall(self.field_text(node, "parameters")))
        for param in code_in(node.child_by_field_name("parameters")):
            for part in ("type", "default_type", "default_value"):
                self.visit_field(param, part)
        for child in code_in(node)[1:]:
            self.visit(child)
        self.template = outer

    def on_friend_declaration(self, node: Node) -> None:
        """A friend that is declared in a class is a function of the namespace around it."""
        around = self.key
        while self.scopes[around].kind not in (Kind.MODULE, Kind.NAMESPACE):
            around = self.scopes[around].parent or TOP
        self.friend_of = around
        for child in code_in(node):
            self.visit(child)
        self.friend_of = None

    def on_struct_specifier(self, node: Node, alias: Node | None = None) -> Expr | None:
        name, body = node.child_by_field_name("name") or alias, node.child_by_field_name("body")
        if body is None:
            return self.visit(name)
        parts = path_of(name) if name else []
        if name and (len(parts) > 1 or name.type == "template_type"):
            self.named(name, is_type=True)
        with self.inside(parts[:-1]):
            with self.new_scope(Kind.CLASS, self.word(parts[-1]) if parts else "") as class_:
                self.template_parameters(node)
                if parts:
                    self.outline("type" if node.type[0] == "e" else "class", parts[-1], node)
                for clause in children(node, "base_class_clause"):
                    self.scope.bases = tuple(filter(None, self.visit_all(clause)))
                if node.type == "enum_specifier" and not children(node, "class", "struct"):
                    self.scope.bases = (Builtin("_int"),)
                self.regions.append((body, self.key))
                private, self.private = self.private, node.type == "class_specifier" or self.private
                self.visit_children(body)
                self.private = private
            if parts and parts[-1].type == "template_type":  # A specialisation takes no name.
                self._pattern(node, parts[-1], class_)
            elif parts:
                self.define(self.word(parts[-1]), Binds.CLASS, self._nested(class_))
            if node.type == "enum_specifier" and not children(node, "class", "struct"):
                for word in self.scopes[class_.scope].names:
                    self.define(word, Binds.IMPORT, Member(class_, word))
        return class_

    def _pattern(self, node: Node, name: Node, class_: Inline) -> None:
        """A function that takes the types that a specialisation is for, and gives that class."""
        with self.without_sites(), self.new_scope(Kind.FUNCTION) as pattern:
            self.template_parameters(node)
            self.scope.params = tuple([Param("", arg) for arg in self.template_arguments(name)])
            self.scope.returns = Index(class_, self.scope.type_params)
        self.define(self.word(name) + PATTERNS, Binds.FUNCTION, pattern)

    def on_enumerator(self, node: Node) -> None:
        self.visit_field(node, "value")
        if name := node.child_by_field_name("name"):
            self.define(self.text(name), Binds.VARIABLE, type=Inline(self.key))
            self.outline_data("enum-member", name, node, self.text(name))

    on_class_specifier = on_union_specifier = on_enum_specifier = on_struct_specifier

    def on_access_specifier(self, node: Node) -> None:
        if node.parent and node.parent.type != "base_class_clause":
            self.private = self.text(node) == "private"

    def on_type_definition(self, node: Node) -> None:
        kind = node.child_by_field_name("type")
        declared = [unwrap(each) for each in node.children_by_field_name("declarator")]
        names = [each.name for each in declared if each.name]
        if kind is None or not names:
            return
        tag = kind.child_by_field_name("name") if kind.type.endswith("_specifier") else None
        if kind.child_by_field_name("body"):
            meaning = self.on_struct_specifier(kind, names[0])
            tag = tag or names[0]
        else:
            meaning = self.visit(kind)
        for each in declared:
            if each.name and (tag is None or self.text(tag) != self.text(each.name)):
                self.open(Kind.ALIAS, self.text(each.name))
                self.inner_uses(each)
                self.visit(each.function and each.function.child_by_field_name("parameters"))
                meant = None if each.function else qualified(meaning, node, each)
                self._close_alias(node, each.name, meant)

    def on_alias_declaration(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.open(Kind.ALIAS, self.text(name))
            self.template_parameters(node)
            self._close_alias(node, name, self.visit_field(node, "type"))

    def _close_alias(self, node: Node, name: Node, meaning: Expr | None) -> None:
        key, self.scope.returns = self.key, meaning
        self.outline("type", name, node)
        self.close()
        self.define(self.text(name), Binds.CLASS, self._nested(Inline(key)))

    def _nested(self, type_: Inline) -> Expr:
        """A type inside a class template is generic in that one's parameters."""
        inner, params = self.scopes[type_.scope], self.scope.type_params
        if self.scope.kind is not Kind.CLASS or not params or inner.type_params:
            return type_
        inner.type_params = params
        return Index(type_, params)
