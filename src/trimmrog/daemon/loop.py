"""The daemon: wait for news, refresh the shards, and otherwise do nothing."""

from __future__ import annotations

import gc
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Literal

from trimmrog.daemon.door import Door
from trimmrog.daemon.inbox import Inbox, News
from trimmrog.daemon.scheduler import Scheduler, WiringScheduler
from trimmrog.daemon.status import DaemonLock, Status, current_version, write_status
from trimmrog.daemon.watcher import Watcher
from trimmrog.errors import TrimmrogError
from trimmrog.graph.index import Index
from trimmrog.lessons.ties.following import follow
from trimmrog.repo import STATE_FOLDER, daemon_client
from trimmrog.repo.discover import git_path
from trimmrog.repo.settings import Settings, config_path, load_settings
from trimmrog.shards.ledger import load_ledger
from trimmrog.shards.writer import refresh_shards
from trimmrog.system import files
from trimmrog.text import counted

HEARTBEAT_SECONDS = 2.0
POLL_SECONDS = 2.0
POLL_DUTY = 20
"""When polling, the daemon rests this many times as long as a sweep took."""
RETRY_SECONDS = (2, 5, 15, 60)
TIDY_EVERY_UPDATES = 20
"""Garbage is collected when the daemon comes to rest, or after this many updates without one."""
LARGE_UPDATE_SHARDS = 3000
"""After writing more, the daemon lets go of all that it has loaded."""

Ending = Literal["gone", "upgraded"]


class Daemon:
    """Keeps one working tree's shards live, until it is interrupted or has reason to end."""

    def __init__(self, root: Path, echo: Callable[[str], None] | None = None) -> None:
        self._root = root
        self._echo = echo
        self._status = Status(os.getpid(), current_version())
        self._settings: Settings | None = None
        self._index = Index(root / STATE_FOLDER, is_shared=True)
        self._failures = 0
        self._next_sweep: float | None = None
        self._untidy = 0
        self._schedule_after = 0.0
        # What these say decides which files are mapped, and no watch covers them.
        self._outside = [
            config_path().resolve(),
            git_path(root, "index"),
            git_path(root, "info/exclude"),
        ]
        self._outside_stamps = self._stamps()

    def run(self) -> Ending:
        with ExitStack() as stack:
            self._lock = stack.enter_context(closing(DaemonLock(self._root)))
            stack.callback(self._index.close)
            self._inbox = stack.enter_context(closing(Inbox(str(self._root))))
            self._watcher = Watcher(self._root, self._inbox)
            stack.callback(self._watcher.stop)
            self._scheduler = stack.enter_context(closing(Scheduler(self._root, self._log)))
            self._wiring = stack.enter_context(closing(WiringScheduler(self._root)))
            stack.enter_context(closing(Door(self._root)))
            self._lock.announce(self._inbox.port)
            self._publish()
            self._log(f"watching {self._root} as process {os.getpid()}")
            ending = self._serve()
            self._log("the repository is gone" if ending == "gone" else "trimmrog was upgraded")
            return ending

    def _serve(self) -> Ending:
        news = News(rescan=True, replan=True)
        while self._lock.is_at_home():
            if current_version() != self._status.version:
                return "upgraded"
            self._wiring.tick()
            if news:
                self._handle(news)
            if self._untidy >= (TIDY_EVERY_UPDATES if news else 1):
                self._untidy = 0
                gc.collect()  # The resolver's scopes and values refer to each other.
            self._schedule()
            news = self._inbox.collect(HEARTBEAT_SECONDS)
            self._add_unheard(news)
        return "gone"

    def _schedule(self) -> None:
        if self._settings and time.monotonic() >= self._schedule_after:
            try:
                self._scheduler.tick(self._settings)
            except (TrimmrogError, OSError) as error:
                self._log(f"cannot schedule the librarian: {error}")
                self._schedule_after = time.monotonic() + RETRY_SECONDS[-1]

    def _add_unheard(self, news: News) -> None:
        """Add what no event tells of."""
        stamps = self._stamps()
        if stamps != self._outside_stamps:
            news.rescan = True
            news.replan |= stamps[-1] != self._outside_stamps[-1]
            self._outside_stamps = stamps
        if self._next_sweep is not None and time.monotonic() >= self._next_sweep:
            news.rescan = True
            news.replan |= self._failures > 0
        if self._watcher.has_lost_a_repository():
            news.rescan = news.replan = True
        if self._watcher.is_deaf():
            self._watcher.stop()
            news.rescan = news.replan = True

    def _stamps(self) -> list[str]:
        return [files.stamp(path) for path in self._outside]

    def _handle(self, news: News) -> None:
        began = time.monotonic()
        status = self._status
        try:
            if news.replan and status.watching == "events":
                self._replan()
            self._refresh(news)
        except Exception as error:  # No file and no full disk may end the daemon.
            known = isinstance(error, TrimmrogError | OSError)
            message = str(error) if known else f"internal error: {error!r}"
            if message != status.error:
                self._log(f"cannot update the shards: {message}")
            status.state, status.error = "failing", message
            self._index.close()
            rest: float | None = RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)]
            self._failures += 1
        else:
            status.state, status.error, status.updated = "idle", "", time.time()
            self._failures = 0
            polling = status.watching == "polling"
            rest = max(POLL_SECONDS, POLL_DUTY * (time.monotonic() - began)) if polling else None
            rest = rest and min(rest, RETRY_SECONDS[-1])
        if news.rescan or self._failures:
            self._next_sweep = None if rest is None else time.monotonic() + rest
        self._publish()

    def _replan(self) -> None:
        try:
            self._watcher.replan()
        except OSError as error:
            self._watcher.stop()
            self._status.watching = "polling"
            self._log(f"cannot watch for events ({error}); looking every few seconds instead")

    def _refresh(self, news: News) -> None:
        began = time.monotonic()
        root, index = self._root, self._index
        # Our own removals are heard too, but those shards have left the ledger.
        placed = load_ledger(root).shards.values() if news.lost_shards else ()
        lost = any(shard.path in news.lost_shards for shard in placed)
        paths = {path for path in news.paths if not self._watcher.is_foreign(path)}
        if not (paths or lost or news.rescan or news.replan):
            return
        thorough = lost or self._settings is None or self._failures > 0
        if news.rescan or self._settings is None:
            self._settings = load_settings(root)
        self._status.state = "updating"
        self._publish()
        with index.locked():
            # Only git can say whether a file that the index does not know is ignored.
            known = not (news.rescan or news.replan or thorough) and index.lists(paths)
            only = paths if known else None
            report = refresh_shards(root, index, self._settings, thorough=thorough, only=only)
            follow(root, index.graph, thorough=not known)
            if news.rescan and any(map(self._watcher.is_foreign, index.graph.files)):
                self._inbox.post(News(replan=True))  # `git add --force` reached an ignored folder.
        self._untidy += 1
        for notice in report.notices:
            self._log(notice)
        if report.written or report.removed:
            took = round((time.monotonic() - began) * 1000)
            self._log(
                f"{counted(report.written, 'shard')} written, {report.removed} removed, {took} ms"
            )
        if report.written > LARGE_UPDATE_SHARDS:
            index.close()
        if report.failed:
            path, reason = next(iter(report.failed.items()))
            raise TrimmrogError(f"{path}: {reason}")

    def _publish(self) -> None:
        with suppress(OSError):
            if self._lock.is_at_home():
                write_status(self._root, self._status)

    def _log(self, message: str) -> None:
        if self._lock.is_at_home():  # A new file would make the tree's removal fail.
            daemon_client.log(str(self._root), message)
        if self._echo:
            self._echo(message)
