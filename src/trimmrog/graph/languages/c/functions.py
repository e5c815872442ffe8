"""Functions, their parameters, and lambdas."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Call,
    Expr,
    Flag,
    How,
    Kind,
    Member,
    Name,
    Param,
    Parameter,
    Returned,
    This,
)
from trimmrog.graph.languages.c.declarators import (
    Declarator,
    has_storage,
    is_const,
    path_of,
    qualified,
    unwrap,
)
from trimmrog.graph.languages.c.expressions import CONSTRUCTOR, DESTRUCTOR
from trimmrog.graph.languages.c.linkage import LINKED, LOCAL, PROMISED
from trimmrog.graph.languages.c.macros import MacroReader
from trimmrog.graph.languages.syntax import child, children, code_in
from trimmrog.graph.model import SymbolKind

_MAINS = ("main", "wmain", "WinMain", "wWinMain")
_NAMESPACE_NOISE = re.compile(r"\w+::|\s+")


class FunctionReader(MacroReader):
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
            self.site(name, Name(self.text(name)))
            with self.inside(fixture), self.new_scope(Kind.FUNCTION, test):
                self.outline("function", name, node)
                for word in fixture:
                    self.refer(word, self.type_name(self.text(word)), How.TYPE)
                self.visit_field(node, "body")
            return
        with self.inside(parts[:-1]):
            self.function(node, parts[-1], function, declarator)

    def function(self, node: Node, name: Node, function: Node, declarator: Declarator) -> None:
        word, member = self.word(name), not self.in_namespace and self.friend_of is None
        builds = member and word == self.key.rpartition(".")[2].partition("#")[0]
        body = node.child_by_field_name("body")
        if node.type == "function_definition" and body is None:
            body = next((c for c in code_in(node) if c.type == "try_statement"), None)
        abstract = body is None and bool(re.search(r"=\s*0\s*;$", self.text(node)))
        defined = abstract or node.type == "function_definition"
        static = has_storage(node, "static")
        flags = Flag.CONSTRUCTOR * builds | Flag.STATIC * static | Flag.SIGNATURE * (not defined)
        outer, self.const_method = self.const_method, is_const(function)
        flags |= Flag.CONST * self.const_method | Flag.ABSTRACT * abstract
        # A prototype has no name in its key, which leaves the plain key to the definition.
        with self.new_scope(Kind.FUNCTION, word if defined else "", flags) as made:
            self.template_parameters(node)
            self.scope.returns = qualified(self.visit_field(node, "type"), node, declarator)
            if declarator.name and declarator.name != name:
                self.named(declarator.name)
            self.template_arguments(name)
            self._parameters(function)
            if defined:
                kind: SymbolKind = "constructor" if builds else "method" if member else "function"
                self.outline(kind, name, node, static and not member)
                if self.key in _MAINS:
                    self.entry_points.append(self.key)
            for part in children(node, "field_initializer_list"):
                self.visit(part)
            self.visit(body)
        self.const_method = outer
        table = LOCAL if static else LINKED if defined else PROMISED
        self.define_callable(CONSTRUCTOR if builds else word, made, node.start_byte, table)
        if word.startswith("~"):
            self.define_callable(DESTRUCTOR, made, node.start_byte, table)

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
                self.inner_uses(declarator)
                # Calls never name a parameter, so its type's spelling ties it to its prototype's.
                spelling = _NAMESPACE_NOISE.sub("", self.header(param, name).partition("=")[0])
                optional, rest = (param.type.startswith(word) for word in ("optional", "variadic"))
                params.append(Param(spelling, kind, optional, rest))
                if name:
                    passed: Expr | None = Parameter(len(params) - 1)
                    passed = passed if written else qualified(passed, param, declarator)
                    self.bind_new(self.text(name), Binds.PARAMETER, passed, kind)
        self.scope.params = tuple(params)
        for part in children(function, "trailing_return_type"):
            self.scope.returns = self.visit_last(part)

    def on_field_initializer(self, node: Node) -> None:
        parts = code_in(node)
        args = self.visit_all(parts[-1])
        word = self.word(path_of(parts[0])[-1])
        # A base is told from a field by its case, unless its name is qualified or the class's own.
        own = word == self.key.rpartition(".")[2].partition("#")[0]
        field = word in self.scopes[self.scope.parent or TOP].names and not own
        if not field and (word[:1].isupper() or own or parts[0].type != "field_identifier"):
            self.site(node, Call(self.named(parts[0], is_type=True)[0], args))
        if parts[0].type == "field_identifier" and not own:
            member = self.refer(node, Member(This(), word), How.WRITE)
            self.operation(node, CONSTRUCTOR, member, *args)

    def on_lambda_expression(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            self.visit_field(node, "captures")
            self._parameters(node.child_by_field_name("declarator"))
            self.visit_field(node, "body")
        return function

    def on_return_statement(self, node: Node) -> None:
        if listed := child(node, "initializer_list"):
            self.initializers(listed, Returned())
            return
        value = self.visit_last(node)
        if self.scope.returns is None and not self.is_c:
            self.result(value)
