"""`trimmrog init`."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path

import click

from trimmrog.cli.analyze import analyze, describe, require_commit, supported_suffixes, warn_of
from trimmrog.cli.common import json_option, path_argument, print_json, say, warn
from trimmrog.cli.progress import progress_bar
from trimmrog.graph.graph import Graph
from trimmrog.graph.index import Index
from trimmrog.repo import git
from trimmrog.repo.discover import find_root
from trimmrog.repo.errors import TrimmrogError
from trimmrog.repo.settings import LAYOUTS, Layout, Settings, load_settings, set_setting
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.repo.text import counted
from trimmrog.shards.ignore import write_gitignore
from trimmrog.shards.layouts import CLASSIC_WARNING
from trimmrog.shards.ledger import load_ledger


@click.command("init")
@path_argument
@click.option(
    "--layout",
    type=click.Choice(LAYOUTS, case_sensitive=False),
    help="Where shards go. It is remembered for this repository.",
)
@click.option("--skip-analyze", is_flag=True, help="Set up only: no shards, wiki or canvas yet.")
@click.option("--no-daemon", is_flag=True, expose_value=False, help="Leave no process running.")
@json_option
def command(path: Path, layout: Layout | None, skip_analyze: bool, as_json: bool) -> None:
    """Map a repository: shards, a wiki and a canvas. Safe to run again."""
    root = find_root(path)
    settings = load_settings(root, layout=layout)
    require_commit(root)
    suffixes = supported_suffixes(root)
    state = state_folder(root)
    settings = _remember(root, settings, layout)
    _set_up(root, settings, suffixes)
    if skip_analyze:
        if as_json:
            print_json({"root": root, "layout": settings.layout})
        else:
            say(f"Set up {root}. Run `trimmrog init` without --skip-analyze to map it.")
        return

    with Index(state) as index, index.locked():
        analysis = analyze(root, index, settings)
        example = _most_used(index.graph)
    if not as_json:
        describe(analysis)

    from trimmrog.librarian.builtin import run_cycle

    with progress_bar() as progress:
        if progress:
            progress("Wiki", 0, 0)
        cycle = run_cycle(root, settings)
    for warning in cycle.warnings:
        warn(warning)
    wiki = cycle.folder / "wiki" / "index.md"
    if as_json:
        knowledge = {"folder": cycle.folder, "pages": cycle.pages, "pictures": cycle.pictures}
        print_json({**asdict(analysis), "knowledge": knowledge})
    else:
        say(f"The wiki has {counted(cycle.pages, 'page')}.")
        say()
        say("Look at:")
        say(f"  wiki      {wiki}")
        for picture in cycle.pictures:
            say(f"  picture   {picture}")
        if shard := load_ledger(root).shards.get((example, "calls")):
            say(f"  a shard   {root / shard.path}")
        say("Then try `trimmrog callers SYMBOL`, `trimmrog impact FILE` or `trimmrog show FILE`.")
    if analysis.shards.failed:
        raise click.exceptions.Exit(1)


def _remember(root: Path, settings: Settings, layout: Layout | None) -> Settings:
    if layout:
        set_setting(root, "layout", layout)
    if settings.branch is None and (branch := git.current_branch(root)):
        set_setting(root, "branch", branch)
        return replace(settings, branch=branch)
    return settings


def _set_up(root: Path, settings: Settings, suffixes: set[str]) -> None:
    """Write the `.gitignore` block, and warn of what the layout may break."""
    from trimmrog.shards.packaging import packaging_hazards

    try:
        write_gitignore(root, settings.layout, suffixes)
    except TrimmrogError as error:
        warn(f"{error} Until then git ignores the shards, but packaging tools may not.")
    if settings.layout == "classic":
        warn(CLASSIC_WARNING)
    sources = [path for path in WorkTree(root).paths() if path.endswith(tuple(suffixes))]
    if hazards := packaging_hazards(root, settings.layout, sources):
        warn_of(hazards)
        warn("`trimmrog init --layout mirror` keeps shards out of packages.")


def _most_used(graph: Graph) -> str:
    """Choose a file whose shard is worth a first look."""
    dependents = graph.dependents()
    return max(graph.files, key=lambda path: len(dependents.get(path, ())))
