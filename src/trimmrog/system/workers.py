"""Spreading work over the cores, in processes whose death costs only the file that caused it."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from trimmrog.system.processes import can_fork, cores

Item = TypeVar("Item")
Result = TypeVar("Result")

MIN_ITEMS_PER_WORKER = 40
"""With less to do, starting a process costs more than it saves."""
MAX_WORKERS = 8
BATCH_ITEMS = 16
RECURSION_FRAMES = 8000
"""Enough for the deepest syntax that is read, and little enough for a thread's stack."""

_work: Callable[[Any], Any]


@contextmanager
def heavy_work() -> Iterator[None]:
    """The collector would spend a third of a build scanning facts, which hold no garbage."""
    collecting = gc.isenabled()
    gc.disable()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_FRAMES))
    try:
        yield
    finally:
        if collecting:
            # Moves what was made to the oldest generation, or the next allocation would scan it.
            gc.freeze()
            gc.unfreeze()
            gc.enable()


def spread(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    on_death: Callable[[Item], Result],
    items_per_worker: int = MIN_ITEMS_PER_WORKER,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[Result]:
    """Yield `work(item)` for each item. Each worker gets a copy of `work`, and keeps it.

    `meanwhile` is called if workers were started, and this process would only wait for them.
    """
    workers = min(cores(), MAX_WORKERS, len(items) // items_per_worker)
    if workers < 2:
        yield from map(work, items)
        return
    batches = [items[at : at + BATCH_ITEMS] for at in range(0, len(items), BATCH_ITEMS)]
    while batches:
        batches = yield from _until_broken(work, batches, workers, meanwhile)
        # One of the first batches killed its worker: find the item by running them alone.
        suspects = [[item] for batch in batches[: 2 * workers] for item in batch]
        del batches[: 2 * workers]
        while suspects:
            left = yield from _until_broken(work, suspects, 1, lambda: None)
            yield from (on_death(fatal[0]) for fatal in left[:1])
            suspects = [list(batch) for batch in left[1:]]


def _until_broken(
    work: Callable[[Item], Result],
    batches: Sequence[Sequence[Item]],
    workers: int,
    meanwhile: Callable[[], object],
) -> Any:
    """Yield results in order, and return the batches that are left if a worker dies."""
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if can_fork() else "spawn")
    with _safe_path():
        pool = ProcessPoolExecutor(workers, context, _begin, (work, os.getpid()))
    done = 0
    try:
        with _safe_path():  # Handing out the work starts the workers.
            outcomes = pool.map(_run, batches)
        meanwhile()
        for results in outcomes:
            yield from results
            done += 1
    except BrokenProcessPool:
        pass
    finally:
        pool.shutdown(cancel_futures=True)
    return list(batches[done:])


@contextmanager
def _safe_path() -> Iterator[None]:
    """Without this, a spawned Python imports from the current folder, which may be the repo."""
    was_set = bool(os.environ.get("PYTHONSAFEPATH"))
    if not was_set:
        os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if not was_set:
            del os.environ["PYTHONSAFEPATH"]


def _begin(work: Callable[[Any], Any], parent: int) -> None:
    global _work
    _work = work
    gc.disable()
    sys.setrecursionlimit(RECURSION_FRAMES)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()


def _leave_with(parent: int) -> None:
    """A worker that outlived a killed parent would hold the index's lock for ever."""
    while os.getppid() == parent:
        threading.Event().wait(0.2)
    os._exit(1)


def _run(batch: Sequence[Any]) -> list[Any]:
    return [_work(item) for item in batch]
