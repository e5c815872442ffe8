"""Which repository a path belongs to, found without running git."""

from __future__ import annotations

import hashlib
import os

from trimmrog.hosts import refreshing
from trimmrog.repo import beacon
from trimmrog.shards.brief_store import BriefStore, is_ours, read_file


def resolve(path: str, cwd: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))


def root_of(path: str) -> str | None:
    """The innermost working tree around a resolved path, if trimmrog has been there."""
    while not os.path.lexists(os.path.join(path, ".git")):
        path, name = os.path.split(path)
        if not name:
            return None
    state = os.path.join(path, beacon.STATE_FOLDER)
    return path if os.path.isdir(state) and not os.path.islink(state) else None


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

    def __init__(self, root: str) -> None:
        self.root = root
        self.is_mapped = is_ours(root)
        """If not, what lies in its state folder may have come with a clone."""
        self.store = BriefStore(root)
        self.has_daemon = False

    def hail(self, paths: list[str]) -> None:
        """Have the map look at changed paths, by the daemon or else by a detached `analyze`."""
        self.has_daemon = beacon.hail(self.root, [self.relative(path) for path in paths])
        if paths and self.is_mapped and not (self.has_daemon or beacon.is_wanted(self.root)):
            beacon.log(self.root, "hook: no daemon; refreshing in the background")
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
            self._roots[path] = root_of(path)
        root = self._roots[path]
        if root is None:
            return None
        if root not in self._trees:
            self._trees[root] = Tree(root)
        return self._trees[root]

    def mapped(self, path: str) -> Tree | None:
        tree = self.of(path)
        return tree if tree and tree.is_mapped else None

    def close(self) -> None:
        for tree in self._trees.values():
            tree.store.close()
