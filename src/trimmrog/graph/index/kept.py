"""A working tree's graph, kept loaded from one question to the next and never out of date.

No file event is relied on. Each question stamps every file, and has git list them again. That list
takes longest and seldom differs, so the answer is worked out meanwhile, and again if it does.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from trimmrog.graph.index import Index
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.languages import is_listed
from trimmrog.repo import STATE_FOLDER, git
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import ReadOnly, state_folder
from trimmrog.system.locks import QUIET_SECONDS

T = TypeVar("T")

LOCK_SECONDS = QUIET_SECONDS / 2
"""A longer wait is left to the asker, which can say what it waits for."""


class Declined(Exception):
    """The question is not for this process to answer."""


class _Seen(NamedTuple):
    """What a graph was last brought up to date with."""

    graph: Graph
    exclude: tuple[str, ...]
    listed: list[str]
    """It has the tracked files that are gone too, since they may come back."""
    stamps: dict[str, str]


class KeptGraph:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.paths: list[str] = []
        """The files of the working tree, as git last listed them."""
        self._index = Index(root / STATE_FOLDER, is_shared=True)
        self._seen: _Seen | None = None
        self._listing: Callable[[], list[str]] | None = None

    def close(self) -> None:
        self._index.close()

    def checked(self, work: Callable[[], T]) -> T:
        """The result of work that uses `fresh`, for the files as they are now."""
        listing = ("ls-files", "-z", "-c", "-o", "--exclude-standard")
        with git.records_later(self.root, *listing) as self._listing:
            result = work()
            return work() if self._take_listing() else result

    def _take_listing(self) -> bool:
        """Wait for git, unless that was done, and say whether the files are others now."""
        listing, self._listing = self._listing, None
        if listing is None or (paths := listing()) == self.paths:
            return False
        self.paths, self._seen = paths, None
        return True

    @contextmanager
    def fresh(self, root: Path, settings: Settings) -> Iterator[Graph]:
        """As `fresh_graph`, inside `checked`."""
        if root != self.root:
            raise Declined
        with ExitStack() as stack:
            try:
                state_folder(root)
                stack.enter_context(self._index.locked(LOCK_SECONDS))
            except (ReadOnly, BlockingIOError):
                raise Declined from None
            if not self._is_as_seen(settings):
                self._update(settings)
            yield self._index.graph

    def _is_as_seen(self, settings: Settings) -> bool:
        seen = self._seen
        return (
            seen is not None
            and seen.graph is self._index.graph  # No other process has written the index.
            and seen.exclude == settings.exclude
            and all(seen.stamps.values())
            and seen.stamps == WorkTree(self.root).stamps(seen.listed)
        )

    def _update(self, settings: Settings) -> None:
        self._take_listing()
        self._seen, tree = None, WorkTree(self.root)
        listed = [*filter(is_listed, self.paths)]
        stamps = tree.stamps(listed)
        self._index.update(tree, settings.exclude, only=self._index.suspects(stamps))
        self._seen = _Seen(self._index.graph, settings.exclude, listed, stamps)
