"""Handlers for the constructs that many languages have, each under node types of its own.

A walker lists those that suit it at the top of its class: `on_true = handlers.constant(BOOLEAN)`.
"""

from __future__ import annotations

from collections.abc import Iterable

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    RETURN,
    Builtin,
    Call,
    Either,
    Expr,
    Implicit,
    Index,
    Items,
    Joined,
    Member,
    Name,
    Operation,
    Qualified,
    Text,
    Typed,
    any_of,
    joined,
    last_name,
)
from trimmrog.graph.facts.walker import Handler, Walker

TESTS = frozenset(("==", "!=", "<", ">", "<=", ">=", "&&", "||"))
"""The operators that give a truth value, in languages that write them as C does."""
MAX_CHAIN = 8
"""Operators of a chain such as `out << a << b` whose results are followed one by one."""


def shortened(operands: tuple[Expr | None, ...]) -> tuple[Expr | None, ...]:
    """Operands, less the last link of a long chain in the first: each link's site holds it all."""
    first = inner = operands[0]
    for _ in range(MAX_CHAIN):
        if type(inner) is not Operation:
            return operands
        inner = inner.operands[0]
    return (first.operands[0] if type(first) is Operation else first, *operands[1:])


def constant(value: Expr | None) -> Handler:
    """A literal or keyword with no code in it: `"text"`, `true`, `this`."""
    return lambda walker, node: value


def literal(name: str) -> Handler:
    """A number or a truth value of the prelude class `name`, which a setting may default to."""
    return lambda walker, node: walker.text_literal(name, walker.text(node))


def by_suffix(plain: Expr, **marked: Expr) -> Handler:
    """A number whose last letter, in either case, may tell its type: `1L`."""
    return lambda walker, node: marked.get(walker.text(node)[-1:].lower(), plain)


def giving(value: Expr) -> Handler:
    """Code whose value does not depend on its parts: `a < b`, `"total: ${sum()}"`."""

    def read(walker: Walker, node: Node) -> Expr:
        walker.visit_children(node)
        return value

    return read


def inside(field: str) -> Handler:
    """A node that stands for one of its fields, as `&T` does for `T`."""
    return lambda walker, node: walker.visit_field(node, field)


def implicit(operation: str) -> Handler:
    """An operation on the first part: `await job`, `rows[0]`."""
    return lambda walker, node: Implicit(operation, walker.visit_first(node))


def cast(value: str, type: str) -> Handler:
    """`row as Order`, by the fields that hold its two sides."""

    def read(walker: Walker, node: Node) -> Expr:
        walker.visit_field(node, value)
        return Typed(walker.visit_field(node, type))

    return read


def container(name: str, *fields: str) -> Handler:
    """A prelude type with a syntax of its own, and its arguments in fields: `map[K]V`."""
    return lambda walker, node: Index(
        Builtin(name), tuple([walker.visit_field(node, field) for field in fields])
    )


def binary(boolean: Expr) -> Handler:
    """`a + b` is taken to be like `a`, and `a < b` is a truth value."""

    def read(walker: Walker, node: Node) -> Expr | None:
        left = walker.visit_field(node, "left")
        walker.visit_field(node, "right")
        return boolean if walker.field_text(node, "operator") in TESTS else left

    return read


def ternary(walker: Walker, node: Node) -> Expr:
    """`a ? b : c`, where the flow of assignments is not followed."""
    walker.visit_field(node, "condition")
    one = walker.visit_field(node, "consequence")
    return Either((one, walker.visit_field(node, "alternative")))


def items(walker: Walker, node: Node) -> Expr:
    """`(a, b)`."""
    return Items(walker.visit_all(node))


def union(walker: Walker, node: Node) -> Expr | None:
    """`A | B`, or one type alone."""
    options = walker.visit_all(node)
    return options[0] if len(options) == 1 else Either(options)


def block(walker: Walker, node: Node) -> None:
    """Statements whose declarations end with them."""
    with walker.new_block():
        walker.visit_children(node)


def jump(walker: Walker, node: Node) -> Expr:
    """`throw error`, `continue`: the code that follows is not reached from here."""
    walker.visit_children(node)
    walker.ended = True
    return NULL


def loop(walker: Walker, node: Node) -> None:
    """Code that may not run at all, so that what was assigned before it still counts."""
    with walker.branches() as branches, branches.path():
        walker.visit_children(node)


def added(left: Expr | None, right: Expr | None, like: Expr | None) -> Expr | None:
    """`a + b`, with its parts kept if it may be a string. Its type is that of `like`."""
    if not isinstance(left, Text | Joined | Name | Member | Call) and type(right) is not Text:
        return like
    return joined([*(left.parts if type(left) is Joined else [left]), right], like)


def unjoined(value: Expr | None) -> Expr | None:
    return value.like if type(value) is Joined else value


def returned(walker: Walker, node: Node, value: Expr | None) -> None:
    """Keep the line of a returned string, or constant, that may be a name or a path."""
    for option in value.options if type(value) is Either else (value,):
        first = option.parts[0] if type(option) is Joined else option
        text = first.text.partition("::")[0].strip() if type(first) is Text else ""
        if (text and " " not in text) or last_name(option).isupper():
            walker.implicit(node, Implicit(RETURN, option))


def any_function(values: Iterable[Expr | None]) -> Expr | None:
    """One of those values that may name a function, with or without `&`."""
    bare = [value.of if type(value) is Qualified else value for value in values]
    return any_of([value for value in bare if isinstance(value, Name | Member | Either)])
