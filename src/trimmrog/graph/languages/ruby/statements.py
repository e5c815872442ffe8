"""Control flow, and what its tests prove of a variable."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import Call, Expr, Imported, Items, Member, Typed
from trimmrog.graph.languages.ruby.expressions import ExpressionReader, either, field
from trimmrog.graph.languages.syntax import parts

MAX_TEST_DEPTH = 16
"""Operators of a condition that are looked through."""
_CLASS_TESTS = ("is_a?", "kind_of?", "instance_of?")
_INVERTED = ("unless", "unless_modifier", "until", "until_modifier")


class StatementReader(ExpressionReader):
    def assume(self, test: Node | None, holds: bool, depth: int = 0) -> None:
        if test is None or depth > MAX_TEST_DEPTH or not (inner := parts(test)):
            return
        operator = self.field_text(test, "operator")
        if test.type == "parenthesized_statements" or operator in ("!", "not"):
            self.assume(inner[-1], holds != bool(operator), depth + 1)
        elif operator in (("&&", "and") if holds else ("||", "or")):
            for side in inner:
                self.assume(side, holds, depth + 1)
        elif operator == "===":
            self._tested(inner[-1], inner[:1], holds)
        elif test.type == "test_pattern" and (holds or self.constant_path(inner[-1])):
            self._tested(inner[0], inner[1:], holds)
        elif test.type == "call" and self.field_text(test, "method") in _CLASS_TESTS:
            self._tested(field(test, "receiver"), parts(field(test, "arguments")), holds)

    def _tested(self, subject: Node | None, patterns: list[Node], holds: bool = True) -> None:
        name = self.text(subject) if subject else ""
        if name in self.frame.locals and (classes := self._classes(patterns)):
            self.narrow(name, classes, holds)

    def _classes(self, patterns: list[Node]) -> Expr | None:
        """The classes that patterns ask for, if each asks for one."""
        found: list[Imported] = []
        for node in (waiting := list(patterns)):
            if node.type in ("alternative_pattern", "parenthesized_pattern"):
                waiting += parts(node)
            elif node.type == "as_pattern":
                waiting += parts(node)[:1]
            elif (path := self.constant_path(field(node, "class"))) and not path[-1].isupper():
                found.append(self.constant(path))
            else:
                return None
        return either(found)

    def on_then(self, node: Node) -> Expr | None:
        """Statements in a row, which give the value of the last or of a `rescue`."""
        value, rescued = None, []
        for child in node.named_children:
            if child.type == "rescue":
                self.ended = False
                with self.branches() as branches, branches.path():
                    rescued.append(self.visit(child))
            elif child.is_extra or child.type == "ensure":
                self.visit(child)
            else:
                value = self.visit(child)
        return either([value, *rescued])

    on_else = on_begin = on_body_statement = on_block_body = on_parenthesized_statements = on_then

    def on_rescue(self, node: Node) -> Expr | None:
        classes = self.visit_all(node.child_by_field_name("exceptions"))
        for variable in parts(node.child_by_field_name("variable")):
            self.store(variable, Typed(either(classes) or self.constant(["StandardError"])))
        return self.visit_field(node, "body")

    def on_if(self, node: Node) -> Expr | None:
        values = []
        with self.branches() as branches:
            rest: Node | None = node
            while rest and (rest is node or rest.type == "elsif"):  # A long chain is a deep tree.
                part = rest.child_by_field_name
                self.visit(test := part("condition"))
                holds = rest.type not in _INVERTED
                with branches.path():
                    self.assume(test, holds)
                    values.append(self.visit(part("consequence") or part("body")))
                self.assume(test, not holds)
                rest = part("alternative")
            return either([*values, self.visit(rest)])

    on_unless = on_conditional = on_if_modifier = on_unless_modifier = on_if
    on_while = on_until = on_while_modifier = on_until_modifier = on_if

    def on_for(self, node: Node) -> None:
        values = self.visit_all(node.child_by_field_name("value"))
        self.operate(field(node, "value"), either(values), "each")
        with self.branches() as branches, branches.path():
            self.store(field(node, "pattern"), Call(Member(either(values), "first")))
            self.visit_field(node, "body")

    def on_case(self, node: Node) -> Expr | None:
        subject = node.child_by_field_name("value")
        self.visit(subject)
        values = []
        with self.branches() as branches:
            for clause in node.named_children:
                if clause != subject:
                    with branches.path():
                        values.append(self._clause(clause, subject))
        return either(values)

    on_case_match = on_case

    def _clause(self, clause: Node, subject: Node | None) -> Expr | None:
        if clause.type == "in_clause":
            self._pattern(clause.child_by_field_name("pattern"))
            self._tested(subject, clause.children_by_field_name("pattern"))
            self.visit_field(clause, "guard")
        elif clause.type == "when":
            tests = [n for each in clause.children_by_field_name("pattern") for n in parts(each)]
            for test in tests:
                self.visit(test)
            self._tested(subject, tests)
            if subject is None and len(tests) == 1:
                self.assume(tests[0], True)
        else:
            return self.visit(clause)
        return self.visit_field(clause, "body")

    def on_match_pattern(self, node: Node) -> None:
        self.visit_field(node, "value")
        self._pattern(node.child_by_field_name("pattern"))

    on_test_pattern = on_match_pattern

    def _pattern(self, pattern: Node | None) -> None:
        waiting = [pattern] if pattern else []
        while waiting:
            node = waiting.pop()
            if node.type == "identifier":
                self.local(self.text(node), None)
            elif node.type == "as_pattern" and (classes := self._classes([node])):
                self.local(self.text(field(node, "name")), Typed(classes))
                waiting += parts(node)[:1]
            elif node.type == "keyword_pattern" and not node.child_by_field_name("value"):
                self.local(self.text(field(node, "key")), None)
            elif node.type.endswith(("_pattern", "_parameter")):
                waiting += parts(node)
            else:
                self.visit(node)

    def on_return(self, node: Node) -> None:
        values = [self.visit(child) for args in parts(node) for child in parts(args)]
        if values and self.key == self.frame.key:
            self.result(Items(tuple(values)) if len(values) > 1 else values[0])
        self.ended = True
