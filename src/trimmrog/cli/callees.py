"""`trimmrog callees`."""

from __future__ import annotations

from pathlib import Path

from trimmrog.cli import call_lists
from trimmrog.cli.asking import (
    Json,
    answer,
    asking,
    located,
    print_lines,
    section,
    symbol_command,
    symbol_json,
)
from trimmrog.cli.call_lists import call_json, marks, unresolved_json
from trimmrog.graph.queries.calls import Calls


@symbol_command("callees")
def command(symbol: str, show_all: bool, as_json: bool, repo: Path) -> None:
    """List what a function, method or class calls."""
    with asking(repo, as_json) as (_, _, graph, lookup):
        target, calls = lookup.symbol(symbol), Calls(graph)
        subject = call_lists.target_json(graph, target)
        callees = []
        for call in calls.callees(target):
            heirs = calls.implementations_of((call.target_path, call.edge.target))
            implementations = [symbol_json(graph, *node) for node in heirs]
            callees.append(call_json(graph, call) | {"implementations": implementations})
        unresolved = [unresolved_json(target.path, c) for c in calls.unresolved_callees(target)]
    if as_json:
        answer({"symbol": subject, "callees": callees, "unresolved": unresolved})
        return
    lines = [call_lists.heading(subject)]
    lines += section("callees", _entries(callees) or ["none found"], show_all)
    if unresolved:
        entries = [f"? {c['name'] or '<expression>'} (line {c['line']})" for c in unresolved]
        lines += section("unresolved-callees", list(dict.fromkeys(entries)), show_all)
    print_lines(lines)


def _entries(callees: list[Json]) -> list[str]:
    """One line for all calls of a symbol, followed by what may run in its place."""
    entries: dict[str, list[Json]] = {}
    for call in callees:
        entries[f"→ {located(call['target'])}{marks(call)}"] = call["implementations"]
    return [
        line
        for entry, heirs in entries.items()
        for line in (entry, *(f"  → {located(heir)} [implementation]" for heir in heirs))
    ]
