"""Finding, notifying and starting a working tree's daemon.

Hooks import this, so it uses plain strings for paths and only modules that load at once.
"""

import os
import time

from trimmrog.repo import STATE_FOLDER
from trimmrog.system import locks, processes
from trimmrog.text import printable

LOCK = "daemon.lock"
"""Held by the daemon for as long as it lives."""
PID, PORT, STATUS, LOG = "pid", "port", "status", "log"
WANTED = "daemon.wanted"
"""Exists from `start` until `stop`, and holds `identity`."""
CONVERSATIONS, REFRESH_WAITING = "conversations", "refresh.waiting"
"""What hooks leave in the state folder."""
MAX_LOG_BYTES = 256_000
"""The log is then moved to `log.1`, which replaces the one before."""
MAX_DATAGRAM_BYTES = 4096
REVIVE_EVERY_SECONDS = 10
"""A daemon that cannot start must not cost every hook a process."""


def state_path(root: str, name: str) -> str:
    return os.path.join(root, STATE_FOLDER, name)


def _open(root: str, name: str, flags: int) -> int:
    if os.path.islink(os.path.join(root, STATE_FOLDER)):
        raise NotADirectoryError(f"{STATE_FOLDER} is a symlink")
    return os.open(state_path(root, name), flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o644)


def read(root: str, name: str) -> str:
    """The text of a small state file, or "" if there is none."""
    try:
        with open(_open(root, name, os.O_RDONLY), "rb") as file:
            return (file.read(MAX_LOG_BYTES) or b"").decode(errors="replace")
    except OSError:
        return ""


def log(root: str, message: str) -> None:
    """Add a line to the repository's log. Never fails."""
    line = f"{time.strftime('%Y-%m-%dT%H:%M:%S')} {printable(message[:2000])}\n"
    try:
        with open(_open(root, LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND), "ab") as file:
            file.write(line.encode())
            if file.tell() > MAX_LOG_BYTES:
                os.replace(state_path(root, LOG), state_path(root, f"{LOG}.1"))
    except OSError:
        pass


def is_listened_to(root: str) -> bool:
    """Has a hook or a daemon ever been at work here?"""
    signs = LOCK, CONVERSATIONS, REFRESH_WAITING
    return any(os.path.lexists(state_path(root, name)) for name in signs)


def is_running(root: str) -> bool:
    is_real = not os.path.islink(os.path.join(root, STATE_FOLDER))
    return is_real and locks.is_held(state_path(root, LOCK))


def identity(root: str) -> str:
    """Text that a clone cannot carry, since it names this very folder on this disk."""
    return f"{os.lstat(os.path.join(root, STATE_FOLDER)).st_ino}\n"


def is_wanted(root: str) -> bool:
    """Did the user start the daemon here, and not stop it?"""
    wanted = read(root, WANTED)
    return bool(wanted) and wanted == identity(root)


def notify(root: str, paths: list[str]) -> bool:
    """Tell the daemon to look at paths, and say whether one is running.

    One that has died is started again, unless the user stopped it.
    """
    if not is_running(root):
        revive(root)
        return False
    port = read(root, PORT).strip()
    if paths and port.isdecimal() and 0 < int(port[:6]) < 65536:
        import _socket  # A fifth of the cost of `socket`.

        sender = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
        try:
            for path in paths:
                sender.sendto(os.fsencode(path)[:MAX_DATAGRAM_BYTES], ("127.0.0.1", int(port)))
        finally:
            sender.close()
    return True


def revive(root: str) -> None:
    if not is_wanted(root):
        return
    marker = state_path(root, WANTED)
    if abs(time.time() - os.lstat(marker).st_mtime) > REVIVE_EVERY_SECONDS:
        os.utime(marker)
        log(root, "the daemon was not running; starting it")
        processes.detach(processes.command("watch", "--background", root))
