"""`trimmrog export`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from trimmrog.cli.asking import asking, unread_json, unread_notes
from trimmrog.cli.call_lists import confidence
from trimmrog.cli.common import path_argument
from trimmrog.cli.streams import tell
from trimmrog.errors import TrimmrogError
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import display_name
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
        (link.line, target, graph.symbols(target)[link.target].line, link.likely, link)
        for target, links in graph.outgoing(path).items()
        for link in dict.fromkeys(links)
        if link.kind == "call" and link.target in graph.symbols(target)
    ]
    for line, target, target_line, _, link in sorted(calls, key=lambda call: call[:4]):
        edge = {
            "file": path,
            "line": line,
            "target_file": target,
            "target_line": target_line,
            "confidence": confidence(link),
            "caller": display_name(link.source),
            "callee": display_name(link.target),
        }
        yield json.dumps(edge) + "\n"
