"""What each conversation has touched and been told: one small file each, held under a lock."""

from __future__ import annotations

import hashlib
import json
import os
import time
from contextlib import suppress

from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import read_file
from trimmrog.system import locks

FOLDER = daemon_client.CONVERSATIONS
FORMAT = 1
MAX_CONVERSATIONS = 100
KEEP_SECONDS = 14 * 24 * 3600
MAX_FILES = 500
MAX_EDITS = 100
MAX_TOLD = 400
LOCK_WAIT_SECONDS = 1.0
"""A hook holds the lock for a few milliseconds; this only ends the wait for one that hangs."""


class Memory:
    """All paths are absolute, since a conversation may work in several trees. Newest last."""

    def __init__(self) -> None:
        self.format = FORMAT
        self.in_hand: dict[str, str] = {}
        """Each file, and whether it was "read" or "edited"."""
        self.briefed: dict[str, str] = {}
        """The version of each file or symbol whose brief is in the context."""
        self.changes: list[tuple[str, str, float, float]] = []
        """Each edit's path, the git blob id that it left, and two times that it lies between."""
        self.heard_at = 0.0
        """When it last had a prompt or the result of a tool."""
        self.told: list[str] = []
        """The names of the breakages that were told."""
        self.recalled: list[str] = []
        """The ids of the lessons that are in the context."""
        self.is_instructed = False
        """The instructions for the map are in the context, from a file or from a hook."""
        self.held = ""
        """An answer that waits for an event that can carry it."""
        self.snapshot = ""
        self.is_restore_due = False
        self.restored_at = 0.0


class Conversation:
    """Entering gives the conversation's `Memory`, to this process alone. Leaving saves it."""

    def __init__(self, root: str | None, name: str) -> None:
        """With no `root`, it is kept in the user's cache, so an unmapped project gains no file."""
        self._folder = daemon_client.state_path(root, FOLDER) if root else _user_folder()
        digest = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()
        self._name = f"{digest[:32]}.json"

    def __enter__(self) -> Memory:
        os.makedirs(self._folder, 0o700, exist_ok=True)
        if os.path.islink(self._folder):
            raise OSError(f"{self._folder} is a symlink; remove it")
        descriptor = locks.acquire(os.path.join(self._folder, self._name), LOCK_WAIT_SECONDS, 0o600)
        self._file = os.fdopen(descriptor, "r+b")
        try:
            self._stored = self._file.read()
        except OSError:
            self._file.close()
            raise
        self._memory = _decode(self._stored)
        return self._memory

    def __exit__(self, error: object, *_: object) -> None:
        with self._file as file:
            data = _encode(self._memory)
            if error is None and data != self._stored:
                file.seek(0)
                file.write(data)
                file.truncate()
        if not self._stored:
            self._prune()

    def others(self) -> list[Memory]:
        """A glance at the other conversations, without their locks."""
        found = []
        for name in os.listdir(self._folder):
            if name != self._name:
                with suppress(OSError):
                    found.append(_decode(read_file(os.path.join(self._folder, name))))
        return found

    def _prune(self) -> None:
        with suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            files = [(e.stat(follow_symlinks=False).st_mtime, e.path) for e in entries]
            for number, (changed, path) in enumerate(sorted(files, reverse=True)):
                if number >= MAX_CONVERSATIONS or changed < time.time() - KEEP_SECONDS:
                    os.unlink(path)


def _user_folder() -> str:
    cache = os.environ.get("XDG_CACHE_HOME", "")
    cache = cache if os.path.isabs(cache) else os.path.expanduser("~/.cache")
    return os.path.join(cache, "trimmrog", FOLDER)


def _decode(data: bytes) -> Memory:
    """A file torn by a kill, or of another format, costs no more than a repeated brief."""
    memory = Memory()
    with suppress(ValueError):
        fields = json.loads(data)
        if isinstance(fields, dict) and fields.get("format") == FORMAT:
            vars(memory).update(fields)
    return memory


def _encode(memory: Memory) -> bytes:
    memory.in_hand = dict(list(memory.in_hand.items())[-MAX_FILES:])
    memory.briefed = dict(list(memory.briefed.items())[-MAX_FILES:])
    memory.changes = memory.changes[-MAX_EDITS:]
    memory.told = memory.told[-MAX_TOLD:]
    memory.recalled = memory.recalled[-MAX_TOLD:]
    return json.dumps(vars(memory)).encode()
