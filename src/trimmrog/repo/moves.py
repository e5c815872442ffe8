"""Finding where code went: a file through git's renames, and any code by what it looks like.

Lessons, citations and the list of structural changes each gather their own candidates, and leave
the choice to this module.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from trimmrog.repo import git

# How alike two pieces of code must be to count as one. The more else they share, the less.
FULL_NAME_LIKENESS = 0.15
"""`Store.save` left one file and came to another, between the same two commits."""
MOVED_LIKENESS = 0.35
"""Some `save` is new, or some file. Below this, unrelated constructors begin to match."""
RENAMED_LIKENESS = 0.6
"""A definition of another name is new to the same file."""

SKETCH_SIZE = 64
MAX_SKETCHED_CHARS = 100_000
MAX_RENAMES_FOLLOWED = 20

WORD = re.compile(r"[\w$]+")

Sketch = tuple[int, ...]
"""The smallest hashes of a text's word pairs, so that any two are samples of the same kind.
Lessons' trails store these: made another way, they would match nothing."""
Old = TypeVar("Old")
New = TypeVar("New")


def sketch(text: str, own_name: str = "") -> Sketch:
    """A definition's own name is left out, so that renaming it changes nothing."""
    words = ["" if w == own_name else w for w in WORD.findall(text[:MAX_SKETCHED_CHARS])]
    hashes = {crc32(f"{a} {b}".encode()) for a, b in zip(["", *words], words, strict=False)}
    return tuple(sorted(hashes)[:SKETCH_SIZE])


def likeness(one: Sketch, other: Sketch) -> float:
    """From 0 to 1, about the share of all their word pairs that two texts have in common."""
    sample = sorted({*one, *other})[:SKETCH_SIZE]
    return len(set(sample).intersection(one, other)) / max(len(sample), 1)


def pairs(
    gone: Sequence[Old], come: Sequence[New], score: Callable[[Old, New], float], needed: float
) -> list[tuple[Old, New]]:
    """Those that are each other's best match. Of two equally good, either would be a guess."""
    scores = [[score(old, new) for new in come] for old in gone]
    found = []
    for old, row in zip(gone, scores if come else (), strict=False):
        best = max(row)
        column = [other[row.index(best)] for other in scores]
        if needed <= best == max(column) and row.count(best) == column.count(best) == 1:
            found.append((old, come[row.index(best)]))
    return found


def successor(old: Sketch, candidates: Mapping[New, Sketch], needed: float) -> New | None:
    """The candidate that one piece of code has become, if that is clear."""
    found = pairs([old], [*candidates], lambda _, new: likeness(old, candidates[new]), needed)
    return found[0][1] if found else None


def by_key(gone: Mapping[str, str], come: Mapping[str, str]) -> dict[str, str]:
    """Pair the paths that alone, on either side, have some key, such as a blob or a file name."""
    left, arrived = Counter(gone.values()), Counter(come.values())
    homes = {key: path for path, key in come.items()}
    return {path: homes[key] for path, key in gone.items() if left[key] == arrived[key] == 1}


def renamed_to(root: Path, tip: str, path: str, exists: Callable[[str], bool]) -> str:
    """Follow a file through committed renames, however much it changed between them; or give ""."""
    last_deletion = ("log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", tip, "--")
    with suppress(git.NotDownloaded):
        for _ in range(MAX_RENAMES_FOLLOWED if is_inside(path) else 0):
            if not (commit := git.text(root, *last_deletion, f":(top,literal){path}")):
                break
            changed = git.changed_paths(root, "diff-tree", "-r", "--no-commit-id", commit)
            path = {old: new for status, old, new in changed if status == "R"}.get(path, "")
            if not path or exists(path):
                return path
    return ""


def deleted(root: Path, tip: str, paths: Iterable[str]) -> list[str]:
    """The files at or below these paths that a commit on the way to `tip` removed or renamed."""
    literal = [f":(top,literal){path}" for path in paths if is_inside(path)]
    args = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D")
    return git.records(root, *args, tip, "--", *literal) if literal else []


def is_inside(path: str) -> bool:
    """A path in a lesson or a page may have come with a clone, and say anything."""
    return path.isprintable() and not {"", ".", "..", ".git"} & set(path.split("/"))
