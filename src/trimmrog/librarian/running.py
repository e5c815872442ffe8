"""The cycle under way: shown by the dashboard, and logged by the next cycle if it is killed."""

from __future__ import annotations

import time
from contextlib import ExitStack
from pathlib import Path

import msgspec

from trimmrog.librarian import log
from trimmrog.librarian.task import Spend
from trimmrog.system import files
from trimmrog.system.locks import is_held, locked

# Under .git, which an agent's draft does not have.
_RECORD = ".git/trimmrog-running"
_ALIVE = ".git/trimmrog-alive"


class Progress(msgspec.Struct):
    trigger: str
    range: str
    agent: str
    started: float
    updated: float
    stage: str = "starting"
    dollars: float | None = 0.0
    tokens: int = 0
    log_stamp: str = ""
    """The log as it was at the start, which tells whether this cycle got to write its row."""


class Running:
    """Publishes a cycle's progress. Hold the folder's lock."""

    def __init__(self, folder: Path, trigger: str, range: str, agent: str) -> None:
        self._folder = folder
        self._progress = Progress(trigger, range, agent, time.time(), time.time())
        self._held = ExitStack()

    def __enter__(self) -> Running:
        recover(self._folder)
        self._progress.log_stamp = files.stamp(self._folder / log.FILE_NAME)
        with ExitStack() as held:
            held.enter_context(locked(self._folder / _ALIVE))
            self._publish()
            self._held = held.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._held:
            if kind is None:  # Otherwise the record stays, for `recover`.
                (self._folder / _RECORD).unlink(missing_ok=True)

    def stage(self, name: str) -> None:
        self._progress.stage = name
        self._publish()

    def spend(self, spend: Spend) -> None:
        """Take the cycle's total so far."""
        self._progress.dollars, self._progress.tokens = spend.dollars, spend.tokens
        self._publish()

    def _publish(self) -> None:
        self._progress.updated = time.time()
        files.replace(str(self._folder / _RECORD), msgspec.json.encode(self._progress))


def current(folder: Path) -> Progress | None:
    """The cycle that is running now. Needs no lock."""
    return _record(folder) if is_held(folder / _ALIVE) else None


def killed(folder: Path) -> log.Row | None:
    """The row that a killed cycle is still owed. Needs no lock."""
    cycle = None if is_held(folder / _ALIVE) else _record(folder)
    if cycle is None or cycle.log_stamp != files.stamp(folder / log.FILE_NAME):
        return None
    return log.Row(
        cycle.started,
        cycle.trigger,
        cycle.range,
        cycle.agent,
        cycle.dollars,
        cycle.tokens,
        cycle.updated - cycle.started,
        log.KILLED,
        detail=f"It was ended from outside, at the stage {cycle.stage!r}.",
    )


def recover(folder: Path) -> None:
    """Log the last cycle if it was killed. Hold the folder's lock."""
    if row := killed(folder):
        log.append(folder, row)
    if not is_held(folder / _ALIVE):
        (folder / _RECORD).unlink(missing_ok=True)


def _record(folder: Path) -> Progress | None:
    try:
        return msgspec.json.decode((folder / _RECORD).read_bytes(), type=Progress)
    except (OSError, ValueError):
        return None
