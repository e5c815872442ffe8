"""Forms that the grammar rejects, respelled at the same length so that it reads the rest."""

from __future__ import annotations

import re

from tree_sitter import Parser

MAX_BRACKET_BYTES = 2000
_NEW = re.compile(rb"(?<![\w.])new\(")
_GENERIC_METHOD = re.compile(rb"^func \([^()\n]*\) \w+\[", re.MULTILINE)
_BRACKETS = re.compile(rb"[][(){}]")


def respelled(data: bytes, parser: Parser) -> bytes:
    """`new` of a value becomes a plain call, and a method loses its own type parameters."""
    changed = bytearray(data)
    for found in _NEW.finditer(data):
        argument = data[found.end() : _closing(data, found.end())]
        if parser.parse(b"package p\nvar _ " + argument + b"\n").root_node.has_error:
            changed[found.start()] = ord("_")
    for found in _GENERIC_METHOD.finditer(data):
        span = slice(found.end() - 1, _closing(data, found.end()) + 1)
        if b"\n" not in data[span]:
            changed[span] = b" " * len(data[span])
    return bytes(changed)


def _closing(data: bytes, start: int) -> int:
    """Where the bracket before `start` is closed, or `start` if that is not near."""
    depth = 1
    for found in _BRACKETS.finditer(data, start, start + MAX_BRACKET_BYTES):
        depth += 1 if found[0] in b"[({" else -1
        if not depth:
            return found.start()
    return start
