"""Rendering one source's shards and putting them in place, in this process or in a worker."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.queries.impact import Impacts
from trimmrog.repo.settings import Layout
from trimmrog.shards import render
from trimmrog.shards.briefs import Row, brief_row
from trimmrog.shards.disk import Disk, TakenError
from trimmrog.shards.layouts import Kind, shard_bytes, shard_path
from trimmrog.shards.ledger import Placed
from trimmrog.system.workers import spread

MIN_SOURCES_PER_WORKER = 300
"""A worker has to load the graph that this process holds already."""
MIN_SOURCES_FOR_THREADS = 20
WRITING_THREADS = 2
"""Replacing a file mostly waits for the disk, while the next can be rendered."""

# These concern one place. Any other failure, such as a full disk, ends the refresh.
_LOCAL_FAILURES = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG, errno.ENOENT)


class Job(NamedTuple):
    source: str
    earlier: dict[Kind, str | None]
    """The shards that are due, each with where it was put last."""
    shifted: Placed | None = None
    """Its `.calls` shard, if nothing is due but new line numbers in that."""


class Outcome(NamedTuple):
    kind: Kind
    placed: Placed | None
    written: bool
    obstacles: list[tuple[str, str]]
    """The places that could not be used, and why."""


Moves = Mapping[str, Mapping[int, int]]
Done = tuple[str, Row | None, list[Outcome]]
"""A source, its brief if that was made on the way, and what became of its shards."""


class Placer:
    def __init__(self, disk: Disk, layout: Layout, graph: Graph, moves: Moves) -> None:
        self._disk = disk
        self._layout = layout
        self._graph = graph
        self._moves = moves
        self._owner = os.getpid()

    def run(self, jobs: Sequence[Job], meanwhile: Callable[[], object]) -> Iterator[Done]:
        if not MIN_SOURCES_FOR_THREADS <= len(jobs) < 2 * MIN_SOURCES_PER_WORKER:
            yield from spread(self, jobs, self, MIN_SOURCES_PER_WORKER, meanwhile)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(WRITING_THREADS) as pool:
            puts = [pool.submit(self._put, job, *self._render(job)) for job in jobs]
        yield from (put.result() for put in puts)

    def __call__(self, job: Job) -> Done:
        if os.getpid() != self._owner:
            self._graph.hold_still()
        return self._put(job, *self._render(job))

    def _render(self, job: Job) -> tuple[Row | None, dict[Kind, str]]:
        earlier = self._disk.read(job.shifted) if job.shifted else None
        if earlier and (text := render.renumbered(earlier, self._moves)):
            return None, {"calls": text}
        graph, source = self._graph, job.source
        impact = graph.derived(Impacts).of(source)
        texts = render.texts(graph, source, job.earlier, impact=impact)
        return brief_row(graph, source, impact), texts

    def _put(self, job: Job, brief: Row | None, texts: dict[Kind, str]) -> Done:
        return job.source, brief, [self._place(job, kind, text) for kind, text in texts.items()]

    def _place(self, job: Job, kind: Kind, text: str) -> Outcome:
        """Write one shard where its layout wants it, or else in the mirror."""
        obstacles: dict[str, str] = {}
        for layout in (self._layout, "mirror"):
            path = shard_path(layout, job.source, kind)
            if path in obstacles:
                break
            data = shard_bytes(layout, job.source, path, text)
            try:
                written = self._disk.write(path, data, known=job.earlier[kind] == path)
            except TakenError as error:
                obstacles[path] = str(error)
            except OSError as error:
                if error.errno not in _LOCAL_FAILURES:
                    raise
                obstacles[path] = str(error.strerror).lower()
            else:
                placed = Placed(path, self._disk.stamp(path))
                return Outcome(kind, placed, written, [*obstacles.items()])
        return Outcome(kind, None, False, [*obstacles.items()])
