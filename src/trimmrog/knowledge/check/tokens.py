"""Fingerprints of a file's code, in which comments and formatting leave no trace."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from trimmrog.graph import languages
from trimmrog.graph.tokens import Statement, Tokens, tokens_of
from trimmrog.knowledge.folder.manifest import Fingerprint

_WORD = re.compile(r"\w+|[^\w\s]")


class Match(NamedTuple):
    first: int
    last: int
    scope: str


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
        return tokens_of(self._read_as, self._text.encode())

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
