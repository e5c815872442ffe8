"""Parsing, with further tries for sound code that the grammar rejects or misreads."""

from __future__ import annotations

import re
from collections.abc import Iterator

import tree_sitter_kotlin
from tree_sitter import Language, Node, Parser, Tree

from trimmrog.graph.languages.java import mending
from trimmrog.graph.languages.java.mending import Edit, Mend, blank, damage, edited
from trimmrog.graph.languages.syntax import child, code_in

GRAMMAR = Language(tree_sitter_kotlin.language())
MAX_TRIES = 3
"""Further parses for what was misread with no error."""
_ANNOTATION = rb'@[\w.:]++(?:\((?:[^()"]|"[^"\n]*+"|\("[^"\n]*+"\))*+\))?'
_CLASS_NAME = rb"\bclass \w++(?:<(?:[^<>(){}]|<[^<>(){}]*+>)*+>)?"


def _one_dollar(string: bytes) -> bytes:
    """In `$$"${a} $${b}"` only `b` is code."""
    mark = string[: string.index(b'"')]
    rest = string[len(mark) :]
    return blank(mark) + re.sub(rb"\$+", lambda m: (b"$" * (mark in m[0])).rjust(len(m[0])), rest)


_REJECTED: list[Mend] = [
    # A string with several dollars.
    (rb'(\$\$++(?:"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*+"))', _one_dollar),
    # A guard in `when` becomes a second condition, and context parameters a function of their own.
    (rb'^[ \t]*+(?!return )[\w!"][^\n={]*?( if )(?=[^\n{]*->)', lambda _: b" ,  "),
    (rb"^[ \t]*+!?is [\w.<>*?, ]+?( if )", lambda _: b" ,  "),
    (rb"^[ \t]*+(else)(?= ,  )", bytes.upper),
    (rb"^[ \t]*+(context)(?=\(\w+ ?:)", lambda _: b"fun ctx"),
    (rb"fun ctx\([^\n]*?\)( )(?=[a-z@])", lambda _: b";"),
    # Context receivers, the context of a function type, and an explicit backing field.
    (rb"(?<![.\w])(context\([A-Z][\w.<>?*, ]*+\))", blank),
    (rb"\bval \w++: [^\n=]*+\n[ \t]*+(field(?:: [^\n=]++)?)(?= ?=)", blank),
    # What stands between a class's name and a constructor on a later line, and before an accessor.
    (_CLASS_NAME + rb"\n((?:\s|" + _ANNOTATION + rb"|\w++ )+?)(?=constructor\b)", blank),
    (rb"^[ \t]*+(" + _ANNOTATION + rb")(?=\s++(?:\w++ )?[gs]et[(\n])", blank),
    # Words that the grammar reserves, though Kotlin lets them be names.
    (
        rb"\b(inline|open|data|value|inner|final|operator|actual|expect|external|internal|sealed|enum"
        rb"|annotation|infix|const|abstract|override|dynamic|where)\b(?! *+[\w@`/\n])",
        bytes.upper,
    ),
    (rb"\b(suspend(?= \{)|in(?=[\d_])|get(?=\([^)])|set(?=\((?!\w+[):])| =))", bytes.upper),
    (rb"\b([gs]et(?= [\w{])|(?<=\} )[gs]et(?= \())", bytes.upper),
    # A raw string that ends in quotes, and a suspending function type in parentheses.
    (rb'(?<=[^"\s(,])("{1,2})(?="""[,)\n])', blank),
    (rb"\b(suspend)(?= \(\(\w)", blank),
    # The grammar wants a separator after a class's last member.
    (rb"(?<=[^\s{;,])(?<!->)( )(?=\})", lambda _: b";"),
]
_LAST_TYPE_ARGUMENT = re.compile(rb"[<,] ?([A-Za-z][\w.]*+)>(?= ?[({])")
_LINE_OF_ANNOTATIONS = re.compile(rb"^[ \t]*+(?=@\w)", re.MULTILINE)
_ANNOTATION_MARK = re.compile(rb"@(?:\w+:)?")
_FUNCTION = re.compile(
    rb"^([ \t]*+)(?:\w++ )*?fun .*?(?:\n(?:\1[ \t].*\n)*+\1\).*)?\{\n"
    rb"(?P<body>(?:\1[ \t].*\n|[ \t]*+\n)++)\1\}",
    re.MULTILINE,
)
"""One whose body is told by its indentation."""
_STATEMENT_LISTS = ("source_file", "block", "lambda_literal")


def parse(data: bytes) -> Tree:
    parser = Parser(GRAMMAR)
    tree, data = mending.parse(parser, data + b"\n", _REJECTED)
    if tree.root_node.has_error:
        edits = list(_unreadable_bodies(parser, data))
        other = parser.parse(cut := edited(data, edits))
        if damage(other) + sum(len(text) for _, text in edits) < damage(tree):
            tree, data = other, cut
    for _ in range(MAX_TRIES):  # To mend one misreading may bring on another.
        root = tree.root_node
        edits = [*_generic_calls(root, data), *_stray_annotations(root, data)]
        if not edits:
            break
        data = edited(data, edits)
        other = parser.parse(data)
        if damage(other) > damage(tree):
            break
        tree = other
    return tree


def _holder(root: Node, at: int) -> Node:
    """The node that the token at an offset is a part of."""
    token = root.descendant_for_byte_range(at, at + 1)
    return (token and token.parent) or root


def _unreadable_bodies(parser: Parser, data: bytes) -> Iterator[Edit]:
    """An error may cost the rest of the file, unless its body is cut down to a harmless one."""
    for found in _FUNCTION.finditer(data):
        if parser.parse(found[0] + b"\n").root_node.has_error:
            yield found.start("body"), blank(found["body"]).replace(b"  ", b"0+", 1)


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
                yield start, blank(mark[0])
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


def is_stray_annotation(node: Node, data: bytes) -> bool:
    """Is this statement an annotation in the true text, which `parse` has taken the `@` from?"""
    return data[node.start_byte - 1 : node.start_byte] in (b"@", b":")


def after(node: Node, token: str) -> Node | None:
    """The first named child that follows a token."""
    mark = child(node, token)
    return next((p for p in code_in(node) if mark and p.start_byte >= mark.end_byte), None)
