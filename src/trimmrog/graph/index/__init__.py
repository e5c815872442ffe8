"""The graph of one source, kept on disk and brought up to date at the cost of what changed."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import DecodeError, msgpack

from trimmrog.errors import TrimmrogError
from trimmrog.graph.index import database
from trimmrog.graph.index.breakage import still_broken
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.index.read_search import Readers
from trimmrog.graph.index.scan import Row, scan
from trimmrog.graph.model import Breakage
from trimmrog.repo.sources import Source
from trimmrog.repo.state import STATE_FOLDER, ReadOnly, state_folder
from trimmrog.system import locks
from trimmrog.text import listed

if TYPE_CHECKING:
    from trimmrog.graph.facts import Scope
    from trimmrog.graph.resolve.workspace import Listing

TREE = "tree"
"""The name of the working tree's index."""
MAX_ATTEMPTS = 10
"""How often an update starts again because a file changed under it."""

Progress = Callable[[str, int, int], None]
"""Is told the stage, and how many of how many files it has done."""


class Update(NamedTuple):
    """What one update did, by source file."""

    changed: list[str]
    removed: list[str]
    resolved: list[str]


class Stale(NamedTuple):
    """The files whose shards may have changed since `Index.mark_fresh`."""

    calls: set[str]
    deps: set[str]
    impact: set[str]
    removed: set[str]


@contextmanager
def opened(root: Path, name: str = TREE) -> Iterator[Index]:
    """A repository's index, locked. In a read-only checkout, a copy that lasts for this use."""
    with ExitStack() as stack:
        try:
            folder = state_folder(root)
        except ReadOnly:
            from tempfile import TemporaryDirectory

            folder = Path(stack.enter_context(TemporaryDirectory(prefix="trimmrog-")))
            for file in dict.fromkeys((f"{TREE}.db", f"{name}.db", "facts.db")):
                with closing(database.connect(folder / file)) as db:
                    database.copy_into(db, root / STATE_FOLDER / file)
        with Index(folder, name) as index, index.locked():
            yield index


