"""Prisma's schemas. A note tells each model's table, and each field's type."""

from __future__ import annotations

import re
from itertools import zip_longest

from trimmrog.graph.facts import Facts
from trimmrog.graph.languages.plain import Plain, Sketch
from trimmrog.graph.languages.schemas.blocks import closers, without_comments
from trimmrog.graph.model import SymbolKind

MODEL, FIELD = "<model>", "<field>"
_BLOCK = re.compile(r"^[^\S\n]*((model|view|enum|type)[^\S\n]+(\w+))\s*\{", re.MULTILINE)
_FIELD = re.compile(r"(?:^|(?<=\{))[^\S\n]*(\w+)[^\S\n]*(\w*(?:\[\]|\?)?).*", re.MULTILINE)
_TABLE = re.compile(r'@@map\(\s*(?:name\s*:\s*)?"([^"]*)"')
_KINDS: dict[str, SymbolKind] = {"model": "class", "view": "class", "enum": "type", "type": "type"}


class Prisma(Plain):
    def read(self, sketch: Sketch) -> Facts:
        text = without_comments(sketch.text)
        ends = closers(text)
        blocks = list(_BLOCK.finditer(text))
        for block, following in zip_longest(blocks, blocks[1:]):
            header, word, name = block.groups()
            start, end = block.start(1), ends.get(block.end(), block.end())
            end = min(end, following.start() - 1) if following else end  # If it is left open.
            key = sketch.symbol(_KINDS[word], name, (start, end + 1), header)
            is_model = _KINDS[word] == "class"
            if is_model:
                table = _TABLE.search(text, start, end)
                sketch.note(start, MODEL, name, table[1] if table else name, holder=key)
            for field in _FIELD.finditer(text, block.end(), end):
                kind: SymbolKind = "enum-member" if word == "enum" else "field"
                own = sketch.symbol(kind, field[1], field.span(1), f"{field[1]} {field[2]}", key)
                if is_model:
                    sketch.note(field.start(1), FIELD, field[1], field[2], holder=own)
        return sketch.finish(partial=len(text) in ends.values())


LANGUAGE = Prisma()
