"""`trimmrog lessons`: its table of subcommands."""

from __future__ import annotations

import click

from trimmrog.cli.common import LazyGroup

SUBCOMMANDS = (
    *("saving:capture", "saving:materialize", "deciding:apply"),
    *("listing:search", "listing:show", "listing:recent", "listing:pending", "listing:stats"),
    *("deciding:review", "deciding:edit", "deciding:accept", "deciding:reject", "install"),
)


@click.group("lessons", cls=LazyGroup, package=__package__, table=SUBCOMMANDS)
def command() -> None:
    """Keep what coding teaches, find it again, and turn it into files."""
