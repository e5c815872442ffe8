"""The help of `trimmrog snapshot`. The entry point serves the command itself."""

from __future__ import annotations

import click

from trimmrog.cli.common import repo_option
from trimmrog.cli.hook import host_option, serve_options


@click.command("snapshot")
@host_option
@repo_option
def command(**options: object) -> None:
    """Save the state of the work before a compaction.

    Writes the branch, recent commits, the files in hand and a short project map
    to .trimmrog/snapshot.md. The exit status is always 0. Faults go to .trimmrog/log.
    """
    serve_options("snapshot", options)
