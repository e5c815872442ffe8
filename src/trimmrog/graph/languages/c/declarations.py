"""Functions, variables, classes and aliases."""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Builtin,
    Call,
    Expr,
    Facts,
    Flag,
    Index,
    Inline,
    Kind,
    Mark,
    Member,
    Param,
    Parameter,
    Qualified,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.c.comments import doc_above, file_doc
from trimmrog.graph.languages.c.declarators import Declarator, is_const, path_of, qualified, unwrap
from trimmrog.graph.languages.c.expressions import PATTERNS
from trimmrog.graph.languages.c.linkage import LINKED, LOCAL, PROMISED
from trimmrog.graph.languages.c.scopes import ScopeReader
from trimmrog.graph.languages.syntax import children, code_in
from trimmrog.graph.model import SymbolKind

CONSTRUCTOR: Final = "<init>"
_MAINS = ("main", "wmain", "WinMain", "wWinMain")
_PARAMETER_NAME = re.compile(r"(\w+)\s*[,=>]")
_NAMESPACE_NOISE = re.compile(r"\w+::|\s+")


class FileReader(ScopeReader):
    private = False
    """The members being read are private to their class."""

    on_compound_statement = on_for_statement = on_while_statement = handlers.block
    on_if_statement = else_if.block

    def read(self, root: Node) -> Facts:
        self.doc, self.doc_line = file_doc(root)
        self.visit_children(root)
        for directive in self.source.directives:
            self.directive(directive)
        self.settle()
        return self.finish(root)

    def _has(self, node: Node, word: str) -> bool:
        return any(
            c.type == "storage_class_specifier" and self.text(c) == word for c in code_in(node)
        )

    def _outline(self, kind: SymbolKind, name: Node, node: Node, local: bool = False) -> None:
        header = self.header(node, node.child_by_field_name("body")).rstrip("; \n")
        public = not (local or self.unnamed or self.private)
        self.symbol(kind, name, node, header, doc_above(node), public)

    def _type_parameters(self, node: Node) -> None:
        template = node.parent
        if template is None or template.type != "template_declaration":
            return
        for param in code_in(template.child_by_field_name("parameters")):
            name = next((c for c in code_in(param) if c.type == "type_identifier"), None)
            around = self.scopes[self.scope.parent or ""]
            if name and "type_param" in param.type and self.text(name) not in around.names:
                self.type_parameter(self.text(name))

    def on_template_declaration(self, node: Node) -> None:
        outer = self.template
        self.template |= set(_PARAMETER_NAME.findall(self.field_text(node, "parameters")))
        for child in code_in(node)[1:]:
            self.visit(child)
        self.template = outer

    def on_friend_declaration(self, node: Node) -> None:
        """A friend that is defined in a class is a function of the namespace around it."""
        around = self.key
        while self.scopes[around].kind not in (Kind.MODULE, Kind.NAMESPACE):
            around = self.scopes[around].parent or TOP
        self.friend_of = around
        for child in children(node, "function_definition"):
            self.visit(child)
        self.friend_of = None

    # Functions

    def on_function_definition(self, node: Node) -> None:
        declarator = unwrap(node.child_by_field_name("declarator"))
        name, function = declarator.name, declarator.function
        if name is None or function is None or self.scope.kind is Kind.FUNCTION:
            self.visit_children(node)
            return
        parts = path_of(name)
        words = code_in(function.child_by_field_name("parameters"))
        untyped = self.in_namespace and node.child_by_field_name("type") is None
        if untyped and self.text(name).isupper() and words and words[-1].named_child_count == 1:
            # `TEST_F(Fixture, Name) {}` defines a method, whatever the macro makes of it.
            fixture = [word for word in words[:-1][:1] if self.text(word).isidentifier()]
            test = re.sub(r"\W+", "_", self.text(words[-1]))
            with self.inside(fixture), self.new_scope(Kind.FUNCTION, test):
                self._outline("function", name, node)
                self.visit_field(node, "body")
            return
        with self.inside(parts[:-1]):
            self._function(node, parts[-1], function, declarator)

    def _function(self, node: Node, name: Node, function: Node, declarator: Declarator) -> None:
        word, member = self.word(name), not self.in_namespace
        builds = member and word == self.key.rpartition(".")[2].partition("#")[0]
        body = node.child_by_field_name("body")
        if node.type == "function_definition" and body is None:
            body = next((c for c in code_in(node) if c.type == "try_statement"), None)
        abstract = body is None and bool(re.search(r"=\s*0\s*;$", self.text(node)))
        defined = abstract or node.type == "function_definition"
        static = self._has(node, "static")
        flags = Flag.CONSTRUCTOR * builds | Flag.STATIC * static | Flag.SIGNATURE * (not defined)
        outer, self.const_method = self.const_method, is_const(function)
        flags |= Flag.CONST * self.const_method
        # A prototype has no name in its key, which leaves the plain key to the definition.
        with self.new_scope(Kind.FUNCTION, word if defined else "", flags) as made:
            self._type_parameters(node)
            self.scope.returns = qualified(self.visit_field(node, "type"), node, declarator)
            self._parameters(function)
            if defined:
                kind: SymbolKind = "constructor" if builds else "method" if member else "function"
                self._outline(kind, name, node, static and not member)
                if self.key in _MAINS:
                    self.entry_points.append(self.key)
            for child in children(node, "field_initializer_list"):
                self.visit(child)
            self.visit(body)
        self.const_method = outer
        table = LOCAL if static else LINKED if defined else PROMISED
        self.define_callable(CONSTRUCTOR if builds else word, made, node.start_byte, table)

    def _parameters(self, function: Node | None) -> None:
        params = []
        listed = function.child_by_field_name("parameters") if function else None
        for param in listed.children if listed else ():
            if param.type in ("...", "variadic_parameter"):
                params.append(Param("...", rest=True))
            elif param.type.endswith("parameter_declaration") and self.text(param) != "void":
                declarator = unwrap(param.child_by_field_name("declarator"))
                written, name = self.visit_field(param, "type"), declarator.name
                kind = None if declarator.function else qualified(written, param, declarator)
                self.visit_field(param, "default_value")
                # Calls never name a parameter, so its type's spelling ties it to its prototype's.
                spelling = _NAMESPACE_NOISE.sub("", self.header(param, name).partition("=")[0])
                optional, rest = (param.type.startswith(word) for word in ("optional", "variadic"))
                params.append(Param(spelling, kind, optional, rest))
                if name:
                    passed: Expr | None = None if written else Parameter(len(params) - 1)
                    passed = passed and qualified(passed, param, declarator)
                    self.bind_new(self.text(name), Binds.PARAMETER, passed, kind)
        self.scope.params = tuple(params)
        for child in children(function, "trailing_return_type"):
            self.scope.returns = self.visit_last(child)

    def on_field_initializer(self, node: Node) -> None:
        parts = code_in(node)
        args = self.visit_all(parts[-1])
        # Only its letter case tells a base class from a field here.
        if self.word(path_of(parts[0])[-1])[:1].isupper():
            self.site(node, Call(self.named(parts[0], is_type=True)[0], args))

    def on_lambda_expression(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            self.visit_field(node, "captures")
            self._parameters(node.child_by_field_name("declarator"))
            self.visit_field(node, "body")
        return function

    def on_return_statement(self, node: Node) -> None:
        value = self.visit_last(node)
        if self.scope.returns is None and not self.is_c:
            self.result(value)

    # Variables

    def on_catch_clause(self, node: Node) -> None:
        with self.new_block():
            for param in code_in(node.child_by_field_name("parameters")):
                self.on_declaration(param)
            self.visit_field(node, "body")

    def on_for_range_loop(self, node: Node) -> None:
        with self.new_block():
            self.visit_field(node, "initializer")
            at = node.child_by_field_name("right") or node
            source = self.visit_field(node, "right")
            start = self.operation(at, "begin", source)
            self.operation(at, "operator!=", start, self.operation(at, "end", source))
            self.operation(at, "operator++", start)
            declarator = unwrap(node.child_by_field_name("declarator"))
            element = self.operation(at, "operator*", start)
            self._variable(node, declarator, element, self.visit_field(node, "type"))
            self.visit_field(node, "body")

    def _variable(
        self,
        node: Node,
        declarator: Declarator,
        value: Expr | None,
        kind: Expr | None,
        table: str = LINKED,
    ) -> None:
        name = declarator.name
        if name and name.type == "structured_binding_declarator":
            for at, part in enumerate(code_in(name)):
                held = Member(value, ("first", "second")[at]) if at < 2 else None
                self.define(self.text(part), Binds.VARIABLE, held)
        elif name and name.type != "qualified_identifier":
            if kind:
                value = None
            elif value and type(value) is not Inline:  # `auto` keeps the pointers that it is given.
                marks = Mark.REFERENCE if declarator.marks % Mark.POINTER else Mark.COPY
                value = Qualified(value, marks + Mark.CONST * is_const(node))
            kind = qualified(kind, node, declarator)
            self.define(self.text(name), Binds.VARIABLE, value, kind, table)

    def on_declaration(self, node: Node) -> None:
        declarators = [(d, unwrap(d)) for d in node.children_by_field_name("declarator")]
        local = self.scope.kind is Kind.FUNCTION
        functions = [] if local else [d for _, d in declarators if d.function]
        for each in functions:
            if each.name and each.function:
                self._function(node, path_of(each.name)[-1], each.function, each)
        if functions and len(functions) == len(declarators):
            return
        kind = self.visit_field(node, "type")
        table = LOCAL if self._has(node, "static") else LINKED
        for declarator, declared in declarators:
            name, function = declared.name, declared.function
            plain = not (declared.marks or declared.callback)
            given = declarator.child_by_field_name("value") or node.child_by_field_name("value")
            given = given or node.child_by_field_name("default_value")
            args, value = None, None
            if function:
                args = self._mistaken_arguments(function) if local else None
                if args is None:
                    continue
                plain = function == declarator
            elif given and given.type in ("argument_list", "initializer_list"):
                args = self.visit_all(given)
                plain = plain and b"=" not in self.data[declarator.start_byte : given.start_byte]
            else:
                value = self.visit(given)
            if kind and name and plain and args is not None:
                self.site(name, Call(kind, args))
            self._variable(
                node, declared, value, kind, PROMISED if self._has(node, "extern") else table
            )

    on_field_declaration = on_declaration

    def _mistaken_arguments(self, function: Node, depth: int = 0) -> tuple[Expr | None, ...] | None:
        """The arguments of `Lock held(mutex);`, which the grammar takes for a prototype."""
        params = code_in(function.child_by_field_name("parameters"))
        args: list[Expr | None] = []
        for param in params:
            kind, rest = (param.child_by_field_name(field) for field in ("type", "declarator"))
            if kind is None or kind.type == "primitive_type" or unwrap(rest).name:
                return None
            value = self.named(kind)[0]
            if rest and rest.type == "abstract_function_declarator" and depth < MAX_NESTING:
                value = Call(value, self._mistaken_arguments(rest, depth + 1) or ())
                self.site(kind, value)
            args.append(value)
        return tuple(args) if args and not self.is_c else None

    # Types

    def on_struct_specifier(self, node: Node, alias: Node | None = None) -> Expr | None:
        name, body = node.child_by_field_name("name") or alias, node.child_by_field_name("body")
        if body is None:
            return self.visit(name)
        parts = path_of(name) if name else []
        with self.inside(parts[:-1]):
            with self.new_scope(Kind.CLASS, self.word(parts[-1]) if parts else "") as class_:
                self._type_parameters(node)
                if parts:
                    self._outline("type" if node.type[0] == "e" else "class", parts[-1], node)
                for clause in children(node, "base_class_clause"):
                    self.scope.bases = tuple(filter(None, self.visit_all(clause)))
                if node.type == "enum_specifier" and not children(node, "class", "struct"):
                    self.scope.bases = (Builtin("_int"),)
                if parts and parts[-1].type == "template_type":
                    args = [Param("", arg) for arg in self.template_arguments(parts[-1])]
                    pattern = self.bare_scope(Kind.FUNCTION, params=args)
                private, self.private = self.private, node.type == "class_specifier"
                self.visit_children(body)
                self.private = private
            if parts and parts[-1].type == "template_type":  # A specialisation takes no name.
                self.define(self.word(parts[-1]) + PATTERNS, Binds.FUNCTION, pattern)
            elif parts:
                self.define(self.word(parts[-1]), Binds.CLASS, self._nested(class_))
            if node.type == "enum_specifier" and not children(node, "class", "struct"):
                for word in self.scopes[class_.scope].names:
                    self.define(word, Binds.IMPORT, Member(class_, word))
        return class_

    def on_enumerator(self, node: Node) -> None:
        self.visit_field(node, "value")
        self.define(self.field_text(node, "name"), Binds.VARIABLE, type=Inline(self.key))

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
                meant = None if each.function else qualified(meaning, node, each)
                self._close_alias(node, each.name, meant)

    def on_alias_declaration(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.open(Kind.ALIAS, self.text(name))
            self._type_parameters(node)
            self._close_alias(node, name, self.visit_field(node, "type"))

    def _close_alias(self, node: Node, name: Node, meaning: Expr | None) -> None:
        key, self.scope.returns = self.key, meaning
        self._outline("type", name, node)
        self.close()
        self.define(self.text(name), Binds.CLASS, self._nested(Inline(key)))

    def _nested(self, type_: Inline) -> Expr:
        """A type inside a class template is generic in that one's parameters."""
        inner, params = self.scopes[type_.scope], self.scope.type_params
        if self.scope.kind is not Kind.CLASS or not params or inner.type_params:
            return type_
        inner.type_params = params
        return Index(type_, params)
