"""The graph of one source, kept on disk and brought up to date at the cost of what changed.

Only this package and `glance` know that it is stored in SQLite. Others open an `Index` and read
its `Graph`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import msgpack

from trimmrog.errors import TrimmrogError
from trimmrog.graph import head_start
from trimmrog.graph.index.database import FAULTS, Database, MissingFacts, checkpoint, is_damage
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.index.scan import scan, suspects
from trimmrog.graph.index.schema import (
    FACTS,
    FACTS_SCHEMA,
    NO_CODE,
    SCHEMA,
    SHARD_TASKS,
    Table,
    Task,
)
from trimmrog.graph.index.tables import Tables
from trimmrog.graph.model import Progress, Update
from trimmrog.repo import STATE_FOLDER
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import ChangedMeanwhile, Commit, Source, WorkTree
from trimmrog.repo.state import ReadOnly, state_folder
from trimmrog.system import locks
from trimmrog.text import listed

if TYPE_CHECKING:
    from trimmrog.graph.index.shared import Shared

TREE = "tree"
"""The name of the working tree's index."""
COMMIT = "commit"
"""The name of the index that is moved from commit to commit."""
MAX_ATTEMPTS = 10
"""How often an update starts again because a file changed under it."""
MIN_SHARED_FILES = 200
"""A smaller project is mapped in about a second, and is not worth room in the user's cache."""


class Stale(NamedTuple):
    """The files whose shards may have changed since `Index.mark_fresh`."""

    calls: set[str]
    deps: set[str]
    impact: set[str]
    removed: set[str]
    rebuilt: bool
    """The index was made anew, so it knows nothing of files that are gone."""
    shifted: set[str]
    """Those of `calls` in whose shard only the lines of edited files have changed."""


@contextmanager
def opened(root: Path, name: str = TREE) -> Iterator[Index]:
    """A repository's index, locked. In a read-only checkout, a copy that lasts for this use."""
    with ExitStack() as stack:
        is_shared = name == TREE
        try:
            folder = state_folder(root)
        except ReadOnly:
            from tempfile import TemporaryDirectory

            is_shared = False
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="trimmrog-")))
            for file in dict.fromkeys((f"{TREE}.db", f"{name}.db", FACTS)):
                with closing(Database(folder / file)) as db:
                    db.copy_from(root / STATE_FOLDER / file)
        with Index(folder, name, is_shared=is_shared) as index, index.locked():
            yield index


@contextmanager
def fresh_graph(root: Path, settings: Settings) -> Iterator[Graph]:
    """The graph of the working tree as it is now. Writes no shards."""
    with opened(root) as index:
        with suppress(*FAULTS):
            _ = index._tables.rows, index.graph.files  # While the head start is at work.
        stamps = head_start.stamps(str(root))
        only = index.suspects(stamps) if stamps else None
        index.update(WorkTree(root), settings.exclude, only=only)
        yield index.graph


@contextmanager
def graph_at(
    root: Path, exclude: Sequence[str], commit: str, name: str = COMMIT
) -> Iterator[tuple[Commit, Graph]]:
    """A commit's files and their graph, whose index stays locked meanwhile."""
    with Commit(root, commit) as source, opened(root, name) as index:
        index.update(source, exclude)
        yield source, index.graph


@contextmanager
def as_stored(root: Path) -> Iterator[Index | None]:
    """The working tree's index as it stands, if usable. It is not locked, updated or mended."""
    with Index(root / STATE_FOLDER) as index:
        is_usable = False
        with suppress(OSError, *FAULTS):
            if is_usable := index._db.is_usable():
                index._db.hold_still()  # Whatever a daemon does.
        yield index if is_usable else None


