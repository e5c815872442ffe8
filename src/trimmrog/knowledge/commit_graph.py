"""The committed code that knowledge is made from and held against."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trimmrog.graph.index import Index, opened
from trimmrog.graph.index.graph import Graph
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import Commit


@contextmanager
def commit_index(root: Path) -> Iterator[Index]:
    """The index that is moved from commit to commit, locked."""
    with opened(root, "commit") as index:
        yield index


@contextmanager
def graph_at(root: Path, settings: Settings, commit: str) -> Iterator[tuple[Commit, Graph]]:
    """A commit's files and their graph, whose index stays locked meanwhile."""
    with Commit(root, commit) as source, commit_index(root) as index:
        index.update(source, settings.exclude)
        yield source, index.graph
