"""A look at the working tree's index as it stands, for a hook, which has no time to load `Graph`.

Plain columns tell whether there is anything to say. Only then is `records` loaded, with msgspec.
"""

from __future__ import annotations

import sqlite3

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
        work = "SELECT task FROM todo WHERE task IN ('first_build', 'settle')"
        tasks = {task for (task,) in self.rows(work)}
        self.is_updating = bool(tasks)
        query = "SELECT path, family, test, content FROM files WHERE language > '' AND skipped = ''"
        rows = [] if "first_build" in tasks else self.rows(query)
        self.contents: dict[str, str] = {row[0]: row[3] for row in rows}
        """Each source file's git blob id. Empty until the index has been whole once."""
        self.families: dict[str, str] = {row[0]: row[1] for row in rows}
        self.tests: set[str] = {row[0] for row in rows if row[2]}
        self._prefixes = [f"{mark}{f}=" for f in {*self.families.values()} for mark in ("", "~")]

    def rows(self, query: str, *values: object) -> list[Any]:
        """For this package alone."""
        return self._db.execute(query, values).fetchall()

    def defining(self, short_name: str) -> Places:
        """The file and key of each symbol whose last name this is."""
        keys = [prefix + short_name for prefix in self._prefixes]
        query = f"SELECT path, scope FROM published WHERE key IN ({','.join('?' * len(keys))})"
        return sorted(set(self.rows(query, *keys)))

    def files_ending(self, text: str) -> list[str]:
        ending = f"/{text}"
        return [text] if text in self.contents else [p for p in self.contents if p.endswith(ending)]

    def has_entries(self) -> bool:
        return bool(self.contents and self.rows("SELECT 1 FROM entries LIMIT 1"))

    def has_code(self, places: Places) -> bool:
        """Is a function or type of the product among these?"""
        return any(path not in self.tests and not key.endswith(">") for path, key in places)
