"""Finding where a type gets a member that it does not define."""

from __future__ import annotations

from posixpath import dirname

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.languages import traits_of
from trimmrog.graph.model import INHERITS, Symbol, display_name

_Type = tuple[str, str]
"""A file and a type's key."""


def inherited(graph: Graph, path: str, key: str, name: str) -> list[tuple[str, Symbol]]:
    """The bases' members of that name that no other base overrides.

    The graph does not keep the order of bases, so unrelated ones each give a candidate.
    """
    named = graph.named(name)
    members = {
        base: found
        for base in _ancestors(graph, (path, key))
        if (found := [pair for pair in named if _is_member(graph, base, *pair)])
    }
    hidden = {ancestor for base in members for ancestor in _ancestors(graph, base)}
    nearest = sorted(members.keys() - hidden)
    concrete = [(p, k) for p, k in nearest if graph.symbols(p)[k].kind != "interface"]
    return [member for base in concrete or nearest for member in members[base]]


def _is_member(graph: Graph, owner: _Type, path: str, symbol: Symbol) -> bool:
    home, key = owner
    in_package = traits_of(path).folder_packages and dirname(path) == dirname(home)
    return (path == home or in_package) and symbol.name.rpartition(".")[0] == display_name(key)


def _ancestors(graph: Graph, start: _Type) -> list[_Type]:
    found = [start]
    for path, key in found:
        for target, edges in graph.outgoing(path).items():
            for edge in edges:
                base = target, edge.target
                if edge.kind is INHERITS and edge.source == key and base not in found:
                    found.append(base)
    return found[1:]
