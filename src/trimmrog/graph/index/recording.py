"""Writing files and their answers into the index, and marking whatever shows them as stale."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.msgpack import Decoder, encode

from trimmrog.graph import languages
from trimmrog.graph.index import database
from trimmrog.graph.index.breakage import broken_by
from trimmrog.graph.index.graph import LINKS, OUTLINE
from trimmrog.graph.index.parsing import Parsed
from trimmrog.graph.index.resolving import Linked, unlinked
from trimmrog.graph.index.scan import Row
from trimmrog.graph.model import Outline

if TYPE_CHECKING:
    from trimmrog.graph.index import Index

MAX_BREAKAGES = 200
"""Those of an index that nobody reads them from are not kept for ever."""

_PATHS = Decoder(set[str])
_NO_PATHS = encode([])


def contents_of(index_path: Path) -> list[tuple[str, str]]:
    """The paths and content ids in another index."""
    with suppress(sqlite3.DatabaseError), closing(database.connect(index_path)) as db:
        return db.execute("SELECT path, content FROM files").fetchall()
    return []


def record_breakages(
    index: Index, changes: Mapping[str, Row | None], parsed: Mapping[str, Parsed]
) -> None:
    """Note what these changes break. The graph must still be as it was before them."""
    for path, row in changes.items():
        if row is None or (path in parsed and not row.skipped):
            outline = OUTLINE.decode(parsed[path].outline) if row else Outline()
            found = broken_by(index.graph, path, outline, row.content if row else "", changes)
            index.db.executemany("INSERT INTO breakages VALUES (?)", [(encode(b),) for b in found])
    index.db.execute(
        "DELETE FROM breakages WHERE rowid <= (SELECT max(rowid) FROM breakages) - ?",
        (MAX_BREAKAGES,),
    )


def replace_file(
    index: Index, path: str, row: Row | None, parsed: Parsed | None, was_read: bool
) -> set[str]:
    """Store, or with no row remove, a file. Returns the keys that now lead elsewhere."""
    db = index.db
    name = languages.language_name(path)
    is_read = row is not None and not row.skipped
    if row is None:
        db.execute("DELETE FROM files WHERE path = ?", (path,))
        del index.rows[path]
    else:
        language = languages.load(name) if name and is_read else None
        about = (language.family, language.is_test(path)) if language else ("", False)
        partial = parsed is not None and parsed.partial
        values = (path, row.stamp, row.content, name, *about, row.skipped, partial)
        db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
        index.rows[path] = row
    if not name:
        return set()
    if was_read:
        _mark_moved(
            index, path, OUTLINE.decode(parsed.outline) if parsed and is_read else Outline()
        )
    if parsed and is_read:
        db.execute("INSERT OR REPLACE INTO outlines VALUES (?, ?)", (path, parsed.outline))
    elif was_read:
        record(index, [unlinked(path)])
        for table in ("outlines", "answers", "reads", "edges"):
            db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
        index.add_todo("removed", [path])
    query = "SELECT key, scope FROM published WHERE path = ?"
    old = set(db.execute(query, (path,))) if was_read else set()
    new = set(parsed.published) if parsed else set()
    gone, added = ([(k, path, scope) for k, scope in keys] for keys in (old - new, new - old))
    db.executemany("DELETE FROM published WHERE key = ? AND path = ? AND scope = ?", gone)
    db.executemany("INSERT INTO published VALUES (?, ?, ?)", added)
    return {key for key, _ in old ^ new}


def _mark_moved(index: Index, path: str, outline: Outline) -> None:
    """A shard gives the line of each callee, and so changes when a callee moves."""
    after = {symbol.key: (symbol.line, symbol.kind) for symbol in outline.symbols}
    before = index.graph.symbols(path)
    moved = {key for key, symbol in before.items() if after.get(key) != (symbol.line, symbol.kind)}
    if moved:
        incoming = index.graph.incoming(path).items()
        index.add_todo(
            "calls", [s for s, links in incoming if any(k.target in moved for k in links)]
        )


def record(index: Index, results: Iterable[Linked]) -> None:
    """Store files' answers."""
    db = index.db
    marks = _Marks(index)
    for result in results:
        path = result.path
        _record_links(db, path, result.links, marks)
        _record_namesakes(db, path, result.namesakes, marks)
        _record_edges(db, result, marks)
        old = db.execute("SELECT * FROM answers WHERE path = ?", (path,)).fetchone()
        if old != (path, *result.answers):
            db.execute(
                "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?)", (path, *result.answers)
            )
            marks.calls.add(path)
            marks.deps.add(path)
        index.readers.note(path, result.reads)
        db.execute("DELETE FROM todo WHERE task = 'resolve' AND path = ?", (path,))
    marks.save()


