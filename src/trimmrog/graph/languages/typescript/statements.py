"""Control flow."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import TOP, Binds, Expr, Implicit, Made
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.expressions import ExpressionReader
from trimmrog.graph.languages.typescript.reader import first, unwrapped

_STARTS = (b"require.main", b"import.meta.main", b"!module.parent")


def _breaks(case: Node) -> bool:
    while case.type in ("switch_case", "switch_default", "statement_block") and parts(case):
        case = parts(case)[-1]
    return case.type == "break_statement"


class StatementReader(ExpressionReader):
    def on_statement_block(self, node: Node) -> None:
        with self.new_block():
            self.statements(node, inner=True)

    def on_if_statement(self, node: Node) -> None:
        with self.branches() as branches:
            rest: Node | None = node
            while rest and rest.type == "if_statement":  # A long `else if` chain is a deep tree.
                condition = rest.child_by_field_name("condition")
                self.visit(condition)
                if (
                    condition
                    and self.key == TOP
                    and any(s in (condition.text or b"") for s in _STARTS)
                ):
                    self.entry_points.append(TOP)
                self.arm(branches, condition, rest.child_by_field_name("consequence"))
                otherwise = rest.child_by_field_name("alternative")
                rest = first(otherwise) if otherwise else None
            self.visit(rest)

    def _perhaps(self, node: Node | None) -> None:
        """Read code that may not run, or not to its end."""
        with self.branches() as branches, branches.path():
            self.visit(node)
            self.ended = False

    def on_for_statement(self, node: Node) -> None:
        with self.new_block():
            start = node.child_by_field_name("initializer")
            for declarator in parts(start) if start and start.type == "lexical_declaration" else ():
                for name in self.names_in(declarator.child_by_field_name("name")):
                    self.declare(name)
            body = node.child_by_field_name("body")
            for child in node.named_children:
                if child == body:
                    self._perhaps(child)
                else:
                    self.visit(child)

    on_while_statement = on_do_statement = on_for_statement

    def on_for_in_statement(self, node: Node) -> None:
        pattern, kind = node.child_by_field_name("left"), node.child_by_field_name("kind")
        operator = node.child_by_field_name("operator")
        element: Expr = Made("String")
        if operator and operator.type == "in":
            self.visit_field(node, "right")
        else:
            element = self.iterate(node.child_by_field_name("right"))
        if any(child.type == "await" for child in node.children):
            element = Implicit("await", element)
        with self.new_block():
            for name in self.names_in(pattern) if kind else ():
                (self.declare_var if kind and kind.type == "var" else self.declare)(name)
            self.bind_pattern(pattern, element, Binds.VARIABLE if kind else None)
            self._perhaps(node.child_by_field_name("body"))

    def on_switch_body(self, node: Node) -> None:
        subject = node.parent and node.parent.child_by_field_name("value")
        tested, falls_in = subject and unwrapped(subject), False
        with self.branches() as branches:
            for case in parts(node):
                label = case.child_by_field_name("value")
                literal = label and self.tag_value(label)
                with branches.path():
                    self.narrow_by_tag(tested, None if falls_in else literal, True)
                    self.on_statement_block(case)
                    falls_in = not self.ended and not _breaks(case)

    def on_try_statement(self, node: Node) -> None:
        with self.branches() as branches:
            self.visit_field(node, "body")
            if handler := node.child_by_field_name("handler"):
                with branches.path():
                    self._catch(handler)
        ended, self.ended = self.ended, False
        self.visit_field(node, "finalizer")
        self.ended |= ended

    def _catch(self, node: Node) -> None:
        with self.new_block():
            pattern = node.child_by_field_name("parameter")
            for name in self.names_in(pattern):
                self.declare(name)
            self.bind_pattern(pattern, None, Binds.VARIABLE)
            self.visit_field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        if node.type == "return_statement":
            self.give_back(first(node))
        else:
            self.visit(first(node))
        self.ended = True

    on_throw_statement = on_continue_statement = on_return_statement
