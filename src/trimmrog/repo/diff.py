"""How the working tree differs from a commit."""

from __future__ import annotations

from codecs import BOM_UTF8
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal, NamedTuple

from trimmrog.errors import TrimmrogError
from trimmrog.repo import git
from trimmrog.repo.sources import WorkTree

Status = Literal["added", "modified", "deleted", "renamed"]

COMPARED_LINE_PAIRS = 25_000_000
"""Matching is quadratic at worst. Past this, all between the first and last change counts."""

_STATUSES: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}


class FileChange(NamedTuple):
    """One file that differs."""

    path: str
    status: Status
    old_path: str | None
    """Its path in the commit, if it was there."""


def _named_commit(root: Path, revision: str) -> str:
    if commit := git.commit_id(root, revision):
        return commit
    usual = "Give a branch, a tag, an id or a form such as HEAD~10."
    raise TrimmrogError(f"{revision!r} names no commit of {root}. {_advice(root, usual)}")


def _fork(root: Path, one: str, other: str) -> str:
    ends = (_named_commit(root, name) for name in (one, other))
    if fork := git.run(root, "merge-base", *ends, accept=(0, 1)).decode().strip():
        return fork
    advice = _advice(root, "Compare them directly, with two dots or none.")
    raise TrimmrogError(f"{one} and {other} share no history here. {advice}")


def _advice(root: Path, usual: str) -> str:
    if git.text(root, "rev-parse", "--is-shallow-repository") != "true":
        return usual
    return "This clone is shallow: run `git fetch --unshallow`, or in CI fetch the whole history."


def base_commit(root: Path, revision: str | None) -> str | None:
    """The commit to compare with; `main...` is where HEAD left main. None before any commit."""
    if revision is None:
        return git.commit_id(root)
    name, dots, rest = revision.partition("...")
    if rest or ".." in name:
        raise TrimmrogError(
            f"{revision} is a range, but the working tree is compared with one commit."
            " Give `main`, or `main...` for the commit where this branch left main."
        )
    return _fork(root, name, "HEAD") if dots else _named_commit(root, name)


def ends_of(root: Path, revision: str | None) -> tuple[str | None, str | None]:
    """The commit to compare with, and for `A..B` or `A...B` the one in the working tree's place."""
    if not revision or ".." not in revision or revision.endswith("..."):
        return base_commit(root, revision), None
    return range_of(root, revision)


def range_of(root: Path, revision: str) -> tuple[str, str]:
    """The two commits of `A..B` or `A...B`. An end that is left out is HEAD."""
    first, dots, second = revision.partition("..." if "..." in revision else "..")
    first, second = first or "HEAD", second or "HEAD"
    old = _fork(root, first, second) if dots == "..." else _named_commit(root, first)
    return old, _named_commit(root, second)


def changed_files(root: Path, commit: str | None, tip: str | None = None) -> list[FileChange]:
    """Up to `tip`; or else committed, staged and unstaged changes, and untracked files."""
    if commit and tip:
        rows = git.changed_paths(root, "diff", "--no-ext-diff", commit, tip, "--")
        return sorted(_change(*row) for row in rows)
    found: dict[str, FileChange] = {}
    tree = WorkTree(root)
    listed = ("--others",) if commit else ("--others", "--cached")
    with git.records_later(root, "ls-files", "-z", "--exclude-standard", *listed) as others:
        rows = git.changed_paths(root, "diff", "--no-ext-diff", commit, "--") if commit else []
        untracked = others()
    for code, old, path in rows:
        if (entry := tree.entry(path)) and entry.unread == "unreadable":
            continue  # Git calls it deleted.
        found[path] = _change(code, old, path)
    for path in untracked:
        # After `git rm --cached` a file is both deleted and untracked.
        was_there = path in found and found[path].old_path
        found[path] = FileChange(path, "modified" if was_there else "added", was_there or None)
    return sorted(found.values())


def _change(code: str, old: str, path: str) -> FileChange:
    status = _STATUSES.get(code, "modified")
    return FileChange(path, status, None if status == "added" else old)


def changed_lines(before: bytes, after: bytes) -> tuple[set[int], set[int]]:
    """The numbers of the lines removed and added. Blank lines and line endings do not count."""
    old, new = (_filled_lines(data) for data in (before, after))
    for _ in ("drop the equal start", "drop the equal end"):
        old.reverse()
        new.reverse()
        while old and new and old[-1][1] == new[-1][1]:
            old.pop()
            new.pop()
    removed, added = ({number for number, _ in lines} for lines in (old, new))
    if len(old) * len(new) <= COMPARED_LINE_PAIRS:
        matcher = SequenceMatcher(None, [text for _, text in old], [text for _, text in new])
        for at_old, at_new, size in matcher.get_matching_blocks():
            removed.difference_update(number for number, _ in old[at_old : at_old + size])
            added.difference_update(number for number, _ in new[at_new : at_new + size])
    return removed, added


def _filled_lines(data: bytes) -> list[tuple[int, bytes]]:
    lines = data.removeprefix(BOM_UTF8).split(b"\n")
    return [(number, line.rstrip()) for number, line in enumerate(lines, 1) if line.strip()]
