"""Reading operators, loops and format strings, which call the methods of standard traits."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import Call, Expr, Implicit, Joined, Made, Member, Returned, Text, joined
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.rust.calls import STRING, CallReader
from trimmrog.graph.languages.rust.expressions import BOOL
from trimmrog.graph.languages.rust.types import code_in, is_type

_ARITHMETIC = {
    "+": "Add",
    "-": "Sub",
    "*": "Mul",
    "/": "Div",
    "%": "Rem",
    "&": "BitAnd",
    "|": "BitOr",
    "^": "BitXor",
    "<<": "Shl",
    ">>": "Shr",
}
_BINARY = {
    **{sign: f"{trait}::{trait.lower()}" for sign, trait in _ARITHMETIC.items()},
    **{f"{sign}=": f"{trait}Assign::{trait.lower()}_assign" for sign, trait in _ARITHMETIC.items()},
    **dict.fromkeys(("==", "!="), "PartialEq::eq"),
    **dict.fromkeys(("<", ">", "<=", ">="), "PartialOrd::partial_cmp"),
}
_UNARY = {"-": "Neg::neg", "!": "Not::not"}
_PLACEHOLDER = re.compile(r"\{\{|\{(\w*)(?::([^{}]*))?\}")
_WIDTH = re.compile(r"(\w+)\$")


class OperatorReader(CallReader):
    _changed_at = -1
    """The byte where the place begins that is being assigned to, or borrowed for that."""

    def on_binary_expression(self, node: Node) -> Expr | None:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        operator = node.child_by_field_name("operator") or node
        if method := _BINARY.get(operator.type):
            self.performs(operator, left, method, right)
        if operator.type == "+" and type(left) is Joined:
            return joined((*left.parts, right), left.like)
        if type(left) is Text:
            left = Made(left.name)
        return BOOL if operator.type in handlers.TESTS else left

    def on_compound_assignment_expr(self, node: Node) -> None:
        self._changed_at = node.start_byte
        self.on_binary_expression(node)

    def on_assignment_expression(self, node: Node) -> None:
        self._changed_at = node.start_byte
        super().on_assignment_expression(node)

    def on_reference_expression(self, node: Node) -> Expr | None:
        if any(each.type == "mutable_specifier" for each in node.children):
            self._changed_at = node.children[-1].start_byte
        return self.on_parenthesized_expression(node)

    def on_unary_expression(self, node: Node) -> Expr | None:
        value = self.on_parenthesized_expression(node)
        if method := _UNARY.get(node.children[0].type):
            self.performs(node, value, method)
        # One `*` may only undo a reference, which has no type of its own here.
        return Implicit("deref", value) if self.data.startswith(b"**", node.start_byte) else value

    def on_index_expression(self, node: Node) -> Expr | None:
        method = "IndexMut::index_mut" if node.start_byte == self._changed_at else "Index::index"
        parts = code_in(node)
        values = [self.visit(part) for part in parts]
        self.performs(parts[-1], values[0], method, values[-1])
        if parts[-1].type == "range_expression":
            return values[0]
        return Call(Member(values[0], "index"), (values[-1],))

    def on_try_expression(self, node: Node) -> Expr:
        value = self.visit_first(node)
        if value is not None:
            wanted, given = Implicit("error", Returned()), Implicit("error", value)
            self.performs(node.children[-1], wanted, "From::from", given)
        return Implicit("try", value)

    def iterated(self, at: Node, source: Expr | None) -> None:
        self.performs(at, source, "IntoIterator::into_iter")
        self.performs(at, source, "Iterator::next")
        self.performs(at, source and Call(Member(source, "into_iter")), "Iterator::next")

    def formatted(
        self, template: Node, given: Sequence[Expr | None], named: set[str]
    ) -> Expr | None:
        """Record the values and the names that a format string shows, and give its text."""
        text, following = self.text(template), iter(given)
        parts, end = list[Expr | None](), text.find('"') + 1
        for found in _PLACEHOLDER.finditer(text):
            which, style = found[1], found[2] or ""
            if which is None:
                continue
            parts += [self._piece(text[end : found.start()]), None]
            end = found.end()
            if which in named:
                continue
            since = len(self.sites)
            for name in filter(is_type, (which, *_WIDTH.findall(style))):
                self.mention(template, self.name(name))
            if which.isdecimal():
                value = given[int(which[:4])] if int(which[:4]) < len(given) else None
            else:
                value = self.name(which) if which else next(following, None)
            parts[-1] = value
            if not style[-1:].isalpha():
                self.performs(template, value, "Debug::fmt" if "?" in style else "Display::fmt")
            down = text.count("\n", 0, found.start())
            self.sites[since:] = [replace(s, line=s.line + down) for s in self.sites[since:]]
        return joined([*parts, self._piece(text[end : text.rfind('"')])], STRING)

    def _piece(self, text: str) -> Expr:
        return self.text_literal("str", text.replace("{{", "{").replace("}}", "}"))
