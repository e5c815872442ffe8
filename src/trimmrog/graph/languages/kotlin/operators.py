"""Operators and string templates, which call the methods of their operands."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Made,
    Member,
    Name,
    Text,
    joined,
    without_text,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.kotlin.casts import CastReader
from trimmrog.graph.languages.syntax import child, children, code_in

BOOLEAN = Made("Boolean")
_STRING = Made("String")
_ARITHMETIC = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_TESTS = {"==": "equals", "!=": "equals", **dict.fromkeys(("<", ">", "<=", ">="), "compareTo")}
_UNARY = {"+": "unaryPlus", "-": "unaryMinus", "!": "not", "++": "inc", "--": "dec"}
_POSTFIXED = ("navigation_expression", "call_expression", "index_expression")
_NAME_IN_TEXT = re.compile(rb"(?<![\\$])(\$+)([A-Za-z_]\w*)")
_DOLLARS = re.compile(rb"\$*\Z")
MAX_DOLLARS = 8
"""Dollars before a string's quote that are counted."""


class OperatorReader(CastReader):
    def named(self, node: Node) -> Expr | None:
        """A name or member, without recording a use of it. Any other node is simply read."""
        raise NotImplementedError

    def operate(self, at: Node, owner: Expr | None, method: str, *args: Expr | None) -> Call:
        call = Call(Member(owner, method), args)
        if owner is not None:
            self.implicit(at, call)
        return call

    def on_index_expression(self, node: Node) -> Expr:
        owner, *keys = self.visit_all(node) or (None,)
        return self.operate(child(node, "[") or node, owner, "get", *keys)

    def on_binary_expression(self, node: Node) -> Expr | None:
        mark = node.child_by_field_name("operator") or node
        operator, left = self.field_text(node, "operator"), self.visit_field(node, "left")
        if operator in ("&&", "||", "?:"):
            test, ended = None if operator == "?:" else node.child_by_field_name("left"), self.ended
            right = self.given(test, operator == "&&", node.child_by_field_name("right"))
            self.ended = ended
            self.or_else(right if operator == "?:" and type(left) is Call else None)
            return Either((left, right)) if operator == "?:" else BOOLEAN
        right = self.visit_field(node, "right")
        if operator in _ARITHMETIC:
            result = self.operate(mark, handlers.unjoined(left), _ARITHMETIC[operator], right)
            like = _STRING if without_text(left) == _STRING else result
            return handlers.added(left, right, like) if operator == "+" else result
        if operator in _TESTS and NULL not in (left, right):
            self.operate(mark, left, _TESTS[operator], right)
        return BOOLEAN

    def on_in_expression(self, node: Node) -> Expr:
        item = self.visit_field(node, "left")
        self.operate(node, self.visit_field(node, "right"), "contains", item)
        return BOOLEAN

    def on_range_expression(self, node: Node) -> Expr:
        low, *high = self.visit_all(node) or (None,)
        return self.operate(node, low, "rangeUntil" if child(node, "..<") else "rangeTo", *high)

    def on_unary_expression(self, node: Node) -> Expr | None:
        value, mark, above = self.visit_last(node), child(node, *_UNARY), node.parent
        # The grammar reads `!a.f()` as `(!a).f()`, so an operator must leave its operand's type.
        if mark and not (above and above.type in _POSTFIXED and above.children[0] == node):
            self.operate(mark, value, _UNARY[mark.type])
        return value

    def on_assignment(self, node: Node) -> None:
        left, operator = node.children[0], self.field_text(node, "operator")
        method = _ARITHMETIC.get(operator[:1])
        if left.type == "index_expression":
            owner, *keys = self.visit_all(left) or (None,)
            target: Expr | None = Call(Member(owner, "get"), tuple(keys))
            value = self.visit_field(node, "right")
            self.operate(left, owner, "set", *keys, value)
            if method:
                self.operate(left, owner, "get", *keys)
        else:
            target = self.named(left)
            if isinstance(target, Name | Member):
                self.refer(left.children[-1] if left.children else left, target, How.WRITE)
            value = self.visit_field(node, "right")
        self.expect(value, target)
        for name in (f"{method}Assign", method) if method else ():
            self.operate(left, target, name, value)
        if self.casts:
            self.learn(left, None)

    def on_string_literal(self, node: Node) -> Expr | None:
        start, holes = node.start_byte, children(node, "interpolation")
        values = [(hole, self.visit_last(hole)) for hole in holes]
        spans = [(h.start_byte, h.end_byte, value) for h, value in values]
        before = _DOLLARS.search(self.data, max(start - MAX_DOLLARS, 0), start)
        dollars = len(before[0]) if before else 0
        # The grammar leaves `$name` in the text.
        for found in _NAME_IN_TEXT.finditer(self.data, start, node.end_byte):
            at = found.start(2)
            if len(found[1]) >= dollars and not any(h.start_byte <= at < h.end_byte for h in holes):
                piece = node.descendant_for_byte_range(at, at + 1) or node
                values.append((piece, self.refer(piece, self.name(found[2].decode()))))
                spans.append((at - 1, found.end(), values[-1][1]))
        for piece, value in values:
            self.implicit(piece, Implicit("text", value))
        if values:
            return self._template(node, sorted(spans, key=lambda span: span[0]))
        return self.text_literal("String", "".join(map(self.text, code_in(node))))

    on_multiline_string_literal = on_string_literal

    def _template(self, node: Node, holes: list[tuple[int, int, Expr | None]]) -> Expr | None:
        if node.type != "string_literal":
            return _STRING
        at, parts = node.start_byte + 1, list[Expr | None]()
        for start, end, value in holes:
            parts += [self.text_literal("String", self.chars[at:start]), value]
            at = end
        parts.append(self.text_literal("String", self.chars[at : node.end_byte - 1]))
        return joined([part for part in parts if part != Text("String", "")], _STRING)
