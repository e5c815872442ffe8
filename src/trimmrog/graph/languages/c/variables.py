"""Variables and fields, and the constructors and destructors that they run."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    Binds,
    Builtin,
    Call,
    Expr,
    Index,
    Inline,
    Kind,
    Mark,
    Member,
    Qualified,
    Typed,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.c.declarators import (
    Declarator,
    has_storage,
    is_const,
    path_of,
    qualified,
    unwrap,
)
from trimmrog.graph.languages.c.expressions import CONSTRUCTOR, DESTRUCTOR
from trimmrog.graph.languages.c.functions import FunctionReader
from trimmrog.graph.languages.c.linkage import LINKED, LOCAL, PROMISED
from trimmrog.graph.languages.syntax import child, code_in
from trimmrog.graph.model import SymbolKind

_BRACED = re.compile(r"\{.*\}", re.DOTALL)
_CHANGEABLE = re.compile(r"\*\s*$")
"""Ends what stands before the name of a pointer that is not `const` itself."""


def _is_class(kind: Expr) -> bool:
    """May it be one of the project's?"""
    return not isinstance(kind.owner if type(kind) is Index else kind, Builtin)


def _is_plain(kind: Expr, declarator: Declarator) -> bool:
    """Is it certain that a variable points to no function?"""
    return not declarator.callback and not _is_class(kind)


class VariableReader(FunctionReader):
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
        if table == PROMISED and self.scope.kind is Kind.FUNCTION:
            return
        if name and name.type == "structured_binding_declarator":
            for at, part in enumerate(code_in(name)):
                held = Member(value, ("first", "second")[at]) if at < 2 else None
                self.define(self.text(part), Binds.VARIABLE, held)
        elif name and name.type != "qualified_identifier":
            if kind:
                value = None if _is_plain(kind, declarator) else handlers.any_function([value])
            elif value and type(value) is not Inline:  # `auto` keeps the pointers that it is given.
                marks = Mark.REFERENCE if declarator.marks % Mark.POINTER else Mark.COPY
                value = Qualified(value, marks + Mark.CONST * is_const(node))
            kind = qualified(kind, node, declarator)
            # Like a parameter, an `extern` variable stands for one that is made elsewhere.
            binds = Binds.PARAMETER if table == PROMISED else Binds.VARIABLE
            self.define(self.text(name), binds, value, kind, table)

    def on_declaration(self, node: Node) -> None:
        declarators = [(d, unwrap(d)) for d in node.children_by_field_name("declarator")]
        local = self.scope.kind is Kind.FUNCTION
        functions = [] if local else [d for _, d in declarators if d.function]
        for each in functions:
            if each.name and each.function:
                self.function(node, path_of(each.name)[-1], each.function, each)
        if functions and len(functions) == len(declarators):
            return
        kind = self.visit_field(node, "type")
        self.visit(child(node, "bitfield_clause"))
        if not declarators and type(kind) is Inline and self.scope.kind is Kind.CLASS:
            inner = node.child_by_field_name("type")
            if inner and inner.type != "enum_specifier" and not inner.child_by_field_name("name"):
                self.scope.bases += (kind,)  # The members of an anonymous union are its holder's.
        for written, declarator in declarators:
            if declarator.name and (local or not declarator.function):
                *owners, name = path_of(declarator.name)
                if owners:  # `int Counter::total = 0;` defines what its class has declared.
                    self.refer(name, self.named(declarator.name)[0])
                with self.inside(owners):
                    self._declared(node, written, declarator, name, kind)

    def _declared(
        self, node: Node, written: Node, declarator: Declarator, name: Node, kind: Expr | None
    ) -> None:
        given = written.child_by_field_name("value") or node.child_by_field_name("value")
        given = given or node.child_by_field_name("default_value")
        plain = not (declarator.marks or declarator.callback)
        args, value = None, None
        self.inner_uses(declarator)
        if declarator.function:
            if (args := self._mistaken_arguments(declarator.function)) is None:
                return
        elif given and given.type in ("argument_list", "initializer_list"):
            args = self.initializers(given, Typed(kind))
            value = handlers.any_function(args) if kind and declarator.marks else None
            if b"=" in self.data[written.start_byte : given.start_byte]:
                args = None
        else:
            value = self.visit(given)
        promised = has_storage(node, "extern") and not given
        if kind and plain and args is not None:
            self.site(name, Call(kind, args))
        if kind and plain and not promised and node.type == "declaration" and _is_class(kind):
            if args is None and not given:
                self.operation(name, CONSTRUCTOR, Typed(kind))
            if self.scope.kind is Kind.FUNCTION:
                self.operation(name, DESTRUCTOR, Typed(kind))
        table = PROMISED if promised else LOCAL if has_storage(node, "static") else LINKED
        self._variable(node, declarator, value, kind, table)
        if (
            self.scope.kind is not Kind.FUNCTION
            and not promised
            and name.type.endswith("identifier")
        ):
            fixed = is_const(node) and (self.in_namespace or has_storage(node, "static"))
            fixed &= not _CHANGEABLE.search(self.header(written, name))
            alone = len(node.children_by_field_name("declarator")) == 1
            header = _BRACED.sub("{}", self.header(node, given)).rstrip("=; \n")
            what: SymbolKind = "variable" if self.in_namespace else "field"
            self.outline_data(
                "constant" if fixed else what, name, node if alone else written, header, table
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
            value, last = self.named(kind)
            if rest and rest.type == "abstract_function_declarator" and depth < MAX_NESTING:
                value = Call(value, self._mistaken_arguments(rest, depth + 1) or ())
                self.site(kind, value)
            else:
                self.refer(last, value)
            args.append(value)
        return tuple(args) if args and not self.is_c else None
