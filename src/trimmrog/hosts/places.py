"""Which repository a path belongs to, found without running git."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress

from trimmrog.hosts import guests, refreshing
from trimmrog.repo import STATE_FOLDER, daemon_client
from trimmrog.shards.brief_store import DATABASE, BriefStore, is_ours, read_file
from trimmrog.system import processes


def resolve(path: str, cwd: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))


def root_of(path: str) -> str | None:
    """The innermost working tree around a resolved path, if trimmrog has been there."""
    top = _top_of(path)
    return top if top and _has_state(top) else None


def _top_of(path: str) -> str | None:
    while not os.path.lexists(os.path.join(path, ".git")):
        path, name = os.path.split(path)
        if not name:
            return None
    return path


def _has_state(root: str) -> bool:
    state = os.path.join(root, STATE_FOLDER)
    return os.path.isdir(state) and not os.path.islink(state)


def content_of(path: str) -> str:
    """A file's git blob id: "" if it is gone, "?" if it cannot be read."""
    try:
        data = read_file(path)
    except OSError:
        # A folder outlives `git rm -r`, since it holds shards.
        return "?" if os.path.lexists(path) and not os.path.isdir(path) else ""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class Tree:
    """A working tree that has a state folder."""

    def __init__(self, root: str, main: str | None) -> None:
        self.root = root
        self.main = main
        """For a guest, its main checkout."""
        self.is_mapped = is_ours(root)
        """If not, what lies in its state folder may have come with a clone."""
        lender = None if os.path.exists(daemon_client.state_path(root, DATABASE)) else main
        self.is_borrowing = lender is not None
        """It reads the main checkout's briefs until its own are made."""
        self.store = BriefStore(lender or root)
        self.has_daemon = False
        self.is_behind = False
        """git has changed this guest since its map was last refreshed."""

    def notify(self, paths: list[str]) -> None:
        """Have the map look at changed paths, by the daemon or else by a detached `analyze`."""
        self.has_daemon = daemon_client.notify(self.root, [self.relative(path) for path in paths])
        if paths and self.is_mapped and not (self.has_daemon or daemon_client.is_wanted(self.root)):
            daemon_client.log(self.root, "hook: no daemon; refreshing in the background")
            refreshing.request(self.root)

    def keep_up(self, at_turn: bool) -> None:
        """Refresh a guest for what no hook saw: git's work, and a person's between turns."""
        if not self.main or self.has_daemon or daemon_client.is_wanted(self.root):
            return
        if not self.is_mapped:
            if at_turn:  # Only git can say that the state folder did not come with the branch.
                processes.detach(processes.command("hook", "--refresh", self.root))
            return
        if has_moved := guests.has_moved_since(self.root, refreshing.last_began(self.root)):
            with suppress(OSError):  # An `analyze` may have written the briefs since.
                written = os.stat(daemon_client.state_path(self.root, DATABASE)).st_mtime
                self.is_behind = guests.has_moved_since(self.root, written)
        if at_turn or has_moved:
            refreshing.request(self.root)

    def relative(self, path: str) -> str:
        return path.removeprefix(os.path.join(self.root, ""))


class Trees:
    """The working trees that one event touches."""

    def __init__(self) -> None:
        self._trees: dict[str, Tree] = {}
        self._roots: dict[str, str | None] = {}

    def of(self, path: str) -> Tree | None:
        if path not in self._roots:
            self._roots[path] = _top_of(path)
        root = self._roots[path]
        if root is None:
            return None
        if root not in self._trees:
            if main := guests.main_of(root):
                guests.admit(root)
            if not _has_state(root):
                return None
            self._trees[root] = Tree(root, main)
        return self._trees[root]

    def mapped(self, path: str) -> Tree | None:
        tree = self.of(path)
        return tree if tree and tree.is_mapped else None

    def close(self) -> None:
        for tree in self._trees.values():
            tree.store.close()
