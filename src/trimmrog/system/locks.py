"""Locks between processes, which the system releases when their holder dies."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from trimmrog.text import printable

QUIET_SECONDS = 1.0
"""A longer wait is announced on standard error."""
RETRY_SECONDS = 0.005


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold the lock file at `path`. Without `wait`, raises BlockingIOError if another holds it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o644)
    try:
        if wait:
            _wait_for(descriptor, path)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _wait_for(descriptor: int, path: Path) -> None:
    deadline = time.monotonic() + QUIET_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(RETRY_SECONDS)
    with suppress(OSError):
        message = f"Waiting for another trimmrog process, which holds {printable(str(path))}\n"
        os.write(2, message.encode())
    return fcntl.flock(descriptor, fcntl.LOCK_EX)
