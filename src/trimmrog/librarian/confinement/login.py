"""Lend a copy of a credentials file, and carry renewed OAuth tokens back.

A refresh token works once, so losing its successor with the copy would log the user out. But the
agent can write to the copy, and other fields there can name a command to run or a server to call.
"""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from trimmrog.errors import TrimmrogError
from trimmrog.system.files import read_regular, write_if_changed

POLL_SECONDS = 0.5
MAX_LOGIN_BYTES = 1_000_000
TOKEN_FIELDS = {
    "refresh": ("access", "expires"),  # pi
    "refreshToken": ("accessToken", "expiresAt"),  # Claude Code
    "refresh_token": ("access_token", "id_token"),  # Codex
}
"""The field that marks an OAuth login, and those that are renewed with it."""
TOKEN = re.compile(r"[\w.~+/=-][\w.~+/=:;,*!$@#|-]*", re.ASCII)
"""Not with `!` or `$` in front, which pi reads in keys as a command or a variable."""


@contextmanager
def lend_login(real: Path, copy: Path) -> Iterator[None]:
    if not real.is_file():
        yield
        return
    real = real.resolve()
    data = real.read_bytes()
    copy.touch(mode=0o600)
    copy.write_bytes(data)
    lent = _entries(data)
    over = threading.Event()

    def watch() -> None:
        # Not only at the end: the user's own session needs the new token, and we may be killed.
        while not over.wait(POLL_SECONDS):
            _carry_back(lent, copy, real)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
        _carry_back(lent, copy, real)


def _entries(data: bytes | None) -> dict[str, Any]:
    try:
        table = json.loads(data or b"{}")
    except (ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def _carry_back(lent: dict[str, Any], copy: Path, real: Path) -> None:
    """Write renewed tokens to `real`, and note them in `lent`."""
    # The agent may have left anything in the copy's place.
    with suppress(OSError, TrimmrogError):
        returned = _entries(read_regular(copy, MAX_LOGIN_BYTES))
        present = _entries(real.read_bytes())
        renewed = {
            name: entry | tokens
            for name, entry in present.items()
            # Otherwise the user has logged in again meanwhile, and that login wins.
            if entry == lent.get(name) and (tokens := _renewal(entry, returned.get(name)))
        }
        if renewed:
            write_if_changed(real, json.dumps(present | renewed, indent=2).encode())
            lent.update(renewed)


def _renewal(old: object, new: object) -> dict[str, Any]:
    """The token fields that changed: all of them, or none if one is not plausible."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return {}
    changed = {
        field: new.get(field)
        for mark, others in TOKEN_FIELDS.items()
        if mark in old
        for field in (mark, *others)
        if field in old and new.get(field) != old[field]
    }
    return changed if all(_plausible(old[key], value) for key, value in changed.items()) else {}


def _plausible(old: object, new: object) -> bool:
    if isinstance(old, str):
        return isinstance(new, str) and TOKEN.fullmatch(new) is not None
    return type(new) in (int, float) and isinstance(new, int | float) and 0 <= new < 2**63
