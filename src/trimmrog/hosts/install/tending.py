"""Keeping the wiring true after `init`: for new worktrees, removed ones and upgrades."""

from __future__ import annotations

import os
import time
from pathlib import Path

from trimmrog.hosts import install
from trimmrog.hosts.install import pi
from trimmrog.hosts.install.site import Site
from trimmrog.repo import daemon_client, worktrees

CHECKOUT_WAIT_SECONDS = 60
CHECKOUT_POLL_SECONDS = 0.05


def tend(root: str) -> None:
    """Be the process that the daemon starts for this."""
    site = Site(Path(root))
    with site.attempt():
        pi.renew(site)
    deadline = time.monotonic() + CHECKOUT_WAIT_SECONDS
    while any(map(_is_being_added, worktrees.git_folders(root))) and time.monotonic() < deadline:
        time.sleep(CHECKOUT_POLL_SECONDS)
    install.wire_guests(site)
    for line in (*site.notices, *site.problems):
        daemon_client.log(root, line)


def _is_being_added(folder: str) -> bool:
    """git locks a new worktree until it is checked out. An older lock is the user's."""
    try:
        age = time.time() - os.stat(f"{folder}/locked").st_mtime
    except OSError:
        return False
    return age < CHECKOUT_WAIT_SECONDS and not os.path.exists(f"{folder}/index")
