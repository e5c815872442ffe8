"""What uses each definition of a file, as a script for its page to load.

It lies beside the page, which therefore need not be made again when a caller changes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from trimmrog.graph.application import WAY_KINDS
from trimmrog.graph.index.graph import Caller, Graph
from trimmrog.graph.model import CALL, display_name
from trimmrog.graph.queries.ways import title
from trimmrog.knowledge.site.render import script

MAX_CALLERS = 200
"""Listed for one definition."""


class Notes(NamedTuple):
    """What is said of a file besides its edges."""

    importers: list[str]
    entries: list[tuple[str, str]]
    unresolved: list[tuple[str, int]]


def notes_on(graph: Graph, path: str) -> Notes:
    entries = [(e.key, title(e)) for e in graph.entries(path) if e.kind in WAY_KINDS]
    return Notes(graph.importers(path), entries, list(graph.unresolved_namesakes(path).items()))


def callers_script(graph: Graph, path: str, notes: Notes, names: Mapping[str, str]) -> bytes:
    """`names` are those of the files' pages."""
    found = defaultdict(list, graph.callers(path))
    for source, edges in graph.incoming(path).items():
        for edge in edges:
            if not edge.kind.is_use:
                found[edge.target].append(Caller(source, edge))
    files: dict[str, int] = {}
    symbols = {}
    known = graph.files
    for key, callers in found.items():
        callers.sort(key=lambda c: (known[c.path].test, c.via is not None))
        rows = [
            (
                files.setdefault(c.path, len(files)),
                c.edge.line,
                display_name(c.edge.source),
                _how(c),
            )
            for c in callers[:MAX_CALLERS]
        ]
        symbols[key] = len(callers), rows
    return script(
        "trimmrogCallers",
        {
            "symbols": list(symbols.items()),
            "importers": [files.setdefault(other, len(files)) for other in notes.importers],
            "files": [(other, names[other]) for other in files],
            "entries": notes.entries,
            "unresolved": notes.unresolved,
        },
    )


def _how(caller: Caller) -> str:
    edge = caller.edge
    words = "" if edge.kind is CALL else edge.kind.value
    if caller.via:
        words += f" via {display_name(caller.via[1])}"
    return (words + " likely" * edge.likely).lstrip()
