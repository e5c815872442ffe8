"""The facts of each version of a file, which the working tree and all commits share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from msgspec.msgpack import Decoder

from trimmrog.graph.facts import Scope
from trimmrog.graph.index.database import Database, MissingFacts
from trimmrog.graph.languages import suffix_of

SPARE_FACTS = 2000
"""Versions of files that stay cached though no index uses them, for going back to a branch."""
PRUNE_EVERY_FACTS = 200

SCOPES = Decoder(dict[str, Scope])

Version = tuple[str, str]
"""A file's path and content id."""


def _key(version: Version) -> str:
    """Where a suffix does not tell the language, the content does."""
    return version[1] + suffix_of(version[0])


class FactCache:
    def __init__(self, db: Database) -> None:
        self.db = db

    def encoded(self, version: Version, parts: str) -> tuple[bytes, ...]:
        """Some of `scopes, uses, outline`."""
        row = self.db.run(f"SELECT {parts} FROM facts WHERE key = ?", _key(version)).fetchone()
        if row is None:
            raise MissingFacts(version[0])
        return tuple(row)

    def scopes(self, version: Version) -> dict[str, Scope]:
        return SCOPES.decode(self.encoded(version, "scopes")[0])

    def add(self, found: Iterable[tuple[Version, bytes, bytes, bytes]]) -> None:
        rows = [(_key(version), *parts) for version, *parts in found]
        with self.db.transaction():
            self.db.run_each("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)", rows)

    def prune(self, added: int, files: int, in_use: Callable[[], Collection[Version]]) -> None:
        """Now and then, drop the oldest facts that no index uses."""
        newest = self.db.value("SELECT coalesce(max(rowid), 0) FROM facts")
        if newest // PRUNE_EVERY_FACTS == (newest - added) // PRUNE_EVERY_FACTS:
            return
        if self.db.value("SELECT count(*) FROM facts") > 2 * (files + SPARE_FACTS):
            used = set(map(_key, in_use()))
            rows = self.db.run("SELECT key FROM facts ORDER BY rowid")
            unused = [row for row in rows if row[0] not in used]
            with self.db.transaction():
                self.db.run_each("DELETE FROM facts WHERE key = ?", unused[:-SPARE_FACTS])
