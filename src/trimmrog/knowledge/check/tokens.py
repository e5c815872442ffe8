"""A file as tokens, in which comments and formatting leave no trace."""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from trimmrog.graph import languages
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.syntax import text_of
from trimmrog.knowledge.folder.manifest import Fingerprint

MAX_PARSED_BYTES = 1024 * 1024
DIGEST_CHARS = 16

_WORD = re.compile(r"\w+|[^\w\s]")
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


class Match(NamedTuple):
    first: int
    last: int
    scope: str


def short_hash(words: Sequence[str]) -> str:
    data = "\0".join(words).encode(errors="surrogateescape")
    return hashlib.sha256(data).hexdigest()[:DIGEST_CHARS]


class Code:
    """One version of one file."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self._read_as = path + languages.implied_suffix(path, lambda: data)
        self._text = languages.text_of(path, data)
        self.lines = self._text.removesuffix("\n").split("\n") if self._text else []

    @cached_property
    def words(self) -> Tokens:
        words = Tokens()
        for number, line in enumerate(self.lines, 1):
            found = _WORD.findall(line)
            words.texts += found
            words.lines += [number] * len(found)
        return words

    @cached_property
    def tokens(self) -> Tokens:
        """Empty for a file in no language that trimmrog has a grammar for."""
        name, data = languages.language_name(self._read_as), self._text.encode()
        if not name or not languages.LANGUAGES[name].is_code or len(data) > MAX_PARSED_BYTES:
            return Tokens()
        language = languages.load(name)
        tree = language.parse(data, languages.suffix_of(self._read_as))
        return _tokenize(tree.root_node, language.node_types)

    def fingerprint(self, first: int, last: int) -> Fingerprint:
        tokens = self.tokens
        start, end = tokens.on(first, last)
        if start == end:  # Prose, data or a comment.
            start, end = self.words.on(first, last)
            tail = max(end - start - 1, 0) if last > first else 0
            return Fingerprint("words", self.words.digest(start, end), end - start, tail=tail)
        held = tokens.around(start)
        if held is None or last > first:
            tail = end - start - 1 if last > first else 0
            scope = held.scope if held else ""
            return Fingerprint("lines", tokens.digest(start, end), end - start, 0, tail, scope)
        return Fingerprint(
            "definition" if held.is_definition else "statement",
            tokens.digest(held.start, held.end),
            held.end - held.start,
            start - held.start,
            scope=held.scope,
        )

    def find(self, wanted: Fingerprint) -> Iterator[Match]:
        """Every place that holds exactly these tokens."""
        tokens = self.words if wanted.kind == "words" else self.tokens
        size = wanted.size
        if wanted.kind in ("definition", "statement"):
            starts = sorted({s.start for s in tokens.statements if s.end - s.start == size})
        else:
            lines = tokens.lines
            # Reflowed text may begin anywhere, but must still touch one end of a line.
            edges = [i for i in range(len(lines)) if not i or lines[i - 1] != lines[i]]
            ends = (edge - size for edge in (*edges, len(lines)))
            starts = sorted({i for i in (*edges, *ends) if size and 0 <= i <= len(lines) - size})
        for start in starts:
            if tokens.digest(start, start + size) == wanted.digest:
                first = tokens.lines[start + wanted.lead]
                last = tokens.lines[start + wanted.tail] if wanted.tail else first
                held = tokens.around(start)
                yield Match(first, last, held.scope if held else "")

    def definitions(self, scope: str) -> list[Statement]:
        return [s for s in self.tokens.statements if s.is_definition and s.scope == scope]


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
