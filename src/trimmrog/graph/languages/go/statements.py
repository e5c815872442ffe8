"""Reading function bodies. A variable's type is fixed where it is declared, so flow is ignored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from trimmrog.graph.facts import Argument, Binds, Call, Either, Expr, Implicit, Kind, Part
from trimmrog.graph.languages.go.expressions import EXPRESSIONS, ExpressionReader, Readers
from trimmrog.graph.languages.go.types import TypeReader, Variables, code_in, named_by


class BodyReader(ExpressionReader):
    def body(self, node: Node, variables: Variables) -> None:
        """Read a function's body inside its scope, once its signature has been read."""
        for name, type_ in variables:
            self.define(name, Binds.PARAMETER, type=type_)
        for statements in code_in(node.child_by_field_name("body")):  # One block holds both.
            self.walk(statements)

    def _closure(self, node: Node) -> Expr:
        function = self.open_with_block(Kind.FUNCTION)
        self.body(node, self.signature(node))
        self.close_with_block()
        return function

    def _block(self, node: Node) -> None:
        self.open_block()
        for child in node.named_children:
            for statement in child.named_children if child.type == "statement_list" else (child,):
                self.walk(statement)
        self.close_block()

    def _if(self, node: Node) -> None:
        """A chain of `else if` is read without recursion."""
        blocks = 0
        branch: Node | None = node
        while branch is not None and branch.type == "if_statement":
            self.open_block()
            blocks += 1
            alternative = branch.child_by_field_name("alternative")
            for child in branch.named_children[: -1 if alternative else None]:
                self.walk(child)
            branch = alternative
        self.walk(branch)
        for _ in range(blocks):
            self.close_block()

    def _stored(self, node: Node) -> None:
        self.walk(node.child_by_field_name("left"))
        self.values(node.child_by_field_name("right"))

    def _passed_on(self, node: Node) -> None:
        for child in node.named_children:
            if child.type == "expression_list":
                self.values(child)
            else:
                self.value(child)

    def _declare_all(self, names: Sequence[Node], values: Sequence[Expr | None]) -> None:
        if len(values) == 1 and len(names) > 1 and type(values[0]) is Call:
            values = [Part(values[0], at) for at in range(len(names))]
        for at, name in enumerate(names):
            text = self.text(name)
            if not self.in_block(text):  # Otherwise `:=` only assigns to it, and its type stays.
                # The `ok` of a comma-ok form has no value.
                self.define(text, Binds.VARIABLE, values[at] if at < len(values) else None)

    def _short_declaration(self, node: Node) -> None:
        values = self.values(node.child_by_field_name("right"))
        self._declare_all(code_in(node.child_by_field_name("left")), values)

    def variables(self, node: Node) -> None:
        """Read a `var` or `const` declaration."""
        specs = code_in(node)
        self.specs(code_in(specs[0]) if specs and specs[0].type == "var_spec_list" else specs)

    def specs(self, specs: Sequence[Node]) -> None:
        type_: Expr | None = None
        values: list[Expr | None] = []
        for spec in specs:
            written = spec.child_by_field_name("value")
            if written or spec.type != "const_spec":  # A bare constant repeats the one above.
                type_ = self.type_of(spec.child_by_field_name("type"))
                values = self.values(written)
            if type_ is None:
                self._declare_all(named_by(spec), values)
            else:
                for name in named_by(spec):
                    self.define(self.text(name), Binds.VARIABLE, type=type_)

    def _declared_left(self, node: Node) -> list[Node]:
        """The variables that a range or a receive declares, rather than assigns to."""
        left = node.child_by_field_name("left")
        if any(child.type == ":=" for child in node.children):
            return code_in(left)
        self.walk(left)
        return []

    def _range(self, node: Node) -> None:
        source = self.walk(node.child_by_field_name("right"))
        # An iterator function gives what its one parameter, `yield`, takes.
        yielding = Call(Argument(Call(source), 0))
        values = [
            Either((Implicit(operation, source), Argument(yielding, at)))
            for at, operation in enumerate(("first", "second"))
        ]
        self._declare_all(self._declared_left(node), values)

    def _receive(self, node: Node) -> None:
        received = self.walk(node.child_by_field_name("right"))
        self._declare_all(self._declared_left(node), [received])

    def _type_switch(self, node: Node) -> None:
        self.open_block()
        self.walk(node.child_by_field_name("initializer"))
        subject = self.walk(node.child_by_field_name("value"))
        aliases = code_in(node.child_by_field_name("alias"))
        for case in node.named_children:
            if case.type not in ("type_case", "default_case"):
                continue
            listed = [child for child in case.children_by_field_name("type") if child.is_named]
            types = [self.type_of(child) for child in listed]
            single = types[0] if len(types) == 1 and self.text(listed[0]) != "nil" else None
            self.open_block()
            for alias in aliases:
                self.define(self.text(alias), Binds.VARIABLE, None if single else subject, single)
            for child in case.named_children:
                if child not in listed:
                    self.walk(child)
            self.close_block()
        self.close_block()

    readers: ClassVar[Readers] = {
        **EXPRESSIONS,
        "func_literal": _closure,
        "block": _block,
        "for_statement": _block,
        "expression_switch_statement": _block,
        "expression_case": _block,
        "communication_case": _block,
        "default_case": _block,
        "if_statement": _if,
        "type_switch_statement": _type_switch,
        "range_clause": _range,
        "receive_statement": _receive,
        "short_var_declaration": _short_declaration,
        "var_declaration": variables,
        "const_declaration": variables,
        "type_declaration": TypeReader.type_declaration,
        "assignment_statement": _stored,
        "return_statement": _passed_on,
        "send_statement": _passed_on,
    }
