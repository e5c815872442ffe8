"""The help of `trimmrog hook`. The entry point serves the command itself, before click loads."""

from __future__ import annotations

import click

from trimmrog.cli.serving import HOSTS, serve

host_option = click.option("--host", type=click.Choice(HOSTS), help="The agent that is calling.")


def serve_options(name: str, options: dict[str, object]) -> None:
    serve(name, [f"--{option}={value}" for option, value in options.items() if value])


@click.command("hook")
@host_option
@click.option("--edited", metavar="FILE", help="For editors: report a saved file; read no event.")
def command(**options: object) -> None:
    """Answer a coding agent's event, given as JSON on stdin.

    An edit is passed to the daemon; a read gets the file's brief.
    The exit status is always 0. Faults go to .trimmrog/log.
    """
    serve_options("hook", options)
