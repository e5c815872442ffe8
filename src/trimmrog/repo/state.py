"""The folder in which trimmrog keeps what it can rebuild."""

from __future__ import annotations

import os
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.repo import STATE_FOLDER, git
from trimmrog.system.files import real_folder, write_if_changed


class ReadOnly(TrimmrogError):
    """The state folder cannot be written."""


def is_state_tracked(root: Path) -> bool:
    """Whatever git tracks there came with a clone: a forged index, or symlinks that lead out."""
    return bool(git.records(root, "ls-files", "-z", "--", f":(icase){STATE_FOLDER}"))


def state_folder(root: Path) -> Path:
    """Return the repository's state folder, which is created and hidden from git if need be."""
    if is_state_tracked(root):
        raise TrimmrogError(
            f"git tracks {root / STATE_FOLDER}, so trimmrog cannot trust what it holds."
            f" Run `git rm -rf {STATE_FOLDER}`; trimmrog will rebuild it."
        )
    holder = root / STATE_FOLDER if (root / STATE_FOLDER).is_dir() else root
    if not os.access(holder, os.W_OK):
        raise ReadOnly(
            f"{holder} is read-only for you, and this command keeps files in {STATE_FOLDER}."
            " Make it writable, or work in a clone of your own."
            " `show`, `callers`, `callees`, `impact`, `export` and `changes` work without that."
        )
    folder = real_folder(root / STATE_FOLDER)
    write_if_changed(folder / ".gitignore", b"*\n")
    # Lets `rg NAME .trimmrog/shards` search the mirror although git ignores it.
    write_if_changed(folder / ".ignore", b"/*\n!/shards/\n!/shards/**\n")
    return folder
