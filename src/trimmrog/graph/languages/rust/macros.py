"""Reading the uses of macros, whose arguments the grammar leaves as bare tokens."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Language, Node, Parser, Range

from trimmrog.graph.facts import (
    Builtin,
    Call,
    Either,
    Expr,
    Imported,
    Made,
)
from trimmrog.graph.languages.rust.expressions import ExpressionReader

MAX_MACRO_NESTING = 12
"""Macros within macros whose arguments are parsed."""
_STD_MACROS = """assert assert_eq assert_ne dbg debug_assert debug_assert_eq debug_assert_ne eprint
    eprintln format format_args matches panic print println todo unimplemented unreachable vec
    write writeln"""
_STANDARD_MACROS = frozenset(_STD_MACROS.split())
_QUOTING_MACROS = frozenset(["cfg", "parse_quote", "quote", "quote_spanned", "stringify"])


class MacroReader(ExpressionReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._parser = Parser(grammar)
        self._padded = data + b";"
        self._end = (data.count(b"\n"), len(data) - data.rfind(b"\n") - 1)
        self._macro_depth = 0

    @contextmanager
    def arguments_of(self, macro: Node) -> Iterator[Node | None]:
        """A macro's arguments parsed as code: a tuple, an array or a block, lines unchanged."""
        tokens, name = macro.children[-1], self.word(self.segments(macro.children[0])[-1])
        if name in _QUOTING_MACROS or tokens.type != "token_tree" or not tokens.named_child_count:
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

    def macro_site(self, node: Node) -> str:
        """Record the use of a macro, and return its name."""
        parts = self.segments(node.children[0])
        first, name = self.word(parts[0]), self.word(parts[-1])
        if name not in _STANDARD_MACROS:
            crate = first if parts[1:] else self.used.get(name, "self")
            if crate in self.levels[-1].modules or crate in ("crate", "super"):
                crate = "self"
            found = Imported(f"macros {crate}", f"{name}!")
            self.site(parts[-1], Call(Either((found, Builtin("_macro")))))
        return name

    def on_macro_invocation(self, node: Node) -> Expr | None:
        name = self.macro_site(node)
        with self.arguments_of(node) as root:
            value = self.on_parenthesized_expression(root) if root else None
        if name == "vec":
            return Made("Vec", value.holds if type(value) is Made else ())
        return Made("String") if name == "format" else value if name == "dbg" else None
