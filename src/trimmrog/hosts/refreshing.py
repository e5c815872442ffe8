"""Refreshing a tree that has no daemon: one `analyze` runs, and at most one more waits."""

from __future__ import annotations

import os

from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import is_ours
from trimmrog.system import locks, processes

RUNNING, WAITING = "refresh.running", daemon_client.REFRESH_WAITING
PLACE_SECONDS = 0.05
"""Whoever asks whether the waiting place is taken holds it for a moment."""


def request(root: str) -> None:
    """See to it that an `analyze` begins after now."""
    if not locks.is_held(daemon_client.state_path(root, WAITING)):
        processes.detach(processes.command("hook", "--refresh", root))


def take_turn(root: str) -> bool:
    """Wait until this process may refresh, which it may until it ends. False if another will."""
    if not is_ours(root):
        return False
    try:
        with locks.locked(daemon_client.state_path(root, WAITING), PLACE_SECONDS):
            os.utime(locks.acquire(daemon_client.state_path(root, RUNNING)))
    except BlockingIOError:
        return False
    return is_ours(root)  # It may have been uninstalled meanwhile.


def last_began(root: str) -> float:
    """When the latest refresh began, in seconds since the epoch, or 0."""
    try:
        return os.lstat(daemon_client.state_path(root, RUNNING)).st_mtime
    except OSError:
        return 0
