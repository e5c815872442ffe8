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
from trimmrog.graph.model import CALL, display_name
from trimmrog.text import printable


@click.command("export")
@path_argument
@click.option("--json", is_flag=True, expose_value=False, hidden=True)
def command(path: Path) -> None:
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
        lines = [line for file in question.graph.files for line in _edges(question.graph, file)]
        unread = unread_json(question.graph, question.graph.files)
    sys.stdout.writelines(lines)
    for note in unread_notes(unread):
        tell(printable(note), err=True)


def _edges(graph: Graph, path: str) -> Iterator[str]:
    calls = [
        (edge.line, target, graph.symbols(target)[edge.target].line, edge.likely, edge)
        for target, edges in graph.outgoing(path).items()
        for edge in dict.fromkeys(edges)
        if edge.kind is CALL and edge.target in graph.symbols(target)
    ]
    for line, target, target_line, _, edge in sorted(calls, key=lambda call: call[:4]):
        row = {
            "file": path,
            "line": line,
            "target_file": target,
            "target_line": target_line,
            "confidence": confidence(edge),
            "caller": display_name(edge.source),
            "callee": display_name(edge.target),
        }
        yield json.dumps(row) + "\n"
