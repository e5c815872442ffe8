"""Working out beforehand what hooks will say: briefs, breakages and each file's wiki page."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from heapq import nsmallest
from pathlib import Path
from typing import TYPE_CHECKING

from trimmrog.errors import TrimmrogError
from trimmrog.graph.index.database import is_damage
from trimmrog.graph.index.dispatch import outside_callers
from trimmrog.graph.model import Edge, Outline, display_name, firmness
from trimmrog.graph.queries.impact import Impact, Impacts
from trimmrog.repo import STATE_FOLDER, daemon_client
from trimmrog.repo.discover import main_root
from trimmrog.repo.state import state_folder
from trimmrog.shards import breakages
from trimmrog.shards.brief_store import (
    DATABASE,
    FORMAT,
    MAX_BRIEF_CHARS,
    MAX_LINE_CHARS,
    OWNER,
    PAGES,
    fitted,
    owner_mark,
)
from trimmrog.shards.render import as_argument, served_note, unread_note
from trimmrog.system.files import replace
from trimmrog.text import counted

if TYPE_CHECKING:
    from trimmrog.graph.index.graph import Caller, Graph
    from trimmrog.repo.settings import Settings

Row = tuple[str, str, str, int, bool, str]

MAX_SYMBOLS = 6
CALLERS_PER_SYMBOL = 2
MAX_TESTS = 3
MAX_IMPORTERS = 3

_TABLES = """
CREATE TABLE IF NOT EXISTS briefs (path TEXT PRIMARY KEY, content, risk, reach, called, text);
CREATE INDEX IF NOT EXISTS contents ON briefs (path, content);
"""


def update_briefs(
    root: Path,
    settings: Settings,
    graph: Graph,
    made: Sequence[Row],
    thorough: bool,
) -> None:
    """Store briefs, and if `thorough` make any that is missing or old. Needs the index lock.

    What is broken is stored with them, so that a file's brief tells whether that is current.
    """
    path = root / STATE_FOLDER / DATABASE
    mark = owner_mark(str(root))
    is_current = daemon_client.read(str(root), OWNER) == mark
    if not is_current or path.is_symlink():
        _discard(path)
    try:
        _fill(path, partial(_update, root, settings, graph, made, thorough))
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        _discard(path)
        _fill(path, partial(_update, root, settings, graph, made, True))
    if not is_current:
        replace(daemon_client.state_path(str(root), OWNER), mark.encode())


def _fill(path: Path, update: Callable[[Path], None]) -> None:
    """A new store appears only when it is full, since a guest borrows briefs until then."""
    if path.exists():
        update(path)
        return
    _discard(draft := path.with_suffix(".new"))
    update(draft)
    draft.replace(path)


def _discard(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)


def _update(
    root: Path, settings: Settings, graph: Graph, made: Sequence[Row], thorough: bool, path: Path
) -> None:
    files = graph.files
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; {_TABLES}{breakages.TABLES}")
        stored: dict[str, str] = dict(db.execute("SELECT path, content FROM briefs"))
        changed = {source for source, file in files.items() if stored.get(source) != file.content}
        missing = changed.difference(row[0] for row in made) if thorough or not stored else ()
        # Everything slow comes before the transaction, during which hooks may have to wait.
        rows = [*made, *(brief_row(graph, p, graph.derived(Impacts).of(p)) for p in missing)]
        gone = stored.keys() - files.keys()
        edited = changed | gone if stored else ()
        is_due = bool(rows or gone)
        broken = breakages.Breakages(db, root, settings, graph, edited) if is_due else None
        with db:
            db.executemany("DELETE FROM briefs WHERE path = ?", [(source,) for source in gone])
            db.executemany("INSERT OR REPLACE INTO briefs VALUES (?, ?, ?, ?, ?, ?)", rows)
            if broken:
                broken.store()


def brief_row(graph: Graph, path: str, impact: Impact) -> Row:
    uses = outside_callers(graph, path)
    text = _brief(graph, path, impact, uses)
    return path, graph.files[path].content, impact.risk, impact.transitive, bool(uses), text


def _brief(graph: Graph, path: str, impact: Impact, uses: Mapping[str, list[Caller]]) -> str:
    """Empty where it would only say that nothing uses a test, or a file that defines nothing."""
    is_used = uses or impact.direct or served_note(graph, path)
    if not is_used and (graph.files[path].test or _is_bare(graph.outline(path))):
        return ""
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

    lists = {id(callers): callers for callers in uses.values()}  # Implementations share theirs.
    paths = {at: {caller.path for caller in callers} for at, callers in lists.items()}
    users = {key: paths[id(callers)] for key, callers in uses.items()}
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


def _is_bare(outline: Outline) -> bool:
    return not (outline.symbols or outline.partial)


def _main_callers(graph: Graph, callers: list[Caller], paths: set[str]) -> str:
    """One call site each from a few files: the product before tests, then the heaviest users."""
    by_file: dict[str, list[Edge]] = {path: [] for path in paths}
    for caller in callers:
        by_file[caller.path].append(caller.edge)
    files = graph.files
    sites = []
    for path in nsmallest(
        CALLERS_PER_SYMBOL, paths, key=lambda p: (files[p].test, -len(by_file[p]), p)
    ):
        edge = min(by_file[path], key=lambda k: (firmness(k), not k.source, k.line))
        mark = " [likely]" if edge.likely else ""
        sites.append(f"{display_name(edge.source)} ({path}:{edge.line}){mark}")
    # Beside other uses, a file's import of the symbol is not worth counting.
    uses = [c.path for c in callers if c.edge.source or c.edge.kind.runs]
    more = len(uses) + len(paths.difference(uses)) - len(sites)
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
