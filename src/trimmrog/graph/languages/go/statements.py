"""Reading function bodies. A variable's type is fixed where it is declared."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from trimmrog.graph.facts import (
    Argument,
    Binds,
    Call,
    Either,
    Expr,
    Implicit,
    Index,
    Items,
    Joined,
    Kind,
    Member,
    Name,
    Part,
    Text,
    Typed,
    joined,
)
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.go.expressions import ExpressionReader
from trimmrog.graph.languages.go.types import Variables, named_by
from trimmrog.graph.languages.syntax import code_in

_APPEND = Name("append")
_PLAIN = (Name("error"), Name("bool"), Name("int"))
"""Of a result of these types, nothing is worth knowing."""


class StatementReader(ExpressionReader):
    def body(self, node: Node, variables: Variables) -> None:
        """Read a function's body inside its scope, once its signature has been read."""
        for name, type_ in variables:
            self.define(name, Binds.PARAMETER, type=type_)
        for statements in code_in(node.child_by_field_name("body")):  # One block holds both.
            self.visit(statements)

    def on_func_literal(self, node: Node) -> Expr:
        with self.scope_with_block(Kind.FUNCTION) as function:
            self.body(node, self.signature(node))
        return function

    def on_return_statement(self, node: Node) -> None:
        listed = next(iter(code_in(node)), None)
        values = self.visit_all(listed)
        if not listed or not values or values[0] is None or self.scope.returns in _PLAIN:
            return
        if not values[1:]:
            self.result(values[0])
        elif type(values[0]) not in (Text, Typed) or values[-1] is None:  # Else it has failed.
            self.result(Items(values))

    def on_block(self, node: Node) -> None:
        with self.new_block():
            for child in node.named_children:
                for each in child.named_children if child.type == "statement_list" else (child,):
                    self.visit(each)

    on_for_statement = on_expression_switch_statement = on_block
    on_expression_case = on_communication_case = on_default_case = on_block

    on_if_statement = else_if.block

    def _declare_all(self, names: Sequence[Node], values: Sequence[Expr | None]) -> None:
        if len(values) == 1 and len(names) > 1 and type(values[0]) is Call:
            values = [Part(values[0], at) for at in range(len(names))]
        for at, name in enumerate(names):
            text = self.text(name)
            if not self.in_block(text):  # Otherwise `:=` only assigns to it, and its type stays.
                # The `ok` of a comma-ok form has no value.
                self.define(text, Binds.VARIABLE, values[at] if at < len(values) else None)

    def on_short_var_declaration(self, node: Node) -> None:
        values = self.visit_all(node.child_by_field_name("right"))
        self._declare_all(code_in(node.child_by_field_name("left")), values)

    def on_assignment_statement(self, node: Node) -> None:
        values = self.visit_all(node.child_by_field_name("right"))
        targets = code_in(node.child_by_field_name("left"))
        for at, target in enumerate(targets):
            place = self.visit(target)
            value = values[at] if len(values) == len(targets) else None
            if type(place) is Index:
                self.write(target, place, value)
            elif type(value) is Call and value.callee == _APPEND:
                if added := handlers.any_function(value.args[1:]):
                    self.write(target, Index(place), added)
            else:
                self.write_last(place, value)
                if type(place) is Name and (at == 0 and len(values) == 1):
                    self._reassign(node, place, Part(values[0], 0) if targets[1:] else value)

    def _reassign(self, node: Node, variable: Name, value: Expr | None) -> None:
        """Only strings and objects count: they may be a URL or a router."""
        text, operator = variable.id.partition("'")[0], self.field_text(node, "operator")
        is_text = type(value) is Joined or (type(value) is Text and value.name == "string")
        if operator == "+=" and is_text:
            self.reassign(variable, joined((variable, value), variable), surely=True)
        elif operator == "=" and text != "err" and (is_text or type(value) in (Call, Part, Typed)):
            self.reassign(variable, value, surely=self.in_block(text))

    def on_var_declaration(self, node: Node) -> None:
        """Read a `var` or `const` declaration."""
        specs = code_in(node)
        self.specs(code_in(specs[0]) if specs and specs[0].type == "var_spec_list" else specs)

    on_const_declaration = on_var_declaration

    def specs(self, specs: Sequence[Node]) -> None:
        type_: Expr | None = None
        values: Sequence[Expr | None] = ()
        for spec in specs:
            written = spec.child_by_field_name("value")
            if written or spec.type != "const_spec":  # A bare constant repeats the one above.
                type_ = self.visit_field(spec, "type")
                values = self.visit_all(written)
            if type_ is None:
                self._declare_all(named_by(spec), values)
            else:
                value = values[0] if len(values) == len(named_by(spec)) == 1 else None
                for name in named_by(spec):
                    self.define(self.text(name), Binds.VARIABLE, value, type_)

    def _declared_left(self, node: Node) -> list[Node]:
        """The variables that a range or a receive declares, rather than assigns to."""
        left = node.child_by_field_name("left")
        if any(child.type == ":=" for child in node.children):
            return code_in(left)
        self.visit(left)
        return []

    def on_range_clause(self, node: Node) -> None:
        source = self.visit_field(node, "right")
        if type(source) in (Name, Member):
            self.implicit(node, Call(source))
        # An iterator function gives what its one parameter, `yield`, takes.
        yielding = Call(Argument(Call(source, (None,)), 0), (None, None))
        values = [
            Either((Implicit(operation, source), Argument(yielding, at)))
            for at, operation in enumerate(("first", "second"))
        ]
        self._declare_all(self._declared_left(node), values)

    def on_receive_statement(self, node: Node) -> None:
        received = self.visit_field(node, "right")
        self._declare_all(self._declared_left(node), [received])

    def on_type_switch_statement(self, node: Node) -> None:
        self.open_block()
        self.visit_field(node, "initializer")
        subject = self.visit_field(node, "value")
        aliases = code_in(node.child_by_field_name("alias"))
        for case in node.named_children:
            if case.type not in ("type_case", "default_case"):
                continue
            listed = [child for child in case.children_by_field_name("type") if child.is_named]
            types = [self.visit(child) for child in listed]
            single = types[0] if len(types) == 1 and self.text(listed[0]) != "nil" else None
            self.open_block()
            for alias in aliases:
                self.define(self.text(alias), Binds.VARIABLE, None if single else subject, single)
            for child in case.named_children:
                if child not in listed:
                    self.visit(child)
            self.close_block()
        self.close_block()
