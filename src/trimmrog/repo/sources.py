"""Where files come from: the working tree, or a commit."""

from __future__ import annotations

import errno
import os
import stat
import time
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from trimmrog.repo import git
from trimmrog.system.files import stamp_of

# Some file systems keep times to two seconds, so a younger file can change and keep its stamp.
SETTLED_AFTER_NS = 2_000_000_000


class ChangedMeanwhile(Exception):
    """A file is no longer as it was when its hash was taken."""


MAX_NAMED = 100
"""Paths that are given to git on its command line. For more, it lists all."""


class Entry(NamedTuple):
    """What is known of a file without reading it."""

    stamp: str
    """Equal stamps mean equal bytes. Empty when that cannot be promised."""
    size: int
    unread: Literal["", "symlink", "unreadable", "sparse"] = ""
    """Why its bytes are not to be had. A sparse checkout leaves some files out."""
    content: str = ""
    """The blob id, where the source knows it."""

    @property
    def symlink(self) -> bool:
        return self.unread == "symlink"


class Source(Protocol):
    """A set of files, named by POSIX paths relative to the repository."""

    def paths(self) -> Iterable[str]: ...

    def entry(self, path: str) -> Entry | None:
        """Describe a listed file, or return None if it is gone or is no file."""

    def read(self, path: str) -> bytes:
        """Return a listed file's bytes. Raises OSError if it cannot be read."""

    def content_id(self, path: str, data: bytes) -> str:
        """Name bytes just read as git names a blob, so that both sources share cached facts."""


class WorkTree:
    """The tracked files, and the untracked ones that git does not ignore."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = os.path.join(os.path.realpath(root), "")
        self._real_folders: dict[str, bool] = {"": True}

    def paths(self) -> Iterable[str]:
        # Git walks the tree for untracked files while the caller looks at the tracked ones.
        with git.records_later(self.root, "ls-files", "-z", "-o", "--exclude-standard") as others:
            tracked = dict.fromkeys(git.records(self.root, "ls-files", "-z", "-c"))
            yield from tracked
            yield from (path for path in others() if path not in tracked)

    def entry(self, path: str) -> Entry | None:
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return Entry("", 0, "sparse") if path in self.left_out else None
        except OSError as error:
            return Entry("", 0, "symlink" if error.errno == errno.ELOOP else "unreadable")
        if stat.S_ISLNK(status.st_mode) or not self._is_real(path.rpartition("/")[0]):
            return Entry("link", 0, "symlink")
        if not stat.S_ISREG(status.st_mode):
            return None
        if abs(time.time_ns() - status.st_ctime_ns) < SETTLED_AFTER_NS:
            return Entry("", status.st_size)
        return Entry(stamp_of(status), status.st_size)

    def stamps(self, paths: Iterable[str]) -> dict[str, str]:
        """The stamps of those that are files."""
        return {path: entry.stamp for path in paths if (entry := self.entry(path))}

    def read(self, path: str) -> bytes:
        with open(self._prefix + path, "rb") as file:
            return file.read()

    def content_id(self, path: str, data: bytes) -> str:
        import hashlib  # Slow to load, and a question about an unchanged tree hashes nothing.

        return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()

    @cached_property
    def left_out(self) -> frozenset[str]:
        """The tracked files that a sparse checkout keeps off the disk."""
        tagged = git.records(self.root, "ls-files", "-z", "-t")
        return frozenset(record[2:] for record in tagged if record[0] == "S")

    def _is_real(self, folder: str) -> bool:
        """Git keeps listing tracked files after their folder was replaced by a symlink."""
        if folder not in self._real_folders:
            above = self._is_real(folder.rpartition("/")[0])
            self._real_folders[folder] = above and not os.path.islink(self._prefix + folder)
        return self._real_folders[folder]


class Commit:
    """The files of one commit. Close it, or use it in a `with` statement."""

    def __init__(self, root: Path, commit: str, only: Collection[str] | None = None) -> None:
        """With `only`, it has no other files, which is quicker."""
        self.root = root
        self.commit = commit
        self._entries: dict[str, Entry] = {}
        self._readers: dict[int, git.BlobReader] = {}
        within = [f":(top,literal){p}" for p in only] if only and len(only) <= MAX_NAMED else []
        records = git.records(root, "ls-tree", "-rz", "--full-tree", commit, "--", *within)
        parts = (record.partition("\t") for record in records)
        rows = [(*head.split(), path) for head, _, path in parts if only is None or path in only]
        blobs = [(mode, blob, path) for mode, kind, blob, path in rows if kind == "blob"]
        self._sizes = git.blob_sizes(root, commit, {blob for _, blob, _ in blobs}, *within)
        tree = WorkTree(root)
        for mode, blob, path in blobs:
            entry = Entry(blob, self._sizes.get(blob, 0), content=blob)
            if mode == "120000":
                entry = entry._replace(unread="symlink")
            elif blob not in self._sizes and tree.left_out:
                # Any other file that a partial clone lacks is an error, once it is needed.
                folder = os.path.dirname(root / path)
                if path in tree.left_out or not os.path.isdir(folder):
                    entry = entry._replace(unread="sparse")
            self._entries[path] = entry

    def paths(self) -> Iterable[str]:
        return self._entries.keys()

    def entry(self, path: str) -> Entry | None:
        return self._entries.get(path)

    def read(self, path: str) -> bytes:
        if path not in self._entries:
            raise FileNotFoundError(f"{path} is not in commit {self.commit}")
        if not self.has_bytes(path):
            raise git.NotDownloaded.of(f"{path} as of {self.commit[:12]}", self.commit[:12])
        process = os.getpid()  # A forked worker must not share its parent's pipe.
        if process not in self._readers:
            self._readers[process] = git.BlobReader(self.root)
        return self._readers[process].read(self._entries[path].content)

    def has_bytes(self, path: str) -> bool:
        """Is the file in the commit, and downloaded if this is a partial clone?"""
        return path in self._entries and self._entries[path].content in self._sizes

    def content_id(self, path: str, data: bytes) -> str:
        return self._entries[path].content

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            reader.close()

    def __enter__(self) -> Commit:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_readers": {}}
