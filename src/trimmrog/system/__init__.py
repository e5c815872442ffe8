"""Locks, careful writes and child processes: all that differs by operating system.

The entry point imports this on any system, so it needs nothing that Windows lacks.
"""

import os
import sys


def refusal() -> str:
    """Why trimmrog cannot run on this system, if so."""
    is_windows = sys.platform == "win32"
    return "trimmrog does not run on Windows itself. Install it inside WSL." if is_windows else ""


def has_desktop() -> bool:
    return sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def as_git_spells(path: str) -> str:
    """macOS may report `é` as `e` and an accent, whereas git there lists it as one character."""
    if sys.platform == "darwin" and not path.isascii():
        from unicodedata import normalize

        return normalize("NFC", path)
    return path
