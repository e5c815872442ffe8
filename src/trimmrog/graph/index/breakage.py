"""Noticing when an edit removes, or changes the signature of, what other files call."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import CALL, CALLABLE_KINDS, Breakage, Outline, display_name


def broken_by(
    graph: Graph, path: str, outline: Outline, content: str, edited: Collection[str]
) -> Iterator[Breakage]:
    """Compare a file's new outline with the graph as it was. `edited` files changed with it."""
    if not content:  # The file is gone, which breaks its importers though they call nothing.
        imports = [
            (importer, found.line, "")
            for importer in graph.importers(path)
            for found in graph.imports(importer)
            if importer not in edited and found.files == (path,)
        ]
        if imports:
            yield Breakage(path, "", "", None, content, tuple(imports))
    after = {symbol.key: symbol for symbol in outline.symbols}
    for key, old in graph.symbols(path).items():
        new = after.get(key)
        if new is None and outline.partial:  # It may only be unreadable for the moment.
            continue
        if new and (old.kind not in CALLABLE_KINDS or _same(old.signature, new.signature)):
            continue
        called = [key, key.rpartition(".")[0]] if old.kind == "constructor" else [key]
        sites = {
            (caller.path, caller.edge.line, caller.edge.source)
            for target in called
            for caller in graph.direct_callers(path).get(target, ())
            if caller.path not in edited and (target == key or caller.edge.kind is CALL)
            if not new or caller.edge.kind.runs or caller.edge.source  # An import still holds.
        }
        if sites:
            signature = new.signature if new else None
            yield Breakage(path, key, old.signature, signature, content, tuple(sorted(sites)))


def _same(one: str, other: str) -> bool:
    """A formatter adds spaces and a last comma, and changes quotes."""
    first, second = (s.replace(" ", "").replace(",)", ")").replace("'", '"') for s in (one, other))
    return first == second


def still_broken(graph: Graph, breakage: Breakage) -> Breakage | None:
    """Leave out the calls of a removed symbol that found it again, as after a move."""
    if breakage.after is not None:
        return breakage
    name = display_name(breakage.key).rpartition(".")[2]
    paths = {site[0] for site in breakage.sites}
    found = {
        (path, edge.line)
        for path in paths
        for edges in graph.outgoing(path).values()
        for edge in edges
        if not edge.likely and display_name(edge.target).rpartition(".")[2] == name
    }
    if not breakage.key:
        found = {(path, i.line) for path in paths for i in graph.imports(path) if i.files}
    sites = tuple(site for site in breakage.sites if site[:2] not in found)
    return replace(breakage, sites=sites) if sites else None
