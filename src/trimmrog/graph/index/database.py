"""The index's SQLite files. They are caches: one that cannot be used is thrown away."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from msgspec import DecodeError

BUSY_TIMEOUT_MILLISECONDS = 60_000
PAGE_BYTES = 8192
BUILDING_CACHE_KIB = 4000
RESTING_CACHE_KIB = 500
CHECKPOINT_PAGES = 6000
"""A checkpoint waits for the disk, so a build should make few."""
FAULTS = sqlite3.DatabaseError, DecodeError
"""What reading or writing an index can raise."""


class MissingFacts(sqlite3.DatabaseError):
    """The cache lacks the facts of a file that the index lists."""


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


def is_damage(error: Exception) -> bool:
    if not hasattr(error, "sqlite_errorcode"):  # Python's own, as for text that is not UTF-8.
        return isinstance(error, sqlite3.OperationalError | DecodeError)
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def checkpoint(*databases: Database) -> None:
    for db in databases:
        db.run("PRAGMA wal_checkpoint")


class Database:
    """One file. A worker process that is handed it opens a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connections: dict[int, sqlite3.Connection] = {}

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Database, (self.path,)

    @property
    def _connection(self) -> sqlite3.Connection:
        if (process := os.getpid()) not in self._connections:
            # To read, SQLite makes a log beside the file. With none there, nobody is writing.
            is_still = not os.access(self.path.parent, os.W_OK) and not self._files()[1].exists()
            address = self.path.absolute().as_uri() + "?immutable=1" * is_still
            db = self._connections[process] = sqlite3.connect(
                address, isolation_level=None, check_same_thread=False, uri=True
            )
            db.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MILLISECONDS}")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
        return self._connections[process]

    def run(self, query: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(query, values)

    def run_each(self, query: str, rows: Iterable[Sequence[object]]) -> int:
        """Return how many rows were changed."""
        return self._connection.executemany(query, rows).rowcount

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self._connection.execute(query, values).fetchone()
        return row[0] if row else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._connection as db:
            db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def without_index(self, name: str) -> Iterator[None]:
        """Inside a transaction, to fill a table: sorting once beats writing all over the file."""
        definition = self.value("SELECT sql FROM sqlite_master WHERE name = ?", name)
        self.run(f"DROP INDEX {name}")
        yield
        self.run(definition)

    def hold_still(self) -> None:
        """From here on, all reads see one moment, and none has to take a lock of its own."""
        if not self._connection.in_transaction:
            self.run("BEGIN")

    def close(self) -> None:
        if db := self._connections.pop(os.getpid(), None):
            db.close()

    def is_usable(self) -> bool:
        """Is the file there, and did this engine write it?"""
        if any(map(os.path.islink, (self.path.parent, *self._files()))):
            return False
        try:
            return self.path.is_file() and self.value("PRAGMA user_version") == engine_version()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            return False

    def create(self, schema: str) -> None:
        self.discard()
        self.run(f"PRAGMA page_size = {PAGE_BYTES}")
        self.run("PRAGMA journal_mode = WAL")
        script = f"BEGIN; {schema} PRAGMA user_version = {engine_version()}; COMMIT"
        self._connection.executescript(script)

    def copy_from(self, original: Path) -> bool:
        """Replace the content with that of another file, if that is usable."""
        with suppress(sqlite3.DatabaseError, OSError), closing(Database(original)) as other:
            if other.is_usable():
                other._connection.backup(self._connection)
                return True
        return False

    def save_as(self, path: Path) -> None:
        """Write a copy to a new file, without waiting for the disk."""
        with closing(sqlite3.connect(path, isolation_level=None)) as copy:
            copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            self._connection.backup(copy)

    def discard(self) -> None:
        self.close()
        for file in self._files():
            file.unlink(missing_ok=True)

    def size_cache(self, *, building: bool) -> None:
        """A build writes all over the file, whereas a daemon would only fill a large cache."""
        self.run(f"PRAGMA cache_size = -{BUILDING_CACHE_KIB if building else RESTING_CACHE_KIB}")

    def _files(self) -> list[Path]:
        return [Path(f"{self.path}{tail}") for tail in ("", "-wal", "-shm", "-journal")]
