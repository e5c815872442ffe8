"""`trimmrog callers`."""

from __future__ import annotations

from pathlib import Path

from trimmrog.cli import call_lists
from trimmrog.cli.asking import (
    answer,
    asking,
    located,
    print_lines,
    section,
    symbol_command,
    symbol_json,
    unread_json,
    unread_notes,
)
from trimmrog.cli.call_lists import call_json, call_site, marks, unresolved_json
from trimmrog.graph.queries.calls import Calls


@symbol_command("callers")
def command(symbol: str, show_all: bool, as_json: bool, repo: Path) -> None:
    """List the calls of a function, method or class."""
    with asking(repo, as_json) as (_, _, graph, lookup):
        target, calls = lookup.symbol(symbol), Calls(graph)
        subject = call_lists.target_json(graph, target)
        callers = [call_json(graph, call) for call in calls.callers(target)]
        heirs = [symbol_json(graph, *node) for node in calls.implementations(target)]
        unresolved = [unresolved_json(*pair) for pair in calls.namesakes(target)]
        unread = unread_json(graph, [target.path])
    if as_json:
        lists = {"callers": callers, "implementations": heirs, "unresolved": unresolved}
        answer({"symbol": subject, **lists, "unread": unread})
        return
    lines = [call_lists.heading(subject)]
    entries = [f"← {call_site(call)}{marks(call)}" for call in callers]
    lines += section("callers", entries or [call_lists.NO_CALLERS], show_all)
    if heirs:
        lines += section("implementations", list(map(located, heirs)), show_all)
    if unresolved:
        entries = [f"? {call_site(call)} calls some {call['name']}" for call in unresolved]
        lines += section("unresolved-callers", entries, show_all)
    print_lines(lines + unread_notes(unread))
