"""The repository under examination, and what several checks need to know of it."""

from __future__ import annotations

import sqlite3
from functools import cached_property
from pathlib import Path

from trimmrog.graph.index import TREE, database
from trimmrog.graph.index.graph import Graph
from trimmrog.repo import git
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import STATE_FOLDER
from trimmrog.shards.layouts import MARK_WITHIN_BYTES, is_marked
from trimmrog.system.files import NotRegularError, read_regular


class Subject:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self.settings = settings
        self.state = root / STATE_FOLDER
        self.db = sqlite3.connect("")
        """A temporary copy of the index, since opening the real one would repair or replace it."""

    def __enter__(self) -> Subject:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @cached_property
    def paths(self) -> list[str]:
        """The files that git does not ignore."""
        return sorted(WorkTree(self.root).paths())

    @cached_property
    def state_is_tracked(self) -> bool:
        return bool(git.records(self.root, "ls-files", "-z", "--", f":(icase){STATE_FOLDER}"))

    @cached_property
    def graph(self) -> Graph | None:
        """The graph as it was last stored, if this version of trimmrog can use it."""
        if self.state.is_symlink() or self.state_is_tracked:
            return None
        return Graph(self.db) if database.copy_into(self.db, self.state / f"{TREE}.db") else None

    def is_shard(self, path: str) -> bool:
        try:
            return is_marked(read_regular(self.root / path, MARK_WITHIN_BYTES) or b"")
        except (OSError, NotRegularError):
            return False

    def look_again(self) -> None:
        """Forget the graph, which a daemon may have changed."""
        vars(self).pop("graph", None)
