"""Writing to an index. Every write passes through here, so nothing loaded can be out of date."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from trimmrog.graph.index.database import Database
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.index.schema import Row, Table, Task

if TYPE_CHECKING:
    from trimmrog.graph.resolve.workspace import Listing


class Tables:
    """Make a new one when a write was rolled back, or another process has written."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.graph = Graph(db)
        self.reads = self.graph.reads[Table.READS]
        self.followed_reads = self.graph.reads[Table.FOLLOWED_READS]
        self.framed_reads = self.graph.reads[Table.FRAMED_READS]
        self.edited: Collection[str] = ()
        """The files of which the current update will tell where their lines went."""
        self.listing: Listing | None = None
        self.scopes = self.graph.scopes
        """With `listing`, what one update leaves for the next: the decoded facts of versions."""

    @cached_property
    def rows(self) -> dict[str, Row]:
        """The listed files. Whoever writes one changes it here too."""
        found = self.db.run("SELECT path, stamp, content, skipped, suffix FROM files")
        return {row[0]: Row(*row[1:]) for row in found}

    def get(self, table: Table, columns: str, **where: object) -> list[Any]:
        query = f"SELECT {columns} FROM {table} WHERE {_matching(where)}"
        return self.db.run(query, *where.values()).fetchall()

    def put(self, table: Table, *rows: Sequence[object]) -> None:
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            self._write(table, f"INSERT OR REPLACE INTO {table} VALUES ({marks})", rows)

    def delete(self, table: Table, **where: object) -> None:
        self._write(table, f"DELETE FROM {table} WHERE {_matching(where)}", [(*where.values(),)])

    def change(self, table: Table, path: str, column: str, value: object) -> bool:
        """Set one column of a file's row, and tell whether it differed."""
        query = f"UPDATE {table} SET {column} = ?1 WHERE path = ?2 AND {column} != ?1"
        return self._write(table, query, [(value, path)])

    def revise(self, path: str, row: Row, partial: bool) -> None:
        """Store another version of a file that is read, or skipped, as it was."""
        query = "UPDATE files SET stamp = ?, content = ?, partial = ? WHERE path = ?"
        self.db.run(query, row.stamp, row.content, partial, path)
        self.graph.revise(path, row.content)

    def todo(self, task: Task) -> set[str]:
        return {path for (path,) in self.get(Table.TODO, "path", task=task)}

    def add_todo(self, paths: Collection[str], *tasks: Task) -> None:
        rows = [(task, path) for task in tasks for path in paths]
        self._write(Table.TODO, "INSERT OR IGNORE INTO todo VALUES (?, ?)", rows)

    def finish(self, *tasks: Task) -> None:
        for task in tasks:
            self.delete(Table.TODO, task=task)

    def _write(self, table: Table, query: str, rows: Sequence[Sequence[object]]) -> bool:
        if changed := self.db.run_each(query, rows) > 0:
            # Where answers are kept by file, a row and its key both begin with their files.
            self.graph.forget(table, (file for row in rows for file in row[:2]))
        return changed


def _matching(columns: Collection[str]) -> str:
    return " AND ".join([f"{column} = ?" for column in columns]) or "1"
