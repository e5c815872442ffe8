"""`trimmrog changes`: what changed in the structure since a commit."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from trimmrog.cli.common import all_option, json_option, print_json, repo_option
from trimmrog.repo.diff import range_of
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import load_settings


@click.command()
@click.argument("rev")
@all_option
@repo_option
@json_option
def command(rev: str, show_all: bool, repo: Path, as_json: bool) -> None:
    """Show what changed in the structure since a commit.

    Lists components, entries and their guards, models, columns, settings, public symbols,
    signatures and dependencies. REV is compared with HEAD. A..B compares two commits, and A...B
    compares B with where it branched off A. Uncommitted work does not count.
    """
    from trimmrog.knowledge.changes import compare, records
    from trimmrog.knowledge.folder import find

    root = find_root(repo)
    settings = load_settings(root)
    old, new = range_of(root, rev)
    folder = find(root, settings)
    grouping = folder.manifest().components if folder else ()
    changes = compare.between(root, old, new, settings.exclude, grouping)
    if as_json:
        print_json(records.as_json(changes))
    else:
        click.echo(
            records.as_text(changes, sys.maxsize if show_all else records.MAX_ROWS_IN_SECTION)
        )
