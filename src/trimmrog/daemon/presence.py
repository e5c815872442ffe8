"""Being the one daemon of a working tree."""

from __future__ import annotations

import os
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.repo import daemon_client
from trimmrog.repo.state import state_folder
from trimmrog.system import locks

CLAIM_SECONDS = 0.2
"""A hook that asks whether the lock is held holds it for a moment itself."""


class Presence:
    """The daemon's lock, which the system releases however the process ends."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = state_folder(root)
        try:
            self._lock = locks.acquire(self._folder / daemon_client.LOCK, CLAIM_SECONDS)
        except BlockingIOError:
            message = f"A daemon is watching {root} already. `trimmrog stop` ends it."
            raise TrimmrogError(message) from None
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
