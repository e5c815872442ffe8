"""`trimmrog callers` and `trimmrog callees`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import click

from trimmrog.cli import call_lists
from trimmrog.cli.asking import (
    Json,
    answer,
    asking,
    files_holding,
    located,
    print_lines,
    question_options,
    section,
    symbol_json,
    unread_json,
    unread_notes,
)
from trimmrog.cli.call_lists import call_json, call_site, marks, unresolved_json
from trimmrog.cli.reach_report import mention_lines, mentions_json
from trimmrog.graph import languages
from trimmrog.graph.queries.calls import Calls
from trimmrog.graph.queries.mentions import MAX_TEXT_CHARS, searching
from trimmrog.repo.sources import WorkTree
from trimmrog.text import clipped


def _symbol_command(function: Callable[..., None]) -> click.Command:
    """Make a command that asks about one `symbol: str`, and has the `question_options`."""
    forms = "SYMBOL is `name`, `Class.method`, `module.name`, `path:name` or `path:line`,"
    forms += ' or an entry such as "GET /orders".'
    command = click.command(help=f"{function.__doc__}\n\n{forms}")
    return command(click.argument("symbol")(question_options(function)))


@_symbol_command
def callers(symbol: str, show_all: bool, as_json: bool, repo: Path) -> None:
    """List the calls and other uses of a symbol."""
    with asking(repo, as_json) as (root, _, graph, lookup):
        target, calls = lookup.symbol(symbol), Calls(graph)
        subject = call_lists.target_json(graph, target)
        named = [] if target.entry else [(target.path, target.symbol)]
        with searching(root, graph, named, narrow=files_holding) as mentions:
            callers = [call_json(graph, call) for call in calls.callers(target)]
            found = mentions()
        lines_of = cache(partial(_source_lines, WorkTree(root)))
        for call in callers:
            text = "".join(lines_of(call["file"])[call["line"] - 1 : call["line"]])
            call["text"] = clipped(text.strip(), MAX_TEXT_CHARS)
        heirs = [symbol_json(graph, *node) for node in calls.implementations(target)]
        places = {(call["file"], call["line"]) for call in callers}
        namesakes = [(p, use) for p, use in calls.namesakes(target) if (p, use.line) not in places]
        unresolved = [unresolved_json(*pair) for pair in namesakes]
        places.update((path, use.line) for path, use in namesakes)
        mentioned = mentions_json([each for each in found if each[:2] not in places])
        ways_in = list(map(call_lists.entry_json, calls.entries(target)))
        unread = unread_json(graph, [target.path])
    if as_json:
        lists = {"callers": callers, "implementations": heirs, "unresolved": unresolved}
        answer(
            {
                "symbol": subject,
                **lists,
                "entries": ways_in,
                "mentions": mentioned,
                "unread": unread,
            }
        )
        return
    lines = [call_lists.heading(subject)]
    entries = [f"← {call_site(call)}{marks(call)}  {call['text']}" for call in callers]
    lines += section("callers", entries or [call_lists.NO_CALLERS], show_all)
    if ways_in:
        lines += section("entries", list(map(call_lists.entry_line, ways_in)), show_all)
    if heirs:
        lines += section("implementations", list(map(located, heirs)), show_all)
    if unresolved:
        verb = "uses" if target.symbol.is_data else "calls"
        entries = [f"? {call_site(call)} {verb} some {call['name']}" for call in unresolved]
        lines += section("unresolved-callers", entries, show_all)
    lines += mention_lines(mentioned, show_all)
    print_lines(lines + call_lists.passed_over(subject) + unread_notes(unread))


def _source_lines(tree: WorkTree, path: str) -> list[str]:
    with suppress(OSError):
        return languages.text_of(path, tree.read(path)).expandtabs(1).split("\n")
    return []


@_symbol_command
def callees(symbol: str, show_all: bool, as_json: bool, repo: Path) -> None:
    """List what a symbol calls and uses."""
    with asking(repo, as_json) as (_, _, graph, lookup):
        target, calls = lookup.symbol(symbol), Calls(graph)
        subject = call_lists.target_json(graph, target)
        callees = []
        for call in calls.callees(target):
            node = call.target_path, call.edge.target
            heirs = [] if call.edge.sealed else calls.implementations_of(node)
            implementations = [symbol_json(graph, *node) for node in heirs]
            callees.append(call_json(graph, call) | {"implementations": implementations})
        unresolved = [unresolved_json(target.path, c) for c in calls.unresolved_callees(target)]
    if as_json:
        answer({"symbol": subject, "callees": callees, "unresolved": unresolved})
        return
    lines = [call_lists.heading(subject)]
    lines += section("callees", _callee_entries(callees) or ["none found"], show_all)
    if unresolved:
        entries = [f"? {c['name'] or '<expression>'} (line {c['line']})" for c in unresolved]
        lines += section("unresolved-callees", list(dict.fromkeys(entries)), show_all)
    print_lines(lines)


def _callee_entries(callees: list[Json]) -> list[str]:
    """One line for all calls of a symbol, followed by what may run in its place."""
    entries: dict[str, list[Json]] = {}
    for call in sorted(callees, key=lambda call: not call["kind"].runs):
        entries[f"→ {located(call['target'])}{marks(call)}"] = call["implementations"]
    return [
        line
        for entry, heirs in entries.items()
        for line in (entry, *(f"  → {located(heir)} [implementation]" for heir in heirs))
    ]
