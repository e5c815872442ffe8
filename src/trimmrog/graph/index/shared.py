"""Copies of whole indexes in the user's cache folder, for a new clone or worktree to start from.

A copy is never taken for the answer. It is updated as after a checkout, with every file hashed, so
the choice of one decides only how long that takes. It is chosen by its files, and not by a name, a
remote or a commit.

A copy is a folder that comes and goes by renaming. Writers hold a lock; readers need none, since
they check what they have copied against its checksum.
"""

from __future__ import annotations

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec
import platformdirs

from trimmrog.graph.index.database import FAULTS, Database, engine_version
from trimmrog.graph.index.schema import FACTS, Table, Task
from trimmrog.graph.index.tables import Tables
from trimmrog.repo import STATE_FOLDER, git
from trimmrog.repo.settings import load_settings
from trimmrog.system import files, locks

MEGABYTE = 1_000_000
SAMPLE_FILES = 128
MIN_LIKENESS = 0.4
"""The share of files that must be the same for an update to be quicker than a build."""
SAME_LIKENESS = 0.9
"""A copy that is this like a repository is not worth renewing."""
KEEP_SECONDS = 30 * 24 * 3600
CHUNK_BYTES = 1 << 20

_TREE = "tree.db"
_DATABASES = FACTS, _TREE
"""In the order in which they are put in place, since an index needs its facts."""
_ABOUT, _DRAFT, _LOCK = "about.json", "draft", "lock"


class _About(msgspec.Struct):
    maker: str
    root: bytes
    sample: frozenset[int]
    checksums: dict[str, int]


class Copy(NamedTuple):
    path: Path
    size: int
    """In bytes."""
    used: float
    about: _About | None
    """None if it is damaged, or of another format."""


def folder() -> Path:
    return platformdirs.user_cache_path("trimmrog") / "indexes"


def is_private() -> bool:
    """Is the folder there, and can nobody else look into it or change it?"""
    with suppress(OSError):
        status = folder().lstat()
        is_ours = status.st_uid == os.geteuid() and not status.st_mode & 0o077
        return is_ours and stat.S_ISDIR(status.st_mode)
    return False


def copies() -> list[Copy]:
    """All that there are, the most recently used first."""
    return sorted(_copies(), key=lambda copy: -copy.used) if is_private() else []


def _copies() -> Iterator[Copy]:
    for path in folder().glob("*.index"):
        about = None
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            about = msgspec.json.decode(files.read_or_empty(path / _ABOUT), type=_About)
        with suppress(OSError):  # It was removed meanwhile.
            size = sum(file.lstat().st_size for file in path.iterdir())
            yield Copy(path, size, path.lstat().st_mtime, about)


class Shared:
    """The cache, as one working tree uses it. No trouble with it stops a build."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._state = root / STATE_FOLDER

    @cached_property
    def _limit(self) -> int:
        return load_settings(self._root).cache_megabytes * MEGABYTE

    @cached_property
    def _maker(self) -> str:
        """Another install may have the same code, and yet other grammars."""
        return f"{engine_version()} {files.stamp(__file__)}"

    @cached_property
    def _sample(self) -> frozenset[int]:
        """The lowest hashes of its files. Two trees share about as many of them as of the files."""
        listed = git.run(self._root, "ls-files", "-z", "--stage").split(b"\0")[:-1]
        return frozenset(nsmallest(SAMPLE_FILES, map(crc32, listed)))

    def _likeness(self, copy: Copy) -> float:
        return len(copy.about.sample & self._sample) / SAMPLE_FILES if copy.about else 0

    def _usable(self, likeness: float) -> list[Copy]:
        ours = (copy for copy in copies() if copy.about and copy.about.maker == self._maker)
        return [copy for copy in ours if self._likeness(copy) >= likeness]

    def fetch(self) -> None:
        """Put the likest copy in place of the index and its facts, whose locks the caller holds."""
        usable = self._usable(MIN_LIKENESS) if self._limit else []
        best = max(usable, key=lambda copy: (self._likeness(copy), copy.size), default=None)
        if not (best and best.about):
            return
        draft = self._state / "index.draft"
        with suppress(OSError):
            for name in _DATABASES:
                draft.unlink(missing_ok=True)
                shutil.copyfile(best.path / name, draft)
                if _checksum(draft) != best.about.checksums.get(name):
                    self._change(lambda: _remove(best.path))
                    break
                Database(self._state / name).discard()
                draft.replace(self._state / name)
            os.utime(best.path)
        with suppress(OSError):
            draft.unlink()

    def keep(self, tree: Database, facts: Database, is_pure: Callable[[], bool]) -> None:
        """Store a copy of an index that was just built, if it `is_pure` once that is made."""
        databases = dict(zip(_DATABASES, (facts, tree), strict=True))
        size = sum(
            db.value("PRAGMA page_count") * db.value("PRAGMA page_size") for db in (facts, tree)
        )

        def store() -> None:
            # One that is much smaller was made with more files excluded.
            alike = self._usable(SAME_LIKENESS)
            if is_pure() and not any(copy.size >= size * SAME_LIKENESS for copy in alike):
                _make_room(self._limit - size)
                self._write(databases, is_pure)

        if size < self._limit:
            with suppress(OSError):
                folder().mkdir(0o700, parents=True, exist_ok=True)
            self._change(store)

    def _write(self, databases: dict[str, Database], is_pure: Callable[[], bool]) -> None:
        draft = folder() / _DRAFT
        draft.mkdir()
        for name, db in databases.items():
            db.save_as(draft / name)
        with closing(Database(draft / _TREE)) as db:
            db.run("PRAGMA synchronous = OFF")
            with db.transaction():
                db.run(f"UPDATE {Table.FILES} SET stamp = ''")
                Tables(db).finish(Task.REMOVED)
                Tables(db).add_todo([""], Task.ADOPTED)
        checksums = {name: _checksum(draft / name) for name in databases}
        about = _About(self._maker, os.fsencode(self._root), self._sample, checksums)
        (draft / _ABOUT).write_bytes(msgspec.json.encode(about))
        if is_pure():
            draft.rename(folder() / f"{os.urandom(8).hex()}.index")

    def own(self) -> list[Copy]:
        """The copies that were made here, or that hold much of this repository's code."""
        return [
            copy
            for copy in copies()
            if (copy.about and copy.about.root == os.fsencode(self._root))
            or self._likeness(copy) >= MIN_LIKENESS
        ]

    def forget(self) -> None:
        """Remove the `own` copies. Raises OSError if that fails."""
        if own := self.own():
            with locks.locked(folder() / _LOCK):
                for copy in own:
                    _remove(copy.path)

    @staticmethod
    def _change(work: Callable[[], None]) -> None:
        """Do something to the cache, unless another process is at it for long."""
        if is_private():
            with suppress(OSError, *FAULTS), locks.locked(folder() / _LOCK, locks.QUIET_SECONDS):
                _clear_draft()
                try:
                    work()
                finally:
                    _clear_draft()


def _make_room(allowed: int) -> None:
    for copy in copies():
        allowed -= copy.size
        if allowed < 0 or not copy.about or copy.used < time.time() - KEEP_SECONDS:
            _remove(copy.path)


def _remove(path: Path) -> None:
    _clear_draft()
    with suppress(FileNotFoundError):
        path.rename(folder() / _DRAFT)
    _clear_draft()


def _clear_draft() -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder() / _DRAFT)


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            total = crc32(chunk, total)
    return total
