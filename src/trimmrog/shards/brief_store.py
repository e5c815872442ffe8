"""Reading briefs, breakages and wiki pages, as `briefs` stored them.

Hooks import this, so it uses plain strings for paths and only modules that load at once.
"""

from __future__ import annotations

import json
import os
import sqlite3
import stat

from trimmrog.repo import daemon_client, worktrees
from trimmrog.text import clipped, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from trimmrog.graph.glance import Glance

DATABASE = "briefs.db"
OWNER = "briefs.owner"
PAGES = "pages.json"
FORMAT = 1
"""That of the pages."""
BRIEFS_FORMAT = 2
"""Raise this when the tables or the text change, and every brief is made again."""
BUSY_WAIT_SECONDS = 0.05
MAX_BRIEF_CHARS = 1200
"""The hook adds a heading, the wiki page and any warning, which makes about 1,500."""
MAX_LINE_CHARS = 320
MAX_FILE_BYTES = 16_000_000


class Brief:
    def __init__(self, content: str, risk: str, reach: int, called: bool, text: str) -> None:
        self.content = content
        """The git blob id of the bytes that it describes."""
        self.risk = risk
        self.reach = reach
        """The number of other files that reach this one."""
        self.called = called
        """Whether another file calls into it."""
        self.text = text
        """Empty if there is nothing to say."""

    def gaps(self) -> list[str]:
        """Its lines on code that the map could not read."""
        return [line for line in self._lines("note: ") if "called from outside" not in line]

    def summary(self) -> list[str]:
        """Its lines that hold for any part of the file."""
        return self._lines("risk: ", "nearest tests: ")

    def symbols(self) -> dict[str, str]:
        """Its line on each symbol, by the symbol's name."""
        return {line.partition(" ← ")[0].strip(): line for line in self._lines("  ") if "←" in line}

    def _lines(self, *starts: str) -> list[str]:
        return [line for line in self.text.split("\n") if line.startswith(starts)]


class Breakage:
    """The lines of one file that are broken for one reason."""

    def __init__(
        self, name: str, at: float, blame: str, file: str, lines: str, is_sure: bool, text: str
    ) -> None:
        self.name = f"{at} {name}"
        """The same for as long as it stays broken."""
        self.blame: list[tuple[str, str, float]] = [(*each,) for each in json.loads(blame)]
        """Each file whose edit broke it, the blob id that this left ("" for none), and when."""
        self.file = file
        self.lines: list[int] = json.loads(lines)
        self.is_sure = is_sure
        self.text = text


def fitted(line: str, limit: int) -> str:
    """One printable line of at most `limit` characters."""
    return clipped(printable(line), limit)


def owner_mark(root: str) -> str:
    return f"{BRIEFS_FORMAT} {daemon_client.identity(root)}"


def is_ours(root: str) -> bool:
    """Was the store made on this machine, rather than carried by a clone?"""
    mark = daemon_client.read(root, OWNER)
    return bool(mark) and mark.split()[1:] == daemon_client.identity(root).split()


def read_file(path: str) -> bytes:
    """Raises OSError for anything but a regular file of a size that a hook has time for."""
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            raise OSError(f"{path} is not a regular file of up to {MAX_FILE_BYTES:,} bytes")
        return file.read()


class BriefStore:
    """A read-only view. One that is missing, busy or damaged is empty, and says so in the log."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._db: sqlite3.Connection | None = None
        self._index: sqlite3.Connection | None = None
        self._glance: Glance | None = None

    def close(self) -> None:
        for db in filter(None, (self._db, self._index)):
            db.close()

    def glance(self) -> Glance:
        """The index that the briefs were made from. Unlike the rest, it raises if that is unfit."""
        from trimmrog.graph import glance

        if self._glance is None:
            self._index = self._index or self._open(glance.DATABASE)
            self._glance = glance.Glance(self._index)
        return self._glance

    def brief(self, path: str) -> Brief | None:
        query = "SELECT content, risk, reach, called, text FROM briefs WHERE path = ?"
        rows = self._rows(query, path)
        return Brief(*rows[0]) if rows else None

    def breakages(self) -> list[Breakage]:
        """What was broken when the briefs were stored."""
        return [Breakage(*row) for row in self._rows("SELECT * FROM broken ORDER BY rowid")]

    def users(self) -> dict[str, int]:
        """For every source file, the number of others that use it directly."""
        rows = self._rows("SELECT path, text FROM briefs")
        return {
            path: int(text.partition("direct: ")[2].partition(" ")[0] or 0) for path, text in rows
        }

    def _rows(self, query: str, *values: str) -> list[Any]:
        try:
            return self._connection().execute(query, values).fetchall()
        except (sqlite3.Error, OSError, UnicodeError) as error:
            daemon_client.log(self._root, f"hook: cannot read {DATABASE}: {error}")
            return []

    def _connection(self) -> sqlite3.Connection:
        self._db = self._db or self._open(DATABASE)
        return self._db

    def _open(self, name: str) -> sqlite3.Connection:
        path = daemon_client.state_path(self._root, name)
        if daemon_client.read(self._root, OWNER) != owner_mark(self._root):
            raise OSError("it is from another version; run `trimmrog analyze`")
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise OSError("it is not a regular file")
        address = "".join(f"%{byte:02x}" for byte in os.fsencode(path))
        return sqlite3.connect(f"file:{address}?mode=ro", BUSY_WAIT_SECONDS, uri=True)


def wiki_page(root: str, path: str | None) -> str | None:
    """The file of the wiki page about a source file, or of the wiki's index for None."""
    for tree in (worktrees.main_checkout(root), root):  # Worktrees share a wiki.
        try:
            if tree and is_ours(tree):
                stored = json.loads(read_file(daemon_client.state_path(tree, PAGES)))
                page = "index" if path is None else stored["pages"][path]
                file = os.path.join(stored["wiki"], f"{page}.md")
                if stored["version"] == FORMAT and os.path.isfile(file):
                    return str(file)
        except (OSError, ValueError, KeyError, TypeError):
            continue
    return None
