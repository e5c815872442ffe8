"""What there is to know about a host."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from trimmrog.hosts.install.installer import Installer
from trimmrog.hosts.install.skill import Skill


@dataclass(frozen=True)
class Host:
    name: str
    """The value of `--host`, and the name of its program."""
    title: str
    folder: str
    """Its config folder, in the home folder and in a repository."""
    folder_variable: str
    """The environment variable that moves the one in the home folder."""
    wire: Callable[[Installer], None]
    unwire: Callable[[Installer], None]
    program: Callable[[Installer], str | None]
    """The program that its hooks run, or None unless all of them are in place."""
    skill: Skill
    note: str = ""
    in_worktree: Literal["own", "main", "both"] = "own"
    """Whose hooks it runs in a linked worktree. For "main", its folder must exist there too."""
    instruct: Callable[[Installer], None] | None = None
    """Gives it the instructions for the map, if AGENTS.md may not reach it."""
    renew: Callable[[Installer], None] | None = None
    """Brings its copy of a script of ours up to date."""
    lacking_instructions: str = ""
    """What makes it read AGENTS.md, where it does not by itself."""
    home_folder: str = ""
    """Its config folder in the home folder, if that is not `folder`."""


@dataclass(frozen=True)
class HostStatus:
    name: str
    found: bool
    wired: bool
    problem: str = ""
    fix: str = ""
    note: str = ""
    """What the host needs from the user, which trimmrog can neither do nor check."""
