"""Starting and stopping the daemon from another process."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from trimmrog.daemon.status import current_version, read_status
from trimmrog.errors import TrimmrogError
from trimmrog.repo import STATE_FOLDER, daemon_client
from trimmrog.repo.state import state_folder
from trimmrog.system import files, processes
from trimmrog.system.locks import locked

START_WITHIN_SECONDS = 20
STOP_WITHIN_SECONDS = 5


def running_pid(root: Path) -> int | None:
    """The process that holds the daemon's lock. A pid file alone proves nothing."""
    if not daemon_client.is_running(str(root)):
        return None
    # The holder writes its id into the lock file itself, which it empties first.
    pid = daemon_client.read(str(root), daemon_client.LOCK).strip()
    return int(pid) if pid.isdecimal() else None


def start(root: Path) -> int:
    """Make sure that a daemon of this version runs in the background, and return its pid."""
    folder = state_folder(root)
    with locked(folder / "control.lock"):
        if daemon_client.is_running(str(root)):
            _wait(lambda: _is_ready(root), STOP_WITHIN_SECONDS)
            status = read_status(root)
            if status is None or status.version != current_version():
                _end(root)
        files.replace(
            str(folder / daemon_client.WANTED), daemon_client.identity(str(root)).encode()
        )
        if not daemon_client.is_running(str(root)):
            child = processes.detach(processes.command("watch", "--background", str(root)))
            _wait(lambda: _is_ready(root) or _has_ended(child), START_WITHIN_SECONDS)
        # So that the first hook to find it dead revives it.
        os.utime(folder / daemon_client.WANTED, (0, 0))
        if pid := running_pid(root):
            return pid
    last = daemon_client.read(str(root), daemon_client.LOG).strip().rpartition("\n")[2]
    raise TrimmrogError(f"The daemon did not start. Run `trimmrog watch` to see why.\n{last}")


def stop(root: Path) -> bool:
    """Stop the daemon, so that hooks leave it stopped. Says whether one was running."""
    if not os.path.lexists(root / STATE_FOLDER):
        return False
    folder = state_folder(root)
    with locked(folder / "control.lock"):
        (folder / daemon_client.WANTED).unlink(missing_ok=True)
        return _end(root)


def _end(root: Path) -> bool:
    if not daemon_client.is_running(str(root)):
        return False
    _wait(lambda: _is_ready(root) or not daemon_client.is_running(str(root)), STOP_WITHIN_SECONDS)
    for ending in (signal.SIGTERM, signal.SIGKILL):
        if pid := running_pid(root):
            with suppress(ProcessLookupError):
                os.kill(pid, ending)
        if _wait(lambda: not daemon_client.is_running(str(root)), STOP_WITHIN_SECONDS):
            return True
    lock = daemon_client.state_path(str(root), daemon_client.LOCK)
    raise TrimmrogError(f"The daemon did not stop. End the process that holds {lock}.")


def _is_ready(root: Path) -> bool:
    status = read_status(root)
    return status is not None and status.pid == running_pid(root)


def _has_ended(child: int) -> bool:
    return os.waitpid(child, os.WNOHANG)[0] == child


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
