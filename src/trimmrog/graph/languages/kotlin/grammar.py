"""Parsing, with further tries for sound code that the grammar rejects or misreads.

Each try is given a copy with some bytes replaced. Offsets and lines stay as they were, so the
walker reads every name from the true text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

import tree_sitter_kotlin
from tree_sitter import Language, Node, Parser, Tree

from trimmrog.graph.languages.syntax import child, code_in

GRAMMAR = Language(tree_sitter_kotlin.language())
MAX_TRIES = 3
"""Further parses for what was misread with no error."""
_ANNOTATION = rb"@[\w.:]++(?:\([^()]*+\))?"
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def _blank(text: bytes) -> bytes:
    return text.translate(_BLANK)


def _one_dollar(string: bytes) -> bytes:
    """In `$$"${a} $${b}"` only `b` is code."""
    mark = string[: string.index(b'"')]
    rest = string[len(mark) :]
    return _blank(mark) + re.sub(rb"\$+", lambda m: (b"$" * (mark in m[0])).rjust(len(m[0])), rest)


_REJECTED: list[tuple[bytes, Callable[[bytes], bytes]]] = [
    # A string with several dollars.
    (rb'(\$\$++(?:"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*+"))', _one_dollar),
    # A guard in `when` becomes a second condition, and context parameters a function of their own.
    (rb'^[ \t]*+(?!return )[\w!"][^\n={]*?( if )(?=[^\n{]*->)', lambda _: b" ,  "),
    (rb"^[ \t]*+(else)(?= ,  )", bytes.upper),
    (rb"^[ \t]*+(context)(?=\(\w+ ?:)", lambda _: b"fun ctx"),
    (rb"fun ctx\([^\n]*?\)( )(?=[a-z@])", lambda _: b";"),
    # Context receivers, the context of a function type, and an explicit backing field.
    (rb"(?<![.\w])(context\([A-Z][\w.<>?*, ]*+\))", _blank),
    (rb"\bval \w++: [^\n=]*+\n[ \t]*+(field(?:: [^\n=]++)?)(?= ?=)", _blank),
    # What stands between a class's name and a constructor on a later line, and before an accessor.
    (
        rb"\bclass \w++(?:<[^\n]*>)?\n((?:\s|" + _ANNOTATION + rb"|\w++ )+?)(?=constructor\b)",
        _blank,
    ),
    (rb"^[ \t]*+(" + _ANNOTATION + rb")(?= [gs]et\()", _blank),
    # Words that the grammar reserves, though Kotlin lets them be names.
    (
        rb"\b(inline|open|data|value|inner|final|operator|actual|expect|external|internal|sealed"
        rb"|annotation|infix|const|abstract|override|dynamic)(?=[(.]| [{=])",
        bytes.upper,
    ),
    (rb"\b(suspend(?= \{)|in(?=[\d_])|get(?=\([^)])|set(?=\((?!\w+[):])| =))", bytes.upper),
    # The grammar wants a separator after a class's last member.
    (rb"(?<=[^\s{;,])( )(?=\})", lambda _: b";"),
]
"""Patterns, each with what to put in place of its group."""
_MENDS = [(re.compile(pattern, re.MULTILINE), mend) for pattern, mend in _REJECTED]
_LAST_TYPE_ARGUMENT = re.compile(rb"[<,] ?([A-Za-z][\w.]*+)>(?= ?[({])")
_LINE_OF_ANNOTATIONS = re.compile(rb"^[ \t]*+(?=@\w)", re.MULTILINE)
_ANNOTATION_MARK = re.compile(rb"@(?:\w+:)?")
_STATEMENT_LISTS = ("source_file", "block", "lambda_literal")

Edit = tuple[int, bytes]
"""An offset, and the bytes to write over those there."""


def parse(data: bytes) -> Tree:
    parser, data = Parser(GRAMMAR), data + b"\n"
    tree = parser.parse(data)
    if tree.root_node.has_error:
        mended = data
        for pattern, mend in _MENDS:
            mended = _edited(mended, [(m.start(1), mend(m[1])) for m in pattern.finditer(mended)])
        other = parser.parse(mended)
        if _damage(other.root_node) <= _damage(tree.root_node):
            tree, data = other, mended
    for _ in range(MAX_TRIES):  # To mend one misreading may bring on another.
        root = tree.root_node
        edits = [*_generic_calls(root, data), *_stray_annotations(root, data)]
        if not edits:
            break
        data = _edited(data, edits)
        other = parser.parse(data)
        if _damage(other.root_node) > _damage(root):
            break
        tree = other
    return tree


def _edited(data: bytes, edits: list[Edit]) -> bytes:
    copy = bytearray(data)
    for at, text in edits:
        copy[at : at + len(text)] = text
    return bytes(copy)


def _holder(root: Node, at: int) -> Node:
    """The node that the token at an offset is a part of."""
    token = root.descendant_for_byte_range(at, at + 1)
    return (token and token.parent) or root


def _generic_calls(root: Node, data: bytes) -> Iterator[Edit]:
    """`f<T>(x)` is read as two comparisons. As `f<*>(x)` it cannot be."""
    for found in _LAST_TYPE_ARGUMENT.finditer(data):
        if _holder(root, found.end(1)).type == "binary_expression":
            yield found.start(1), b"*".ljust(len(found[1]))


def _stray_annotations(root: Node, data: bytes) -> Iterator[Edit]:
    """`@A private fun f() {}` may be read as an expression. `A; private fun f() {}` is not."""
    misread_to = 0  # Inside a class that was misread, annotations only seem to be stray.
    for found in _LINE_OF_ANNOTATIONS.finditer(data):
        annotation: Node | None = _holder(root, found.end())
        statement = annotation and _statement_begun_by(annotation)
        if not statement or statement.end_byte < misread_to:
            continue
        misread_to = statement.end_byte
        while annotation and annotation.type == "annotation":
            start, end = annotation.start_byte, annotation.end_byte
            if mark := _ANNOTATION_MARK.match(data, start):
                yield start, _blank(mark[0])
            if data[end : end + 1] == b"(":
                end = _holder(root, end).end_byte
            if data[end : end + 1] != b" ":
                break
            yield end, b";"
            annotation = _holder(root, end + 1)


def _statement_begun_by(annotation: Node) -> Node | None:
    node = annotation.parent
    if not node or node.type != "annotated_expression":
        return None
    while (above := node.parent) and above.type not in _STATEMENT_LISTS:
        if above.start_byte != node.start_byte and above.type != "annotated_expression":
            return None
        node = above
    return node


def _damage(root: Node) -> int:
    """The bytes that were not understood."""
    total, pending = 0, [root]
    for node in pending:
        if node.is_error or node.is_missing:
            total += 1 + node.end_byte - node.start_byte
        else:
            pending += [child for child in node.children if child.has_error]
    return total


def is_stray_annotation(node: Node, data: bytes) -> bool:
    """Is this statement an annotation in the true text, which `parse` has taken the `@` from?"""
    return data[node.start_byte - 1 : node.start_byte] in (b"@", b":")


def after(node: Node, token: str) -> Node | None:
    """The first named child that follows a token."""
    mark = child(node, token)
    return next((p for p in code_in(node) if mark and p.start_byte >= mark.end_byte), None)
