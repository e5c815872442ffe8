"""Being the one daemon of a working tree."""

from __future__ import annotations

import fcntl
import os
import time
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.repo import daemon_client
from trimmrog.repo.state import state_folder

CLAIM_TRIES = 20
"""A hook that asks whether the lock is held holds it for a moment itself."""


class Presence:
    """The daemon's lock, which the system releases however the process ends."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = state_folder(root)
        flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
        self._lock = os.open(self._folder / daemon_client.LOCK, flags, 0o644)
        for _ in range(CLAIM_TRIES):
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                time.sleep(0.01)
        else:
            os.close(self._lock)
            raise TrimmrogError(f"A daemon is watching {root} already. `trimmrog stop` ends it.")
        os.ftruncate(self._lock, 0)
        os.write(self._lock, f"{os.getpid()}\n".encode())

    def is_at_home(self) -> bool:
        """Are the repository and our lock file still where they were?"""
        try:
            there = os.path.samestat(
                os.lstat(self._folder / daemon_client.LOCK), os.fstat(self._lock)
            )
        except OSError:
            return False
        return there and os.path.exists(self._root / ".git")

    def release(self) -> None:
        if self.is_at_home():
            for name in (daemon_client.PORT, daemon_client.PID, daemon_client.STATUS):
                (self._folder / name).unlink(missing_ok=True)
            os.ftruncate(self._lock, 0)
        os.close(self._lock)
