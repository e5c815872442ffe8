"""Ways into a syntax tree that suit any grammar."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from trimmrog.graph.facts.walker import Walker

_COMMENTS = frozenset(("comment", "line_comment", "block_comment"))

parts = Walker.code_in
"""A node's named children, without comments and whatever else the parser skipped."""


def code_in(node: Node | None) -> list[Node]:
    """A node's named children without comments. Unlike `parts`, it keeps skipped, broken code."""
    return [each for each in node.named_children if each.type not in _COMMENTS] if node else []


def children(node: Node | None, *types: str) -> list[Node]:
    """A node's children of some types, which may be tokens such as `=`."""
    return [each for each in node.children if each.type in types] if node else []


def child(node: Node | None, *types: str) -> Node | None:
    return next((each for each in node.children if each.type in types), None) if node else None


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def head_comments(root: Node) -> Iterator[list[Node]]:
    """Each run of comments that opens a file and that a blank line parts from what follows."""
    run: list[Node] = []
    for node in root.children:
        if run and node.start_point[0] > run[-1].end_point[0] + 1:
            yield run
            run = []
        if not node.type.endswith("comment"):
            return
        run.append(node)
