"""Annotations in docblocks, which came before attributes: `@Route("/a", methods={"GET"})`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from trimmrog.graph.facts import Call, Expr, Member, Text, listed
from trimmrog.graph.languages.php.autoload import CLASS
from trimmrog.graph.languages.php.types import ARRAY, SCALAR, STRING, Doc, TypeReader, constant

MAX_TOKENS = 200
_TOKEN = re.compile(r'"[^"]*"|[\w\\]+(?:::\w+)?|\S')


def annotations_in(reader: TypeReader, doc: Doc) -> Iterator[Call]:
    """As attributes. Only those count whose class the file imports, or names in full."""
    for name, (rest, line) in doc.classes():
        first = name.partition("\\")[0]
        if first and (CLASS, first.lower()) not in reader.aliases:
            continue
        found = _TOKEN.finditer(rest, 1) if rest.startswith("(") else ()
        given = _entries(reader, [token[0] for token in islice(found, MAX_TOKENS)][::-1])
        given.sort(key=lambda entry: bool(entry[0]))
        keywords = tuple([f"${key}" for key, _ in given if key])
        yield Call(reader.class_named(name, line), tuple([value for _, value in given]), keywords)


def _entries(reader: TypeReader, tokens: list[str]) -> list[tuple[str, Expr | None]]:
    """Take tokens off the end, up to a closing bracket."""
    found: list[tuple[str, Expr | None]] = []
    key = ""
    while tokens and (token := tokens.pop()) not in ")}":
        if tokens and tokens[-1] in "=:":
            key = token
        elif token not in ",=:@":
            found.append((key, _value(reader, token, tokens)))
            key = ""
    return found


def _value(reader: TypeReader, token: str, tokens: list[str]) -> Expr | None:
    if token in "({":
        return listed(ARRAY, [value for _, value in _entries(reader, tokens)])
    if token.startswith('"'):
        return reader.text_literal(STRING, token[1:-1])
    owner, _, name = token.partition("::")
    if not name:
        return Text(SCALAR, token)
    cls = reader.class_named(owner)
    return cls if name == "class" else Member(cls, constant(name))
