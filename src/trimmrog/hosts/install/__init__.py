"""Wiring coding agents to trimmrog, and taking that out again.

To add a host, write a module with a `HOST` and name it in `HOSTS`.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.hosts.install import claude, codex, instructions, pi
from trimmrog.hosts.install.guest_site import GuestSite, forget_removed
from trimmrog.hosts.install.host import Host, HostStatus
from trimmrog.hosts.install.site import Site
from trimmrog.repo import daemon_client, worktrees
from trimmrog.shards.brief_store import is_ours

__all__ = [
    "HOSTS",
    "HostStatus",
    "found",
    "inspect",
    "unwire",
    "unwire_guests",
    "unwire_hosts",
    "wire",
    "wire_guests",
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
    _set_apart(site)
    statuses = wire_hosts(site, hosts)
    wire_guests(site)
    return statuses


def wire_guests(site: Site) -> None:
    """Give a main checkout's worktrees what its hosts do not take from the main checkout."""
    with site.attempt():
        forget_removed(site)
    roots = [root for root in worktrees.linked(str(site.root)) if _may_be_guest(root)]
    lacking = [host for host in HOSTS.values() if roots and host.in_worktree != "both"]
    hosts = [host for host in lacking if _status(site, host).wired]
    for root in roots if hosts else ():
        guest = GuestSite(Path(root))
        with site.attempt(f"The worktree {root} is not wired: "):
            worktrees.set_mark(root, worktrees.GUEST)
            for host in hosts:
                host.skill.write(guest)  # This also makes the host's folder.
                if host.in_worktree == "own":
                    host.wire(guest)


def unwire_guests(site: Site) -> int:
    """Undo what a main checkout's worktrees got unasked. Returns the number of their shards."""
    from trimmrog.hosts import guest_map

    shards = 0
    for root in worktrees.linked(str(site.root)):
        # One in which the user started a daemon is theirs to undo.
        if worktrees.has_mark(root, worktrees.GUEST) and not daemon_client.is_running(root):
            guest = GuestSite(Path(root), dry_run=site.dry_run)
            with guest.attempt():
                shards += guest_map.remove(guest.root, dry_run=site.dry_run)
                guest.uncover_shards()
                unwire_hosts(guest, HOSTS.values())
                if not site.dry_run and not guest.problems:
                    worktrees.set_mark(root, None)
            site.changes |= {site.name(guest.root / n): did for n, did in guest.changes.items()}
            site.problems += [f"In the worktree {root}: {line}" for line in guest.problems]
            site.notices += guest.notices
    with site.attempt():
        forget_removed(site)
    return shards


def _may_be_guest(root: str) -> bool:
    if worktrees.has_mark(root, worktrees.GUEST):
        return True
    # The `init` of trimmrog 0.1.0 left no mark, but a receipt.
    with suppress(TrimmrogError, OSError):
        has_own_init = is_ours(root) and Site(Path(root)).receipt
        return not (has_own_init or worktrees.has_mark(root, worktrees.APART))
    return False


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
    _set_apart(site)
    with site.attempt():
        instructions.remove(site)
    unwire_hosts(site, HOSTS.values())


def _set_apart(site: Site) -> None:
    if not site.dry_run:
        with site.attempt():
            worktrees.set_mark(str(site.root), worktrees.APART)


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
    main = None if host.in_worktree == "own" else worktrees.main_checkout(str(site.root))
    takes_mains = main is not None and host.in_worktree == "main"
    try:
        program = None if takes_mains else host.program(site)
        if main and program is None:
            program = host.program(Site(Path(main), dry_run=True))
            if program or takes_mains:
                is_found = is_found or bool(program) or _is_found(Path(main), host)
                again = f"{again} in {main}"
    except (TrimmrogError, OSError) as error:
        return HostStatus(host.name, is_found, False, str(error), f"Then run {again}.")
    if program is None:
        if not is_found:
            return HostStatus(host.name, False, False)
        why = ", as it reads only the main checkout's hooks" if takes_mains else ""
        problem = f"{host.title} is not wired{why}."
        return HostStatus(host.name, True, False, problem, f"Run {again}.")
    if takes_mains and not (site.root / host.folder).is_dir():
        problem = f"{host.title} runs no hooks in a worktree that has no {host.folder} folder."
        return HostStatus(host.name, True, False, problem, f"Run {again}.")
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
