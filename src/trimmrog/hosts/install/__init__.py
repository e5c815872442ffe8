"""Wiring coding agents to trimmrog, and taking that out again.

To add a host, write a module with a `HOST` and name it in `HOSTS`.
"""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.hosts.install import (
    claude,
    codex,
    copilot,
    cursor,
    gemini,
    instructions,
    opencode,
    pi,
)
from trimmrog.hosts.install.guest_installer import GuestInstaller, forget_removed
from trimmrog.hosts.install.host import Host, HostStatus
from trimmrog.hosts.install.installer import Installer
from trimmrog.lessons.read.store import FOLDER as STORE_FOLDER
from trimmrog.repo import STATE_FOLDER, daemon_client, worktrees
from trimmrog.shards import folders
from trimmrog.shards.brief_store import is_ours
from trimmrog.shards.disk import find_removable
from trimmrog.text import listed

HOSTS: Mapping[str, Host] = {
    module.HOST.name: module.HOST
    for module in (claude, pi, codex, gemini, copilot, opencode, cursor)
}
CHECKOUT_WAIT_SECONDS = 60
CHECKOUT_POLL_SECONDS = 0.05


def found(root: Path) -> list[str]:
    """Name the hosts that seem to be in use. None of them is run."""
    return [name for name, host in HOSTS.items() if _is_found(root, host)]


def wire(installer: Installer, names: Collection[str]) -> list[HostStatus]:
    """Write the instructions and wire the named hosts. What fails is noted as a problem."""
    with installer.attempt():
        instructions.write(installer)
    hosts = [host for host in HOSTS.values() if host.name in names]
    _set_apart(installer)
    statuses = wire_hosts(installer, hosts)
    for host in hosts:
        if host.instruct:
            host.instruct(installer)
    wire_guests(installer)
    return statuses


def wire_guests(installer: Installer) -> None:
    """Give a main checkout's worktrees what its hosts do not take from the main checkout."""
    with installer.attempt():
        forget_removed(installer)
    roots = [root for root in worktrees.linked(str(installer.root)) if _may_be_guest(root)]
    lacking = [host for host in HOSTS.values() if roots and host.in_worktree != "both"]
    hosts = [host for host in lacking if _status(installer, host).wired]
    for root in roots if hosts else ():
        guest = GuestInstaller(Path(root))
        with installer.attempt(f"The worktree {root} is not wired: "):
            worktrees.set_mark(root, worktrees.GUEST)
            for host in hosts:
                host.skill.write(guest)  # This also makes the host's folder.
                if host.in_worktree == "own":
                    host.wire(guest)


def unwire_guests(installer: Installer) -> int:
    """Undo what a main checkout's worktrees got unasked. Returns the number of their shards."""
    shards = 0
    for root in worktrees.linked(str(installer.root)):
        # One in which the user started a daemon is theirs to undo.
        if worktrees.has_mark(root, worktrees.GUEST) and not daemon_client.is_running(root):
            guest = GuestInstaller(Path(root), dry_run=installer.dry_run)
            with guest.attempt():
                shards += remove_shards(guest)
                if not guest.problems:
                    _unwire_guest(guest)
            installer.changes |= {
                installer.name(guest.root / n): did for n, did in guest.changes.items()
            }
            installer.problems += [f"In the worktree {root}: {line}" for line in guest.problems]
            installer.notices += guest.notices
        elif Path(root, STATE_FOLDER).is_dir():
            advice = "Run `trimmrog uninstall` there too."
            installer.notices.append(f"The worktree {root} keeps its map. {advice}")
    with installer.attempt():
        forget_removed(installer)
    return shards


def _unwire_guest(guest: GuestInstaller) -> None:
    root = str(guest.root)
    if not guest.dry_run and is_ours(root):
        shutil.rmtree(guest.root / STATE_FOLDER)
    guest.uncover_shards()
    unwire_hosts(guest, HOSTS.values())
    if not guest.dry_run and not guest.problems:
        worktrees.set_mark(root, None)


def remove_shards(installer: Installer) -> int:
    """Delete the shards among the sources, and return their number."""
    count, found = 0, find_removable(installer.root)
    installer.clear_drafts([*found.draft_folders, folders.record_path(installer.root).parent])
    if found.unreadable:
        installer.problems.append(
            f"Cannot read {listed(found.unreadable)}, so those shards stay."
            " Check the permissions, then run this again."
        )
    for shard in found.shards:
        with installer.attempt():
            if not installer.dry_run:
                os.unlink(installer.root / shard)
            count += 1
    if not (installer.problems or installer.dry_run):
        folders.record(installer.root, set())
    return count


