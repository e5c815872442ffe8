"""`trimmrog skill`."""

from __future__ import annotations

import click

from trimmrog.hosts.instruction_files import LINES
from trimmrog.repo import blocks


@click.command("skill")
def command() -> None:
    """Print the instructions for coding agents that `init` puts in AGENTS.md."""
    click.echo("\n".join(blocks.marked(LINES, "trimmrog", blocks.MARKDOWN)))
