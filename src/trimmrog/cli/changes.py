"""`trimmrog changes`: what changed in the structure since a commit."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option
from trimmrog.errors import TrimmrogError
from trimmrog.repo import git
from trimmrog.repo.diff import named_commit
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import load_settings


@click.command()
@click.argument("rev")
@repo_option
@json_option
def command(rev: str, repo: Path, as_json: bool) -> None:
    """Show what changed in the structure since a commit.

    Lists components, entries and their guards, models, columns, settings, public symbols,
    signatures and dependencies. REV is compared with HEAD. A..B compares two commits, and A...B
    compares B with where it branched off A. Uncommitted work does not count.
    """
    from trimmrog.knowledge.changes import compare, records
    from trimmrog.knowledge.folder import find

    root = find_root(repo)
    settings = load_settings(root)
    old, new = _ends(root, rev)
    folder = find(root, settings)
    grouping = folder.manifest().components if folder else ()
    changes = compare.between(root, old, new, settings.exclude, grouping)
    if as_json:
        print_json(records.as_json(changes))
    else:
        click.echo(records.as_text(changes))


def _ends(root: Path, revisions: str) -> tuple[str, str]:
    first, dots, second = revisions.partition("..." if "..." in revisions else "..")
    old, new = (named_commit(root, name or "HEAD") for name in (first, second))
    if dots == "...":
        old = git.run(root, "merge-base", old, new, accept=(0, 1)).decode().strip()
        if not old:
            raise TrimmrogError(f"The ends of {revisions} share no history. Use two dots.")
    return old, new
