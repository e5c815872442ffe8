"""The help of `hook`, `snapshot` and `restore`. The entry point serves them before click loads."""

from __future__ import annotations

import click

from trimmrog.cli.common import repo_option
from trimmrog.cli.serving import HOSTS, serve

_host_option = click.option("--host", type=click.Choice(HOSTS), help="The agent that is calling.")


def _serve(name: str, options: dict[str, object]) -> None:
    serve(name, [f"--{option}={value}" for option, value in options.items() if value])


@click.command()
@_host_option
@click.option("--edited", metavar="FILE", help="For editors: report a saved file; read no event.")
def hook(**options: object) -> None:
    """Answer a coding agent's event, given as JSON on stdin.

    An edit is passed to the daemon; a read gets the file's brief.
    The exit status is always 0. Faults go to .trimmrog/log.
    """
    _serve("hook", options)


@click.command()
@_host_option
@repo_option
def snapshot(**options: object) -> None:
    """Save the state of the work before a compaction.

    Writes the branch, recent commits, the files in hand and a short project map
    to .trimmrog/snapshot.md. The exit status is always 0. Faults go to .trimmrog/log.
    """
    _serve("snapshot", options)


@click.command()
@_host_option
@repo_option
def restore(**options: object) -> None:
    """Hand the snapshot back after a compaction.

    As a hook, it gives a conversation its own snapshot. Typed by hand, it prints
    the latest one. The exit status is always 0. Faults go to .trimmrog/log.
    """
    _serve("restore", options)
