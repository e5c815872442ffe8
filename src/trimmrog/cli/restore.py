"""The help of `trimmrog restore`. The entry point serves the command itself."""

from __future__ import annotations

import click

from trimmrog.cli.common import repo_option
from trimmrog.cli.hook import host_option, serve_options


@click.command("restore")
@host_option
@repo_option
def command(**options: object) -> None:
    """Hand the snapshot back after a compaction.

    As a hook, it gives a conversation its own snapshot. Typed by hand, it prints
    the latest one. The exit status is always 0. Faults go to .trimmrog/log.
    """
    serve_options("restore", options)
