"""A site outside git: pi's folder in the user's home, or a project with no repository."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from trimmrog.hosts.install.site import Site


class PlainSite(Site):
    """Nothing here came with a clone or leaves with one, and there is no place for a receipt."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.receipt = {}

    def locate(self, name: str) -> Path:
        path = Path(os.path.realpath(self.root / name))
        self._visited.add(path.parent)
        return path

    def is_tracked(self, path: Path) -> bool:
        return False

    def is_ignored(self, path: Path) -> bool:
        return True

    def remember(self, facts: dict[str, str]) -> None:
        pass

    def leave(self) -> None:
        """Remove the folders that held nothing but trimmrog's files."""
        self.clear_drafts()
        for name in [name for name, done in self.changes.items() if done == "removed"]:
            with suppress(OSError):
                for folder in (self.root / name).parents:
                    if self.root in folder.parents:
                        folder.rmdir()
