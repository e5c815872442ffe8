"""The repository under examination, and what several checks need to know of it."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from trimmrog.graph.index import Index, as_stored
from trimmrog.graph.index.graph import Graph
from trimmrog.repo import STATE_FOLDER
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import is_state_tracked
from trimmrog.shards.layouts import MARK_WITHIN_BYTES, is_marked
from trimmrog.system.files import read_or_empty


class Subject:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self.settings = settings
        self.state = root / STATE_FOLDER
        self._open = ExitStack()

    def __enter__(self) -> Subject:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @cached_property
    def paths(self) -> list[str]:
        """The files that git does not ignore."""
        return sorted(WorkTree(self.root).paths())

    @cached_property
    def state_is_tracked(self) -> bool:
        return is_state_tracked(self.root)

    @cached_property
    def index(self) -> Index | None:
        """The index as it was last stored, if this version of trimmrog can use it."""
        return None if self.state_is_tracked else self._open.enter_context(as_stored(self.root))

    @property
    def graph(self) -> Graph | None:
        return self.index.graph if self.index else None

    def is_shard(self, path: str) -> bool:
        return is_marked(read_or_empty(self.root / path, MARK_WITHIN_BYTES))

    def look_again(self) -> None:
        """Forget the graph, which a daemon may have changed."""
        vars(self).pop("index", None)
