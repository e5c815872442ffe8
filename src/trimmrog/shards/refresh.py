"""Bringing the graph, and the shards that show it, up to date with the working tree."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from trimmrog.graph.index import Index
from trimmrog.graph.model import Progress
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.system.workers import heavy_work

if TYPE_CHECKING:
    from trimmrog.shards.writer import ShardReport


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
