"""Bringing the graph, and the shards that show it, up to date with the working tree."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from trimmrog.graph.index import Index, Stale
from trimmrog.graph.model import Progress
from trimmrog.graph.queries.impact import Impacts
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.shards import folders, render
from trimmrog.shards.briefs import Row, brief_row, update_briefs
from trimmrog.shards.disk import Disk
from trimmrog.shards.ignore import hide_locally
from trimmrog.shards.layouts import KINDS, MIRROR, Kind, shard_path
from trimmrog.shards.ledger import Placed, keep_ledger, save_ledger, take_ledger
from trimmrog.shards.placing import Job, Moves, Placer
from trimmrog.system.workers import heavy_work


@dataclass
class ShardReport:
    """What one refresh did on disk."""

    total: int = 0
    written: int = 0
    removed: int = 0
    mirrored: int = 0
    """How many of the total lie in the mirror. Only a thorough pass counts them."""
    displaced: dict[str, str] = field(default_factory=dict)
    """Places that could not be used, and why. Those shards went to the mirror."""
    failed: dict[str, str] = field(default_factory=dict)
    """Shards that could not be written anywhere, and why."""
    notices: list[str] = field(default_factory=list)
    """What else the user must be told."""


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
    moves = index.update(WorkTree(root), settings.exclude, progress, only).moves
    report = ShardWriter(root, index, settings, moves).run(thorough=thorough, progress=progress)
    if settings.layout == "classic" and report.displaced:
        # A source saved over a classic shard was hidden from git, and so from us, until now.
        update = index.update(WorkTree(root), settings.exclude)
        if update.changed:
            again = ShardWriter(root, index, settings, {}).run(thorough=thorough)
            report.total, report.mirrored = again.total, again.mirrored
            report.written += again.written
    return report


class ShardWriter:
    """One pass over the shards of an updated index, whose lock the caller holds."""

    def __init__(self, root: Path, index: Index, settings: Settings, moves: Moves) -> None:
        self._root = root
        self._index = index
        self._graph = index.graph
        self._settings = settings
        self._layout = settings.layout
        self._moves = moves if self._layout != "classic" else {}  # Those are wrapped in comments.
        self._disk = Disk(root)
        self._ledger = take_ledger(root)
        self._shards = self._ledger.shards
        self._report = ShardReport()
        self._moved = False
        """A shard came, went or changed its place."""

    def run(self, *, thorough: bool, progress: Progress | None = None) -> ShardReport:
        """Write what is stale. `thorough` also looks for shards that were lost, harmed or moved."""
        written_as = f"{self._layout} {render.FORMAT}"
        everything = self._ledger.written_as != written_as
        stale = self._index.stale()
        thorough = thorough or everything or stale.rebuilt
        if everything:
            self._ledger.written_as = ""
            save_ledger(self._root, self._ledger)
        self._drop_unwanted(stale, everything, thorough)
        due = self._due(stale, everything, thorough)
        if thorough or any(shard not in self._shards for shard in due):
            coming = [shard_path(self._layout, *shard) for shard in due]
            self._hide(coming)
            folders.record(self._root, folders.recorded(self._root) | folders.folders_of(coming))
        shifted = stale.shifted if self._moves and not everything else ()
        if thorough:
            with self._disk.lookalikes() as found:
                briefs = self._place(due, shifted, progress)
                self._sweep(found())
        else:
            briefs = self._place(due, shifted, progress)
        self._ledger.written_as = written_as
        # A stamp that is out of date only costs the next thorough pass a comparison.
        if self._moved or everything or (thorough and due):
            self._hide([])
            save_ledger(self._root, self._ledger)
        update_briefs(self._root, self._settings, self._graph, briefs, thorough)
        self._index.mark_fresh()
        keep_ledger(self._root, self._ledger)
        self._report.total = len(self._shards)
        if thorough:
            self._report.mirrored = sum([p.path.startswith(MIRROR) for p in self._shards.values()])
        return self._report

    def _drop_unwanted(self, stale: Stale, everything: bool, thorough: bool) -> None:
        """Remove the shards of sources that are gone, and those of another layout."""
        sources = self._graph.files
        for shard, placed in list(self._shards.items()) if thorough or stale.removed else ():
            moved = everything and placed.path != shard_path(self._layout, *shard)
            if moved or shard[0] not in sources:
                self._remove(self._shards.pop(shard).path)
                self._moved = True
        # A run that was killed may have written shards that the ledger never heard of.
        for source in stale.removed:
            for kind in KINDS:
                self._remove(shard_path(self._layout, source, kind))

    def _due(self, stale: Stale, everything: bool, thorough: bool) -> list[tuple[str, Kind]]:
        outdated = {"calls": stale.calls, "deps": stale.deps, "impact": stale.impact}
        return [
            (source, kind)
            for source in (self._graph.files if thorough else sorted({*chain(*outdated.values())}))
            for kind in KINDS
            if everything
            or source in outdated[kind]
            or (source, kind) not in self._shards
            or (thorough and not self._is_intact(source, kind))
        ]

    def _is_intact(self, source: str, kind: Kind) -> bool:
        path = shard_path(self._layout, source, kind)
        return self._shards[source, kind] == Placed(path, self._disk.stamp(path))

    def _place(
        self, due: list[tuple[str, Kind]], shifted: Collection[str], progress: Progress | None
    ) -> list[Row]:
        """Write shards, and return the briefs of their sources."""
        jobs: dict[str, Job] = {}
        for source, kind in due:
            earlier = self._shards.get((source, kind))
            job = jobs.setdefault(source, Job(source, {}))
            job.earlier[kind] = earlier.path if earlier else None
        for source in shifted:
            if len(jobs[source].earlier) == 1:
                jobs[source] = jobs[source]._replace(shifted=self._shards.get((source, "calls")))
        graph, report, briefs = self._graph, self._report, {}
        placer = Placer(self._disk, self._layout, graph, self._moves)
        results = placer.run([*jobs.values()], self._index.checkpoint)
        for done, (source, brief, outcomes) in enumerate(results, 1):
            briefs[source] = brief
            for kind, placed, written, obstacles in outcomes:
                report.written += written
                earlier = self._shards.pop((source, kind), None)
                if placed:
                    self._shards[source, kind] = placed
                    report.displaced.update(obstacles)
                else:
                    report.failed.update(obstacles[-1:])
                if not (earlier and placed and earlier.path == placed.path):
                    self._moved = True
                    if earlier:
                        self._remove(earlier.path)
            if progress:
                progress("Shards", done, len(jobs))
        return [
            brief or brief_row(graph, source, graph.derived(Impacts).of(source))
            for source, brief in briefs.items()
        ]

    def _sweep(self, found: list[str]) -> None:
        """Remove the shards that the ledger does not know."""
        paths = {placed.path for placed in self._shards.values()}
        # Some disks list a file under another spelling than the one it was written by.
        stamps = {placed.stamp for placed in self._shards.values()}
        used = folders.folders_of(paths)
        left = folders.lookalikes_in(self._root, folders.recorded(self._root) - used)
        for path in chain(found, left):
            if path not in paths and self._disk.stamp(path) not in stamps:
                self._remove(path)
        folders.record(self._root, used)

    def _hide(self, coming: list[str]) -> None:
        """Hide shards before they appear, so that git never offers to commit one."""
        paths = []
        if self._layout == "classic":
            paths = [placed.path for placed in self._shards.values()]
            paths += [path for path in coming if not self._disk.stamp(path)]
        self._report.notices += hide_locally(self._root, self._layout, self._graph.files, paths)

    def _remove(self, path: str) -> None:
        self._report.removed += self._disk.remove(path)
