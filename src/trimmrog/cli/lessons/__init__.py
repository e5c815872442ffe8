"""`trimmrog lessons`: its table of subcommands."""

from __future__ import annotations

import importlib

import click

# Each is a module of this package and a click command in it. The help lists them in this order.
SUBCOMMANDS = {
    "capture": ("saving", "capture"),
    "materialize": ("saving", "materialize"),
    "apply": ("deciding", "apply"),
    "search": ("listing", "search"),
    "show": ("listing", "show"),
    "recent": ("listing", "recent"),
    "pending": ("listing", "pending"),
    "stats": ("listing", "stats"),
    "review": ("review", "command"),
    "accept": ("deciding", "accept"),
    "reject": ("deciding", "reject"),
    "install": ("install", "command"),
}


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS:
            return None
        module, name = SUBCOMMANDS[cmd_name]
        found: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), name)
        return found


@click.group("lessons", cls=_Subcommands)
def command() -> None:
    """Keep what coding teaches, find it again, and turn it into files."""
