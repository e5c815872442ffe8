"""Making the shards on disk match the graph."""

from __future__ import annotations

import errno
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from trimmrog.graph.impact import Impacts
from trimmrog.graph.index import Index, Stale
from trimmrog.repo.settings import Layout
from trimmrog.shards import render
from trimmrog.shards.briefs import update_briefs
from trimmrog.shards.disk import Disk, TakenError
from trimmrog.shards.ignore import hide_locally
from trimmrog.shards.layouts import KINDS, MIRROR, Kind, as_comments, shard_path
from trimmrog.shards.ledger import Placed, keep_ledger, save_ledger, take_ledger

Progress = Callable[[str, int, int], None]

# These concern one place. Any other failure, such as a full disk, ends the refresh.
_LOCAL_FAILURES = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG, errno.ENOENT)


@dataclass
class ShardReport:
    """What one refresh did on disk."""

    total: int = 0
    written: int = 0
    removed: int = 0
    mirrored: int = 0
    """How many of the total lie in the mirror."""
    displaced: dict[str, str] = field(default_factory=dict)
    """Places that could not be used, and why. Those shards went to the mirror."""
    failed: dict[str, str] = field(default_factory=dict)
    """Shards that could not be written anywhere, and why."""


class ShardWriter:
    """One pass over the shards of an updated index, whose lock the caller holds."""

    def __init__(self, root: Path, index: Index, layout: Layout) -> None:
        self._root = root
        self._index = index
        self._graph = index.graph
        self._layout = layout
        self._disk = Disk(root)
        self._ledger = take_ledger(root)
        self._shards = self._ledger.shards
        self._report = ShardReport()
        self._moved = False
        """A shard came, went or changed its place."""
        self._impacts = self._graph.derived(Impacts)

    def run(self, *, thorough: bool, progress: Progress | None = None) -> ShardReport:
        """Write what is stale. `thorough` also looks for shards that were lost, harmed or moved."""
        edition = f"{self._layout} {render.FORMAT}"
        everything = self._ledger.edition != edition
        thorough = thorough or everything or self._index.rebuilt
        stale = self._index.stale()
        if everything:
            self._ledger.edition = ""
            save_ledger(self._root, self._ledger)
        self._drop_unwanted(stale, everything, thorough)
        due = self._due(stale, everything, thorough)
        if thorough or any(shard not in self._shards for shard in due):
            self._hide([shard_path(self._layout, *shard) for shard in due])
        for done, (source, kind) in enumerate(due, 1):
            self._place(source, kind)
            if progress:
                progress("Shards", done, len(due))
        if thorough:
            self._sweep()
        self._ledger.edition = edition
        # A stamp that is out of date only costs the next thorough pass a comparison.
        if self._moved or everything or (thorough and due):
            self._hide([])
            save_ledger(self._root, self._ledger)
        shown = {source for source, _ in due}
        breakages = self._index.breakages()
        update_briefs(self._root, self._graph, self._impacts, shown, stale.removed, breakages)
        self._index.mark_fresh()
        keep_ledger(self._root, self._ledger)
        self._report.total = len(self._shards)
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

    def _place(self, source: str, kind: Kind) -> None:
        text = self._text(source, kind)
        path = shard_path(self._layout, source, kind)
        earlier = self._shards.pop((source, kind), None)
        obstacle = self._write(source, path, text, earlier)
        if obstacle and not path.startswith(MIRROR):
            self._report.displaced[path] = obstacle
            path = shard_path("mirror", source, kind)
            obstacle = self._write(source, path, text, earlier)
        if obstacle:
            self._report.displaced.pop(shard_path(self._layout, source, kind), None)
            self._report.failed[path] = obstacle
        else:
            self._shards[source, kind] = Placed(path, self._disk.stamp(path))
        self._moved |= bool(obstacle) or not earlier or earlier.path != path
        if earlier and earlier.path != path:
            self._remove(earlier.path)

    def _write(self, source: str, path: str, text: str, earlier: Placed | None) -> str | None:
        """Write one shard, or return what stood in the way."""
        if self._layout == "classic" and not path.startswith(MIRROR):
            text = as_comments(source, text)
        known = earlier is not None and earlier.path == path
        try:
            self._report.written += self._disk.write(path, text.encode(), known=known)
        except TakenError as error:
            return str(error)
        except OSError as error:
            if error.errno not in _LOCAL_FAILURES:
                raise
            return str(error.strerror).lower()
        return None

    def _text(self, source: str, kind: Kind) -> str:
        if kind == "calls":
            return render.calls_text(self._graph, source)
        if kind == "deps":
            return render.deps_text(self._graph, source)
        return render.impact_text(self._graph, source, self._impacts.of(source))

    def _sweep(self) -> None:
        """Remove the shards that the ledger does not know."""
        paths = {placed.path for placed in self._shards.values()}
        # Some disks list a file under another spelling than the one it was written by.
        stamps = {placed.stamp for placed in self._shards.values()}
        for path in list(self._disk.lookalikes()):
            if path not in paths and self._disk.stamp(path) not in stamps:
                self._remove(path)

    def _hide(self, coming: list[str]) -> None:
        """Hide shards before they appear, so that git never offers to commit one."""
        paths = []
        if self._layout == "classic":
            paths = [placed.path for placed in self._shards.values()]
            paths += [path for path in coming if not self._disk.stamp(path)]
        hide_locally(self._root, self._layout, self._graph.files, paths)

    def _remove(self, path: str) -> None:
        self._report.removed += self._disk.remove(path)
