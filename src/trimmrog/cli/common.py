"""What commands share: options, output, and the group that loads them."""

from __future__ import annotations

import importlib
import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

import click

from trimmrog.text import printable

MAX_WARNINGS_OF_A_KIND = 5

# Each gives the command a parameter: `repo: Path`, `path: Path` and `as_json: bool`.
repo_option = click.option(
    "--repo",
    type=click.Path(path_type=Path),
    default=".",
    help="A folder of the repository. The default is the current one.",
)
path_argument = click.argument("path", type=click.Path(path_type=Path), default=".")
all_option = click.option("--all", "show_all", is_flag=True, help="Cut no list short.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class LazyGroup(click.Group):
    """Imports only the command that is run.

    The table names modules of the package, in the order of the help. `show` stands for `command`
    in `show.py`, and `daemon:stop` for `stop` in `daemon.py`.
    """

    def __init__(self, package: str, table: Iterable[str], **options: Any) -> None:
        super().__init__(**options)
        self._places = {entry.rpartition(":")[2]: f"{package}.{entry}" for entry in table}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._places)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._places:
            return None
        module, _, name = self._places[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(module), name or "command")
        return command


def choice(options: Iterable[str]) -> click.Choice[str]:
    return click.Choice(options, case_sensitive=False)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def say(line: str = "") -> None:
    """Print one line that may hold users' text."""
    tell(printable(line))


def warn(*lines: str) -> None:
    for line in lines:
        tell(f"warning: {printable(line)}", err=True)


def warn_of(warnings: list[str], rest: str = "and {:,} more like these") -> None:
    """Print the first few warnings of one kind, and count the rest."""
    warn(*warnings[:MAX_WARNINGS_OF_A_KIND])
    if len(warnings) > MAX_WARNINGS_OF_A_KIND:
        warn(rest.format(len(warnings) - MAX_WARNINGS_OF_A_KIND))


def conclude(as_json: bool, fields: object, *lines: str) -> None:
    """Give a command's result to a program as `fields`, or to a person as `lines`."""
    if as_json:
        print_json(fields)
    else:
        for line in lines:
            say(line)


def tell(text: str, *, err: bool = False) -> None:
    """Print a message about some work, which goes on though its reader has left, as `head` does."""
    try:
        click.echo(text, err=err)
    except BrokenPipeError:
        abandon(sys.stderr if err else sys.stdout)


def abandon(stream: TextIO) -> None:
    """Send the rest nowhere. Python flushes once more on its way out, and would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
