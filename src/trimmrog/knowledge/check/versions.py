"""The watched repository's files, at the commit being checked and at earlier ones."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from trimmrog.graph.facts.language import folders_above
from trimmrog.graph.index.graph import Graph
from trimmrog.knowledge.check.tokens import Code
from trimmrog.repo import git
from trimmrog.repo.sources import Commit


class FileChanges(NamedTuple):
    renamed: dict[str, str]
    written: list[str]
    """The files that were added or modified."""


class Versions:
    """Use it in a `with` statement. `source` stays open."""

    def __init__(self, source: Commit, graph: Graph) -> None:
        self.source = source
        self.graph = graph
        self.tip = source.commit
        self.files = frozenset(source.paths())
        self._commits: dict[str, Commit | None] = {self.tip: source}
        self._codes: dict[tuple[str, str], Code] = {}
        self._changes: dict[tuple[str, str], FileChanges] = {}

    def __enter__(self) -> Versions:
        return self

    def __exit__(self, *_: object) -> None:
        for commit in self._commits.values():
            if commit and commit is not self.source:
                commit.close()

    @cached_property
    def folders(self) -> set[str]:
        return {folder for path in self.files for folder in folders_above(path)}

    def at(self, commit: str) -> Commit | None:
        """None if history was rewritten and git has dropped the commit."""
        if commit not in self._commits:
            found = git.commit_id(self.source.root, commit)
            self._commits[commit] = Commit(self.source.root, found) if found else None
        return self._commits[commit]

    def code(self, path: str, commit: str = "") -> Code | None:
        """Equal bytes under one name give the same object."""
        source = self.at(commit or self.tip)
        entry = source.entry(path) if source else None
        if source is None or entry is None:
            return None
        if source is not self.source and not source.has_bytes(path):
            return None  # As if git had dropped the commit.
        if (path, entry.content) not in self._codes:
            self._codes[path, entry.content] = Code(path, source.read(path))
        return self._codes[path, entry.content]

    def changes(self, since: str, until: str) -> FileChanges:
        if (since, until) not in self._changes:
            changes = self._changes[since, until] = FileChanges({}, [])
            old, new = self.at(since), self.at(until)
            if old and new:
                command = ("diff-tree", "-r", old.commit, new.commit)
                for status, was, path in git.changed_paths(self.source.root, *command):
                    if status == "R":
                        changes.renamed[was] = path
                    if status != "D":
                        changes.written.append(path)
        return self._changes[since, until]

    def tip_at(self, seconds: float, seen: str | None) -> str:
        """The newest commit made before a time, but none older than `seen`."""
        floor = self.at(seen) if seen else None
        if floor is self.source:
            return self.tip
        span = f"{floor.commit}..{self.tip}" if floor else self.tip
        # Git keeps whole seconds, so a commit of the same second may have come later.
        before = f"--min-age={max(int(seconds) - 1, 0)}"
        found = git.text(self.source.root, "rev-list", "-1", "--first-parent", before, span, "--")
        return found or (floor.commit if floor else self.tip)
