"""`else if`, which most grammars nest. Generated code has chains too long to read by recursion."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack

from tree_sitter import Node

from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages.syntax import parts


def _next(node: Node) -> Node | None:
    """The `if` that stands directly after this one's `else`."""
    last = node.children[-1]
    if last.type == "else_clause":
        last = next(reversed(parts(last)), last)
    elif last.type != node.type or not any(child.type == "else" for child in node.children):
        return None
    return last if last.type == node.type else None


def chain(node: Node) -> Iterator[tuple[Node, bool]]:
    """Each `if` of a chain, and whether it is the last. The others' last child is the next."""
    while following := _next(node):
        yield node, False
        node = following
    yield node, True


def statement(walker: Walker, node: Node) -> None:
    """An `if` whose test may declare names for the code after it: `if (!(a is B b)) return;`."""
    for link, last in chain(node):
        for part in link.named_children[: None if last else -1]:
            walker.visit(part)


def block(walker: Walker, node: Node) -> None:
    """An `if` whose test declares names for the rest of the chain: `if n := f(); n > 0 {}`."""
    with ExitStack() as blocks:
        for link, last in chain(node):
            blocks.enter_context(walker.new_block())
            for part in link.named_children[: None if last else -1]:
                walker.visit(part)
