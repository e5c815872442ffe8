"""Wiring coding agents to trimmrog, and taking that out again.

To add a host, write a module with a `HOST` and name it in `HOSTS`.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from trimmrog.hosts.install import claude, codex, instructions, pi
from trimmrog.hosts.install.host import Host, HostStatus
from trimmrog.hosts.install.site import Site
from trimmrog.repo.errors import TrimmrogError

__all__ = [
    "HOSTS",
    "HostStatus",
    "found",
    "inspect",
    "unwire",
    "unwire_hosts",
    "wire",
    "wire_hosts",
]

HOSTS: Mapping[str, Host] = {host.name: host for host in (claude.HOST, pi.HOST, codex.HOST)}


def found(root: Path) -> list[str]:
    """Name the hosts that seem to be in use. None of them is run."""
    return [name for name, host in HOSTS.items() if _is_found(root, host)]


def wire(site: Site, names: Collection[str]) -> list[HostStatus]:
    """Write the instructions and wire the named hosts. What fails is among the site's problems."""
    with site.attempt():
        instructions.write(site)
    hosts = [host for host in HOSTS.values() if host.name in names]
    for host in hosts:
        if host.instruct:
            host.instruct(site)
    return wire_hosts(site, hosts)


def wire_hosts(site: Site, hosts: Iterable[Host]) -> list[HostStatus]:
    """Give each host its hooks and the skill, which is all that lessons need."""
    statuses = []
    for host in hosts:
        earlier = len(site.problems)
        with site.attempt(f"{host.title} is not fully wired: "):
            host.wire(site)
        status = _status(site, host)
        if status.problem and len(site.problems) == earlier:
            site.problems.append(f"{status.problem} {status.fix}")
        with site.attempt(f"{host.title} lacks the skill for lessons: "):
            host.skill.write(site)
        statuses.append(status)
    return statuses


def unwire(site: Site) -> None:
    with site.attempt():
        instructions.remove(site)
    unwire_hosts(site, HOSTS.values())


def unwire_hosts(site: Site, hosts: Iterable[Host]) -> None:
    earlier = len(site.problems)
    for host in hosts:
        with site.attempt():
            host.unwire(site)
        with site.attempt():
            host.skill.remove(site)
    # After a failure, this machine's paths stay hidden, and the receipt serves the next try.
    if len(site.problems) == earlier:
        with site.attempt():
            site.leave()


def inspect(root: Path) -> list[HostStatus]:
    """Say how each host stands. Changes nothing."""
    site = Site(root, dry_run=True)
    return [_status(site, host) for host in HOSTS.values()]


def _is_found(root: Path, host: Host) -> bool:
    moved = os.environ.get(host.folder_variable)
    folders = [root / host.folder, Path.home() / host.folder, *([Path(moved)] if moved else [])]
    return bool(shutil.which(host.name)) or any(map(os.path.isdir, folders))


def _status(site: Site, host: Host) -> HostStatus:
    is_found = _is_found(site.root, host)
    again = f"`trimmrog init --host {host.name}`"
    try:
        program = host.program(site)
    except (TrimmrogError, OSError) as error:
        return HostStatus(host.name, is_found, False, str(error), f"Then run {again}.")
    if program is None:
        if not is_found:
            return HostStatus(host.name, False, False)
        return HostStatus(host.name, True, False, f"{host.title} is not wired.", f"Run {again}.")
    problem = fix = ""
    if not shutil.which(program):
        if os.path.isabs(program):
            problem, fix = f"{host.title}'s hooks run {program}, which is gone.", f"Run {again}."
        else:
            problem = (
                f"{host.title}'s hooks are in a file that may be shared,"
                f" so they call `{program}` by name, and that is not on PATH."
            )
            fix = f"Put {program} on PATH."
    return HostStatus(host.name, is_found, True, problem, fix, host.note)
