"""`trimmrog models`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.asking import Json, answer, asking, print_lines, question_options, symbol_json
from trimmrog.graph.application import Model
from trimmrog.graph.index.graph import Graph


@click.command("models")
@question_options
def command(show_all: bool, as_json: bool, repo: Path) -> None:
    """List the stored records, with their fields and relations."""
    with asking(repo, as_json) as (_, _, graph, _):
        found = [_json(graph, model) for model in graph.models()]
    if as_json:
        answer({"models": found})
        return
    print_lines(
        f"{m['name']} {m['table']} ({m['file']}:{m['line']})"
        f" {[f['name'] for f in m['fields']]} → {[r['to'] for r in m['relations']]}"
        for m in found
    )


def _json(graph: Graph, model: Model) -> Json:
    return {
        "name": model.name,
        "table": model.table or None,
        "file": model.at.path,
        "line": model.at.line or symbol_json(graph, model.at.path, model.at.key)["line"],
        "fields": [{"name": each.name, "type": each.type or None} for each in model.fields],
        "relations": [{"to": each.to, "field": each.field or None} for each in model.relations],
    }
