"""Expressions and control flow."""

from __future__ import annotations

import re

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    NULL,
    TRAILING,
    Binds,
    Call,
    Either,
    Expr,
    Implicit,
    Index,
    Kind,
    Made,
    Member,
    Name,
    Parameter,
    Returned,
    Super,
    This,
    Typed,
)
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.kotlin.grammar import after
from trimmrog.graph.languages.kotlin.types import TYPES, TypeReader, qualified
from trimmrog.graph.languages.syntax import child, children, code_in

VARIABLES = ("variable_declaration", "multi_variable_declaration")
_QUALIFIED = re.compile(rb"(?:[a-z]\w*\.){2,}[A-Z]\w*")
_BOOLEAN = Made("Boolean")
_CONSTANTS: dict[str, Expr] = {"null": NULL, "true": _BOOLEAN, "false": _BOOLEAN}
_ARITHMETIC = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
MAX_TESTS = 32
"""Parts of one condition that are searched for smart casts."""


class ExpressionReader(TypeReader):
    on_string_literal = on_multiline_string_literal = handlers.giving(Made("String"))
    on_number_literal = handlers.by_suffix(Made("Int"), l=Made("Long"))
    on_float_literal = handlers.by_suffix(Made("Double"), f=Made("Float"))
    on_character_literal = handlers.constant(Made("Char"))
    on_as_expression = handlers.cast("left", "right")
    on_is_expression = on_in_expression = handlers.giving(_BOOLEAN)
    on_while_statement = on_do_while_statement = handlers.loop
    on_parenthesized_expression = on_annotated_lambda = TypeReader.visit_last
    on_spread_expression = on_annotated_expression = TypeReader.visit_last
    on_labeled_expression = TypeReader.visit_last
    # The grammar reads `!a.f()` as `(!a).f()`, so an operator must leave its operand's type.
    on_unary_expression = TypeReader.visit_last

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.labels: dict[str, Expr | None] = {}
        """What `this@label` means."""

    def on_identifier(self, node: Node) -> Expr | None:
        word = self.word(node)
        if word in ("break", "continue"):
            self.ended = True
            return NULL
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        name = self.name(word)
        if name.id == word and word[:1].isupper():
            self.site(node, name)
        return name

    def on_this_expression(self, node: Node) -> Expr | None:
        label = child(node, "identifier")
        return self.labels.get(self.word(label)) if label else This()

    def on_super_expression(self, node: Node) -> Expr:
        return Typed(base) if (base := self.type_in(node)) else Super()

    def on_navigation_expression(self, node: Node) -> Expr | None:
        nodes = code_in(node)
        if len(nodes) < 2:
            return self.visit_last(node)
        if _QUALIFIED.fullmatch(self.data, node.start_byte, node.end_byte):
            self.site(node, found := qualified(self.text(node).split(".")))
            return found
        member = Member(self.visit(nodes[0]), self.word(nodes[-1]))
        if child(node, "::"):
            if member.name == "class":
                return Made("KClass")
            self.site(nodes[-1], member)
        return member

    def on_callable_reference(self, node: Node) -> Expr | None:
        owner, name = self.type_in(node), child(node, "identifier")
        if not name:
            return None
        found = Member(owner, self.word(name)) if owner else Name(self.word(name))
        self.site(name, found)
        return found

    def on_call_expression(self, node: Node) -> Expr | None:
        head, trailing = node.children[0], child(node, "annotated_lambda")
        if trailing and head.type == "call_expression" and not child(head, "annotated_lambda"):
            node, head = head, head.children[0]
        # The grammar also takes a prefix operator to be part of a callee.
        while head.type == "unary_expression" and not head.children[0].is_named and code_in(head):
            head = code_in(head)[-1]
        callee: Expr | None
        if head.type == "identifier":
            callee = self.name(self.word(head))
            if callee.id not in self.callables:
                callee = Name(self.word(head))
        else:
            callee = self.visit(head)
            if head.type == "navigation_expression":
                head = head.children[-1]
        listed = child(node, "value_arguments")
        return self.call(head, callee, listed, trailing, self.type_arguments(node))

    def call(
        self,
        at: Node,
        callee: Expr | None,
        listed: Node | None,
        trailing: Node | None = None,
        types: tuple[Expr | None, ...] = (),
    ) -> Call:
        args, keywords, spread = [], [], False
        for argument in children(listed, "value_argument"):
            if nodes := code_in(argument):
                spread = spread or nodes[-1].type == "spread_expression"
                args.append(self.visit(nodes[-1]))
                if child(argument, "="):
                    keywords.append(self.word(nodes[0]))
                else:
                    keywords.clear()  # Only names in their own position may come before this.
        if trailing:
            args.append(self.visit(trailing))
            keywords.append(TRAILING)
        return self.call_site(at, Call(callee, tuple(args), tuple(keywords), types, spread))

    def on_infix_expression(self, node: Node) -> Expr | None:
        nodes = code_in(node)
        if len(nodes) != 3:
            return self.visit_last(node)
        callee = Member(self.visit(nodes[0]), self.word(nodes[1]))
        return self.call_site(nodes[1], Call(callee, (self.visit(nodes[2]),)))

    def on_index_expression(self, node: Node) -> Expr:
        return Index(self.visit_first(node))

    def on_binary_expression(self, node: Node) -> Expr | None:
        operator = self.field_text(node, "operator")
        left = self.visit_field(node, "left")
        if operator in ("&&", "||", "?:"):
            with self.branches() as branches, branches.path():
                if operator != "?:":
                    self.assume(node.child_by_field_name("left"), operator == "&&")
                right = self.visit_field(node, "right")
            return Either((left, right)) if operator == "?:" else _BOOLEAN
        right = self.visit_field(node, "right")
        if operator in _ARITHMETIC:
            return Call(Member(left, _ARITHMETIC[operator]), (right,))
        return _BOOLEAN

    def assume(self, condition: Node | None, holds: bool) -> None:
        """Apply the smart casts that follow from a condition's being true, or false."""
        pending = [condition] if condition else []
        for _ in range(MAX_TESTS):
            if not pending:
                return
            node = pending.pop()
            if node.type == "parenthesized_expression" or child(node, "&&" if holds else "||"):
                pending += code_in(node)
            elif node.type == "is_expression" and child(node, "is" if holds else "!is"):
                subject = node.children[0]
                if subject.type == "identifier":
                    self.narrow(self.word(subject), self.type_in(node))

    # Lambdas and variables

    def variable(self, node: Node, value: Expr | None, kind: Binds = Binds.VARIABLE) -> None:
        for at, each in enumerate(children(node, "variable_declaration"), 1):
            self.variable(each, Call(Member(value, f"component{at}")))
        if name := child(node, "identifier"):
            type_ = self.type_in(node)
            self.expect(value, Typed(type_))
            self.local(self.word(name), value, type_, kind)

    def on_lambda_literal(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            listed = child(node, "lambda_parameters")
            for at, each in enumerate(children(listed, *VARIABLES)):
                self.variable(each, Parameter(at), Binds.PARAMETER)
            if not child(node, "->"):
                # A lambda that is passed nothing, as that of `apply` is, sees the `it` around it.
                outer = self.name("it")
                passed = Parameter(0)
                self.local("it", passed if outer.id == "it" else self._it(node, outer), None)
            value = None
            for each in code_in(node):
                if each != listed:
                    value = self.visit(each)
            self.result(value)
        return function

    def _it(self, node: Node, outer: Name) -> Expr:
        call = node.parent.parent if node.parent else None
        head = call.children[0] if call else None
        if head and head.type == "call_expression":
            head = head.children[0]
        if head and head.type == "navigation_expression":
            head = head.children[-1]
        return outer if head and self.text(head) in ("apply", "run", "with") else Parameter(0)

    # Control flow

    def on_block(self, node: Node) -> Expr | None:
        with self.new_block():
            return self.visit_last(node)

    def on_assignment(self, node: Node) -> None:
        target = self.visit_field(node, "left")
        self.expect(self.visit_field(node, "right"), target)

    def on_if_expression(self, node: Node) -> Expr:
        values = []
        with self.branches() as branches:
            for link, _ in else_if.chain(node):
                condition, then = link.child_by_field_name("condition"), after(link, ")")
                otherwise = after(link, "else")
                self.visit(condition)
                values.append(self.arm(branches, condition, then if then != otherwise else None))
            return Either((*values, self.visit(otherwise)))

    def on_when_expression(self, node: Node) -> Expr:
        with self.new_block():
            subject = None
            if (header := child(node, "when_subject")) and (nodes := code_in(header)):
                value = self.visit(nodes[-1])
                if declared := child(header, *VARIABLES):
                    self.variable(declared, value)
                subject = child(declared or header, "identifier")
            values = []
            with self.branches() as branches:
                for entry in children(node, "when_entry"):
                    with branches.path():
                        tests = entry.children_by_field_name("condition")
                        for test in tests:
                            self.visit(test)
                        if len(tests) == 1 and subject and tests[0].children[:1]:
                            if tests[0].children[0].type == "is":
                                self.narrow(self.word(subject), self.type_in(tests[0]))
                        elif len(tests) == 1:
                            self.assume(tests[0], True)
                        values.append(self.visit(after(entry, "->")))
        return Either(tuple(values))

    def on_for_statement(self, node: Node) -> None:
        source = self.visit(after(node, "in"))
        with self.new_block():
            if declared := child(node, *VARIABLES):
                self.variable(declared, Implicit("iterate", source))
            with self.branches() as branches, branches.path():
                self.visit(after(node, ")"))

    def on_try_expression(self, node: Node) -> Expr:
        values = []
        with self.branches() as branches:
            for each in code_in(node):
                with branches.path():
                    value = self.visit(each)
                    values.append(None if each.type == "finally_block" else value)
        return Either(tuple(values))

    def on_catch_block(self, node: Node) -> Expr | None:
        with self.new_block():
            if name := child(node, "identifier"):
                self.local(self.word(name), None, self.visit(child(node, *TYPES)))
            return self.visit(child(node, "block"))

    def on_return_expression(self, node: Node) -> Expr:
        label = node.child_by_field_name("label")
        for each in code_in(node):
            if each != label:
                self.expect(self.visit(each), Returned())
        self.ended = True
        return NULL

    on_throw_expression = on_return_expression
