"""What declares local variables: statements, patterns and queries."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import Call, Expr, Implicit, Made, Member, Part, Returned, Typed
from trimmrog.graph.languages import else_if, handlers, syntax
from trimmrog.graph.languages.csharp.expressions import BOOLEAN, operand
from trimmrog.graph.languages.csharp.operators import OperatorReader
from trimmrog.graph.languages.csharp.types import after, code_in, first_in

_SEQUENCE = "IEnumerable`1"


class StatementReader(OperatorReader):
    on_block = on_for_statement = on_catch_clause = handlers.block
    on_if_statement = else_if.statement

    def on_variable_declaration(self, node: Node) -> None:
        type_ = self.visit_type(node.child_by_field_name("type"))
        for declarator in syntax.children(node, "variable_declarator"):
            given = operand(declarator) if syntax.children(declarator, "=") else None
            self.local(name := first_in(declarator), self.value(given, Typed(type_)), type_)
            if name and node.parent and syntax.child(node.parent, "using"):
                self._dispose(node.parent, self.name(self.word(name)))

    def on_using_statement(self, node: Node) -> None:
        with self.new_block():
            for child in node.children:
                if (child.is_named or child.type == "this") and (value := self.visit(child)):
                    self._dispose(node, value)

    def _dispose(self, statement: Node, value: Expr) -> None:
        name = "DisposeAsync" if syntax.child(statement, "await") else "Dispose"
        self.implicit(statement, Call(Member(value, name)))

    def on_labeled_statement(self, node: Node) -> None:
        self.visit(code_in(node)[-1])

    def on_goto_statement(self, node: Node) -> None:
        self.visit(after(node, "case"))

    def on_catch_declaration(self, node: Node) -> None:
        type_ = self.visit_type(node.child_by_field_name("type"))
        self.local(node.child_by_field_name("name"), None, type_)

    def on_foreach_statement(self, node: Node) -> None:
        element = Implicit("iterate", self.visit_field(node, "right"))
        advance = "advance async" if syntax.child(node, "await") else "advance"
        self.implicit(node, Implicit(advance, element.of))
        with self.new_block():
            type_ = self.visit_type(node.child_by_field_name("type"))
            self.local(node.child_by_field_name("left"), element, type_)
            self.visit_field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        self.give(operand(node))

    def on_yield_statement(self, node: Node) -> None:
        self.value(operand(node), Implicit("iterate", Returned()))

    # Patterns

    def on_is_pattern_expression(self, node: Node) -> Expr:
        self._pattern(node.child_by_field_name("pattern"), self.visit_field(node, "expression"))
        return BOOLEAN

    def on_switch_statement(self, node: Node) -> None:
        subject = self.visit_field(node, "value")
        with self.new_block():
            for section in code_in(node.child_by_field_name("body")):
                self._case(section, subject)

    def on_switch_expression(self, node: Node) -> Expr | None:
        subject = self.visit(node.children[0])
        results = []
        for arm in syntax.children(node, "switch_expression_arm"):
            with self.new_block():
                results.append(self._case(arm, subject))
        return next(filter(None, results), None)

    def _case(self, node: Node, subject: Expr | None) -> Expr | None:
        result = None
        for child in code_in(node):
            if child.type.endswith("_pattern"):
                self._pattern(child, subject)
            else:
                result = self.visit(child)
        return result

    def _pattern(self, node: Node | None, subject: Expr | None) -> None:
        if node is None or not self.descend():
            return
        if node.type in ("constant_pattern", "relational_pattern"):
            self.visit(first_in(node))
        elif node.type == "property_pattern_clause":
            for inner in filter(None, map(code_in, code_in(node))):
                member = subject
                for name in self.word(inner[0]).split("."):
                    member = self.refer(inner[0], Member(member, name))
                self._pattern(inner[-1], member)
        elif node.type == "positional_pattern_clause":
            for at, item in enumerate(code_in(node)):
                self._pattern(operand(item), Part(subject, at))
        else:
            type_ = self.visit_type(node.child_by_field_name("type"))
            subject = Typed(type_) if type_ else subject
            each = Implicit("iterate", subject) if node.type == "list_pattern" else subject
            for child in code_in(node):
                if "pattern" in child.type:
                    self._pattern(child, each)
            designation = syntax.child(node, "parenthesized_variable_designation")
            self.local(designation or node.child_by_field_name("name"), subject)
        self.depth -= 1

    # Queries

    def on_query_expression(self, node: Node) -> Expr:
        with self.new_block():
            element: Expr | None = None
            for clause in code_in(node):
                if clause.type in ("from_clause", "join_clause"):
                    self._range(clause)
                elif clause.type == "let_clause":
                    self.local(first_in(clause), self.visit(after(clause, "=")))
                elif clause.type == "select_clause":
                    element = self.visit(operand(clause))
                elif clause.type == "group_clause":
                    element = Made("IGrouping`2", self.visit_all(clause)[::-1])
                elif clause.type == "identifier":  # It follows `into`.
                    self.local(clause, element)
                else:
                    self.visit(clause)
        return Made(_SEQUENCE, (element,))

    def _range(self, clause: Node) -> None:
        source = after(clause, "in")
        if source is None:
            return
        element = Implicit("iterate", self.visit(source))
        before = [child for child in code_in(clause) if child.start_byte < source.start_byte]
        type_ = self.visit_type(clause.child_by_field_name("type"))
        self.local(before[-1] if before else None, element, type_)
        for child in code_in(clause)[len(before) + 1 :]:
            if child.type == "join_into_clause":
                self.local(first_in(child), Made(_SEQUENCE, (element,)))
            else:
                self.visit(child)
