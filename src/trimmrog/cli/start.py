"""`trimmrog start`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say
from trimmrog.daemon import control
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import load_settings


@click.command("start")
@repo_option
@json_option
def command(repo: Path, as_json: bool) -> None:
    """Start the daemon that keeps the shards live. Safe to run again."""
    root = find_root(repo)
    load_settings(root)  # A bad setting is better reported here than in the log.
    pid = control.start(root)
    if as_json:
        print_json({"root": root, "pid": pid})
    else:
        say(f"The daemon is watching {root} as process {pid}.")