def _may_be_guest(root: str) -> bool:
    if worktrees.has_mark(root, worktrees.GUEST):
        return True
    # The `init` of trimmrog 0.1.0 left no mark, but a receipt.
    with suppress(TrimmrogError, OSError):
        has_own_init = is_ours(root) and Installer(Path(root)).receipt
        return not (has_own_init or worktrees.has_mark(root, worktrees.APART))
    return False


def wire_hosts(installer: Installer, hosts: Iterable[Host]) -> list[HostStatus]:
    """Give each host its hooks and the skill, which is all that lessons need."""
    statuses = []
    for host in hosts:
        earlier = len(installer.problems)
        with installer.attempt(f"{host.title} is not fully wired: "):
            host.wire(installer)
        status = _status(installer, host)
        if status.problem and len(installer.problems) == earlier:
            installer.problems.append(f"{status.problem} {status.fix}")
        with installer.attempt(f"{host.title} lacks the skill for lessons: "):
            host.skill.write(installer)
        statuses.append(status)
    return statuses


def unwire(installer: Installer) -> None:
    _set_apart(installer)
    with installer.attempt():
        instructions.remove(installer)
    unwire_hosts(installer, HOSTS.values())


def _set_apart(installer: Installer) -> None:
    if not installer.dry_run:
        with installer.attempt():
            worktrees.set_mark(str(installer.root), worktrees.APART)


def unwire_hosts(installer: Installer, hosts: Iterable[Host]) -> None:
    earlier = len(installer.problems)
    for host in hosts:
        with installer.attempt():
            host.unwire(installer)
        with installer.attempt():
            host.skill.remove(installer)
    # After a failure, this machine's paths stay hidden, and the receipt serves the next try.
    if len(installer.problems) == earlier:
        with installer.attempt():
            installer.leave()


def inspect(root: Path) -> list[HostStatus]:
    """Say how each host stands. Changes nothing."""
    installer = Installer(root, dry_run=True)
    return [_status(installer, host) for host in HOSTS.values()]


def _is_found(root: Path, host: Host) -> bool:
    moved = os.environ.get(host.folder_variable)
    places = [Path.home() / (host.home_folder or host.folder), *([Path(moved)] if moved else [])]
    # The store of lessons lies in a host's folder, and is there whichever hosts a team uses.
    if list((root / host.folder).glob("*")) != [root / STORE_FOLDER]:
        places.append(root / host.folder)
    return bool(shutil.which(host.name)) or any(map(os.path.isdir, places))


def _status(installer: Installer, host: Host) -> HostStatus:
    is_found = _is_found(installer.root, host)
    again = f"`trimmrog init --host {host.name}`"
    main = None if host.in_worktree == "own" else worktrees.main_checkout(str(installer.root))
    takes_mains = main is not None and host.in_worktree == "main"
    try:
        program = None if takes_mains else host.program(installer)
        if main and program is None:
            program = host.program(Installer(Path(main), dry_run=True))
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
    if takes_mains and not (installer.root / host.folder).is_dir():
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


def keep_wired(root: str) -> None:
    """Follow upgrades, and worktrees that come or go. The daemon runs it as `hook --tend`."""
    installer = Installer(Path(root))
    for renew in filter(None, (host.renew for host in HOSTS.values())):
        with installer.attempt():
            renew(installer)
    deadline = time.monotonic() + CHECKOUT_WAIT_SECONDS
    while any(map(_is_being_added, worktrees.git_folders(root))) and time.monotonic() < deadline:
        time.sleep(CHECKOUT_POLL_SECONDS)
    wire_guests(installer)
    for line in (*installer.notices, *installer.problems):
        daemon_client.log(root, line)


def _is_being_added(folder: str) -> bool:
    """git locks a new worktree until it is checked out. An older lock is the user's."""
    try:
        age = time.time() - os.stat(f"{folder}/locked").st_mtime
    except OSError:
        return False
    return age < CHECKOUT_WAIT_SECONDS and not os.path.exists(f"{folder}/index")
