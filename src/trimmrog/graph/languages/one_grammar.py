"""The usual way to read a file: parse it with one grammar, and walk the tree once."""

from __future__ import annotations

from typing import ClassVar, Protocol

import tree_sitter

from trimmrog.graph.facts import Facts
from trimmrog.graph.facts.language import Language


class Reader(Protocol):
    def __init__(self, data: bytes, grammar: tree_sitter.Language) -> None: ...

    def read(self, root: tree_sitter.Node, /) -> Facts: ...


class OneGrammar(Language):
    grammar: ClassVar[tree_sitter.Language]
    reader: ClassVar[type[Reader]]
    ending: ClassVar[bytes] = b""
    """What the grammar wants at the end of a file, though the language does not."""

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        return tree_sitter.Parser(self.grammar).parse(data + self.ending)

    def extract(self, data: bytes, suffix: str) -> Facts:
        return self.reader(data, self.grammar).read(self.parse(data, suffix).root_node)
