"""Finding the shards that an uninstall must remove, without writing anything."""

from __future__ import annotations

import os
from pathlib import Path

from trimmrog.repo import files, git
from trimmrog.shards.layouts import MARK_WITHIN_BYTES, MIRROR, has_shard_name, is_marked
from trimmrog.shards.ledger import load_ledger


def shards_among_sources(root: Path) -> list[str]:
    """List our untracked shards outside the state folder, of any layout, even with no ledger."""
    try:
        known = {placed.path for placed in load_ledger(root).shards.values()}
    except files.NotRegularError:
        known = set()
    # Ignored folders are not entered: a shard there is a build's copy, unless the ledger knows it.
    options = ("--porcelain", "-z", "-uall", "--ignored=matching", "--ignore-submodules=all")
    seen = {record[3:] for record in git.records(root, "status", "--no-renames", *options)}
    tracked = set(git.records(root, "ls-files", "-z"))
    return sorted(
        path
        for path in (known | seen) - tracked
        if has_shard_name(path) and not path.startswith(MIRROR) and _is_ours(root, path, known)
    )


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
