"""Working out, for hooks to read, what is broken in the working tree and which edit did it."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from trimmrog.graph.languages import is_listed
from trimmrog.repo import daemon_client
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import Commit, WorkTree
from trimmrog.shards import bases
from trimmrog.shards.bases import Base
from trimmrog.shards.brief_store import fitted

if TYPE_CHECKING:
    from trimmrog.graph.index.graph import Graph
    from trimmrog.graph.verify import Finding

TABLES = f"""{bases.TABLES}
CREATE TABLE IF NOT EXISTS broken (name TEXT PRIMARY KEY, at, blame, file, lines, sure, text);
"""
MAX_CHANGED_FILES = 100
"""More source files differ after a checkout or a pull, or are too many to check at every save."""
MAX_ROWS = 300
MAX_LINE_CHARS = 320


class Breakages:
    """The state after one refresh. Making it is slow, and storing it is quick.

    The tree is compared with HEAD, with itself at the last refresh, and with each earlier state
    that alone shows something to be broken. So a commit hides nothing, and code that was never
    committed is checked too.
    """

    def __init__(
        self,
        db: sqlite3.Connection,
        root: Path,
        settings: Settings,
        graph: Graph,
        edited: Collection[str],
    ) -> None:
        """`edited` files have changed since the last refresh."""
        self._db, self._root, self._settings, self._graph = db, root, settings, graph
        self._edited = edited
        self._now = time.time()
        self._tree = bases.Differences(root, {p: file.content for p, file in graph.files.items()})
        self._checked: set[object] = set()
        self._found: dict[str, list[Finding]] = {}
        committed = Base(self._now - 1, self._tree.head)
        self._bases = [committed]
        if daemon_client.is_listened_to(str(root)):
            self._bases = [base for base in (*bases.load(db), committed) if self._check(base)]
            with self._logging_faults():
                self._bases += filter(None, [self._tree.as_base(self._now, MAX_CHANGED_FILES)])

    @contextmanager
    def _logging_faults(self) -> Iterator[None]:
        """The map is of use without this check."""
        try:
            yield
        except Exception as error:
            if os.environ.get("TRIMMROG_DEBUG"):
                raise
            daemon_client.log(str(self._root), f"cannot tell what is broken: {error!r}")

    def _check(self, base: Base) -> bool:
        """Tells whether it is worth keeping."""
        findings = []
        with self._logging_faults():
            findings = self._findings(base)
        found = defaultdict(list)
        for each in findings:
            name = f"{each.file} {each.kind} {each.symbol}{'?' * bool(each.doubt)}"
            if each.kind != "unread" and self._found.keys().isdisjoint([name, name.rstrip("?")]):
                found[name].append(each)
        self._found.update(found)
        return bool(found) or any(each.kind == "unread" for each in findings)

    def _findings(self, base: Base) -> list[Finding]:
        files = self._tree.since(base)
        code = [file.path for file in files if is_listed(file.path)]
        state = base.head, *[(path, base.files[path][0]) for path in code if path in base.files]
        if not 0 < len(code) <= MAX_CHANGED_FILES or (state, *code) in self._checked:
            return []
        self._checked.add((state, *code))
        from trimmrog.graph.verify import compare, paths_of  # Loads the whole engine.

        root, committed = self._root, paths_of(files) - base.files.keys()
        with (
            Commit(root, base.head, committed) if base.head and committed else nullcontext() as old
        ):
            source = bases.BaseSource(base, old)
            report = compare(root, self._settings, WorkTree(root), self._graph, source, files)
        return [*report.broken, *report.notes]

    def store(self) -> None:
        db = self._db
        known = {name: rest for name, *rest in db.execute("SELECT name, at, blame FROM broken")}
        rows = []
        for name, found in list(self._found.items())[:MAX_ROWS]:
            first = found[0]
            at, blame = known.get(name) or (self._now, json.dumps(self._blame(first)))
            lines = json.dumps([each.line for each in found])
            rows.append((name, at, blame, first.file, lines, not first.doubt, _text(first)))
        db.execute("DELETE FROM broken")
        db.executemany("INSERT INTO broken VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        bases.store(db, self._bases)

    def _blame(self, finding: Finding) -> list[tuple[str, str, float]]:
        """The files whose edit has just broken it, each with its bytes' id and when it got them."""
        paths = [path for path in finding.causes if path in self._edited]
        paths = paths or [finding.file] * (finding.file in self._edited) or [*finding.causes]
        found = []
        for path in paths:
            file, at = self._graph.files.get(path), self._now
            with suppress(OSError):
                at = os.lstat(self._root / path).st_ctime
            found.append((path, file.content if file else "", at))
        return found


def _text(finding: Finding) -> str:
    lines = [finding.verdict, *[f"  now: {finding.signature}"] * bool(finding.signature)]
    return "\n".join(fitted(line, MAX_LINE_CHARS) for line in lines)
