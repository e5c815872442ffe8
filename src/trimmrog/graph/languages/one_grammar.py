"""The usual way to read a file: parse it with one grammar, and walk the tree once."""

from __future__ import annotations

from typing import ClassVar

import tree_sitter

from trimmrog.graph.facts import Facts
from trimmrog.graph.facts.language import Language
from trimmrog.graph.facts.walker import Walker


class OneGrammar(Language):
    grammar: ClassVar[tree_sitter.Language]
    reader: ClassVar[type[Walker]]
    prelude_reader: ClassVar[type[Walker] | None] = None
    """For a prelude that is not read as other files are."""
    ending: ClassVar[bytes] = b""
    """What the grammar wants at the end of a file, though the language does not."""

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        return tree_sitter.Parser(self.grammar).parse(data + self.ending)

    def extract(self, data: bytes, suffix: str) -> Facts:
        reader = (suffix == ".prelude" and self.prelude_reader) or self.reader
        return reader(data, self.grammar).read(self.parse(data, suffix).root_node)
