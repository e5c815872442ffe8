"""Sites in linked worktrees where nobody ran `init`, and in those that are gone."""

from __future__ import annotations

import os
import re
from pathlib import Path

from trimmrog.hosts.install.site import Site
from trimmrog.repo import blocks, worktrees
from trimmrog.shards.ignore import exclude_block
from trimmrog.system.files import read_regular

_OPENING = re.compile(r"^# trimmrog(?: hosts)? in (\S+): begin", re.MULTILINE)


class GuestSite(Site):
    """It changes nothing that git shows, so the worktree stays clean and can be removed."""

    def write(self, path: Path, text: str | None) -> None:
        if self.is_ignored(path):
            super().write(path, text)

    def remove_block(self, path: Path, block: blocks.Block) -> None:
        if path == self.exclude_file or self.is_ignored(path):
            super().remove_block(path, block)

    def uncover_shards(self) -> None:
        self.remove_block(
            self.exclude_file, exclude_block(self.exclude_file, self.block_name("trimmrog"))
        )


class _GoneSite(GuestSite):
    """The blocks that a removed worktree left in the exclude file of the main checkout."""

    def __init__(self, main: Site, name: str) -> None:
        super().__init__(main.root, dry_run=main.dry_run)
        self.changes, self.notices = main.changes, main.notices
        self._name = name

    def block_name(self, name: str) -> str:
        return f"{name} in {self._name}"

    def clear(self) -> None:
        self.uncover_shards()
        self.remove_block(self.exclude_file, self._receipt_block())


def forget_removed(main: Site) -> None:
    if not (main.root / ".git").is_dir():
        return
    text = os.fsdecode(read_regular(main.exclude_file) or b"")
    present = map(os.path.basename, worktrees.git_folders(str(main.root)))
    for name in sorted(set(_OPENING.findall(text)).difference(present)):
        _GoneSite(main, name).clear()
