"""Options and output that commands share."""

from __future__ import annotations

import json
from pathlib import Path

import click

from trimmrog.cli.streams import tell
from trimmrog.text import printable

# Each gives the command a parameter: `repo: Path`, `path: Path` and `as_json: bool`.
repo_option = click.option(
    "--repo",
    type=click.Path(path_type=Path),
    default=".",
    help="A folder of the repository. The default is the current one.",
)
path_argument = click.argument("path", type=click.Path(path_type=Path), default=".")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def say(line: str = "") -> None:
    """Print one line that may hold users' text."""
    tell(printable(line))


def warn(line: str) -> None:
    tell(f"warning: {printable(line)}", err=True)
