"""Working out beforehand what hooks will say: briefs, breakages and each file's wiki page."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from heapq import nsmallest
from pathlib import Path
from typing import TYPE_CHECKING

from trimmrog.errors import TrimmrogError
from trimmrog.graph.index.database import is_damage
from trimmrog.graph.index.dispatch import outside_callers
from trimmrog.graph.model import display_name, firmness
from trimmrog.graph.queries.impact import Impact, Impacts
from trimmrog.repo import STATE_FOLDER, daemon_client
from trimmrog.repo.discover import main_root
from trimmrog.repo.state import state_folder
from trimmrog.shards.brief_store import DATABASE, FORMAT, OWNER, PAGES, fitted, owner_mark
from trimmrog.shards.render import as_argument, served_note, unread_note
from trimmrog.system.files import replace
from trimmrog.text import counted

if TYPE_CHECKING:
    from trimmrog.graph.index.graph import Caller, Graph
    from trimmrog.graph.model import Breakage

Row = tuple[str, str, str, int, bool, str]

MAX_BRIEF_CHARS = 1200
"""The hook adds a heading, the wiki page and any warning, which makes about 1,500."""
MAX_LINE_CHARS = 320
MAX_SYMBOLS = 6
CALLERS_PER_SYMBOL = 2
MAX_TESTS = 3
MAX_IMPORTERS = 3
SITES_PER_BREAKAGE = 8
MAX_BREAKAGES = 200
KEEP_BREAKAGES_SECONDS = 24 * 3600

_TABLES = """
CREATE TABLE IF NOT EXISTS briefs (path TEXT PRIMARY KEY, content, risk, reach, called, text);
CREATE INDEX IF NOT EXISTS contents ON briefs (path, content, reach);
CREATE TABLE IF NOT EXISTS breakages (
    path, key, content, at, signature, text, PRIMARY KEY (path, key, content)
);
"""


def update_briefs(
    root: Path,
    graph: Graph,
    made: Sequence[Row],
    removed: Collection[str],
    breakages: Sequence[Breakage],
    thorough: bool,
) -> None:
    """Store briefs, and if `thorough` make any that is missing or old. Needs the index lock."""
    path = root / STATE_FOLDER / DATABASE
    mark = owner_mark(str(root))
    is_current = daemon_client.read(str(root), OWNER) == mark
    if not is_current or path.is_symlink():
        _discard(path)
    try:
        _update(path, graph, made, removed, breakages, thorough)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        _discard(path)
        _update(path, graph, made, removed, breakages, True)
    if not is_current:
        replace(daemon_client.state_path(str(root), OWNER), mark.encode())


def _discard(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)


def _update(
    path: Path,
    graph: Graph,
    made: Sequence[Row],
    removed: Collection[str],
    breakages: Sequence[Breakage],
    thorough: bool,
) -> None:
    files = graph.files
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; {_TABLES}")
        stored: dict[str, str] = {}
        wanted = set()
        if thorough or not db.execute("SELECT 1 FROM briefs").fetchone():
            stored = dict(db.execute("SELECT path, content FROM briefs"))
            wanted = {source for source, f in files.items() if stored.get(source) != f.content}
        missing = wanted.difference(row[0] for row in made)
        wanted.update(row[0] for row in made)
        # Everything slow comes before the transaction, during which hooks may have to wait.
        rows = [*made, *(brief_row(graph, p, graph.derived(Impacts).of(p)) for p in missing)]
        gone = [(source,) for source in (*stored, *removed) if source not in files]
        with db:
            db.executemany("DELETE FROM briefs WHERE path = ?", gone)
            db.executemany("INSERT OR REPLACE INTO briefs VALUES (?, ?, ?, ?, ?, ?)", rows)
            _store_breakages(db, graph, wanted, breakages)


def _store_breakages(
    db: sqlite3.Connection, graph: Graph, changed: set[str], breakages: Sequence[Breakage]
) -> None:
    for row, path, key, signature in db.execute(
        "SELECT rowid, path, key, signature FROM breakages"
    ).fetchall():
        symbol = graph.symbols(path).get(key) if path in changed else None
        if symbol and symbol.signature == signature:  # The change was undone.
            db.execute("DELETE FROM breakages WHERE rowid = ?", (row,))
            breakages = [b for b in breakages if (b.path, b.key) != (path, key)]
    if not breakages:
        return
    now = time.time()
    db.executemany(
        "INSERT OR IGNORE INTO breakages VALUES (?, ?, ?, ?, ?, ?)",
        [
            (b.path, b.key, b.content, now, b.before, _notice(graph, b))
            for b in breakages[:MAX_BREAKAGES]
        ],
    )
    db.execute(
        "DELETE FROM breakages WHERE at < ?"
        " OR rowid NOT IN (SELECT rowid FROM breakages ORDER BY at DESC LIMIT ?)",
        (now - KEEP_BREAKAGES_SECONDS, MAX_BREAKAGES),
    )


def _notice(graph: Graph, breakage: Breakage) -> str:
    subject = f"{display_name(breakage.key)} ({breakage.path})" if breakage.key else breakage.path
    if breakage.after is None:
        lines = [f"{subject} was removed or renamed."]
    else:
        lines = [f"{subject} has a new signature."]
        lines += [f"  was: {breakage.before}", f"  now: {breakage.after}"]
    files = graph.files  # The product goes before tests, and functions before imports.
    sites = sorted(breakage.sites, key=lambda s: (not s[2], s[0] not in files or files[s[0]].test))
    lines += [
        f"  ← {display_name(caller)} ({path}:{line})"
        for path, line, caller in sites[:SITES_PER_BREAKAGE]
    ]
    if (more := len(breakage.sites) - SITES_PER_BREAKAGE) > 0:
        lines.append(f"  … and {counted(more, 'more call site')}: trimmrog impact --diff")
    return "\n".join(map(_fitted, lines))


def brief_row(graph: Graph, path: str, impact: Impact) -> Row:
    uses = outside_callers(graph, path)
    text = _brief(graph, path, impact, uses)
    return path, graph.files[path].content, impact.risk, impact.transitive, bool(uses), text


def _brief(graph: Graph, path: str, impact: Impact, uses: Mapping[str, list[Caller]]) -> str:
    head = [f"risk: {impact.risk}  direct: {len(impact.direct)}  transitive: {impact.transitive}"]
    if graph.outline(path).partial:
        head.append("note: part of this file did not parse, so this may be incomplete")
    head += unread_note(graph, path, impact.risk) + served_note(graph, path)
    if uses:
        head.append("most used from other files:")
    elif impact.direct:
        head.append(f"used by: {_first(impact.direct, MAX_IMPORTERS)}")
    else:
        head.append("no known use in other files")
    tail = []
    if not graph.files[path].test:
        tail.append(f"nearest tests: {', '.join(impact.tests[:MAX_TESTS]) or 'none found'}")
    if uses:
        tail.append(f"all callers, and unresolved calls: trimmrog show {as_argument(path)}")
    head, tail = [*map(_fitted, head)], [*map(_fitted, tail)]

    users = {key: {caller.path for caller in callers} for key, callers in uses.items()}
    room = MAX_BRIEF_CHARS - sum(len(line) + 1 for line in (*head, *tail))
    shown = []
    for key in nsmallest(MAX_SYMBOLS, uses, key=lambda k: (-len(users[k]), -len(uses[k]), k)):
        line = _fitted(f"  {display_name(key)} ← {_main_callers(graph, uses[key], users[key])}")
        room -= len(line) + 1
        if room < 0:
            break
        shown.append(line)
    if len(shown) < len(uses):
        shown.append(f"  … and {counted(len(uses) - len(shown), 'more symbol')}")
    return "\n".join((*head, *shown, *tail))


def _main_callers(graph: Graph, callers: list[Caller], paths: set[str]) -> str:
    """One call site each from a few files: the product before tests, then the heaviest users."""
    by_file: dict[str, list[Caller]] = {path: [] for path in paths}
    for caller in callers:
        by_file[caller.path].append(caller)
    files = graph.files
    sites = []
    for path in nsmallest(
        CALLERS_PER_SYMBOL, paths, key=lambda p: (files[p].test, -len(by_file[p]), p)
    ):
        edge = min(
            (c.edge for c in by_file[path]), key=lambda k: (firmness(k), not k.source, k.line)
        )
        mark = " [likely]" if edge.likely else ""
        sites.append(f"{display_name(edge.source)} ({path}:{edge.line}){mark}")
    # Beside other uses, a file's import of the symbol is not worth counting.
    uses = [sum(c.edge.kind.runs or bool(c.edge.source) for c in of) for of in by_file.values()]
    more = sum(count or 1 for count in uses) - len(sites)
    return ", ".join(sites) + (f", and {more:,} more" if more else "")


def _first(names: Sequence[str], limit: int) -> str:
    more = f", and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def _fitted(line: str) -> str:
    return fitted(line, MAX_LINE_CHARS)


def record_pages(root: Path, wiki: Path, pages: Mapping[str, str]) -> None:
    """Tell hooks which page of the wiki is about each source file.

    Worktrees share a wiki, so the first one gets a copy, which the others fall back on.
    """
    data = json.dumps({"version": FORMAT, "wiki": os.fspath(wiki), "pages": pages}).encode()
    replace(os.fspath(state_folder(root) / PAGES), data)
    first = main_root(root)
    if first != root and (first / STATE_FOLDER).is_dir():
        with suppress(TrimmrogError, OSError):  # Another worktree's trouble is not this cycle's.
            replace(os.fspath(state_folder(first) / PAGES), data)
