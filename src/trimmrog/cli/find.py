"""`trimmrog find`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.asking import (
    Json,
    all_files,
    answer,
    asking,
    located,
    print_lines,
    question_options,
    section,
    unread_json,
    unread_notes,
)
from trimmrog.graph.queries.search import KINDS, Hit, search, words_of

LISTED_HITS = 30
LISTED_MENTIONS = 10
_NONE = "none found; only names, signatures and doc comments are searched, so try `git grep` too"


@click.command("find")
@click.argument("words", nargs=-1)
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="Only these.")
@question_options
def command(
    words: tuple[str, ...], kind: str | None, show_all: bool, as_json: bool, repo: Path
) -> None:
    """Find symbols, entries, models, settings and files by words.

    Names are split at case and underscores, so `user save` finds `saveUser`. With --kind and no
    words, all of that kind are listed.
    """
    text = " ".join(words)
    if not words_of(text) and (text or not kind):
        raise click.UsageError("Give a word with a letter or a digit in it, or only --kind.")
    with asking(repo, as_json) as (root, _, graph, _):
        hits = search(graph, all_files(root), text, [kind] if kind else KINDS)
        unread = unread_json(graph, graph.files)
    found = list(map(_json, hits))
    if as_json:
        answer({"results": found, "unread": unread})
        return
    lines = [] if found else [_NONE]
    for name, limit in (("definitions", LISTED_HITS), ("mentions", LISTED_MENTIONS)):
        rows = [_line(hit) for hit in found if hit["mention"] == (name == "mentions")]
        lines += section(name, rows, show_all or not text, limit) if rows else []
    print_lines(lines + unread_notes(unread))


def _json(hit: Hit) -> Json:
    named = {"group": hit.group, "kind": hit.kind, "name": hit.name}
    more = {"detail": hit.detail or None, "mention": hit.is_mention}
    return named | {"file": hit.path, "line": hit.line} | more


def _line(hit: Json) -> str:
    if hit["group"] == "file":
        return f"file {hit['file']}"
    kind = "entry" if hit["group"] == "entry" else hit["kind"]
    what = "table" if hit["group"] == "model" else "default"
    return f"{kind} {located(hit)}" + (f", {what} {hit['detail']}" if hit["detail"] else "")
