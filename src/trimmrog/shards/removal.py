"""Finding the shards and drafts that an uninstall must remove, without writing anything."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from trimmrog.repo import files, git
from trimmrog.shards import folders
from trimmrog.shards.disk import draft_folders
from trimmrog.shards.layouts import MARK_WITHIN_BYTES, MIRROR, has_shard_name, is_marked
from trimmrog.shards.ledger import load_ledger


class Strewn(NamedTuple):
    shards: list[str]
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
    shards = sorted(
        path
        for path in (known | seen) - tracked
        if has_shard_name(path) and not path.startswith(MIRROR) and _is_ours(root, path, known)
    )
    return Strewn(shards, [root / folder for folder in draft_folders(status)])


def _is_ours(root: Path, path: str, known: set[str]) -> bool:
    full = f"{root}/{path}"
    try:
        if os.path.realpath(full) != full:
            return False
        head = files.read_regular(full, MARK_WITHIN_BYTES)
    except (OSError, files.NotRegularError):
        return False
    # Shards are not synced to disk, so a power cut can leave one empty.
    return head is not None and (is_marked(head) or (not head and path in known))
