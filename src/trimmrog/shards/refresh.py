"""Bringing the graph, and the shards that show it, up to date with the working tree."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from trimmrog.graph import head_start
from trimmrog.graph.index import Index, opened
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.index.scan import suspects
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.system.workers import heavy_work

if TYPE_CHECKING:
    from trimmrog.shards.writer import Progress, ShardReport


@contextmanager
def fresh_graph(root: Path, settings: Settings) -> Iterator[Graph]:
    """Yield the graph of the working tree as it is now. Writes no shards."""
    with opened(root) as index:
        only = None
        with suppress(sqlite3.DatabaseError):  # The update meets any damage too, and mends it.
            known, _ = index.rows, index.graph.files  # Loaded while the head start is at work.
            if stamps := head_start.stamps(str(root)):
                only = suspects(stamps, known)
        index.update(WorkTree(root), settings.exclude, only=only)
        yield index.graph


@heavy_work()
def refresh_shards(
    root: Path,
    index: Index,
    settings: Settings,
    *,
    thorough: bool = False,
    progress: Progress | None = None,
    only: Collection[str] | None = None,
) -> ShardReport:
    """Update the index and write the shards that went stale. The caller holds `index.locked()`.

    `thorough` also restores shards that were deleted or damaged, and looks for strays. `only`
    names the files that may have changed, all of which the index knows.
    """
    from trimmrog.shards.writer import ShardWriter

    index.update(WorkTree(root), settings.exclude, progress, only)
    report = ShardWriter(root, index, settings.layout).run(thorough=thorough, progress=progress)
    if settings.layout == "classic" and report.displaced:
        # A source saved over a classic shard was hidden from git, and so from us, until now.
        update = index.update(WorkTree(root), settings.exclude)
        if update.changed:
            again = ShardWriter(root, index, settings.layout).run(thorough=thorough)
            report.total, report.mirrored = again.total, again.mirrored
            report.written += again.written
    return report
