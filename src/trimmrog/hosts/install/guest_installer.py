"""Installing in linked worktrees where nobody ran `init`, and tidying after removed ones."""

from __future__ import annotations

import os
import re
from pathlib import Path

from trimmrog.hosts.install.installer import Installer
from trimmrog.repo import blocks, worktrees
from trimmrog.system.files import read_regular

_OPENING = re.compile(r"^# trimmrog(?: hosts)? in (\S+): begin", re.MULTILINE)


class GuestInstaller(Installer):
    """It changes nothing that git shows, so the worktree stays clean and can be removed."""

    def write(self, path: Path, text: str | None) -> None:
        if self.is_ignored(path):
            super().write(path, text)

    def remove_block(self, path: Path, block: blocks.Block) -> None:
        if path == self.exclude_file or self.is_ignored(path):
            super().remove_block(path, block)


class _GoneInstaller(GuestInstaller):
    """The blocks that a removed worktree left in the exclude file of the main checkout."""

    def __init__(self, main: Installer, name: str) -> None:
        super().__init__(main.root, dry_run=main.dry_run)
        self.changes, self.notices = main.changes, main.notices
        self._name = name

    def block_name(self, name: str) -> str:
        return f"{name} in {self._name}"

    def clear(self) -> None:
        self.uncover_shards()
        self.remove_block(self.exclude_file, self._receipt_block())


def forget_removed(main: Installer) -> None:
    if not (main.root / ".git").is_dir():
        return
    text = os.fsdecode(read_regular(main.exclude_file) or b"")
    present = map(os.path.basename, worktrees.git_folders(str(main.root)))
    for name in sorted(set(_OPENING.findall(text)).difference(present)):
        _GoneInstaller(main, name).clear()
