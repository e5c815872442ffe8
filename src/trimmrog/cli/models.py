"""`trimmrog models`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.asking import (
    LISTED_ENTRIES,
    Json,
    answer,
    asking,
    print_lines,
    question_options,
    unread_json,
    unread_notes,
)
from trimmrog.cli.entry_lists import model_json, model_line

_NONE = "none found; only the models of known ORMs and the tables of SQL files are seen"


@click.command("models")
@question_options
def command(show_all: bool, as_json: bool, repo: Path) -> None:
    """List the stored records, with their fields and relations."""
    with asking(repo, as_json) as (_, _, graph, _):
        found = [model_json(graph, model) for model in graph.models()]
        unread = unread_json(graph, graph.files)
    if as_json:
        answer({"models": found, "unread": unread})
        return
    shown = found if show_all else found[:LISTED_ENTRIES]
    lines = [line for model in shown for line in _lines(model)] or [_NONE]
    if len(shown) < len(found):
        lines.append(f"… {len(found) - len(shown)} more left out: add --all")
    print_lines(lines + unread_notes(unread))


def _lines(model: Json) -> list[str]:
    fields = ", ".join(field["name"] for field in model["fields"])
    lines = [model_line(model), f"  fields: {fields or 'none found'}"]
    if model["relations"]:
        lines.append(f"  relations: {', '.join(map(_relation, model['relations']))}")
    return lines


def _relation(relation: Json) -> str:
    return f"{relation['field'] or ''} → {'many ' * relation['many']}{relation['to']}".lstrip()
