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
    Made,
)
from trimmrog.graph.languages.rust.attributes import allows
from trimmrog.graph.languages.rust.calls import CallReader
from trimmrog.graph.languages.syntax import children

MAX_MACRO_NESTING = 12
"""Macros within macros whose arguments are parsed."""
_STD_MACROS = """assert assert_eq assert_ne dbg debug_assert debug_assert_eq debug_assert_ne eprint
    eprintln format format_args matches panic print println todo unimplemented unreachable vec
    write writeln"""
_STANDARD_MACROS = frozenset(_STD_MACROS.split())
_QUOTING_MACROS = frozenset(["cfg", "parse_quote", "quote", "quote_spanned", "stringify"])


class MacroReader(CallReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._parser = Parser(grammar)
        self.in_rule = False
        """The code being read is the body of a macro."""
        self._padded = bytearray(data + b";")
        self._end = (data.count(b"\n"), len(data) - data.rfind(b"\n") - 1)
        self._macro_depth = 0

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

    def on_macro_invocation(self, node: Node) -> Expr | None:
        name, value = self.word(self.segments(node.children[0])[-1]), None
        made = self.macro_site(node)
        for tokens, _ in self.arguments_of(node):
            with self.as_code(tokens) as root:
                value = self.on_parenthesized_expression(root) if root else None
        if name == "vec":
            return Made("Vec", value.holds if type(value) is Made else ())
        if name in ("ready", "try"):
            return Implicit("try", value)
        return Made("String") if name == "format" else value if name in ("dbg", "pin") else made
