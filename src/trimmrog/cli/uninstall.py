"""`trimmrog uninstall`."""

from __future__ import annotations

import shutil
from pathlib import Path

import click

from trimmrog.cli.common import json_option, path_argument, print_json, say, warn
from trimmrog.daemon import control
from trimmrog.graph.index.shared import Shared
from trimmrog.hosts import install
from trimmrog.hosts.install.installer import Installer
from trimmrog.repo import STATE_FOLDER
from trimmrog.repo.discover import find_root
from trimmrog.shards.ignore import GITIGNORE_BLOCK
from trimmrog.text import counted


@click.command("uninstall")
@path_argument
@click.option("--dry-run", is_flag=True, help="Say what would go, and change nothing.")
@json_option
def command(path: Path, dry_run: bool, as_json: bool) -> None:
    """Undo `init` and `lessons install` in a repository. Knowledge and lessons are kept."""
    root = find_root(path)
    installer = Installer(root, dry_run=dry_run)
    state, gitignore = root / STATE_FOLDER, root / ".gitignore"
    # A state folder that is a symlink, or that git tracks, is not one that trimmrog made.
    has_state = state.is_dir() and not state.is_symlink() and not installer.is_tracked(state)
    stopped = has_state and (bool(control.running_pid(root)) if dry_run else control.stop(root))
    shards = install.unwire_guests(installer) + install.remove_shards(installer)
    # Shards that could not be removed stay hidden from git.
    if not installer.problems:
        with installer.attempt():
            if not gitignore.is_symlink():
                installer.remove_block(gitignore, GITIGNORE_BLOCK)
        with installer.attempt():
            installer.uncover_shards()
    install.unwire(installer)
    if has_state:
        with installer.attempt():
            if not dry_run:
                shutil.rmtree(state)
            installer.changes[f"{STATE_FOLDER}/"] = "removed"
    with installer.attempt():
        cache = Shared(root)
        copies = cache.own()
        if not dry_run:
            cache.forget()
        installer.changes.update({f"{copy.path}/": "removed" for copy in copies})

    warn(*installer.notices, *installer.problems)
    if as_json:
        about = {"root": root, "dry_run": dry_run, "stopped": stopped, "shards": shards}
        print_json({**about, "changes": installer.changes, "problems": installer.problems})
    else:
        _summarize(installer, stopped, shards)
    if installer.problems:
        raise click.exceptions.Exit(1)


def _summarize(installer: Installer, stopped: bool, shards: int) -> None:
    removed = [counted(shards, "shard")] if shards else []
    removed += [name for name, done in installer.changes.items() if done == "removed"]
    changed = [name for name, done in installer.changes.items() if done == "changed"]
    steps = [
        ("Stopped", "Would stop", ["the daemon"] if stopped else []),
        ("Removed", "Would remove", removed),
        ("Took trimmrog's lines out of", "Would take trimmrog's lines out of", changed),
    ]
    for did, would, things in steps:
        if things:
            say(f"{would if installer.dry_run else did} {', '.join(things)}.")
    if stopped or removed or changed:
        say("The knowledge folder, lessons and your settings are kept.")
    elif not installer.problems:
        say(f"There is nothing of trimmrog's to remove in {installer.root}.")
