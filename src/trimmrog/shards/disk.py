"""Putting shards on disk and taking them off, without harm to any other file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from trimmrog.repo import STATE_FOLDER, git
from trimmrog.repo.discover import git_path
from trimmrog.shards import folders
from trimmrog.shards.layouts import KINDS, MARK_WITHIN_BYTES, MIRROR, has_shard_name, is_marked
from trimmrog.shards.ledger import Placed, load_ledger
from trimmrog.system import files


class TakenError(Exception):
    """A shard's place holds something that is not ours. The message says what."""


class Disk:
    """The shard files of one repository, for one refresh. Needs the index's lock."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._prefix = os.path.join(os.path.realpath(root), "")
        self._real_folders = {""}
        self._drafts = os.fspath(files.real_folder(root / STATE_FOLDER / "drafts"))
        for name in os.listdir(self._drafts):  # Left by a run that was killed.
            os.unlink(os.path.join(self._drafts, name))

    def stamp(self, path: str) -> str:
        return files.stamp(self._prefix + path)

    def read(self, placed: Placed) -> str | None:
        """A shard's text, if it is still as it was put there."""
        with suppress(OSError, files.NotRegularError, UnicodeDecodeError):
            data = files.read_regular(self._prefix + placed.path)
            if data and self.stamp(placed.path) == placed.stamp:
                return data.decode()
        return None

    def write(self, path: str, data: bytes, *, known: bool) -> bool:
        """Write a shard if it differs. `known` says that we have put one at this path before."""
        mirrored = path.startswith(MIRROR)
        if not self._is_real(path.rpartition("/")[0], create=mirrored):
            raise TakenError("its folder is gone or is a symlink")
        if path in self._tracked:
            raise TakenError("git tracks a file of that name")
        try:
            present = files.read_regular(self._prefix + path, len(data) + MARK_WITHIN_BYTES)
        except files.NotRegularError as error:
            raise TakenError("a symlink or folder has that name") from error
        if present == data:
            return False
        # Shards are not synced to disk, so a power cut can leave one empty.
        emptied = known and present == b""
        if present is not None and not (mirrored or emptied or is_marked(present)):
            raise TakenError("a file that trimmrog did not write has that name")
        files.replace(self._prefix + path, data, drafts=self._drafts)
        return True

    def remove(self, path: str) -> bool:
        """Remove the file if it is one of our shards."""
        folder = path.rpartition("/")[0]
        try:
            if not self._is_real(folder) or path in self._tracked:
                return False
            head = files.read_regular(self._prefix + path, MARK_WITHIN_BYTES)
            if head is None or not (path.startswith(MIRROR) or is_marked(head)):
                return False
            os.unlink(self._prefix + path)
        except (OSError, files.NotRegularError):
            return False
        with suppress(OSError):  # Stops at the first folder that is not empty.
            while f"{folder}/".startswith(MIRROR):
                os.rmdir(self._prefix + folder)
                self._real_folders.discard(folder)
                folder = folder.rpartition("/")[0]
        return True

    @contextmanager
    def lookalikes(self) -> Iterator[Callable[[], list[str]]]:
        """Begin to list the untracked files with a shard's name, in any layout; then wait.

        Drafts that a killed run left in the tree are cleared on the way.
        """
        with git.records_later(self._root, *git.STATUS_WITH_IGNORED) as status:
            yield lambda: list(self._lookalikes(status()))

    def _lookalikes(self, status: list[str]) -> Iterator[str]:
        for folder in {STATE_FOLDER, *_draft_folders(status)}:
            files.clear_drafts(self._prefix + folder)
        for record in status:
            path = record[3:]
            if record[0] in "?!" and has_shard_name(path) and not path.startswith(MIRROR):
                yield path
        if self._is_real(MIRROR.rstrip("/")):
            for folder, _, names in os.walk(self._prefix + MIRROR):
                below = os.path.join(folder.removeprefix(self._prefix), "")
                yield from (below + name for name in names if name.rpartition(".")[2] in KINDS)

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return _tracked_lookalikes(self._root, files.stamp(_git_index(self._root)))

    def _is_real(self, folder: str, *, create: bool = False) -> bool:
        """Say whether a folder is there, and is reached without any symlink."""
        if folder in self._real_folders:
            return True
        if not self._is_real(folder.rpartition("/")[0], create=create):
            return False
        full = self._prefix + folder
        if create:
            with suppress(FileExistsError):
                os.mkdir(full)
        if os.path.islink(full) or not os.path.isdir(full):
            return False
        self._real_folders.add(folder)
        return True


def _draft_folders(status: list[str]) -> set[str]:
    """The folders in which `git status` shows an untracked draft."""
    return {x[3:].rpartition("/")[0] for x in status if x[0] in "?!" and files.is_draft(x[3:])}


@cache
def _git_index(root: Path) -> Path:
    return git_path(root, "index")


@lru_cache(maxsize=1)
def _tracked_lookalikes(root: Path, index_stamp: str) -> frozenset[str]:
    """Git is asked again only when its index has changed."""
    patterns = (f"*.{kind}*" for kind in KINDS)
    return frozenset(git.records(root, "ls-files", "-z", "--", *patterns))


class Removable(NamedTuple):
    """What an uninstall must take out of the working tree."""

    shards: list[str]
    unreadable: list[str]
    """Shards that were written, and cannot be looked at now."""
    draft_folders: list[Path]


def find_removable(root: Path) -> Removable:
    """List our untracked shards outside the state folder, of any layout, even with no ledger."""
    try:
        known = {placed.path for placed in load_ledger(root).shards.values()}
    except files.NotRegularError:
        known = set()
    # Ignored folders are not entered: a shard there is a build's copy, unless we have a record.
    status = git.records(root, *git.STATUS_WITH_IGNORED)
    seen = {*(x[3:] for x in status), *folders.lookalikes_in(root, folders.recorded(root))}
    tracked = set(git.records(root, "ls-files", "-z"))
    found = Removable([], [], [root / folder for folder in _draft_folders(status)])
    for path in sorted((known | seen) - tracked):
        try:
            if has_shard_name(path) and not path.startswith(MIRROR) and _is_ours(root, path, known):
                found.shards.append(path)
        except (OSError, files.NotRegularError) as error:
            if path in known and isinstance(error, PermissionError):
                found.unreadable.append(path)
    return found


def _is_ours(root: Path, path: str, known: set[str]) -> bool:
    full = f"{root}/{path}"
    if os.path.realpath(full) != full:
        return False
    head = files.read_regular(full, MARK_WITHIN_BYTES)
    # Shards are not synced to disk, so a power cut can leave one empty.
    return head is not None and (is_marked(head) or (not head and path in known))
