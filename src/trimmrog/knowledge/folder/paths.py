"""Where a file may go in a folder that others write to as well."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path


def is_plain_name(name: str) -> bool:
    """Say whether a path from a folder stays inside it, and out of git's own files."""
    return {"", ".", "..", ".git"}.isdisjoint(name.lower().split("/")) and "\0" not in name


def has_plain_way(folder: Path, name: str) -> bool:
    """Say whether no symlink or file stands in place of a folder above `name`."""
    above = (folder / parent for parent in Path(name).parents[:-1])
    return not any(path.is_symlink() or (path.exists() and not path.is_dir()) for path in above)


def numbered(name: str) -> Iterator[str]:
    """`name`, `name-2`, `name-3` and so on, to take the first free one from."""
    return itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
