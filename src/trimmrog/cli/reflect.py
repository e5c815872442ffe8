"""`trimmrog reflect`: one cycle of the librarian."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say, warn
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import load_settings


@click.command()
@click.argument("words", nargs=-1, metavar="[now [NOTE]...]")
@repo_option
@json_option
def command(words: tuple[str, ...], repo: Path, as_json: bool) -> None:
    """Bring the wiki and the canvas up to date.

    Runs if the followed branch has moved. With `now` it runs in any case. A NOTE is for an agent;
    the built-in librarian does not read it.
    """
    if words and words[0] != "now":
        raise click.UsageError(f"Expected `now`, not {words[0]!r}. A note follows `now`.")
    from trimmrog.knowledge.changes import records
    from trimmrog.knowledge.folder import find_or_create
    from trimmrog.librarian import builtin

    root = find_root(repo)
    settings = load_settings(root)
    folder = find_or_create(root, settings)
    with folder.locked():
        is_due = bool(words) or builtin.is_due(root, settings, folder)
        cycle = builtin.run_locked(root, settings, folder) if is_due else None
        tip = folder.mapped() or ""
    if words[1:]:
        warn("No agent is configured, so the note was not used.")
    for warning in cycle.warnings if cycle else ():
        warn(warning)
    if as_json:
        report = {"ran": is_due, "folder": folder.path, "tip": tip, "commit": None}
        if cycle:
            changes = None if cycle.changes is None else records.as_json(cycle.changes)
            report |= asdict(cycle) | {"changes": changes}
        print_json(report)
    elif cycle is None:
        say(f"The knowledge is at {tip[:7]} already. `trimmrog reflect now` runs a cycle anyway.")
    elif cycle.commit:
        say(f"Committed {cycle.commit[:7]} in {folder.path}: {cycle.subject}")
    else:
        say(f"Nothing to change in {folder.path} at {tip[:7]}.")
