"""What the commands that wire coding agents share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

import click

from trimmrog.cli.common import choice, say
from trimmrog.hosts import install
from trimmrog.hosts.install.host import HostStatus

Command = TypeVar("Command", bound=Callable[..., None])


def host_option(purpose: str) -> Callable[[Command], Command]:
    """Give a command the parameter `names: tuple[str, ...]`."""
    return click.option(
        "--host",
        "names",
        multiple=True,
        type=choice(install.HOSTS),
        help=f"{purpose} May be repeated.",
    )


def say_wired(statuses: Iterable[HostStatus]) -> None:
    for status in statuses:
        if status.wired:
            say(f"{install.HOSTS[status.name].title} is wired. {status.note}".rstrip())