class Index:
    """One graph. Use it inside `locked`, which also notices what other processes did to it.

    The indexes of one folder share their cache of facts. A working tree's that `is_shared` starts
    from another clone's, or is offered to the next, through the user's cache; see `shared.py`.
    """

    def __init__(self, folder: Path, name: str = TREE, *, is_shared: bool = False) -> None:
        self._db = Database(folder / f"{name}.db")
        self._facts = Database(folder / FACTS)
        self._tables = Tables(self._db)
        self._seen: object = None
        self._is_shared = is_shared
        self._is_pure = False
        """Both files were made, or taken from the user's cache, since the lock was taken. Others
        may have come with the clone."""

    def __enter__(self) -> Index:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()
        self._facts.close()
        self._tables, self._seen = Tables(self._db), None

    @property
    def graph(self) -> Graph:
        return self._tables.graph

    def lists(self, paths: Collection[str]) -> bool:
        """Are these all source files or manifests that it knows of?"""
        return self._tables.rows.keys() >= set(paths)

    def suspects(self, stamps: Mapping[str, str]) -> list[str] | None:
        """The files to update, given the stamps of all. None means every file."""
        with suppress(*FAULTS):  # The update meets any damage too, and mends it.
            return suspects(stamps, self._tables.rows)
        return None

    @contextmanager
    def locked(self, wait: float = locks.FOREVER) -> Iterator[None]:
        with locks.locked(self._db.path.with_suffix(".lock"), wait):
            try:
                if self._seen is None or self._seen != self._identity():
                    self._connect()
                yield
            except FAULTS as error:
                if is_damage(error):
                    self._discard()
                    message = "The index was damaged, and is now gone. Run the command again."
                    raise TrimmrogError(message) from error
                raise TrimmrogError(
                    f"Cannot use the index in {self._db.path.parent}: {error}. "
                    "Check that the disk has room and that the folder is writable."
                ) from error
            finally:
                self._is_pure = False

    def _identity(self) -> object:
        """Changes when another process has written the index, or replaced either file."""
        with suppress(FileNotFoundError, *FAULTS):
            files = self._db.path.stat().st_ino, self._facts.path.stat().st_ino
            return files, self._db.value("PRAGMA data_version")
        return None

    def _connect(self, *, anew: bool = False) -> None:
        self.close()
        with locks.locked(self._facts.path.with_suffix(".lock")):
            self._is_pure = self._is_shared and not self._facts.is_usable()
            self._is_pure &= anew or not self._db.is_usable()
            if self._is_pure and not anew:
                self.close()
                self._shared().fetch()
            if not self._facts.is_usable():
                self._facts.create(FACTS_SCHEMA)
        if anew or not self._db.is_usable():
            self._db.create(SCHEMA)
            tree = self._db.path.with_stem(TREE)
            # A commit mostly equals the working tree, so its index starts as a copy of that one.
            if anew or self._db.path == tree or not self._db.copy_from(tree):
                with self._db.transaction():
                    self._tables.add_todo([""], Task.REBUILT, Task.FIRST_BUILD)
        self._seen = self._identity()

    def _shared(self) -> Shared:
        from trimmrog.graph.index.shared import Shared

        return Shared(self._db.path.parent.parent)

    def _offer(self) -> None:
        is_due, self._is_pure = self._is_pure, False
        if is_due and len(self.graph.files) >= MIN_SHARED_FILES:
            self._shared().keep(self._db, self._facts, self._is_alone)

    def _is_alone(self) -> bool:
        """A commit's index files facts under ids that it takes on git's word."""
        for path in {*self._db.path.parent.glob("*.db")} - {self._db.path, self._facts.path}:
            with closing(Database(path)) as other:
                if other.is_usable():
                    return False
        return True

    def _discard(self) -> None:
        self.close()
        self._db.discard()
        with locks.locked(self._facts.path.with_suffix(".lock")):
            self._facts.discard()

    def start_from(self, folder: Path) -> None:
        """If it was never built, copy another working tree's, if that is usable."""
        if self._tables.todo(Task.FIRST_BUILD):
            self._is_pure = False
            if self._facts.copy_from(folder / self._facts.path.name):
                self._db.copy_from(folder / self._db.path.name)
            self._connect()

    def update(
        self,
        source: Source,
        exclude: Sequence[str] = (),
        progress: Progress | None = None,
        only: Collection[str] | None = None,
    ) -> Update:
        """Bring the graph up to date with a source, or with `only` some of its listed files."""
        changed, is_new = set[str](), False
        for _ in range(MAX_ATTEMPTS):
            try:
                done = self._update(source, exclude, progress, None if changed else only)
                self._offer()
                return done
            except ChangedMeanwhile as error:
                changed.add(str(error))  # What was done so far stands, and the rest is in `todo`.
            except FAULTS as error:
                if is_new or not (isinstance(error, MissingFacts) or is_damage(error)):
                    raise
                if is_damage(error):
                    self._discard()
                self._connect(anew=(is_new := True))
        raise TrimmrogError(
            f"{listed(sorted(changed))} kept changing while the graph was updated."
            " Try again when the files are at rest."
        )

    def _update(
        self,
        source: Source,
        exclude: Sequence[str],
        progress: Progress | None,
        only: Collection[str] | None,
    ) -> Update:
        tables = self._tables
        try:
            # Another process, with other settings, may have taken files out or brought them in.
            patterns = (msgpack.encode(exclude),)
            if is_reselected := tables.get(Table.SELECTION, "*") != [patterns]:
                tables.delete(Table.SELECTION)
            is_adopted = tables.todo(Task.ADOPTED)
            is_whole = is_reselected or is_adopted or tables.todo(Task.FIRST_BUILD)
            found = scan(source, tables.rows, exclude, None if is_whole else only)
            if found.restamped:
                with self._db.transaction():
                    for path, row in found.restamped.items():
                        tables.change(Table.FILES, path, "stamp", row.stamp)
                tables.rows.update(found.restamped)
            done = Update([], [], [])
            if found.changed or found.removed or tables.todo(Task.SETTLE):
                from trimmrog.graph.index.update import run  # Loads the whole engine.

                done = run(tables, self._facts, source, found, progress or (lambda *_: None))
            if is_reselected:
                tables.put(Table.SELECTION, patterns)
            if is_adopted:
                tables.finish(Task.ADOPTED)
            return done
        except BaseException:
            self._tables = Tables(self._db)
            raise

    def checkpoint(self) -> None:
        """Wait for the disk now, rather than on closing."""
        checkpoint(self._db, self._facts)

    def differences(self, source: Source, exclude: Sequence[str]) -> list[str]:
        """The files that an update would find changed."""
        known = self._tables.rows
        found = scan(source, known, exclude, None)
        return sorted(
            path
            for path in (*found.changed, *found.removed)
            if any(
                row and row.skipped != NO_CODE for row in (known.get(path), found.changed.get(path))
            )
        )

    def has_work_left(self) -> bool:
        return any(map(self._tables.todo, Task))

    def stale(self) -> Stale:
        files, todo = self.graph.files.keys(), self._tables.todo
        calls, deps, impact = (files & todo(task) for task in SHARD_TASKS)
        shifted = (files & todo(Task.LINES)) - calls
        removed = {path for path in todo(Task.REMOVED) if path not in files}
        return Stale(calls | shifted, deps, impact, removed, bool(todo(Task.REBUILT)), shifted)

    def mark_fresh(self) -> None:
        with self._db.transaction():
            self._tables.finish(*SHARD_TASKS, Task.LINES, Task.REMOVED, Task.REBUILT)
