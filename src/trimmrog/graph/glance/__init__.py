"""A look at the working tree's index as it stands, for a hook, which has no time to load `Graph`.

Plain columns tell whether there is anything to say. Only then is `records` loaded, with msgspec.
"""

from __future__ import annotations

import sqlite3
from functools import cached_property

from trimmrog.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Places = list[tuple[str, str]]
"""Symbols, each by its file and key."""

DATABASE = "tree.db"


class Glance:
    """One moment of an index. It takes no lock that an update would wait for."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("BEGIN")
        work = "SELECT task FROM todo WHERE task IN ('first_build', 'adopted', 'settle')"
        tasks = {task for (task,) in self.rows(work)}
        self.is_updating = bool(tasks)
        is_whole = tasks <= {"settle"}
        self._sources = f"FROM files WHERE {is_whole:d} AND language > '' AND skipped = ''"
        """There are none until the index has been whole once."""

    @cached_property
    def tests(self) -> set[str]:
        return set(self._column(f"SELECT path {self._sources} AND test"))

    @cached_property
    def _families(self) -> list[str]:
        return self._column(f"SELECT DISTINCT family {self._sources}")

    def content(self, path: str) -> str:
        """The git blob id of what was indexed, or "" if it is no source file."""
        return "".join(self._column(f"SELECT content {self._sources} AND path = ?", path))

    def family(self, path: str) -> str:
        return "".join(self._column(f"SELECT family {self._sources} AND path = ?", path))

    def has_source_in(self, start: str) -> bool:
        """`start` is a file or folder with a slash after it, or "" for the root."""
        query = f"SELECT path {self._sources} AND instr(path || '/', ?) = 1 LIMIT 1"
        return bool(self._column(query, start))

    def _column(self, query: str, *texts: str) -> list[str]:
        # Printable, since SQLite cannot be asked for bytes that are not UTF-8.
        return [value for (value,) in self.rows(query, *map(printable, texts))]

    def rows(self, query: str, *values: object) -> list[Any]:
        """For this package alone."""
        return self._db.execute(query, values).fetchall()

    def defining(self, short_name: str) -> Places:
        """The file and key of each symbol whose last name this is."""
        keys = [f"{mark}{family}={short_name}" for family in self._families for mark in ("", "~")]
        query = f"SELECT path, scope FROM published WHERE key IN ({','.join('?' * len(keys))})"
        return sorted(set(self.rows(query, *keys)))

    def files_ending(self, text: str) -> list[str]:
        if self.content(text):
            return [text]
        query = f"SELECT path {self._sources} AND substr(path, -length(?1)) = ?1 ORDER BY path"
        return self._column(query, f"/{text}") if "." in text else []

    def has_entries(self) -> bool:
        return bool(self.rows("SELECT 1 FROM entries LIMIT 1") and self.has_source_in(""))

    def has_code(self, places: Places) -> bool:
        """Is a function or type of the product among these?"""
        return any(path not in self.tests and not key.endswith(">") for path, key in places)