class _Marks:
    """The files that changed answers have touched."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.detailed = not index.todo("first")
        """Until the first build has ended, every file is marked for everything already."""
        self.calls: set[str] = set()
        self.deps: set[str] = set()
        self.impact: set[str] = set()
        self.dispatch: set[str] = set()
        self.reached: set[str] = set()
        self.rewired = False
        self.recounted = False
        self.called: dict[str, set[str]] = {}
        """By file, the symbols whose callers changed."""
        self.linked: set[str] = set()

    def save(self) -> None:
        index = self._index
        index.graph.forget(self.linked, edges=self.rewired)
        if self.recounted:
            index.graph.forget_namesakes()
        for path, keys in self.called.items():
            for source, links in index.graph.incoming(path).items():
                if any(link.kind == "overrides" and link.target in keys for link in links):
                    self.dispatch.add(source)
        index.add_todo("dispatch", self.dispatch)
        if self.detailed:
            index.add_todo("calls", self.calls | self.dispatch)
            index.add_todo("deps", self.deps)
            index.add_todo("impact", self.impact)
            index.add_todo("reached", self.reached)


def _record_links(
    db: sqlite3.Connection, path: str, new: Mapping[str, bytes], marks: _Marks
) -> None:
    old = dict(db.execute("SELECT target, links FROM links WHERE source = ?", (path,)))
    differing = [target for target in old.keys() | new.keys() if old.get(target) != new.get(target)]
    if not differing:
        return
    rows = [(path, target, new[target]) for target in differing if target in new]
    db.executemany("INSERT OR REPLACE INTO links VALUES (?, ?, ?)", rows)
    gone = [(path, target) for target in differing if target not in new]
    db.executemany("DELETE FROM links WHERE source = ? AND target = ?", gone)
    marks.linked.update(differing)
    marks.calls.update(differing, [path])
    marks.dispatch.add(path)
    for target in differing if marks.detailed else ():
        before, after = (set(LINKS.decode(blobs.get(target, _NO_PATHS))) for blobs in (old, new))
        marks.called.setdefault(target, set()).update(link.target for link in before ^ after)


def _record_namesakes(
    db: sqlite3.Connection, path: str, new: Mapping[str, int], marks: _Marks
) -> None:
    old = dict(db.execute("SELECT key, count FROM unresolved WHERE path = ?", (path,)))
    if old == new:
        return
    marks.recounted = True
    db.execute("DELETE FROM unresolved WHERE path = ?", (path,))
    db.executemany(
        "INSERT INTO unresolved VALUES (?, ?, ?)", [(k, path, n) for k, n in new.items()]
    )
    for key in {key for key, _ in old.items() ^ new.items()} if marks.detailed else ():
        definers = [
            row[0] for row in db.execute("SELECT path FROM published WHERE key = ?", (key,))
        ]
        marks.calls.update(definers)
        marks.impact.update(definers)


def _record_edges(db: sqlite3.Connection, result: Linked, marks: _Marks) -> None:
    query = "SELECT dependencies, imported FROM edges WHERE path = ?"
    old = db.execute(query, (result.path,)).fetchone()
    new = result.dependencies, result.imported
    if old == new:
        return
    db.execute(
        "INSERT INTO edges VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT (path) DO UPDATE SET dependencies = ?2, imported = ?3",
        (result.path, *new, _NO_PATHS),
    )
    marks.rewired = True
    if marks.detailed:
        before = old or (_NO_PATHS, _NO_PATHS)
        marks.reached |= _PATHS.decode(before[0]) ^ _PATHS.decode(new[0])
        marks.deps |= _PATHS.decode(before[1]) ^ _PATHS.decode(new[1])
