"""Locks between processes, which the system releases when their holder dies. Hooks import this."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from trimmrog.text import printable

FOREVER = float("inf")
QUIET_SECONDS = 1.0
"""A longer wait is announced on standard error."""
RETRY_SECONDS = 0.002


def take(descriptor: int, wait: float = FOREVER, *, shared: bool = False) -> None:
    """Lock an open file until it is closed. Raises BlockingIOError after `wait` seconds."""
    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    deadline = time.monotonic() + wait
    while True:
        try:
            return fcntl.flock(descriptor, kind | (0 if wait == FOREVER else fcntl.LOCK_NB))
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(RETRY_SECONDS)


def acquire(path: os.PathLike[str] | str, wait: float = FOREVER, mode: int = 0o644) -> int:
    """Open and `take` the file at `path`, which is created if need be. Returns its descriptor."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, mode)
    try:
        try:
            take(descriptor, min(wait, QUIET_SECONDS))
        except BlockingIOError:
            if wait <= QUIET_SECONDS:
                raise
            message = (
                f"Waiting for another trimmrog process or the daemon: {printable(str(path))}\n"
            )
            with suppress(OSError):
                os.write(2, message.encode())
            take(descriptor, wait - QUIET_SECONDS)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def locked(path: os.PathLike[str] | str, wait: float = FOREVER) -> Iterator[None]:
    descriptor = acquire(path, wait)
    try:
        yield
    finally:
        os.close(descriptor)


def is_held(path: os.PathLike[str] | str) -> bool:
    """Does a process hold it? A lock, unlike a process id, cannot outlive it or pass to another."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            take(file.fileno(), 0, shared=True)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
