"""`trimmrog lessons install`."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say, warn
from trimmrog.cli.wiring import host_option, say_wired
from trimmrog.errors import TrimmrogError
from trimmrog.hosts import install
from trimmrog.hosts.install import old_extension, pi
from trimmrog.hosts.install.host import HostStatus
from trimmrog.hosts.install.installer import Installer, PlainInstaller
from trimmrog.lessons.read.store import find_root
from trimmrog.repo import discover


@click.command("install")
@host_option("The coding agent to wire. The default is pi.")
@click.option("--user", is_flag=True, help="Install pi's extension for all your projects.")
@click.option("--remove", is_flag=True, help="Undo --user, or an install outside git.")
@repo_option
@json_option
def command(names: tuple[str, ...], user: bool, remove: bool, repo: Path, as_json: bool) -> None:
    """Give a coding agent lessons, with no need for `init`. Safe to run again."""
    if user and set(names) - {pi.HOST.name}:
        raise click.UsageError("--user is for pi alone. Wire the other hosts in each project.")
    if not repo.exists():
        raise TrimmrogError(f"{repo} does not exist. Name a folder of your project.")
    root = Path(find_root(str(repo)))
    installer = PlainInstaller(pi.user_folder()) if user else _project_installer(root)
    is_outside_git = isinstance(installer, PlainInstaller)
    usual = install.HOSTS if remove else [pi.HOST.name]
    hosts = [pi.FOR_USER] if user else [install.HOSTS[n] for n in dict.fromkeys(names or usual)]
    statuses: list[HostStatus] = []
    if not remove:
        statuses = install.wire_hosts(installer, hosts)
        installer.clear_drafts()
    elif is_outside_git:
        install.unwire_hosts(installer, hosts)
    else:
        raise TrimmrogError(
            "In a repository the same hooks serve the map. `trimmrog uninstall` removes them and"
            " keeps the lessons. For the copy that all your projects share, add --user."
        )
    has_pi = any(status.name == pi.HOST.name for status in statuses)
    old = old_extension.warnings(root) if has_pi else []

    warn(*installer.notices, *installer.problems, *(f"{x} {old_extension.FIX}" for x in old))
    if as_json:
        done = {"hosts": [asdict(status) for status in statuses], "changes": installer.changes}
        found = {"extension": pi.SHIPPED, "old_extension": old, "problems": installer.problems}
        print_json({"root": installer.root, **done, **found})
    else:
        _summarize(installer, statuses)
        if has_pi:
            say('Instead of a copy, "extensions" in pi\'s settings.json can list this path,')
            say(f"if trimmrog is on PATH: {pi.SHIPPED}")
        if not remove:
            undo = "lessons install --remove" if is_outside_git else "uninstall"
            say(f"To undo, run `trimmrog {undo}{' --user' if user else ''}`.")
    if installer.problems:
        raise click.exceptions.Exit(1)


def _project_installer(root: Path) -> Installer:
    if os.path.samefile(root, Path.home()):
        raise TrimmrogError(f"{root} is your home folder. Go to a project, or add --user.")
    return Installer(discover.find_root(root)) if (root / ".git").exists() else PlainInstaller(root)


def _summarize(installer: Installer, statuses: list[HostStatus]) -> None:
    for verb in ("created", "changed", "removed"):
        if names := [name for name, done in installer.changes.items() if done == verb]:
            say(f"{verb.capitalize()} in {installer.root}: {', '.join(names)}.")
    if not installer.changes and not installer.problems:
        say(f"Nothing had to change in {installer.root}.")
    say_wired(statuses)
