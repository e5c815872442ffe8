"""`trimmrog uninstall`."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

import click

from trimmrog.cli.common import json_option, path_argument, print_json, say, warn
from trimmrog.daemon import control
from trimmrog.hosts import install
from trimmrog.hosts.install.site import Site
from trimmrog.repo.discover import find_root
from trimmrog.repo.state import STATE_FOLDER
from trimmrog.shards import folders
from trimmrog.shards.ignore import GITIGNORE_BLOCK, exclude_block
from trimmrog.shards.removal import among_sources
from trimmrog.text import counted, listed


@click.command("uninstall")
@path_argument
@click.option("--dry-run", is_flag=True, help="Say what would go, and change nothing.")
@json_option
def command(path: Path, dry_run: bool, as_json: bool) -> None:
    """Undo `init` and `lessons install` in a repository. Knowledge and lessons are kept."""
    site = Site(find_root(path), dry_run=dry_run)
    has_state = _has_own_state(site)
    stopped = False
    if has_state:
        stopped = bool(control.running_pid(site.root)) if dry_run else control.stop(site.root)
    shards = install.unwire_guests(site) + _remove_shards(site)
    # Shards that could not be removed stay hidden from git.
    if not site.problems:
        with site.attempt():
            if not (site.root / ".gitignore").is_symlink():
                site.remove_block(site.root / ".gitignore", GITIGNORE_BLOCK)
        with site.attempt():
            block = exclude_block(site.exclude_file, site.block_name("trimmrog"))
            site.remove_block(site.exclude_file, block)
    install.unwire(site)
    if has_state:
        with site.attempt():
            if not dry_run:
                shutil.rmtree(site.root / STATE_FOLDER)
            site.changes[f"{STATE_FOLDER}/"] = "removed"

    warn(*site.notices, *site.problems)
    if as_json:
        done = {"stopped": stopped, "shards": shards, "changes": site.changes}
        print_json({"root": site.root, "dry_run": dry_run, **done, "problems": site.problems})
    else:
        _summarize(site, stopped, shards)
    if site.problems:
        raise click.exceptions.Exit(1)


def _has_own_state(site: Site) -> bool:
    """A state folder that is a symlink, or that git tracks, is not one that trimmrog made."""
    folder = site.root / STATE_FOLDER
    return folder.is_dir() and not folder.is_symlink() and not site.is_tracked(folder)


def _remove_shards(site: Site) -> int:
    count, found = 0, among_sources(site.root)
    site.clear_drafts([*found.draft_folders, folders.record_path(site.root).parent])
    if found.unreadable:
        site.problems.append(
            f"Cannot read {listed(found.unreadable)}, so those shards stay."
            " Check the permissions, then run this again."
        )
    for shard in found.shards:
        with site.attempt():
            if not site.dry_run:
                os.unlink(site.root / shard)
            count += 1
    if not (site.problems or site.dry_run):
        folders.record(site.root, set())
    return count


def _summarize(site: Site, stopped: bool, shards: int) -> None:
    removed = [counted(shards, "shard")] if shards else []
    removed += [name for name, done in site.changes.items() if done == "removed"]
    changed = [name for name, done in site.changes.items() if done == "changed"]
    steps = [
        ("Stopped", "Would stop", ["the daemon"] if stopped else []),
        ("Removed", "Would remove", removed),
        ("Took trimmrog's lines out of", "Would take trimmrog's lines out of", changed),
    ]
    for did, would, things in steps:
        if things:
            say(f"{would if site.dry_run else did} {', '.join(things)}.")
    if stopped or removed or changed:
        say("The knowledge folder, lessons and your settings are kept.")
    elif not site.problems:
        say(f"There is nothing of trimmrog's to remove in {site.root}.")
