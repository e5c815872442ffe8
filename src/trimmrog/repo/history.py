"""Which files have changed together."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from trimmrog.repo import git

MAX_COMMITS = 1500
MAX_COMMITS_PER_FILE = 40
"""Of each file's, the latest so many count."""
MAX_FILES_PER_COMMIT = 30
"""A wider commit is a sweep, and says nothing of what belongs together."""
MAX_PATHS = 100
HALF_LIFE_COMMITS = 12
"""Of one file's commits, one that is so many older counts for half."""


class Together(NamedTuple):
    """How often a file has changed with another."""

    other: str
    times: int
    of: int
    """The commits of `other` that were looked at."""
    weight: float
    """That share, in which small and late commits count for more."""


def latest(root: Path, tip: str, count: int) -> list[str]:
    return git.text(root, "rev-list", "--no-merges", f"--max-count={count}", tip, "--").split()


def changed_by(
    root: Path, commits: Sequence[str], paths: Collection[str] = ()
) -> dict[str, list[str]]:
    """The files that each commit changed: all, or of `paths`. One that changed none is left out."""
    options = ("--stdin", "-r", "-z", "--name-only", "--no-renames", "--")
    literal = [f":(top,literal){path}" for path in paths]
    listed = "".join(f"{commit}\n" for commit in commits).encode()
    ids, found, files = set(commits), dict[str, list[str]](), list[str]()
    for record in os.fsdecode(git.run(root, "diff-tree", *options, *literal, stdin=listed)).split(
        "\0"
    )[:-1]:
        if record in ids:
            files = found[record] = []
        else:
            files.append(record)
    return found


def companions(root: Path, tip: str | None, paths: Sequence[str]) -> dict[str, list[Together]]:
    """For each file that has changed with any of `paths` up to a commit, with which, best first."""
    found: dict[str, list[Together]] = {}
    with suppress(git.NotDownloaded):
        asked = paths[:MAX_PATHS] if tip else ()
        touching = changed_by(root, latest(root, tip, MAX_COMMITS), asked) if tip and asked else {}
        own = {p: [c for c in touching if p in touching[c]][:MAX_COMMITS_PER_FILE] for p in asked}
        whole = changed_by(root, [*{commit for commits in own.values() for commit in commits}])
        for path, commits in own.items():
            narrow = [whole[c] for c in commits if len(whole[c]) <= MAX_FILES_PER_COMMIT]
            for other, together in _with(path, narrow).items():
                found.setdefault(other, []).append(together)
    return {path: sorted(each, key=lambda t: -t.weight) for path, each in found.items()}


def _with(path: str, commits: Sequence[Sequence[str]]) -> dict[str, Together]:
    times = Counter(other for files in commits for other in files if other != path)
    shares = [
        0.5 ** (age / HALF_LIFE_COMMITS) / len(files) ** 0.5 for age, files in enumerate(commits)
    ]
    weights = dict.fromkeys(times, 0.0)
    for share, files in zip(shares, commits, strict=True):
        for other in set(files) - {path}:
            weights[other] += share
    total = sum(shares) + 0.5  # One commit together is no habit.
    return {o: Together(path, n, len(commits), weights[o] / total) for o, n in times.items()}
