"""A repository's linked worktrees, found without running git.

Hooks import this, so it uses plain strings for paths and only modules that load at once.
"""

from __future__ import annotations

import os
from contextlib import suppress

FOLDER = ".git/worktrees"
"""In the main checkout. It holds git's own folder for each linked worktree."""
GUEST = "trimmrog-guest"
"""A mark: the worktree was set up unasked, on the strength of the main checkout's `init`."""
APART = "trimmrog-apart"
"""A mark: `init` or `uninstall` was run in the worktree, so it is left as the user set it."""
MAX_LINK_BYTES = 8192


def git_folder(root: str) -> str | None:
    """git's folder for a linked worktree. It must point back, since anyone can write `.git`."""
    folder = _target(os.path.join(root, ".git"))
    is_linked = folder and os.path.dirname(folder).endswith(f"/{FOLDER}")
    return folder if is_linked and _checkout(folder) == root else None


def main_checkout(root: str) -> str | None:
    """The checkout that a linked worktree was added to. A bare repository has none."""
    folder = git_folder(root)
    return os.path.dirname(folder).removesuffix(f"/{FOLDER}") if folder else None


def git_folders(main: str) -> list[str]:
    with suppress(OSError), os.scandir(os.path.join(main, FOLDER)) as entries:
        return sorted(entry.path for entry in entries)
    return []


def linked(main: str) -> list[str]:
    """The linked worktrees of a main checkout that are where git expects them."""
    roots = filter(None, map(_checkout, git_folders(main)))
    return [root for root in roots if main_checkout(root) == main]


def has_mark(root: str, mark: str) -> bool:
    folder = git_folder(root)
    return folder is not None and os.path.exists(os.path.join(folder, mark))


def set_mark(root: str, mark: str | None) -> None:
    """Give a linked worktree this mark alone. Marks lie in git's folder, and go with it."""
    if folder := git_folder(root):
        if mark:
            os.close(os.open(os.path.join(folder, mark), os.O_WRONLY | os.O_CREAT, 0o644))
        for other in (name for name in (GUEST, APART) if name != mark):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(folder, other))


def _checkout(folder: str) -> str:
    return os.path.dirname(_target(os.path.join(folder, "gitdir")))


def _target(link: str) -> str:
    """The real path that one of git's link files names, or ""."""
    if not os.path.isfile(link):
        return ""
    try:
        with open(link, "rb") as file:
            text = os.fsdecode(file.read(MAX_LINK_BYTES))
        named = text.removeprefix("gitdir: ").rstrip("\r\n")
        return os.path.realpath(os.path.join(os.path.dirname(link), named)) if named else ""
    except (OSError, ValueError):
        return ""
