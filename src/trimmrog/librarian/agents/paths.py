"""Which programs may be started, and where a path that a model names really leads."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path


def real(path: str | Path, start: Path) -> Path:
    """Where `path`, taken from the folder `start`, leads once links are followed."""
    return Path(os.path.realpath(start / os.path.expanduser(str(path).replace("\0", ""))))


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(os.path.realpath(folder)) for folder in folders)


def is_foreign(path: str, protected: Sequence[Path]) -> bool:
    """Whether a cloned repository or an agent could have put something at `path`."""
    if not os.path.isabs(path):
        return True
    return any(is_within(place, protected) for place in (Path(path), Path(path).resolve()))


def search_path(protected: Sequence[Path]) -> str:
    """PATH without foreign entries. The agent gets it too, as its launcher looks up `node`."""
    entries = [entry for entry in os.get_exec_path() if not is_foreign(entry, protected)]
    return os.pathsep.join(entries)
