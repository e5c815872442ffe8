"""Where on its line each use stands. The graph knows only the line, so a doubt gives no place."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import CALL, OVERRIDES, display_name


class Use(NamedTuple):
    """A line's tie to a symbol, or with no key, to a file."""

    path: str
    key: str
    names: tuple[str, ...]
    """How the line may spell it, the likeliest first."""
    kind: str
    likely: bool = False

    @property
    def label(self) -> str:
        return display_name(self.key) if self.key else self.path


def uses_by_line(graph: Graph, path: str) -> dict[int, list[Use]]:
    found: dict[int, list[Use]] = defaultdict(list)
    for target, edges in graph.outgoing(path).items():
        symbols = graph.symbols(target)
        for edge in edges:
            names: tuple[str, ...] = ()
            key = edge.target if edge.target in symbols else ""
            if not key:
                names = (target.rpartition("/")[2],)
            elif edge.kind is not OVERRIDES:
                # A constructor is called by the name of its class.
                count = 2 if symbols[key].kind == "constructor" else 1
                names = tuple(display_name(key).split(".")[::-1][:count])
            found[edge.line].append(Use(target, key, names, edge.kind.value, edge.likely))
    for each in graph.imports(path):
        if len(each.files) == 1:
            # In `from shop import orders`, the file may be named by the second word.
            stem = PurePosixPath(each.files[0]).stem
            names = (each.module,) if stem in each.module else (stem, each.module)
            found[each.line].append(Use(each.files[0], "", names, "import"))
    return found


def place(code: str, uses: Sequence[Use]) -> tuple[dict[tuple[int, int], Use], list[Use]]:
    """The uses of one line by their span of it, and those that have none."""
    claims: dict[tuple[int, int], list[Use]] = defaultdict(list)
    ends = list({(use.path, use.key): use for use in reversed(uses)}.values())[::-1]
    for use in ends:
        if span := only_span(code, use.names, is_call=use.kind == CALL):
            claims[span].append(use)
    placed: dict[tuple[int, int], Use] = {}
    end = 0
    for span, rivals in sorted(claims.items()):
        # A class and its constructor share their name. Other rivals may each be meant.
        outer = min(rivals, key=lambda use: len(use.label))
        if span[0] >= end and all(u is outer or u.names[1:] == outer.names for u in rivals):
            placed[span], end = outer, span[1]
            ends = [use for use in ends if use not in rivals]
    return placed, ends


def only_span(code: str, names: Sequence[str], is_call: bool = False) -> tuple[int, int] | None:
    for name in names:
        if found := list(spans(code, name)):
            if is_call and found[1:]:
                found = [span for span in found if code.startswith("(", span[1])]
            return found[0] if len(found) == 1 else None
    return None


_WORD_CHAR = re.compile(r"\w")


def spans(code: str, name: str) -> Iterator[tuple[int, int]]:
    """Where a name stands whole."""
    start = code.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        if not (_WORD_CHAR.match(code, end) or (start and _WORD_CHAR.match(code, start - 1))):
            yield start, end
        start = code.find(name, end)
