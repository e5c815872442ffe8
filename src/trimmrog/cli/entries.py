"""`trimmrog entries`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.asking import Json, answer, asking, print_lines, question_options, symbol_json
from trimmrog.graph.application import WAY_KINDS, Entry
from trimmrog.graph.index.graph import Graph


@click.command("entries")
@question_options
def command(show_all: bool, as_json: bool, repo: Path) -> None:
    """List the ways in: routes, commands, jobs, listeners, RPCs and programs."""
    with asking(repo, as_json) as (_, _, graph, _):
        found = [_json(graph, e) for _, e in graph.all_entries() if e.kind in WAY_KINDS]
    if as_json:
        answer({"entries": found})
        return
    print_lines(
        f"{e['kind']} {e['name']} ({e['file']}:{e['line']})"
        f" → {e['handler'] and e['handler']['name']}"
        f" {[g['name'] for g in e['guards']]} ← {len(e['callers'])}"
        for e in found
    )


def _json(graph: Graph, entry: Entry) -> Json:
    method, _, path = entry.name.partition(" ") if entry.kind == "http" else (None, "", None)
    handler = entry.handler if entry.handler and not entry.handler.line else None
    return {
        "kind": entry.kind,
        "name": entry.name,
        "method": method,
        "path": path,
        "file": entry.file,
        "line": entry.line,
        "handler": handler and symbol_json(graph, handler.path, handler.key),
        "guards": [{"name": guard.name} for guard in entry.guards],
        "callers": [{"file": each.at.path, "line": each.at.line} for each in entry.callers],
    }
