"""Which folders to watch. A recursive watch cannot leave out a subtree, so it is planned around."""

from __future__ import annotations

import os
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from trimmrog.graph.facts.language import folders_above, joined
from trimmrog.repo import STATE_FOLDER, git

LARGE_TREE_FOLDERS = 12
"""A smaller ignored tree, such as `__pycache__`, is cheaper to overhear than to plan around."""


class Plan(NamedTuple):
    watches: dict[str, bool]
    """Folders, each with whether its watch is recursive."""
    foreign: frozenset[str]
    """Ignored folders, submodules and nested repositories: nothing in them is ours to map."""
    repositories: frozenset[str] = frozenset()
    """Those foreign folders that hold a `.git`. No watch need cover them."""


def plan_watches(root: Path) -> Plan:
    # Here git names a folder only if it is ignored or is a repository of its own.
    records = git.records(root, *git.STATUS_WITH_IGNORED)
    foreign = {record[3:-1] for record in records if record.endswith("/")}
    staged = git.records(root, "ls-files", "-z", "--stage")
    foreign |= {record.partition("\t")[2] for record in staged if record.startswith("160000")}
    avoided = {".git", STATE_FOLDER, *(f for f in foreign if _is_large(root / f))}
    flat = {above for folder in avoided for above in folders_above(folder)}
    watches = dict.fromkeys(flat, False)
    for folder in flat:
        for inner in _subfolders(root, folder):
            if inner not in flat and inner not in avoided and inner not in foreign:
                watches[inner] = True
    repositories = frozenset(f for f in foreign if os.path.lexists(root / f / ".git"))
    return Plan(watches, frozenset(foreign | avoided), repositories)


def _is_large(folder: Path) -> bool:
    return next(islice(os.walk(folder), LARGE_TREE_FOLDERS, None), None) is not None


def _subfolders(root: Path, folder: str) -> list[str]:
    try:
        with os.scandir(root / folder) as entries:
            return [joined(folder, e.name) for e in entries if e.is_dir(follow_symlinks=False)]
    except OSError:
        return []
