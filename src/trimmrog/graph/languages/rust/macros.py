"""Reading macros, whose bodies and arguments the grammar leaves as bare tokens."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Language, Node, Parser, Range

from trimmrog.graph.facts import (
    Builtin,
    Call,
    Either,
    Expr,
    Implicit,
    Imported,
    Items,
    Made,
)
from trimmrog.graph.languages.rust.attributes import allows
from trimmrog.graph.languages.rust.operators import OperatorReader
from trimmrog.graph.languages.rust.types import code_in
from trimmrog.graph.languages.syntax import children

MAX_MACRO_NESTING = 12
"""Macros within macros whose arguments are parsed."""
_STD_MACROS = """assert assert_eq assert_ne dbg debug_assert debug_assert_eq debug_assert_ne eprint
    eprintln format format_args matches panic print println todo unimplemented unreachable vec
    write writeln"""
_STANDARD_MACROS = frozenset(_STD_MACROS.split())
_FORMATTING = """anyhow bail debug eprint eprintln error eyre format format_args info panic print
    println todo trace unimplemented unreachable warn"""
_FORMAT_AT = {
    **dict.fromkeys(_FORMATTING.split(), 0),
    **dict.fromkeys(("assert", "debug_assert", "ensure", "write", "writeln"), 1),
    **dict.fromkeys(("assert_eq", "assert_ne", "debug_assert_eq", "debug_assert_ne"), 2),
}
"""Where the format string is, among the arguments of the macros that take one."""
_READ_BY_THE_COMPILER = ("env", "option_env")
_QUOTING_MACROS = frozenset(["cfg", "parse_quote", "quote", "quote_spanned", "stringify"])


class MacroReader(OperatorReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._parser = Parser(grammar)
        self.in_rule = False
        """The code being read is the body of a macro."""
        self._grammar = grammar
        self._begin_text(data)
        self._macro_depth = 0

    def _begin_text(self, data: bytes) -> None:
        self._padded = bytearray(data + b";")
        self._end = (data.count(b"\n"), len(data) - data.rfind(b"\n") - 1)

    @contextmanager
    def as_code(self, tokens: Node) -> Iterator[Node | None]:
        """Tokens in brackets, parsed as a tuple, an array or a block, with lines unchanged."""
        if tokens.type != "token_tree" or not tokens.named_child_count:
            yield None
        elif self._macro_depth >= MAX_MACRO_NESTING:
            self.partial = True
            yield None
        else:
            row, column = self._end
            size = len(self.data)
            semicolon = Range((row, column), (row, column + 1), size, size + 1)
            self._parser.included_ranges = [tokens.range, semicolon]
            self._macro_depth += 1
            yield self._parser.parse(self._padded).root_node
            self._macro_depth -= 1

    def arguments_of(self, macro: Node) -> Iterator[tuple[Node, bool]]:
        """A macro's arguments, or each branch of `cfg_if!`, and whether the build leaves it out."""
        tokens, name = macro.children[-1], self.word(self.segments(macro.children[0])[-1])
        if name == "cfg_if":
            open_, condition = True, ""
            for part in children(tokens, "token_tree"):
                if self.data[part.start_byte] == ord("["):
                    condition = self.text(part)
                else:
                    taken = open_ and allows(condition)
                    yield part, not taken
                    open_, condition = open_ and not taken, ""
        elif name not in _QUOTING_MACROS:
            yield tokens, False

    def rules(self, definition: Node) -> None:
        """Read what a macro stands for as the current function's body, one round of each `$()*`."""
        outer, self.in_rule = self.in_rule, True
        for rule in children(definition, "macro_rule"):
            if body := rule.child_by_field_name("right"):
                self._blank_repetitions(body)
                with self.as_code(body) as root, self.new_block():
                    self.result(self.on_parenthesized_expression(root) if root else None)
        self.in_rule = outer

    def _blank_repetitions(self, body: Node) -> None:
        pending = [body]
        while pending:
            node = pending.pop()
            pending += children(node, "token_tree", "token_repetition")
            if node.type == "token_repetition":
                brackets = children(node, "(", ")")
                for at in (
                    *range(node.start_byte, brackets[0].end_byte),
                    *range(brackets[-1].start_byte, node.end_byte),
                ):
                    if self._padded[at] != ord("\n"):
                        self._padded[at] = ord(" ")

    def macro_site(self, node: Node) -> Expr | None:
        """Record the use of a macro, and return its value if it is none of the standard ones."""
        parts = self.segments(node.children[0])
        first, name = self.word(parts[0]), self.word(parts[-1])
        if name in _STANDARD_MACROS:
            return None
        crate = first if parts[1:] else self.used.get(name, "self")
        if crate in self.levels[-1].modules or crate in ("crate", "super"):
            crate = "self"
        found = Imported(f"macros {crate}", f"{name}!")
        self.site(parts[-1], Call(Either((found, Builtin("_macro")))))
        return Call(found)

    def _format(self, root: Node, value: Expr | None, at: int) -> Expr | None:
        inside = [each for statement in code_in(root) for each in code_in(statement)]
        parts = code_in(inside[0]) if inside else []
        values = value.items if type(value) is Items else (value,)
        if at < len(parts) == len(values) and parts[at].type.endswith("string_literal"):
            given = parts[at + 1 :]
            named = {self.word(p.children[0]) for p in given if p.type == "assignment_expression"}
            return self.formatted(parts[at], values[at + 1 :], named)
        return None

    def _matches(self, tokens: Node) -> None:
        """`matches!(value, pattern)` is parsed as the `match` that it stands for."""
        commas = children(tokens, ",")
        if not commas:
            return
        value = self.data[tokens.start_byte + 1 : commas[0].start_byte]
        pattern = self.data[commas[0].end_byte : tokens.end_byte - 1].rstrip().removesuffix(b",")
        code = b"match (%s) {%s\n=> ()}" % (value, pattern)
        outer = self._padded, self._end
        with self.reading(code, self._grammar, self.first_line + tokens.start_point[0]):
            self._begin_text(code)
            self.visit_children(Parser(self._grammar).parse(code).root_node)
        self._padded, self._end = outer

    def on_macro_invocation(self, node: Node) -> Expr | None:
        name, value = self.word(self.segments(node.children[0])[-1]), None
        made = self.macro_site(node)
        for tokens, _ in self.arguments_of(node):
            with self.as_code(tokens) as root:
                if root and name == "matches":
                    self._matches(tokens)
                elif root:
                    value = self.on_parenthesized_expression(root)
                    if name in _FORMAT_AT:
                        value = self._format(root, value, _FORMAT_AT[name])
        if name in _READ_BY_THE_COMPILER:
            given = value.items if type(value) is Items else (value,)
            self.site(node, Call(Either((Builtin(f"{name}!"), Builtin("_macro"))), given))
        if name == "vec":
            return Made("Vec", value.holds if type(value) is Made else ())
        if name in ("ready", "try"):
            return Implicit("try", value)
        return (
            (value or Made("String"))
            if name == "format"
            else value
            if name in ("dbg", "pin")
            else made
        )
