"""Guests: linked worktrees that hooks map unasked, because their main checkout is mapped.

A guest gets no daemon, so nothing outlives the agent that worked there, and no shards.
"""

from __future__ import annotations

import os
from contextlib import suppress

from trimmrog.repo import STATE_FOLDER, daemon_client, worktrees
from trimmrog.shards.brief_store import OWNER, is_ours, owner_mark


def main_of(root: str) -> str | None:
    """The main checkout, if this working tree is a guest or may become one."""
    main = worktrees.main_checkout(root)
    is_guest = main and is_ours(main) and not worktrees.has_mark(root, worktrees.APART)
    return main if is_guest else None


def admit(root: str) -> None:
    """Make the state folder. One that is there already may have come with the branch."""
    with suppress(OSError):
        os.mkdir(os.path.join(root, STATE_FOLDER))
        for name, text in ((".gitignore", "*\n"), (OWNER, owner_mark(root))):
            with open(daemon_client.state_path(root, name), "x") as file:
                file.write(text)
        worktrees.set_mark(root, worktrees.GUEST)


def has_moved_since(root: str, seconds: float) -> bool:
    """Has git staged, committed or checked out anything since then?"""
    with suppress(OSError):
        return os.stat(f"{worktrees.git_folder(root)}/index").st_mtime >= seconds
    return False
