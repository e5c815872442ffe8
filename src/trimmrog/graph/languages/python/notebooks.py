"""A Jupyter notebook as one Python module, whose lines are those of the `.ipynb` file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from tree_sitter import Parser, Range, Tree

from trimmrog.graph.facts.language import Malformed
from trimmrog.graph.languages.python.syntax import GRAMMAR
from trimmrog.graph.languages.tables import strings, table

_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+")(\s*:)?')
_LINE_END = re.compile(r"\r\n?|\n")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_PYTHON_CELLS = frozenset({"capture", "debug", "memit", "prun", "time", "timeit"})
_TIMED = re.compile(
    r"^(\s*(?:[\w, ]+=\s*)?)%(?:time|timeit|prun|memit)\s+(?:-[nrp] ?\d+\s+|-\w\s+)*"
)
_NO_PYTHON = re.compile(r"^(\s*(?:[\w., ]+=\s*)?)(?:%%?[A-Za-z]|!(?!=)|\?|[\w.]+\?+\s*$).*")


def parse(data: bytes) -> tuple[bytes, Tree]:
    """The code of its cells, and the tree of that. Raises Malformed if it is no notebook."""
    code, ranges = bytearray(), list[Range]()
    for row, line in _code_lines(data):
        start = len(code)
        code += f"{line}\n".encode(errors="replace")
        # The parser takes positions from these, so that several lines can share one of the file.
        ranges.append(Range((row, start), (row, len(code)), start, len(code)))
    return bytes(code), Parser(GRAMMAR, included_ranges=ranges).parse(bytes(code))


def _code_lines(data: bytes) -> Iterator[tuple[int, str]]:
    try:
        cells = table(json.loads(_with_rows(data.decode(errors="replace")))).get("cells")
    except (ValueError, RecursionError) as error:
        raise Malformed(error) from None
    if not isinstance(cells, list):
        raise Malformed("it has no list of cells")
    for cell in map(table, cells):
        if not str(cell.get("cell_type")).endswith(" code"):
            continue
        lines = _lines(strings(cell.get("source")))
        magic = _CELL_MAGIC.match("".join(f"{line}\n" for _, line in lines))
        if magic is None or magic[1] in _PYTHON_CELLS:
            yield from ((row, _as_python(line)) for row, line in lines)


def _with_rows(text: str) -> str:
    """JSON whose strings, other than keys, each begin with their row and a space."""
    return "\n".join(
        _STRING.sub(lambda found: found[0] if found[2] else f'"{row} {found[1]}', line)  # noqa: B023
        for row, line in enumerate(text.split("\n"))
    )


def _lines(source: list[str]) -> list[tuple[int, str]]:
    """A cell's lines. One string may hold several, or only a piece of one."""
    lines: list[tuple[int, str]] = []
    for piece in source:
        row, _, text = piece.partition(" ")
        begun = lines.pop() if lines else (0, "")
        first, *others = _LINE_END.split(text)
        lines.append((begun[0] if begun[1] else int(row), begun[1] + first))
        lines += [(int(row), line) for line in others]
    return lines


def _as_python(line: str) -> str:
    """Put something harmless in the place of IPython's `%magic`, `!shell` and `help?`."""
    return _NO_PYTHON.sub(r"\1...", _TIMED.sub(r"\1", line))
