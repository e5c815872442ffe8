"""`trimmrog skill`."""

from __future__ import annotations

import click

from trimmrog.hosts.install.instructions import block_text


@click.command("skill")
def command() -> None:
    """Print the instructions for coding agents that `init` puts in AGENTS.md."""
    click.echo(block_text())
