"""Reading attributes as decorators: `#[get("/", rank = 2)]` is `get("/", rank=2)`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, takewhile

from tree_sitter import Node

from trimmrog.graph.facts import Call, Expr, Name
from trimmrog.graph.languages.rust.attributes import Item
from trimmrog.graph.languages.rust.imports import ImportReader
from trimmrog.graph.languages.rust.types import is_type
from trimmrog.graph.languages.syntax import children

_BUILT_IN = "allow cfg cfg_attr cold deny doc expect forbid inline must_use repr warn"
_FOR_THE_COMPILER = frozenset(_BUILT_IN.split())
_IN_PATHS = ("identifier", "crate", "self", "super", "::")


class DecoratorReader(ImportReader):
    def decorators(self, item: Item) -> tuple[Expr | None, ...]:
        attributes = [each for above in item.above for each in children(above, "attribute")]
        return tuple([found for each in attributes if (found := self._decorator(each))])

    def _decorator(self, attribute: Node) -> Expr | None:
        parts = self.segments(attribute.children[0])
        first = self.word(parts[0])
        if first in _FOR_THE_COMPILER:
            return None
        named = self.named(attribute.children[0])
        if parts[1:] or first in self.used:  # Any other is built in, or known to a `derive`.
            self.mention(parts[-1], named)
        tokens = attribute.child_by_field_name("arguments")
        if tokens is None:
            return named
        plain: list[Expr | None] = []
        named_values: list[Expr | None] = []
        keywords: list[str] = []  # One may be given twice.
        inner = [token for token in tokens.children[1:-1] if not token.is_extra]
        for is_comma, group in groupby(inner, key=lambda token: token.type == ","):
            argument = [] if is_comma else list(group)
            if argument[2:] and argument[1].type == "=":
                keywords.append(self.word(argument[0]))
                named_values.append(self._value(argument[2:], is_code=True))
            elif argument:
                plain.append(self._value(argument, is_code=False))
        return Call(named, (*plain, *named_values), tuple(keywords))

    def _value(self, tokens: Sequence[Node], is_code: bool) -> Expr | None:
        """A literal, or the path that an argument begins with. A bare word is a flag."""
        if tokens[0].type.endswith("_literal"):
            return self.visit(tokens[0])
        parts = [t for t in takewhile(lambda t: t.type in _IN_PATHS, tokens) if t.type != "::"]
        words = [self.word(part) for part in parts]
        if not words:
            return None
        for at in range(len(words)):
            found = self.path(words[: at + 1]) if at else Name(words[0])
            if is_type(words[at]) or (is_code and at == len(words) - 1):
                self.mention(parts[at], found)
        return found
