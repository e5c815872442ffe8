"""Finding the files whose answers rest on some reads, among millions.

Python finds one character in a string ten times as fast as four bytes in bytes. So the reads of
a few files are held as a *sketch*, with a character for 20 bits of each, and only the files whose
sketch fits are looked at in full.
"""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterable

from trimmrog.graph.index.database import Database
from trimmrog.graph.index.schema import Table

MAX_SEARCHED_READS = 50
"""Up to this many reads are searched for one by one; more are quicker as a set."""
FILES_PER_SKETCH = 8
_PLANES = bytes(1 + byte % 16 for byte in range(256))
"""Unicode's planes 1 to 16, in which every code is a valid character."""


def packed(reads: Iterable[int]) -> bytes:
    return array("I", reads).tobytes()


def _sketch(reads: bytes) -> str:
    codes = bytearray(reads)
    codes[2::4] = codes[2::4].translate(_PLANES)
    codes[3::4] = bytes(len(codes) // 4)
    return codes.decode("utf-32-le")


class ReadSearch:
    """One of the index's tables of reads."""

    def __init__(self, db: Database, table: Table) -> None:
        self._table = table
        self._all = f"SELECT path, reads FROM {table}"
        self._db = db
        self._sketches: dict[tuple[str, ...], str] | None = None
        """By a group of files. One may still hold what its files no longer read."""

    def note(self, path: str, reads: bytes) -> None:
        self._db.run(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?)", path, reads)
        if self._sketches is not None:
            self._sketches[path,] = _sketch(reads)

    def files_that_read(self, wanted: set[int]) -> list[str]:
        """The files that made any of these reads."""
        rows: Iterable[tuple[str, bytes]]
        if len(wanted) > MAX_SEARCHED_READS:
            rows = self._db.run(self._all)
        else:
            query = f"{self._all} WHERE path = ?"
            rows = (row for p in self._candidates(wanted) for row in self._db.run(query, p))
        return [path for path, reads in rows if not wanted.isdisjoint(array("I", reads))]

    def _candidates(self, wanted: Collection[int]) -> set[str]:
        if wanted and self._sketches is None:
            self._sketches = {}
            rows = self._db.run(self._all)
            while group := dict(rows.fetchmany(FILES_PER_SKETCH)):
                self._sketches[tuple(group)] = _sketch(b"".join(group.values()))
        marks = _sketch(packed(wanted))
        return {
            path
            for paths, sketch in (self._sketches or {}).items()
            if any(map(sketch.__contains__, marks))
            for path in paths
        }
