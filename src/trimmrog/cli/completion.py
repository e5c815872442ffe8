"""Shell completion: the script that a shell loads, and the answers that it then asks for."""

from __future__ import annotations

import click
from click.shell_completion import CompletionItem, ShellComplete, get_completion_class

from trimmrog.cli import COMPLETE_VARIABLE
from trimmrog.errors import TrimmrogError

SHELLS = ("bash", "zsh", "fish")


@click.command("completion")
@click.argument("shell", type=click.Choice(SHELLS))
def command(shell: str) -> None:
    """Print the script that makes a shell complete trimmrog's commands.

    \b
    bash, in ~/.bashrc:    eval "$(trimmrog completion bash)"
    zsh, after compinit:   eval "$(trimmrog completion zsh)"
    fish, in config.fish:  trimmrog completion fish | source
    """
    click.echo(_completer(click.get_current_context().find_root().command, shell).source())


def answer(cli: click.Command, request: str) -> None:
    """Answer a press of Tab. Click's scripts word the request as `SHELL_complete`."""
    completer = _completer(cli, request.removesuffix("_complete"))
    try:
        words, begun = completer.get_completion_args()
    except (KeyError, ValueError) as error:
        raise _misused() from error
    items = completer.get_completions(words, begun)
    if not items and not begun.startswith("-"):
        # Click would offer nothing for free text, which here is mostly a file or `FILE:symbol`.
        items = [CompletionItem(begun, type="file")]
    click.echo("\n".join(map(completer.format_completion, items)))


def _completer(cli: click.Command, shell: str) -> ShellComplete:
    kind = get_completion_class(shell)
    if kind is None:
        raise _misused()
    return kind(cli, {}, "trimmrog", COMPLETE_VARIABLE)


def _misused() -> TrimmrogError:
    return TrimmrogError(
        f"{COMPLETE_VARIABLE} is for the completion script alone. "
        "Unset it, and see `trimmrog completion --help`."
    )
