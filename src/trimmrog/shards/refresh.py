"""Bringing the graph, and the shards that show it, up to date with the working tree."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trimmrog.graph.graph import Graph
from trimmrog.graph.index import Index
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder


@contextmanager
def fresh_graph(root: Path, settings: Settings) -> Iterator[Graph]:
    """Yield the graph of the working tree as it is now. Writes no shards."""
    with Index(state_folder(root)) as index, index.locked():
        index.update(WorkTree(root), settings.exclude)
        yield index.graph
