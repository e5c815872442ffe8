"""`trimmrog entries`."""

from __future__ import annotations

from itertools import groupby
from pathlib import Path

import click

from trimmrog.cli.asking import (
    Json,
    answer,
    asking,
    located,
    print_lines,
    question_options,
    section,
    unread_json,
    unread_notes,
)
from trimmrog.cli.entry_lists import way_json
from trimmrog.graph.application import UNKNOWN_PART, WAY_KINDS
from trimmrog.graph.queries.ways import ways_in
from trimmrog.text import counted

_NONE = "none found; only the entries of known frameworks are seen"
_UNKNOWN = f"note: {UNKNOWN_PART} stands for a part that could not be worked out"


@click.command("entries")
@click.option("--kind", type=click.Choice(WAY_KINDS, case_sensitive=False), help="Only these.")
@question_options
def command(kind: str | None, show_all: bool, as_json: bool, repo: Path) -> None:
    """List the ways in: routes, commands, jobs, listeners, RPCs and programs."""
    with asking(repo, as_json) as (_, _, graph, _):
        found = [way_json(graph, each) for each in ways_in(graph) if kind in (None, each.kind)]
        unread = unread_json(graph, graph.files)
    if as_json:
        answer({"entries": found, "unread": unread})
        return
    lines = [] if found else [_NONE]
    for name, entries in groupby(found, lambda entry: entry["kind"]):
        lines += section(name, list(map(_line, entries)), show_all)
    if any(UNKNOWN_PART in entry["name"] for entry in found):
        lines.append(_UNKNOWN)
    print_lines(lines + unread_notes(unread))


def _line(entry: Json) -> str:
    is_file = entry["handler"] and entry["handler"]["kind"] == "module"
    if entry["handler"] and not (is_file and entry["handler"]["file"] == entry["file"]):
        line = f"{entry['name']} → {located(entry['handler'])}"
    else:
        line = located(entry)
    if entry["note"]:
        line += f" [{entry['note']}]"
    if entry["guards"]:
        line += f" [guards: {', '.join(guard['name'] for guard in entry['guards'])}]"
    tests = sum(caller["test"] for caller in entry["callers"])
    counts = (len(entry["callers"]) - tests, "caller"), (tests, "test line")
    users = ", ".join(counted(number, noun) for number, noun in counts if number)
    return f"{line} ← {users}" if users else line
