"""`trimmrog check`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say, warn
from trimmrog.errors import TrimmrogError
from trimmrog.graph.index import graph_at
from trimmrog.knowledge import folder as folders
from trimmrog.knowledge.check.confirm import confirm
from trimmrog.knowledge.check.run import open_findings
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import Settings, load_settings
from trimmrog.text import counted


@click.command("check")
@click.option("--fix", is_flag=True, help="Follow moved code, and mark stale passages.")
@click.option(
    "--confirm",
    "places",
    multiple=True,
    metavar="PAGE[:LINE]",
    help="Say that stale passages there still hold. Implies --fix.",
)
@repo_option
@json_option
def command(fix: bool, places: tuple[str, ...], repo: Path, as_json: bool) -> None:
    """Hold the wiki and canvas against the code.

    The code is the tip of the branch that the knowledge follows. Exits with 1 if
    there are findings.
    """
    root = find_root(repo)
    settings = load_settings(root)
    folder = folders.find(root, settings)
    if folder is None:
        raise TrimmrogError(f"{root} has no knowledge folder yet. Run `trimmrog init`.")
    with folder.locked():
        made, confirmed = _fix(root, settings, folder, places) if fix or places else ([], [])
        _, tip = folders.followed(root, settings, folder.manifest().branch)
        findings = open_findings(root, settings, folder, tip)
    if as_json:
        rows = [{**asdict(finding), "identity": finding.identity} for finding in findings]
        held = [{"page": page, "line": line, "citation": place} for page, line, place in confirmed]
        done = {"committed": made, "confirmed": held}
        print_json({"folder": folder.path, "commit": tip, **done, "findings": rows})
    else:
        for subject in made:
            say(f"Committed: {subject}")
        for page, line, place in confirmed:
            say(f"Confirmed: {page}:{line}, which cites {place}")
        for finding in findings:
            say(f"{finding.page}:{finding.line}: {finding.kind}: {finding.message}")
            say(f"    {finding.fix}")
        count = counted(len(findings), "finding") if findings else "No findings"
        say(f"{count} in {folder.path} at {tip[:7]}.")
    if findings:
        raise click.exceptions.Exit(1)


def _fix(
    root: Path, settings: Settings, folder: folders.Folder, places: Sequence[str]
) -> tuple[list[str], list[tuple[str, int, str]]]:
    """Run the built-in librarian. Return the subjects of its commits, and what was confirmed."""
    from trimmrog.knowledge.check import revision
    from trimmrog.librarian.builtin import run_locked

    # The bookmark is the place of an agent, which has not seen these commits.
    cycles = [run_locked(root, settings, folder, move_bookmark=False)]
    confirmed: list[tuple[str, int, str]] = []
    if places:
        manifest = folder.manifest()
        _, tip = folders.followed(root, settings, manifest.branch)
        with graph_at(root, settings.exclude, tip) as (source, graph):
            followed, _ = revision.revise(
                folder, manifest, partial(confirm, folder.path, source, graph, manifest, places)
            )
        confirmed = followed.confirmed
        cycles.append(run_locked(root, settings, folder, move_bookmark=False))
    warn(*cycles[-1].warnings)
    return [cycle.subject for cycle in cycles if cycle.subject], confirmed
