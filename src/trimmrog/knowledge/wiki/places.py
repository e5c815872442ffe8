"""Citing places of the graph, and listing them in pages."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.application import UNNAMED, Entry, Guard, Place
from trimmrog.graph.index.graph import Graph
from trimmrog.knowledge.markdown import writing as md
from trimmrog.text import counted


def cited(graph: Graph, place: Place) -> str:
    """A symbol at its definition, or else the bare line."""
    symbol = None if place.line else graph.symbols(place.path).get(place.key)
    if symbol and symbol.kind != "test" and not place.key.endswith(">"):
        return md.cite(place.path, symbol.line, symbol.name)
    return md.cite(place.path, graph.line_of(place))


def holder(graph: Graph, place: Place) -> str:
    """The symbol in which a line is written, or else that line."""
    symbol = graph.symbols(place.path).get(place.key)
    return cited(graph, Place(place.path, place.key) if symbol else place)


def guards_of(graph: Graph, entry: Entry) -> list[str]:
    return list(dict.fromkeys(_guard(graph, guard) for guard in entry.guards))


def _guard(graph: Graph, guard: Guard) -> str:
    if guard.name != UNNAMED:
        return "guards decided in " * guard.chooses + md.code(guard.name)
    at = guard.place
    return "an unnamed guard" + (f" at {md.cite(at.path, graph.line_of(at))}" if at else "")


def capped_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], limit: int, rest: str
) -> str:
    """`rest` says where the rows are that did not fit."""
    table = md.table(header, rows[:limit])
    if len(rows) <= limit:
        return table
    return f"{table}\n\nLeft out: {counted(len(rows) - limit, 'more row')}. {rest}".strip()
