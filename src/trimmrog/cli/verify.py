"""`trimmrog verify`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.asking import (
    Json,
    answer,
    asking,
    print_lines,
    question_options,
    section,
    unread_json,
    unread_notes,
)
from trimmrog.graph.verify import Finding, verify
from trimmrog.repo.diff import base_commit
from trimmrog.repo.sources import WorkTree
from trimmrog.text import counted


@click.command("verify")
@click.option(
    "--diff",
    "revision",
    metavar="[REV]",
    is_flag=False,
    flag_value="HEAD",
    help="All changes since a commit, by default HEAD. `main...` is where this branch left main.",
)
@question_options
def command(revision: str | None, show_all: bool, as_json: bool, repo: Path) -> None:
    """List what a change has left broken, and exit 1 if anything is.

    That is uses of what is gone, calls that no longer fit, and classes that lack a new abstract
    method. The change is everything that is not committed.
    """
    with asking(repo, as_json) as (root, settings, graph, _):
        base = base_commit(root, revision)
        broken, notes, _ = verify(root, settings, WorkTree(root), graph, base)
        unread = unread_json(graph, graph.files)
    if as_json:
        lists = {"broken": [*map(_json, broken)], "notes": [*map(_json, notes)], "unread": unread}
        answer({"base": base, **lists})
    else:
        since = f"since {base[:12]}" if base else "as there is no commit to compare with"
        count = counted(len({each[:2] for each in broken}), "line")
        lines = [f"{count} broken {since}" if broken else f"No broken use found {since}."]
        for title, found in (("broken", broken), ("notes", notes)):
            lines += section(title, [each.told for each in found], show_all) if found else []
        print_lines(lines + unread_notes(unread))
    if broken:
        raise click.exceptions.Exit(1)


def _json(finding: Finding) -> Json:
    return finding._asdict()