class Index:
    """One graph. Use it inside `locked`, which also notices what other processes did to it.

    The indexes of one folder, such as "tree" and "commit", share their cache of facts.
    """

    def __init__(self, folder: Path, name: str = TREE) -> None:
        self.path = folder / f"{name}.db"
        self.cache_path = folder / "facts.db"
        self.rebuilt = False
        """It was made anew since `mark_fresh`, so it knows nothing of files that are gone."""
        self._open: tuple[sqlite3.Connection, sqlite3.Connection] | None = None
        self._seen: object = None
        self._rows: dict[str, Row] | None = None
        self._listing: Listing | None = None
        self.graph: Graph
        self.readers: Readers
        self.scopes: dict[str, dict[str, Scope]] = {}
        """Decoded facts by cache key, for the next update."""

    def __enter__(self) -> Index:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for db in self._open or ():
            db.close()
        self._open = None
        self.scopes.clear()

    @property
    def db(self) -> sqlite3.Connection:
        assert self._open, "an index is used inside `locked`"
        return self._open[0]

    @property
    def cache(self) -> sqlite3.Connection:
        assert self._open, "an index is used inside `locked`"
        return self._open[1]

    @property
    def rows(self) -> dict[str, Row]:
        if self._rows is None:
            found = self.db.execute("SELECT path, stamp, content, skipped FROM files")
            self._rows = {path: Row(stamp, content, why) for path, stamp, content, why in found}
        return self._rows

    def listing(self, *, anew: bool = False) -> Listing:
        """The files that were read. Ask `anew` when some have come or gone."""
        from trimmrog.graph.resolve.workspace import Listing

        if anew or self._listing is None:
            self._listing = Listing(
                {p: row.content for p, row in self.rows.items() if not row.skipped}
            )
        return self._listing

    @contextmanager
    def locked(self) -> Iterator[None]:
        with locks.locked(self.path.with_suffix(".lock")):
            try:
                if self._open is None or self._seen != self._identity():
                    self._connect()
                yield
            except (sqlite3.DatabaseError, DecodeError) as error:
                raise self._explain(error) from error

    def _identity(self) -> object:
        """Changes when another process has written the index, or replaced either file."""
        try:
            files = self.path.stat().st_ino, self.cache_path.stat().st_ino
            return files, self.db.execute("PRAGMA data_version").fetchone()
        except (FileNotFoundError, sqlite3.DatabaseError):
            return None

    def _connect(self, seed: bool = True) -> None:
        self.close()
        with locks.locked(self.cache_path.with_suffix(".lock")):
            cache, _ = database.open_database(self.cache_path, database.FACTS_SCHEMA)
        db, new = database.open_database(self.path, database.INDEX_SCHEMA)
        tree = self.path.with_stem(TREE)
        # A commit mostly equals the working tree, so its index starts as a copy of that one.
        if new and not (seed and self.path != tree and database.copy_into(db, tree)):
            db.execute("INSERT INTO todo VALUES ('rebuilt', ''), ('first', '')")
        self._open = db, cache
        self._seen = self._identity()
        self._forget()

    def _forget(self) -> None:
        self._rows = self._listing = None
        self.readers = Readers(self.db)
        self.graph = Graph(self.db)

    def _discard(self) -> None:
        self.close()
        database.discard(self.path)
        with locks.locked(self.cache_path.with_suffix(".lock")):
            database.discard(self.cache_path)

    def _explain(self, error: sqlite3.DatabaseError | DecodeError) -> TrimmrogError:
        if isinstance(error, DecodeError) or database.is_damage(error):
            self._discard()
            return TrimmrogError("The index was damaged, and is now gone. Run the command again.")
        return TrimmrogError(
            f"Cannot use the index in {self.path.parent}: {error}. "
            "Check that the disk has room and that the folder is writable."
        )

    def update(
        self,
        source: Source,
        exclude: Sequence[str] = (),
        progress: Progress | None = None,
        only: Collection[str] | None = None,
    ) -> Update:
        """Bring the graph up to date with a source, or with `only` some of its listed files."""
        changed = set[str]()
        for _ in range(MAX_ATTEMPTS):
            try:
                return self._update_or_rebuild(source, exclude, progress, None if changed else only)
            except database.ChangedMeanwhile as error:
                changed.add(str(error))  # What was done so far stands, and the rest is in `todo`.
        raise TrimmrogError(
            f"{listed(sorted(changed))} kept changing while the graph was updated."
            " Try again when the files are at rest."
        )

    def _update_or_rebuild(
        self,
        source: Source,
        exclude: Sequence[str],
        progress: Progress | None,
        only: Collection[str] | None,
    ) -> Update:
        try:
            return self._update(source, exclude, progress, only)
        except database.MissingFacts:
            self.close()
            database.discard(self.path)
        except (sqlite3.DatabaseError, DecodeError) as error:
            if isinstance(error, sqlite3.DatabaseError) and not database.is_damage(error):
                raise
            self._discard()
        self._connect(seed=False)
        return self._update(source, exclude, progress, None)

    def _update(
        self,
        source: Source,
        exclude: Sequence[str],
        progress: Progress | None,
        only: Collection[str] | None,
    ) -> Update:
        try:
            self.rebuilt = bool(self.todo("rebuilt"))
            # Another process, with other settings, may have taken files out or brought them in.
            patterns = (msgpack.encode(exclude),)
            is_reselected = self.db.execute("SELECT * FROM selection").fetchall() != [patterns]
            if is_reselected:
                self.db.execute("DELETE FROM selection")
            is_whole = is_reselected or self.todo("first")
            found = scan(source, self.rows, exclude, None if is_whole else only)
            if found.restamped:
                with database.transaction(self.db):
                    stamps = [(row.stamp, path) for path, row in found.restamped.items()]
                    self.db.executemany("UPDATE files SET stamp = ? WHERE path = ?", stamps)
                self.rows.update(found.restamped)
            done = Update([], [], [])
            if found.changed or found.removed or self.todo("resolve") or self.todo("settle"):
                from trimmrog.graph.index.update import run  # Loads the whole engine.

                done = run(self, source, found, progress or (lambda *_: None))
            if is_reselected:
                self.db.execute("INSERT INTO selection VALUES (?)", patterns)
            return done
        except BaseException:
            self._forget()
            raise

    def checkpoint(self) -> None:
        """Wait for the disk now, rather than on closing."""
        for db in self.db, self.cache:
            db.execute("PRAGMA wal_checkpoint")

    def todo(self, task: str) -> set[str]:
        return {
            path for (path,) in self.db.execute("SELECT path FROM todo WHERE task = ?", (task,))
        }

    def add_todo(self, task: str, paths: Collection[str]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO todo VALUES (?, ?)", [(task, p) for p in paths])

    def stale(self) -> Stale:
        files = self.graph.files.keys()
        calls, deps, impact, removed = map(self.todo, Stale._fields)
        gone = {path for path in removed if path not in files}
        return Stale(files & calls, files & deps, files & impact, gone)

    def breakages(self) -> list[Breakage]:
        """What the edits since `mark_fresh` broke in other files, oldest first."""
        rows = self.db.execute("SELECT breakage FROM breakages ORDER BY rowid").fetchall()
        found = (still_broken(self.graph, msgpack.decode(row[0], type=Breakage)) for row in rows)
        return [breakage for breakage in found if breakage]

    def mark_fresh(self) -> None:
        self.db.execute("DELETE FROM breakages")
        tasks = [(task,) for task in (*Stale._fields, "rebuilt")]
        self.db.executemany("DELETE FROM todo WHERE task = ?", tasks)
        self.rebuilt = False
