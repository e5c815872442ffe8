"""A file as tokens, in which comments and formatting leave no trace.

Users' citations are pinned to digests of these, so a change here makes them stale.
"""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from trimmrog.graph import languages
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.syntax import text_of

MAX_PARSED_BYTES = 1024 * 1024
DIGEST_CHARS = 16

# The node types in this file are those that grammars name alike. `NodeTypes` has the others.
_NAMED = re.compile(r".*_(definition|declaration|declarator|signature|spec|elem)")
# Where brackets round an expression cannot change what it means.
_LOOSE = re.compile(r".*(statement|assignment|declarator|clause|pair|argument_list|arguments)")


class Statement(NamedTuple):
    start: int
    end: int
    scope: str
    name_line: int
    """0 unless it defines something."""

    @property
    def is_definition(self) -> bool:
        return self.name_line > 0


@dataclass
class Tokens:
    texts: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)

    def on(self, first: int, last: int) -> tuple[int, int]:
        return bisect_left(self.lines, first), bisect_right(self.lines, last)

    def around(self, index: int) -> Statement | None:
        """The innermost statement that holds a token. Inner ones are listed first."""
        return next((s for s in self.statements if s.start <= index < s.end), None)

    def digest(self, start: int, end: int) -> str:
        return short_hash(self.texts[start:end])


def short_hash(words: Sequence[str]) -> str:
    data = "\0".join(words).encode(errors="surrogateescape")
    return hashlib.sha256(data).hexdigest()[:DIGEST_CHARS]


def tokens_of(read_as: str, data: bytes, skipped: tuple[str, ...] = ()) -> Tokens:
    """Empty for a file in no language that trimmrog has a grammar for. `skipped` are node types."""
    name = languages.language_name(read_as)
    if not name or not languages.LANGUAGES[name].is_code or len(data) > MAX_PARSED_BYTES:
        return Tokens()
    language = languages.load(name)
    types = language.node_types._replace(skipped=language.node_types.skipped + skipped)
    return _tokenize(language.parse(data, languages.suffix_of(read_as)).root_node, types)


def _tokenize(root: Node, types: NodeTypes) -> Tokens:
    tokens = Tokens()
    texts, lines = tokens.texts, tokens.lines
    # An explicit stack, since generated code can nest deeper than Python may recurse.
    stack: list[tuple[Node, str, str] | Statement | None] = [(root, "", "")]
    while stack:
        item = stack.pop()
        if item is None:  # The end of a block, which without braces nothing else shows.
            if texts and texts[-1] != "}":
                texts.append("\n")
                lines.append(lines[-1])
            continue
        if isinstance(item, Statement):
            if len(texts) > item.start:
                tokens.statements.append(item._replace(end=len(texts)))
            continue
        node, above, scope = item
        kind = node.type
        if kind in ("comment", ";") or kind in types.skipped or _is_docstring(node):
            continue
        is_statement = node.is_named and above in types.bodies and kind not in types.groups
        if is_statement or kind in types.statements:
            name, line = _name(node, types)
            scope = ".".join(filter(None, (scope, name)))
            stack.append(Statement(len(texts), 0, scope, line))
        is_text = kind in types.texts
        if node.child_count and not is_text:
            if kind == "block":
                stack.append(None)
            stack += [(child, kind, scope) for child in reversed(_children(node, above, types))]
            continue
        text = text_of(node)
        if not is_text:
            is_quote = kind == "'" or kind in types.quotes
            text = text.replace("'", '"') if is_quote else " ".join(text.split())
        if text:
            texts.append(text)
            lines.append(node.start_point[0] + 1)
    return tokens


def _children(node: Node, above: str, types: NodeTypes) -> list[Node]:
    """Leave out the commas and brackets that formatters add and remove."""
    kind = node.type
    children = [child for child in node.children if child.type != "comment"]
    is_closed = len(children) > 2 and children[-1].type in (")", "]", "}", ">")
    makes_tuple = kind in types.tuples and sum(c.type == "," for c in children) == 1
    if is_closed and children[-2].type == "," and not makes_tuple:
        del children[-2]
    if (
        kind in types.loose
        or (kind == "parenthesized_expression" and _LOOSE.fullmatch(above))
        or (kind, above) in types.loose_in
    ):
        return [child for child in children if child.type not in ("(", ")")]
    return children


def _is_docstring(node: Node) -> bool:
    is_alone = node.type == "expression_statement" and node.child_count == 1
    return is_alone and node.children[0].type == "string"


def _name(node: Node, types: NodeTypes) -> tuple[str, int]:
    while node.type in types.wrappers and node.named_children:
        node = node.named_children[-1]
    name = node.child_by_field_name("name") if _NAMED.fullmatch(node.type) else None
    if name is None:
        return "", 0
    receiver = re.search(r"(\w+)(?:\[.*\])?\s*\)", text_of(node.child_by_field_name("receiver")))
    owner = f"{receiver[1]}." if receiver else ""
    return owner + text_of(name), name.start_point[0] + 1
