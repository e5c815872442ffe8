"""Finding the shards and drafts that an uninstall must remove, without writing anything."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from trimmrog.repo import git
from trimmrog.shards import folders
from trimmrog.shards.disk import draft_folders
from trimmrog.shards.layouts import MARK_WITHIN_BYTES, MIRROR, has_shard_name, is_marked
from trimmrog.shards.ledger import load_ledger
from trimmrog.system import files


class Strewn(NamedTuple):
    shards: list[str]
    unreadable: list[str]
    """Shards that were written, and cannot be looked at now."""
    draft_folders: list[Path]


def among_sources(root: Path) -> Strewn:
    """List our untracked shards outside the state folder, of any layout, even with no ledger."""
    try:
        known = {placed.path for placed in load_ledger(root).shards.values()}
    except files.NotRegularError:
        known = set()
    # Ignored folders are not entered: a shard there is a build's copy, unless we have a record.
    options = ("--porcelain", "-z", "-uall", "--ignored=matching", "--ignore-submodules=all")
    status = git.records(root, "status", "--no-renames", *options)
    seen = {*(x[3:] for x in status), *folders.lookalikes_in(root, folders.recorded(root))}
    tracked = set(git.records(root, "ls-files", "-z"))
    found = Strewn([], [], [root / folder for folder in draft_folders(status)])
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
