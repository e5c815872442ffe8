"""`trimmrog export`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from trimmrog.cli.asking import asking, unread_json, unread_notes
from trimmrog.cli.call_lists import confidence
from trimmrog.cli.common import path_argument, tell
from trimmrog.errors import TrimmrogError
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import CALL, FRAMEWORK, Edge, display_name
from trimmrog.graph.queries.calls import Calls
from trimmrog.text import printable


@click.command("export")
@path_argument
@click.option("--all", "every_kind", is_flag=True, help="Every kind of edge, each with its `kind`.")
@click.option("--json", is_flag=True, expose_value=False, hidden=True)
def command(path: Path, every_kind: bool) -> None:
    """Print every call edge of the repository as JSON Lines.

    PATH is any folder of the repository, not a filter and not the output.
    To save the edges, redirect them: `trimmrog export > edges.jsonl`.
    """
    if not path.is_dir():
        raise TrimmrogError(
            f"{path} is not a folder of a repository. The edges go to standard output;"
            " to save them, redirect it: `trimmrog export > edges.jsonl`."
        )
    with asking(path) as question:
        graph = question.graph
        calls = Calls(graph) if every_kind else None
        lines = [line for file in graph.files for line in _lines(graph, file, calls)]
        lines += [line for file in graph.files if calls for line in _entry_lines(graph, file)]
        unread = unread_json(graph, graph.files)
    sys.stdout.writelines(lines)
    for note in unread_notes(unread):
        tell(printable(note), err=True)


def _entry_lines(graph: Graph, path: str) -> Iterator[str]:
    """The edges from manifests to a file."""
    for entry in graph.entries(path):
        if entry.kind == "manifest":
            symbol = graph.symbols(path).get(entry.key)
            edge = Edge(FRAMEWORK, entry.name, entry.line, entry.key)
            yield _line(entry.file, edge, path, symbol.line if symbol else 1, entry.key, FRAMEWORK)


def _line(path: str, edge: Edge, target: str, target_line: int, key: str, kind: str | None) -> str:
    row = {
        "file": path,
        "line": edge.line,
        "target_file": target,
        "target_line": target_line,
        "confidence": confidence(edge),
        "caller": display_name(edge.source),
        "callee": display_name(key),
    }
    return json.dumps(row | {"kind": kind} if kind else row) + "\n"


def _lines(graph: Graph, path: str, calls: Calls | None) -> Iterator[str]:
    """A file's calls; or given `calls`, its edges of every kind."""
    rows: list[tuple[str, str, str, Edge]] = []
    for target, edges in graph.outgoing(path).items():
        rows += [(target, e.target, e.kind, e) for e in edges if calls or e.kind is CALL]
    for target, key, _, edge in [*rows]:
        if calls and edge.dispatches:
            # As for `callers`, only calls in its own file reach a test's subclass.
            heirs = calls.implementations_of((target, key))
            heirs = [(p, k) for p, k in heirs if p == path or not graph.files[p].test]
            rows += [(*heir, "dispatch", edge) for heir in heirs]
    placed = [
        (edge.line, target, graph.symbols(target)[key].line, edge.likely, key, kind, edge)
        for target, key, kind, edge in dict.fromkeys(rows)
        if key in graph.symbols(target)
    ]
    for _, target, target_line, _, key, kind, edge in sorted(placed, key=lambda row: row[:4]):
        yield _line(path, edge, target, target_line, key, kind if calls else None)
