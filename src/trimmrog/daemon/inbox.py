"""What the daemon has heard and not yet dealt with."""

from __future__ import annotations

import os
import select
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from trimmrog.graph import languages
from trimmrog.repo import daemon_client
from trimmrog.repo.settings import PROJECT_FILE
from trimmrog.system import as_git_spells

QUIET_SECONDS = 0.015
"""An editor's save is several events within a few milliseconds."""
BURST_PATHS = 20
BURST_QUIET_SECONDS = 0.2
"""A checkout or a formatter goes on for a while, and is best read once it is done."""
MAX_DELAY_SECONDS = 3.0
MAX_PATHS = 5000
"""With more than this to look at, everything is looked at."""
MAX_DATAGRAMS_AT_ONCE = 256


@dataclass
class News:
    paths: set[str] = field(default_factory=set)
    lost_shards: set[str] = field(default_factory=set)
    rescan: bool = False
    replan: bool = False

    def __bool__(self) -> bool:
        return bool(self.paths or self.lost_shards or self.rescan or self.replan)


class Inbox:
    """Takes news from the watcher's threads and from hook datagrams."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._prefix = os.path.join(root, "")
        self._news = News()
        self._guard = threading.Lock()
        self._bell, self._ringer = socket.socketpair()
        self._udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._udp.bind(("127.0.0.1", 0))
        for end in (self._bell, self._ringer, self._udp):
            end.setblocking(False)
        self.port: int = self._udp.getsockname()[1]

    def close(self) -> None:
        for end in (self._bell, self._ringer, self._udp):
            end.close()

    def relative(self, path: str) -> str | None:
        """A path's name inside the repository, if it lies there."""
        full = as_git_spells(os.path.normpath(os.path.join(self._prefix, path)))
        prefix = as_git_spells(self._prefix)
        return full.removeprefix(prefix) if full.startswith(prefix) else None

    def post(self, news: News) -> None:
        with self._guard:
            mine = self._news
            mine.rescan |= news.rescan or len(mine.paths) >= MAX_PATHS
            mine.replan |= news.replan
            if len(mine.paths) < MAX_PATHS:
                mine.paths |= news.paths
            if len(mine.lost_shards) < MAX_PATHS:
                mine.lost_shards |= news.lost_shards
        with suppress(OSError):  # It is full, so it rings already.
            self._ringer.send(b"!")

    def post_file(self, path: str) -> None:
        """Take note of a changed file, if it can matter."""
        name = path.rpartition("/")[2]
        if name in (".gitignore", ".gitmodules", ".git") or path == PROJECT_FILE:
            self.post(News(rescan=True, replan=True))
        elif languages.is_listed(path):
            self.post(News({path}))

    def collect(self, timeout: float) -> News:
        """Wait for news, and then until no more comes for a moment."""
        if self._listen(timeout):
            deadline = time.monotonic() + MAX_DELAY_SECONDS
            while time.monotonic() < deadline and self._listen(self._quiet_seconds()):
                pass
        with self._guard:
            news, self._news = self._news, News()
        return news

    def _quiet_seconds(self) -> float:
        news = self._news
        # A shard that is restored while its folder is being removed makes the removal fail.
        burst = news.rescan or news.lost_shards or len(news.paths) > BURST_PATHS
        return BURST_QUIET_SECONDS if burst else QUIET_SECONDS

    def _listen(self, timeout: float) -> bool:
        """Did news come in time? A datagram that is junk is none."""
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            ready = select.select([self._bell, self._udp], [], [], left)[0]
            if self._udp in ready:
                self._read_hints()
            if self._bell in ready:
                self._bell.recv(1 << 16)
                return True
        return False

    def _read_hints(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(MAX_DATAGRAMS_AT_ONCE):
                hint = os.fsdecode(self._udp.recv(daemon_client.MAX_DATAGRAM_BYTES)).removesuffix(
                    "\n"
                )
                if "\0" not in hint and (path := self.relative(hint)) and self._is_near(path):
                    daemon_client.log(self._root, f"hint: {path}")
                    self.post_file(path)

    def _is_near(self, path: str) -> bool:
        """Could it name a file that was just written or deleted?"""
        name = path.rpartition("/")[2]
        return os.path.lexists(self._prefix + path) or bool(languages.language_name(name))
