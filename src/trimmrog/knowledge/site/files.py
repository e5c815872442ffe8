"""Which of a commit's files have a page, and at what address."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from trimmrog.graph.index.selection import Selection
from trimmrog.knowledge.folder.generated_files import digest
from trimmrog.repo.sources import Commit

FOLDER = "source"
LIST_PAGE = "files.html"
MAX_NAME_CHARS = 40


def page_names(source: Commit, exclude: Sequence[str]) -> dict[str, str]:
    """The name of each file's page in `FOLDER`, by its path.

    All lie side by side under plain names, so that no host hides one, and no disk confuses two.
    """
    selection = Selection(exclude, source.paths)
    return {
        path: f"{_plain(path)}-{digest(os.fsencode(path))[:10]}.html"
        for path in sorted(source.paths())
        if selection.reason_by_path(path) not in ("excluded", "vendored")
    }


def _plain(path: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", path.rpartition("/")[2].lower())
    return name.strip("-")[:MAX_NAME_CHARS] or "file"
