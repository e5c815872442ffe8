"""Refreshing a tree that has no daemon: one `analyze` runs, and at most one more waits."""

from __future__ import annotations

import fcntl
import os

from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import is_ours

RUNNING, WAITING = "refresh.running", "refresh.waiting"


def request(root: str) -> None:
    """See to it that an `analyze` begins after now."""
    place = _lock(root, WAITING, wait=False)
    if place is not None:
        os.close(place)
        daemon_client.detach(["hook", "--refresh", root])


def take_turn(root: str) -> bool:
    """Wait until this process may refresh, which it may until it ends. False if another will."""
    place = _lock(root, WAITING, wait=False) if is_ours(root) else None
    if place is None:
        return False
    if running := _lock(root, RUNNING, wait=True):
        os.utime(running)
    os.close(place)
    return is_ours(root)  # It may have been uninstalled meanwhile.


def last_began(root: str) -> float:
    """When the latest refresh began, in seconds since the epoch, or 0."""
    try:
        return os.lstat(daemon_client.state_path(root, RUNNING)).st_mtime
    except OSError:
        return 0


def _lock(root: str, name: str, *, wait: bool) -> int | None:
    flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
    descriptor = os.open(daemon_client.state_path(root, name), flags, 0o644)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor
