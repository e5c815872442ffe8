"""Smart casts: what a test has proved of a variable, of `this` or of a property such as `a.b`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import islice

from tree_sitter import Language, Node

from trimmrog.graph.facts import RECEIVER, Call, Expr, Kind, Narrowed, This
from trimmrog.graph.languages.kotlin.types import TypeReader
from trimmrog.graph.languages.syntax import child, code_in

MAX_TESTS = 32
"""Parts of one condition that are searched for smart casts."""

Path = tuple[str, ...]
"""A chain of names, as `("order", "card")` for `order.card`. Empty for any other expression."""
Casts = Mapping[Path, Expr | None]
THIS: Path = (RECEIVER,)


class CastReader(TypeReader):
    """A cast holds inside lambdas too, so it is written into each use instead of being bound."""

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.casts: Casts = {}
        """The type that each path is known to have in the code being read."""

    def path(self, node: Node) -> Path:
        names: Path = ()
        while node.type == "navigation_expression":
            node, names = node.children[0], (self.word(node.children[-1]), *names)
        if node.type == "identifier":
            return (self.name(self.word(node)).id, *names)
        return names or THIS if self.text(node) == RECEIVER else ()

    def cast(self, node: Node, value: Expr | None) -> Expr | None:
        """The value of a node, with what is known of it here."""
        type_ = self.casts.get(self.path(node)) if self.casts else None
        return Narrowed(value, type_) if type_ else value

    def learn(self, subject: Node, type_: Expr | None) -> None:
        """From here on a value has a type; or with none, it may be anything again."""
        if path := self.path(subject):
            self.casts = {**self.casts, path: type_}

    def assume(self, condition: Node | None, holds: bool) -> None:
        pending = [(condition, holds)] if condition else []
        for node, true in islice(pending, MAX_TESTS):
            if node.type == "parenthesized_expression" or child(node, "&&" if true else "||"):
                pending += [(each, true) for each in code_in(node)]
            elif node.type == "unary_expression" and child(node, "!"):
                pending += [(each, not true) for each in code_in(node)]
            elif node.type == "is_expression" and child(node, "is" if true else "!is"):
                self.learn(node.children[0], self.tested(node))

    def assuming(self, condition: Node | None, holds: bool) -> Casts:
        """What would be known if a condition were true, or false."""
        before = self.casts
        self.assume(condition, holds)
        found, self.casts = self.casts, before
        return found

    def tested(self, test: Node) -> Expr | None:
        """The type in a test that has been read already."""
        with self.without_sites():
            return self.type_in(test)

    def given(self, condition: Node | None, holds: bool, body: Node | None) -> Expr | None:
        """Read code that runs only if a condition is true, or false. It may set `ended`."""
        casts, self.ended = self.casts, False
        self.assume(condition, holds)
        value = self.with_cast_receiver(lambda: self.visit(body))
        self.casts = casts
        return value

    def with_cast_receiver(self, read: Callable[[], Expr | None]) -> Expr | None:
        """A cast of `this` changes what bare names mean, so the code under it gets a scope."""
        type_ = self.casts.get(THIS)
        if type_ is None:
            return read()
        outer, self.casts = self.key, {**self.casts, THIS: None}
        with self.new_scope(Kind.FUNCTION) as inner:
            with self.in_scope(outer):
                self.bind_in(inner.scope, RECEIVER, value=Narrowed(This(), type_))
            self.result(read())
            ended = self.ended
        self.ended = ended
        return Call(inner)
