"""Expressions and control flow."""

from __future__ import annotations

import re
from functools import partial

from tree_sitter import Language, Node

from trimmrog.graph import facts
from trimmrog.graph.facts import (
    NULL,
    TRAILING,
    Binds,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Inline,
    Kind,
    Made,
    Member,
    Name,
    Param,
    Parameter,
    Returned,
    Super,
    This,
    Typed,
    last_name,
)
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.java import packages
from trimmrog.graph.languages.kotlin.casts import THIS
from trimmrog.graph.languages.kotlin.grammar import after, is_stray_annotation
from trimmrog.graph.languages.kotlin.operators import BOOLEAN, OperatorReader
from trimmrog.graph.languages.kotlin.types import TYPES, qualified
from trimmrog.graph.languages.syntax import child, children, code_in

VARIABLES = ("variable_declaration", "multi_variable_declaration")
_QUALIFIED = re.compile(rb"(?:[a-z]\w*\.)+\w+")
_ROOTS = (*packages.REVERSED_DOMAINS, "java", "javax", "kotlin", "kotlinx", "android", "androidx")
"""First words of packages, by which `com.shop.pay` is told from a variable's `order.card.pay`."""
_CONSTANTS: dict[str, Expr] = {"null": NULL, "true": BOOLEAN, "false": BOOLEAN}
_ASSERTIONS = ("require", "check", "assertTrue")
"""Standard functions that return only if their first argument is true."""


def _made_by(callee: Expr | None) -> Expr | None:
    """The object whose properties a call's named arguments set, if it constructs or copies one."""
    if last_name(callee) == "copy":
        return callee.owner if type(callee) is Member else This()
    is_class = type(callee) is Inline or last_name(callee)[:1].isupper()
    return Typed(callee) if is_class else None


