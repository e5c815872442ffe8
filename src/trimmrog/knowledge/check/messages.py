"""The rules for a sequence diagram's messages: each call, request and use of a model is made."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import Edge, display_name
from trimmrog.graph.queries.calls import Calls
from trimmrog.graph.queries.ways import entries_named
from trimmrog.knowledge.canvas.diagram import Message
from trimmrog.knowledge.check.extents import Extent, holds
from trimmrog.knowledge.check.findings import Finding


def check_message(
    name: str, message: Message, tail: Extent, head: Extent, graph: Graph
) -> Iterator[Finding]:
    source, target = repr(message.source), repr(message.target)
    if message.calls:
        is_true = _calls(message.calls, tail, head, graph)
        fault = f"Nothing in {source} calls {message.calls} in {target}."
        fix = "Name what `trimmrog trace` shows"
    elif message.entry:
        is_true = _requests(message.entry, tail, head, graph)
        fault = f"{message.entry} is no entry that {source} requests and {target} handles."
        fix = "Name it as `trimmrog entries` does"
    else:
        is_true = _uses_model(message.model, tail, head, graph)
        fault = f"{message.model} is no model in {target} that {source} uses."
        fix = "Name it as `trimmrog models` does"
    if not is_true:
        fix += ', or cite where the link is made at run time with runtime="path:line".'
        what = message.calls or message.entry or message.model
        subject = f"{message.source} {message.target} {what}"
        yield Finding(name, message.line, "arrow", fault, fix, subject)


def _uses_in(extent: Extent, graph: Graph) -> Iterator[tuple[str, Edge]]:
    for path in {path for path, _ in extent if path in graph.files}:
        for to, edges in graph.outgoing(path).items():
            yield from ((to, e) for e in edges if e.kind.is_use and holds(extent, path, e.source))


def _calls(symbol: str, tail: Extent, head: Extent, graph: Graph) -> bool:
    calls, ending = Calls(graph), f".{symbol}"
    return any(
        holds(head, path, key) and f".{display_name(key)}".endswith(ending)
        for to, edge in _uses_in(tail, graph)
        if display_name(edge.target).endswith(symbol.rpartition(".")[2])
        for path, key in (
            (to, edge.target),
            *(calls.implementations_of((to, edge.target)) if edge.dispatches else ()),
        )
    )


def _requests(title: str, tail: Extent, head: Extent, graph: Graph) -> bool:
    """Anything outside the repository may request an entry."""
    return any(
        (not tail or any(holds(tail, each.at.path, each.at.key) for each in entry.callers))
        and (
            holds(head, entry.file, "")
            or any(holds(head, at.path, at.key) for at in (entry.handler, *entry.runs) if at)
            or any(holds(head, each.at.path, each.at.key) for each in entry.reaches)
        )
        for entry in entries_named(graph, title)
    )


def _uses_model(name: str, tail: Extent, head: Extent, graph: Graph) -> bool:
    places = {
        (model.at.path, model.at.key)
        for model in graph.models()
        if name in (model.name, model.table)
        and (not head or holds(head, model.at.path, model.at.key))
    }
    return any(holds(tail, *place) for place in places) or any(
        (to, edge.target) in places or (to, edge.target.rpartition(".")[0]) in places
        for to, edge in _uses_in(tail, graph)
    )
