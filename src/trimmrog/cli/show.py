"""`trimmrog show`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.asking import (
    Json,
    answer,
    asking,
    question_options,
    symbol_json,
    unread_json,
    unread_notes,
)
from trimmrog.cli.call_lists import call_json, confidence, target_json, unresolved_json
from trimmrog.cli.reach_report import reach_json
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.queries.calls import Call, Via
from trimmrog.graph.queries.lookup import Target
from trimmrog.graph.queries.reach import files_reach
from trimmrog.shards import render
from trimmrog.text import printable


@click.command("show")
@click.argument("file")
@question_options
def command(file: str, show_all: bool, as_json: bool, repo: Path) -> None:
    """Print a file's calls, imports and impact, as they are now."""
    with asking(repo, as_json) as (_, _, graph, lookup):
        path = lookup.file(file)
        report = _as_json(graph, path) if as_json else _as_text(graph, path, show_all)
    if isinstance(report, str):
        click.echo(report, nl=False)
    else:
        answer(report)


def _as_text(graph: Graph, path: str, show_all: bool) -> str:
    shards = render.texts(graph, path, limit=None if show_all else render.MAX_ENTRIES)
    # The first line of a shard only marks the file on disk as ours.
    bodies = {kind: text.partition("\n")[2] for kind, text in shards.items()}
    text = "\n".join(f"# {printable(path)}.{kind}\n{body}" for kind, body in bodies.items())
    return text + "".join(f"{printable(n)}\n" for n in unread_notes(unread_json(graph, [path])))


def _as_json(graph: Graph, path: str) -> Json:
    file, outline = graph.files[path], graph.outline(path)
    callers = [
        call_json(graph, Call(each.path, path, each.edge, each.via and Via("interface", *each.via)))
        | {"symbol": symbol_json(graph, path, key)}
        for key, found in sorted(graph.callers(path).items())
        for each in found
    ]
    outgoing = [
        Call(path, to, edge) for to, edges in graph.outgoing(path).items() for edge in edges
    ]
    incoming = [
        Call(by, path, edge) for by, edges in graph.incoming(path).items() for edge in edges
    ]
    return {
        "file": path,
        "language": file.language,
        "test": file.test,
        "partial": outline.partial,
        "unread": unread_json(graph, [path]),
        "symbols": [target_json(graph, Target(path, (symbol,))) for symbol in outline.symbols],
        "callers": callers,
        "callees": [call_json(graph, c) for c in outgoing if c.edge.kind.is_use],
        "inheritance": [
            {
                "kind": edge.kind,
                "symbol": symbol_json(graph, source, edge.source),
                "base": symbol_json(graph, target, edge.target),
                "confidence": confidence(edge),
            }
            for source, target, edge, _ in dict.fromkeys([*outgoing, *incoming])
            if not edge.kind.is_use
        ],
        "unresolved": [unresolved_json(path, call) for call in graph.unresolved(path)],
        "imports": [
            {"module": i.module, "line": i.line, "files": i.files, "package": i.package or None}
            for i in graph.imports(path)
        ],
        "imported_by": graph.importers(path),
        "impact": reach_json(graph, files_reach(graph, [path])),
    }