class ExpressionReader(OperatorReader):
    on_number_literal = handlers.by_suffix(Made("_Whole"), l=Made("Long"))
    on_float_literal = handlers.by_suffix(Made("Double"), f=Made("Float"))
    on_character_literal = handlers.constant(Made("Char"))
    on_is_expression = handlers.giving(BOOLEAN)
    on_parenthesized_expression = on_annotated_lambda = OperatorReader.visit_last
    on_spread_expression = on_annotated_expression = OperatorReader.visit_last
    on_labeled_expression = OperatorReader.visit_last

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.labels: dict[str, Expr | None] = {}
        """What `this@label` means."""
        self.strays: list[Node] = []
        """The annotations that were read as statements, and belong to what follows."""
        self.roots = set(_ROOTS)
        """With those of the file's own package and imports."""
        self._bodies: set[int] = set()
        """The statements that were read as the body of the loop before them."""

    def on_identifier(self, node: Node) -> Expr | None:
        word = self.word(node)
        if word in ("break", "continue"):
            self.ended = True
            return NULL
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        name = self.name(word)
        if name.id == word:
            self.site(node, name)
        return self.cast(node, name)

    def on_as_expression(self, node: Node) -> Expr:
        self.visit_field(node, "left")
        type_ = self.visit_field(node, "right")
        if child(node, "as"):
            self.learn(node.children[0], type_)
        return Typed(type_)

    def on_this_expression(self, node: Node) -> Expr | None:
        label = child(node, "identifier")
        if not label:
            return self.cast(node, This())
        if self.word(label)[:1].isupper():
            self.mention(label, Name(self.word(label)))
        return self.labels.get(self.word(label))

    def on_super_expression(self, node: Node) -> Expr:
        return Typed(base) if (base := self.type_in(node)) else Super()

    def named(self, node: Node) -> Expr | None:
        if node.type == "identifier":
            return self.name(self.word(node))
        nodes = code_in(node)
        if node.type != "navigation_expression" or len(nodes) < 2:
            return self.visit(node)
        if _QUALIFIED.fullmatch(self.data, node.start_byte, node.end_byte):
            first, *_, last = words = self.text(node).split(".")
            is_class, is_long = last[0].isupper(), len(words) > 2
            is_root = first in self.roots
            if self.name(first).id == first and is_class + is_long + is_root >= 2:
                return qualified(words)
        return Member(self.visit(nodes[0]), self.word(nodes[-1]))

    def on_navigation_expression(self, node: Node) -> Expr | None:
        if len(code_in(node)) < 2:
            return self.visit_last(node)
        found = self.named(node)
        if type(found) is Member and child(node, "::"):
            return self._reference(node.children[-1], found)
        return self.cast(node, self.refer(node.children[-1], found))

    def _reference(self, name: Node, member: Member) -> Expr:
        """`A::b`, which may be a property or a method."""
        if member.name == "class":
            return Made("KClass", (Typed(member.owner),))
        self.site(name, member)
        return self.refer(name, Member(member.owner, member.name, method=True))

    def on_callable_reference(self, node: Node) -> Expr | None:
        owner, name = self.type_in(node), child(node, "identifier")
        if not name:
            return None
        if owner:
            return self._reference(name, Member(owner, self.word(name)))
        method = Member(This(), self.word(name), method=True)
        return Either((self.refer(name, Name(method.name)), self.refer(name, method)))

    def on_call_expression(self, node: Node) -> Expr | None:
        head, trailing = node.children[0], child(node, "annotated_lambda")
        if trailing and head.type == "call_expression" and not child(head, "annotated_lambda"):
            node, head = head, head.children[0]
        # The grammar also takes a prefix operator to be part of a callee.
        while head.type == "unary_expression" and not head.children[0].is_named and code_in(head):
            head = code_in(head)[-1]
        callee = self.named(head)
        if head.type == "navigation_expression":
            head = head.children[-1]
        listed = child(node, "value_arguments")
        call = self.call(head, callee, listed, trailing, self.type_arguments(node))
        if type(callee) is Name and callee.id in _ASSERTIONS:
            self.assume(next(iter(code_in(child(listed, "value_argument"))), None), True)
        return call

    def call(
        self,
        at: Node,
        callee: Expr | None,
        listed: Node | None,
        trailing: Node | None = None,
        types: tuple[Expr | None, ...] = (),
    ) -> Call:
        args, names = self.arguments(listed)
        keywords = list(map(self.word, names))
        spread = any(child(each, "spread_expression") for each in code_in(listed))
        made = _made_by(callee)
        for name in names if made else ():
            self.refer(name, Member(made, self.word(name)), How.KEYWORD)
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

    def on_collection_literal(self, node: Node) -> Expr:
        return facts.listed("Array", self.visit_all(node))

    # Lambdas and variables

    def variable(self, node: Node, value: Expr | None, kind: Binds = Binds.VARIABLE) -> None:
        for at, each in enumerate(children(node, "variable_declaration"), 1):
            self.variable(each, self.operate(each, value, f"component{at}"))
        if name := child(node, "identifier"):
            type_ = self.type_in(node)
            self.expect(value, Typed(type_))
            self.local(self.word(name), value, type_, kind)

    def on_lambda_literal(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            listed = child(node, "lambda_parameters")
            for at, each in enumerate(children(listed, *VARIABLES)):
                self.variable(each, Parameter(at), Binds.PARAMETER)
                self.scope.params += (Param(""),)
            if not child(node, "->"):
                # A lambda that is passed nothing, as that of `apply` is, sees the `it` around it.
                outer = self.name("it")
                passed = Parameter(0)
                self.local("it", passed if outer.id == "it" else self._it(node, outer), None)
                self.scope.params = (Param("", rest=True),)
            self.result(self.statements([each for each in code_in(node) if each != listed]))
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

    def statements(self, nodes: list[Node]) -> Expr | None:
        """Read statements in turn, and return the value of the last."""
        casts, value = self.casts, None
        for at, node in enumerate(nodes, 1):
            if node.id in self._bodies:
                continue
            if is_stray_annotation(node, self.data):
                self.strays.append(node)
                continue
            value = self.visit(node)
            self.take_strays()
            if self.casts.get(THIS) and nodes[at:] and self.descend():
                value = self.with_cast_receiver(partial(self.statements, nodes[at:]))
                self.depth -= 1
                break
        self.casts = casts
        return value

    def take_strays(self) -> tuple[Expr | None, ...]:
        strays, self.strays = self.strays, []
        return tuple(map(self.on_annotation, strays))

    def on_block(self, node: Node) -> Expr | None:
        with self.new_block():
            return self.statements(code_in(node))

    def on_if_expression(self, node: Node) -> Expr:
        before, values, onward = self.casts, [], []
        for link, _ in else_if.chain(node):
            condition, then = link.child_by_field_name("condition"), after(link, ")")
            otherwise = after(link, "else")
            self.visit(condition)
            values.append(self.given(condition, True, then if then != otherwise else None))
            if not self.ended:
                onward.append(self.assuming(condition, True))
            self.assume(condition, False)
        values.append(self.given(None, True, otherwise))
        if not self.ended:
            onward.append(self.casts)
        self.casts, self.ended = onward[0] if len(onward) == 1 else before, not onward
        return Either(tuple(values))

    def on_when_expression(self, node: Node) -> Expr:
        casts, subject, values = self.casts, None, []
        with self.new_block():
            if (header := child(node, "when_subject")) and (nodes := code_in(header)):
                value, subject = self.visit(nodes[-1]), nodes[-1]
                if declared := child(header, *VARIABLES):
                    self.variable(declared, value)
                    subject = child(declared, "identifier")
            for entry in children(node, "when_entry"):
                values.append(self._when_entry(entry, subject))
        self.casts, self.ended = casts, False
        return Either(tuple(values))

    def _when_entry(self, entry: Node, subject: Node | None) -> Expr | None:
        """Read one branch, and go on as if it was not taken."""
        casts, tests = self.casts, entry.children_by_field_name("condition")
        guarded = len(tests) == 2 and b"," not in self.data[tests[0].end_byte : tests[1].start_byte]
        guard = tests.pop() if guarded else None
        for test in tests:
            self.visit(test)
        only = tests[0] if len(tests) == 1 else None
        self._matched(only, subject, True)
        self.given(None, True, guard)
        value = self.given(guard, True, after(entry, "->"))
        self.casts = casts
        self._matched(None if guard else only, subject, False)
        return value

    def _matched(self, test: Node | None, subject: Node | None, holds: bool) -> None:
        if not subject:
            self.assume(test, holds)
        elif test and child(test, "is" if holds else "!is"):
            self.learn(subject, self.tested(test))

    def _loop_body(self, node: Node) -> Node | None:
        """The grammar takes a body on the next line, with no braces, for the next statement."""
        body, following = after(node, ")"), node.next_named_sibling
        while following and following.is_extra:
            following = following.next_named_sibling
        if body or not following or self.data.startswith(b";", node.end_byte):
            return body
        self._bodies.add(following.id)
        return following

    def on_while_statement(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        self.given(condition, True, self._loop_body(node))
        self.ended = False

    def on_do_while_statement(self, node: Node) -> None:
        with self.new_block():  # The condition sees the body's variables.
            for each in code_in(node):
                self.statements(code_in(each) if each.type == "block" else [each])
        self.ended = False

    def on_for_statement(self, node: Node) -> None:
        source = self.visit(after(node, "in"))
        self.implicit(node, Implicit("iterate", source))
        with self.new_block():
            if declared := child(node, *VARIABLES):
                self.variable(declared, Implicit("iterate", source))
            self.given(None, True, self._loop_body(node))
        self.ended = False

    def on_try_expression(self, node: Node) -> Expr:
        values, ended = [], True
        for each in code_in(node):
            value = self.given(None, True, each)
            if each.type != "finally_block":
                values.append(value)
                ended &= self.ended
        self.ended = ended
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
                self.expect(value := self.visit(each), Returned())
                handlers.returned(self, each, value)
        self.ended = True
        return NULL

    on_throw_expression = on_return_expression
