"""The earlier states of a working tree that hooks compare it with."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from trimmrog.repo.diff import FileChange
from trimmrog.repo.sources import Commit, Entry, Source

TABLES = """
CREATE TABLE IF NOT EXISTS bases (at PRIMARY KEY, head);
CREATE TABLE IF NOT EXISTS base_files (at, path, content, data);
"""
MAX_BASES = 6
KEEP_SECONDS = 24 * 3600

Version = tuple[str, bytes]
"""A file's blob id, which is "" if there was no such file, and its bytes."""


class Base(NamedTuple):
    """A commit, and the source files that were not as it has them."""

    at: float
    head: str
    """Empty before the first commit."""
    files: Mapping[str, Version] = {}

    def differing(
        self, since_head: Sequence[FileChange], now: Mapping[str, str]
    ) -> list[FileChange]:
        """The files that have changed since, given those since its commit and all blob ids."""
        found = {file.path: file for file in since_head}
        for path, (content, _) in self.files.items():
            found[path] = FileChange(
                path, "modified" if path in now else "deleted", path if content else None
            )
            if content == now.get(path, ""):
                del found[path]
        return sorted(found.values())


class BaseSource:
    """The files of a base, as a `Source`."""

    def __init__(self, base: Base, commit: Commit | None) -> None:
        self._files, self._commit = base.files, commit

    def paths(self) -> Iterable[str]:
        return filter(self.entry, {*self._files, *(self._commit.paths() if self._commit else ())})

    def entry(self, path: str) -> Entry | None:
        if path not in self._files:
            return self._commit.entry(path) if self._commit else None
        content, data = self._files[path]
        return Entry(content, len(data), content=content) if content else None

    def read(self, path: str) -> bytes:
        if path in self._files or not self._commit:
            return self._files[path][1]
        return self._commit.read(path)

    def content_id(self, path: str, data: bytes) -> str:
        entry = self.entry(path)
        return entry.content if entry else ""


def version_of(source: Source, path: str) -> Version:
    try:
        data = source.read(path)
    except OSError:
        return "", b""
    return source.content_id(path, data), data


def load(db: sqlite3.Connection) -> list[Base]:
    """Oldest first."""
    query = (
        "SELECT at, head FROM bases WHERE at > ? OR at = (SELECT max(at) FROM bases) ORDER BY at"
    )
    files = "SELECT path, content, data FROM base_files WHERE at = ?"
    return [
        Base(at, head, {path: (content, data) for path, content, data in db.execute(files, (at,))})
        for at, head in db.execute(query, (time.time() - KEEP_SECONDS,)).fetchall()
    ]


def store(db: sqlite3.Connection, bases: Sequence[Base]) -> None:
    """Keep the newest of these, and no others."""
    kept = {base.at: base for base in sorted(bases, key=lambda base: base.at)[-MAX_BASES:]}
    stored = {at for (at,) in db.execute("SELECT at FROM bases")}
    for table in ("bases", "base_files"):
        db.executemany(f"DELETE FROM {table} WHERE at = ?", [(at,) for at in stored - kept.keys()])
    for at, head, files in (kept[at] for at in kept.keys() - stored):
        db.execute("INSERT INTO bases VALUES (?, ?)", (at, head))
        rows = [(at, path, *version) for path, version in files.items()]
        db.executemany("INSERT INTO base_files VALUES (?, ?, ?, ?)", rows)
