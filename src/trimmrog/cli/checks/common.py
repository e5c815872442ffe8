"""What a check is given, and what it reports."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from trimmrog.graph.index import Index, as_stored
from trimmrog.graph.index.graph import Graph
from trimmrog.repo import STATE_FOLDER
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import is_state_tracked
from trimmrog.shards.layouts import MARK_WITHIN_BYTES, is_marked
from trimmrog.system.files import read_or_empty
from trimmrog.text import listed


class Subject:
    """The repository under examination, and what several checks need to know of it."""

    def __init__(self, root: Path, settings: Settings, stack: ExitStack) -> None:
        self.root = root
        self.settings = settings
        self.state = root / STATE_FOLDER
        self._stack = stack

    @cached_property
    def paths(self) -> list[str]:
        """The files that git does not ignore."""
        return sorted(WorkTree(self.root).paths())

    @cached_property
    def state_is_tracked(self) -> bool:
        return is_state_tracked(self.root)

    @cached_property
    def index(self) -> Index | None:
        """The index as it was last stored, if this version of trimmrog can use it."""
        return None if self.state_is_tracked else self._stack.enter_context(as_stored(self.root))

    @property
    def graph(self) -> Graph | None:
        return self.index.graph if self.index else None

    def is_shard(self, path: str) -> bool:
        return is_marked(read_or_empty(self.root / path, MARK_WITHIN_BYTES))

    def look_again(self) -> None:
        """Forget the graph, which a daemon may have changed."""
        vars(self).pop("index", None)


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "failure"]
    message: str
    fix: str = ""
    paths: Sequence[str] = ()
    """Every file that it is about. The message names the first few."""


def ok(message: str) -> Finding:
    return Finding("ok", message)


def note(message: str, fix: str = "", paths: Sequence[str] = ()) -> Finding:
    """Worth knowing, but no reason for exit status 1."""
    return Finding("note", _naming(message, paths), fix, paths)


def failure(message: str, fix: str, paths: Sequence[str] = ()) -> Finding:
    return Finding("failure", _naming(message, paths), fix, paths)


def cause_and_fix(message: str) -> tuple[str, str]:
    """Part an error's message after its first sentence."""
    cause, _, fix = message.partition(". ")
    return f"{cause.rstrip('.')}.", fix or "Correct that, and run this again."


def _naming(message: str, paths: Sequence[str]) -> str:
    return f"{message}: {listed(paths)}." if paths else message
