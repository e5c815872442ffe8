"""The text of a working tree, kept so that git need search only a few files for mentions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from trimmrog.graph.queries.mentions import LEFT_OUT
from trimmrog.repo import git
from trimmrog.repo.sources import WorkTree

MAX_KEPT_BYTES = 64_000_000
"""In a larger tree, nothing is kept."""
MAX_FILE_BYTES = 1_000_000
MAX_NAMED_FILES = 200
"""Git holds each path against each name, so with more it is quicker to search all."""


class KeptTexts:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._paths: list[str] = []
        self._searched: list[str] = []
        self._texts: dict[str, tuple[str, bytes]] = {}
        """Each with its file's stamp."""
        self._is_too_large = False

    def holding(self, paths: list[str], names: Sequence[str]) -> list[str] | None:
        """Those of all the files that may hold one of the names now. None if that is too many."""
        if self._is_too_large:
            return None
        if paths != self._paths:
            self._paths, self._searched = paths, self._without_secrets(paths)
        tree, wanted = WorkTree(self._root), [*map(os.fsencode, names)]
        earlier, self._texts = self._texts, {}
        found, size = [], 0
        for path in self._searched:
            if not (entry := tree.entry(path)):
                continue
            kept = earlier.get(path)
            if not (kept and kept[0] == entry.stamp):
                kept = None
                if entry.stamp and not entry.unread and entry.size <= MAX_FILE_BYTES:
                    with suppress(OSError):
                        kept = entry.stamp, tree.read(path)
            if kept:
                self._texts[path] = kept
                if (size := size + entry.size) > MAX_KEPT_BYTES:
                    self._is_too_large, self._texts = True, {}
                    return None
            if not kept or any(map(kept[1].__contains__, wanted)):
                found.append(path)
        return found if len(found) <= MAX_NAMED_FILES else None

    def _without_secrets(self, paths: list[str]) -> list[str]:
        patterns = (f":(top,glob,icase){pattern}" for pattern in LEFT_OUT)
        listing = ("ls-files", "-z", "-c", "-o", "--exclude-standard", "--", *patterns)
        left_out = set(git.records(self._root, *listing))
        return [path for path in paths if path not in left_out]
