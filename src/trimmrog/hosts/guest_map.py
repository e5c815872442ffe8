"""The slow side of a guest's map: its first graph, and taking it away again."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from trimmrog.graph import store
from trimmrog.graph.index import Index
from trimmrog.repo import git, worktrees
from trimmrog.repo.settings import load_settings
from trimmrog.repo.sources import Commit
from trimmrog.repo.state import STATE_FOLDER, state_folder
from trimmrog.shards import folders
from trimmrog.shards.brief_store import is_ours
from trimmrog.shards.removal import among_sources


def begin(folder: str, main: str) -> None:
    """Start a new index at HEAD, so that an edit made before the first map still has a "before".

    It begins as a copy of the main checkout's, so only what differs is parsed and resolved.
    """
    root, theirs = Path(folder), Path(main, STATE_FOLDER)
    with Index(state_folder(root)) as index:
        if not is_ours(folder):  # A query made the state folder, so no hook could vouch for it.
            worktrees.set_mark(folder, worktrees.GUEST)
        with index.locked():
            if not index.todo("first") or not (head := git.commit_id(root)):
                return
            if store.copy_into(index.cache, theirs / index.cache_path.name):
                store.copy_into(index.db, theirs / index.path.name)
            index.close()
        with index.locked(), Commit(root, head) as commit:
            index.update(commit, load_settings(root).exclude)
            index.mark_fresh()


def remove(root: Path, *, dry_run: bool) -> int:
    """Delete the shards and the state folder. Returns the number of shards among the sources."""
    shards = among_sources(root).shards
    if not dry_run:
        for shard in shards:
            os.unlink(root / shard)
        folders.record(root, set())
        if is_ours(str(root)):
            shutil.rmtree(root / STATE_FOLDER)
    return len(shards)
