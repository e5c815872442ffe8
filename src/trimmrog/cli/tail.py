"""`trimmrog tail`: the dashboard."""

from __future__ import annotations

import sys
import time
from pathlib import Path

import click
import msgspec
from click.core import ParameterSource

from trimmrog.cli.common import json_option, print_json, repo_option, say
from trimmrog.errors import TrimmrogError
from trimmrog.repo.discover import find_root

PRINTED_ROWS = 5


@click.command("tail")
@click.option("--once", is_flag=True, help="Print it as plain text, and end.")
@click.option("--all", "everything", is_flag=True, help="Show every repository with knowledge.")
@repo_option
@json_option
def command(once: bool, everything: bool, repo: Path, as_json: bool) -> None:
    """Watch the daemon, the librarian and its spend."""
    from trimmrog.cli.dashboard import survey, wording

    named = click.get_current_context().get_parameter_source("repo") != ParameterSource.DEFAULT
    if everything and named:
        raise click.UsageError("Give either --all or --repo.")
    try:
        source = survey.Survey(None if everything else find_root(repo))
    except TrimmrogError as error:
        raise TrimmrogError(f"{error} `trimmrog tail --all` works from anywhere.") from error
    now = time.time()
    views = source.look(now)
    if as_json:
        print_json({"time": now, "repos": msgspec.to_builtins(views, enc_hook=str)})
    elif once or not (sys.stdout.isatty() and sys.stdin.isatty()):
        for line in wording.as_text(views, now, PRINTED_ROWS):
            say(line)
    else:
        from trimmrog.cli.dashboard.app import Dashboard

        Dashboard(source).run()
