"""Doc comments."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.syntax import text_of

_DIRECTIVE = re.compile(r"//(?:[a-z0-9]+:[a-z0-9]|line |export |extern | ?\+build |nolint)")
_MARGIN = re.compile(r"^[ \t]*\*(?= |$)", re.MULTILINE)


def documented(parent: Node) -> Iterator[tuple[Node, Sequence[Node]]]:
    """Each child, with the run of comments that ends right above it."""
    comments: list[Node] = []
    code_ends = -1
    for child in parent.named_children:
        row = child.start_point[0]
        if comments and comments[-1].end_point[0] < row - 1:
            comments = []
        if child.type != "comment":
            yield child, comments
            comments, code_ends = [], child.end_point[0]
        elif row > code_ends:
            comments.append(child)


def doc_text(comments: Sequence[Node]) -> str:
    lines = []
    for comment in comments:
        text = text_of(comment)
        if text.startswith("/*"):
            lines.append(_MARGIN.sub("", text[2:-2]))
        elif not _DIRECTIVE.match(text):
            lines.append(text[2:])
    return first_paragraph("\n".join(lines)) if lines else ""
