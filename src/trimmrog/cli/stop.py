"""`trimmrog stop`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say
from trimmrog.daemon import control
from trimmrog.repo.discover import find_root


@click.command("stop")
@repo_option
@json_option
def command(repo: Path, as_json: bool) -> None:
    """Stop the daemon. Hooks leave it stopped until `start` or `init`."""
    root = find_root(repo)
    stopped = control.stop(root)
    if as_json:
        print_json({"root": root, "stopped": stopped})
    else:
        say("Stopped the daemon." if stopped else "No daemon was running.")
