"""The table of commands, and the one place where failures become messages."""

from __future__ import annotations

import errno
import io
import os
import sqlite3
import sys

import click

from trimmrog.cli import COMPLETE_VARIABLE, PIPE_CLOSED
from trimmrog.cli.common import LazyGroup, abandon, tell
from trimmrog.errors import TrimmrogError
from trimmrog.text import printable

COMMANDS = (
    *("init", "analyze", "show", "callers:callers", "callers:callees", "impact", "export"),
    *("verify", "entries", "models", "find", "trace"),
    *("daemon:watch", "daemon:start", "daemon:stop"),
    *("hook_help:hook", "hook_help:snapshot", "hook_help:restore"),
    *("config", "skill", "doctor", "reflect", "changes", "check"),
    *("site:open", "site:publish", "tail", "lessons", "completion", "uninstall"),
)

_REFUSALS = (errno.EACCES, errno.EPERM, errno.EROFS)


@click.group(
    cls=LazyGroup,
    package=__package__,
    table=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="trimmrog", message="trimmrog %(version)s")
def cli() -> None:
    """A map of your git repository that stays true. Start with `trimmrog init`."""


def run() -> int:
    """Run the command line, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has arrows.
    try:
        if request := os.environ.get(COMPLETE_VARIABLE):
            from trimmrog.cli.completion import answer

            answer(cli, request)
        else:
            with cli.make_context("trimmrog", sys.argv[1:]) as context:
                cli.invoke(context)
        click.echo(nl=False)  # Flushes, if there is a standard output.
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        tell(shown.getvalue().rstrip("\n"), err=True)
        return error.exit_code
    except click.Abort as error:
        raise KeyboardInterrupt from error
    except BrokenPipeError:
        abandon(sys.stdout)
        return PIPE_CLOSED
    except (TrimmrogError, OSError) as error:
        if isinstance(error, OSError) and error.errno in _REFUSALS and error.filename:
            path = error.filename2 or error.filename
            return _fail(f"{error.strerror}: {path}. Check that you may read and write there.")
        return _fail(str(error))
    except sqlite3.Error as error:
        return _fail(f"The index cannot be used: {error}. Delete .trimmrog/ to have it rebuilt.")
    return 0


def _fail(message: str) -> int:
    lines = "\n".join(map(printable, message.split("\n")))
    tell(f"trimmrog: {lines}", err=True)
    return 1
