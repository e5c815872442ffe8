"""The index's SQLite files. They are caches: one that cannot be used is thrown away."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from zlib import crc32

BUSY_TIMEOUT_SECONDS = 60
PAGE_BYTES = 8192
BUILDING_CACHE_KIB = 20_000
RESTING_CACHE_KIB = 500
CHECKPOINT_PAGES = 6000
"""A checkpoint waits for the disk, so a build should make few."""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

FACTS_SCHEMA = """
CREATE TABLE facts (key TEXT PRIMARY KEY, scopes BLOB, uses BLOB, outline BLOB);
"""
INDEX_SCHEMA = """
-- Source files, and manifests (which have no language).
CREATE TABLE files (
    path TEXT PRIMARY KEY, stamp TEXT, content TEXT, language TEXT, family TEXT, test INTEGER,
    skipped TEXT, partial INTEGER
) WITHOUT ROWID;
-- The `exclude` patterns that every file was last held against. Empty while they are changing.
CREATE TABLE selection (patterns BLOB);
CREATE TABLE outlines (path TEXT PRIMARY KEY, outline BLOB);
CREATE TABLE published (
    key TEXT, path TEXT, scope TEXT, PRIMARY KEY (key, path, scope)
) WITHOUT ROWID;
CREATE INDEX published_by_path ON published (path);

CREATE TABLE answers (
    path TEXT PRIMARY KEY, call_count INTEGER, unresolved_count INTEGER, imports BLOB,
    unresolved BLOB
);
CREATE TABLE reads (path TEXT PRIMARY KEY, reads BLOB);
CREATE TABLE links (source TEXT, target TEXT, links BLOB, PRIMARY KEY (source, target));
CREATE INDEX links_by_target ON links (target, source);
CREATE TABLE unresolved (key TEXT, path TEXT, count INTEGER, PRIMARY KEY (key, path)) WITHOUT ROWID;
CREATE INDEX unresolved_by_path ON unresolved (path);
CREATE TABLE edges (path TEXT PRIMARY KEY, dependencies BLOB, imported BLOB, dispatchers BLOB);
CREATE TABLE breakages (breakage BLOB);

-- Work that an update has found and not finished, so that the next one takes it up after a kill.
CREATE TABLE todo (task TEXT, path TEXT, PRIMARY KEY (task, path)) WITHOUT ROWID;
"""


class MissingFacts(Exception):
    """The cache lacks the facts of a file that the index lists."""


class ChangedMeanwhile(Exception):
    """A file is no longer as this update recorded it."""


@cache
def engine_version() -> int:
    """Changes with the code that fills and shows the index, so an upgrade never reads old facts."""
    package = Path(__file__).parents[2]
    version = 0
    for layer in ("graph", "shards"):
        for folder, folders, names in os.walk(package / layer):
            folders[:] = sorted(name for name in folders if name != "__pycache__")
            for name in sorted(names):
                with open(f"{folder}/{name}", "rb", buffering=0) as file:
                    version = crc32(file.read(), version)
    return version >> 1 or 1


def is_damage(error: sqlite3.DatabaseError) -> bool:
    if not hasattr(error, "sqlite_errorcode"):  # Python's own, as for text that is not UTF-8.
        return isinstance(error, sqlite3.OperationalError)
    return error.sqlite_errorcode & 0xFF in _DAMAGED


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
    except sqlite3.Error:
        db.close()
        raise
    return db


def open_database(path: Path, schema: str) -> tuple[sqlite3.Connection, bool]:
    """Open a database that this engine wrote, or make it anew. Also tells whether it is new."""
    if not any(file.is_symlink() for file in _files_of(path)) and path.exists():
        try:
            db = connect(path)
            if db.execute("PRAGMA user_version").fetchone()[0] == engine_version():
                return db, False
            db.close()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
    discard(path)
    db = connect(path)
    db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
    db.execute("PRAGMA journal_mode = WAL")
    db.executescript(f"BEGIN; {schema} PRAGMA user_version = {engine_version()}; COMMIT")
    return db, True


def copy_into(db: sqlite3.Connection, original: Path) -> bool:
    """Replace a database's content with another's, if that exists and this engine wrote it."""
    if os.path.isfile(original) and not original.is_symlink() and not original.parent.is_symlink():
        # To read, SQLite wants to make a log beside the file. With none there, nobody is writing.
        is_still = not os.access(original.parent, os.W_OK) and not _files_of(original)[1].exists()
        address = original.absolute().as_uri() + "?immutable=1" * is_still
        with (
            suppress(sqlite3.DatabaseError),
            closing(sqlite3.connect(address, BUSY_TIMEOUT_SECONDS, uri=True)) as other,
        ):
            if other.execute("PRAGMA user_version").fetchone()[0] == engine_version():
                other.backup(db)
                return True
    return False


def discard(path: Path) -> None:
    for file in _files_of(path):
        file.unlink(missing_ok=True)


def _files_of(path: Path) -> list[Path]:
    return [path.with_name(path.name + tail) for tail in ("", "-wal", "-shm", "-journal")]


def size_cache(db: sqlite3.Connection, *, building: bool) -> None:
    """A build writes all over the file, whereas a daemon would only fill a large cache slowly."""
    db.execute(f"PRAGMA cache_size = -{BUILDING_CACHE_KIB if building else RESTING_CACHE_KIB}")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
