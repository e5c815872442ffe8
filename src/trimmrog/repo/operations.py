"""The git commands that stop half-way and wait for a person."""

from __future__ import annotations

from pathlib import Path

_SIGNS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
}


def under_way(git_folder: Path) -> str | None:
    """Name the command that a working tree is in the middle of."""
    return next((name for sign, name in _SIGNS.items() if (git_folder / sign).exists()), None)
