"""The earlier states of a working tree that hooks compare it with."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from trimmrog.graph.languages import is_listed
from trimmrog.repo import git
from trimmrog.repo.diff import FileChange
from trimmrog.repo.sources import Commit, Entry, Source, WorkTree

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


class Differences:
    """How the working tree differs from bases. Unlike `git diff`, this never locks git's index."""

    def __init__(self, root: Path, contents: Mapping[str, str]) -> None:
        """`contents` has the blob id of every source file."""
        self._root, self._contents = root, contents
        self.head = git.commit_id(root) or ""

    @cached_property
    def uncommitted(self) -> set[str]:
        options = "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all"
        paths = (record[3:] for record in git.records(self._root, "status", *options))
        return {path for path in paths if path.isprintable()}

    def since(self, base: Base) -> list[FileChange]:
        paths = self.uncommitted - base.files.keys()
        if base.head and self.head and base.head != self.head:
            options = "-r", "-z", "--name-only", "--no-renames", base.head, self.head
            paths |= {*git.records(self._root, "diff-tree", *options)} - base.files.keys()
        paths.update(p for p, (old, _) in base.files.items() if old != self._contents.get(p, ""))
        return [
            FileChange(path, "deleted" if self._is_gone(path) else "modified", path)
            for path in sorted(paths)
        ]

    def as_base(self, at: float, most_files: int) -> Base | None:
        """The tree as it is now, unless too many of its source files are not committed."""
        paths = [
            path
            for path in self.uncommitted
            if path in self._contents or (is_listed(path) and self._is_gone(path))
        ]
        if len(paths) > most_files:
            return None
        return Base(at, self.head, {path: _version(WorkTree(self._root), path) for path in paths})

    def _is_gone(self, path: str) -> bool:
        return path not in self._contents and not os.path.lexists(self._root / path)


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


def _version(source: Source, path: str) -> Version:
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
