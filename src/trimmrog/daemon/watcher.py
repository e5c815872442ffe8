"""Hearing of changes from the operating system."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from trimmrog.daemon.inbox import Inbox, News
from trimmrog.daemon.plan import LARGE_TREE_FOLDERS, Plan, plan_watches
from trimmrog.graph.facts.language import folders_above
from trimmrog.repo import worktrees
from trimmrog.shards.layouts import has_shard_name

# Without a filter, every read of a file is an event, our own reads included.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
_FOLDER_EVENTS: list[type[events.FileSystemEvent]] = [
    events.DirCreatedEvent,
    events.DirDeletedEvent,
]


class Watcher(events.FileSystemEventHandler):
    """Posts what happens in the working tree to the inbox, from threads of its own."""

    def __init__(self, root: Path, inbox: Inbox) -> None:
        self._root = root
        self._inbox = inbox
        self._observer: BaseObserver | None = None
        self._plan = Plan({}, frozenset())
        self._watches: dict[tuple[str, bool], ObservedWatch] = {}
        self._vanished: set[str] = set()
        self._foreign_folders_seen = 0

    def replan(self) -> None:
        """Watch the tree as it is now. Raises OSError at the system's limit of watches."""
        self._foreign_folders_seen = 0
        vanished, self._vanished = self._vanished, set()
        self._plan = plan_watches(self._root)
        if self._observer is None:
            self._observer = Observer()
            self._observer.start()
        # An agent may start in a new worktree at once, so its wiring cannot wait for a heartbeat.
        gits = {name: False for name in (".git", worktrees.FOLDER) if (self._root / name).is_dir()}
        wanted = (self._plan.watches | gits).items()
        for key in list(self._watches):
            if key not in wanted or not vanished.isdisjoint([key[0], *folders_above(key[0])]):
                with suppress(KeyError):
                    self._observer.unschedule(self._watches.pop(key))
        for folder, recursive in wanted - self._watches.keys():
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                self._watches[folder, recursive] = self._observer.schedule(
                    self,
                    str(self._root / folder),
                    recursive=recursive,
                    event_filter=_FOLDER_EVENTS if folder in gits else _EVENTS,
                )

    def is_deaf(self) -> bool:
        """A watch ends when its folder is deleted, or when a new folder passes the limit."""
        return self._observer is not None and not all(e.is_alive() for e in self._observer.emitters)

    def has_lost_a_repository(self) -> bool:
        """Without its `.git`, a nested repository's files are ours to map. Says so once."""
        known = self._plan.repositories
        left = frozenset(name for name in known if os.path.lexists(self._root / name / ".git"))
        self._plan = self._plan._replace(repositories=left)
        return left != known

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
        self._observer = None
        self._watches.clear()

    def is_foreign(self, path: str) -> bool:
        return not self._plan.foreign.isdisjoint(folders_above(path))

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._inbox.post(News(rescan=True, replan=True))
            return
        for end in filter(None, (event.src_path, event.dest_path)):
            path = self._inbox.relative(os.fsdecode(end))
            gone = end == event.src_path and event.event_type in ("deleted", "moved")
            if path is None:
                continue
            if path.startswith(".git/"):
                if path.startswith(worktrees.FOLDER):
                    self._inbox.post(News(replan=path == worktrees.FOLDER))
            elif self.is_foreign(path):
                self._foreign_folders_seen += event.is_directory
                if self._foreign_folders_seen == LARGE_TREE_FOLDERS and event.is_directory:
                    self._inbox.post(News(replan=True))
            elif event.is_directory or path.endswith("/.git"):
                if gone:
                    self._vanished.add(path)
                self._inbox.post(News(rescan=True, replan=True))
            else:
                if gone and has_shard_name(path):
                    self._inbox.post(News(lost_shards={path}))
                self._inbox.post_file(path)
