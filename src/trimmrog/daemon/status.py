"""What shows a daemon to other processes: its lock, and its report in `.trimmrog/status`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal

import msgspec

from trimmrog.errors import TrimmrogError
from trimmrog.repo import daemon_client
from trimmrog.repo.state import state_folder
from trimmrog.system import files, locks

FORMAT = 1
CLAIM_SECONDS = 0.2
"""A hook that asks whether the lock is held holds it for a moment itself."""


class Status(msgspec.Struct):
    pid: int
    version: str
    state: Literal["starting", "updating", "idle", "failing"] = "starting"
    watching: Literal["events", "polling"] = "events"
    error: str = ""
    updated: float = 0.0
    """When the shards were last brought up to date, in seconds since the epoch."""
    format: int = FORMAT


def current_version() -> str:
    """Names this install. Any upgrade changes it, even one that keeps the version number."""
    return files.stamp(Path(__file__).parent.with_name("__init__.py"))


def read_status(root: Path) -> Status | None:
    """The status that a daemon last wrote. It may have died since."""
    try:
        return msgspec.json.decode(daemon_client.read(str(root), daemon_client.STATUS), type=Status)
    except msgspec.DecodeError:
        return None


def write_status(root: Path, status: Status) -> None:
    files.replace(
        daemon_client.state_path(str(root), daemon_client.STATUS), msgspec.json.encode(status)
    )


class DaemonLock:
    """Keeps a working tree to one daemon. The system releases it however the process ends."""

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

    def announce(self, port: int) -> None:
        for name, number in ((daemon_client.PID, os.getpid()), (daemon_client.PORT, port)):
            files.replace(os.fspath(self._folder / name), b"%d\n" % number)

    def close(self) -> None:
        if self.is_at_home():
            for name in (daemon_client.PORT, daemon_client.PID, daemon_client.STATUS):
                (self._folder / name).unlink(missing_ok=True)
            os.ftruncate(self._lock, 0)
        os.close(self._lock)
