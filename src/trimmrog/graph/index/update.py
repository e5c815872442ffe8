"""One update of the index, in three steps that each leave the next its work in `todo`.

1. Changed files become facts, and the files whose answers read what changed are marked.
2. Those files are resolved, and the files at the far ends of changed links are marked.
3. What spans many files, dispatch and reach, is settled.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from msgspec.msgpack import encode

from trimmrog.graph import languages
from trimmrog.graph.facts import Scope
from trimmrog.graph.index import Progress, Update, recording
from trimmrog.graph.index.database import MissingFacts, size_cache, transaction
from trimmrog.graph.index.dispatch import dispatching_files
from trimmrog.graph.index.parsing import SCOPES, Connections, Parse, Parsed, facts_key
from trimmrog.graph.index.resolving import Link, unlinked
from trimmrog.graph.index.scan import Row, Scan
from trimmrog.graph.queries.impact import reachable
from trimmrog.graph.resolve.reads import changed_reads, read_key
from trimmrog.repo.sources import Source
from trimmrog.system.workers import heavy_work, spread

if TYPE_CHECKING:
    from trimmrog.graph.index import Index

T = TypeVar("T")

FILES_PER_COMMIT = 256
"""How much work an interrupted update can lose."""
SPARE_FACTS = 2000
"""Versions of files that stay cached though no index uses them, for going back to a branch."""
PRUNE_EVERY_FACTS = 200
MAX_KEPT_SCOPES = 400
"""Files whose decoded scopes a long-lived index keeps for its next update."""
MAX_EDIT_FILES = 50
"""More files than this change at once by a checkout, which breaks no caller."""


def run(index: Index, source: Source, found: Scan, progress: Progress) -> Update:
    connections = Connections((index.path, index.db), (index.cache_path, index.cache))
    removed = [path for path in found.removed if languages.language_name(path)]
    size_cache(index.db, building=len(found.changed) > MAX_EDIT_FILES)
    size_cache(index.cache, building=False)
    with heavy_work():
        parsed = _parse(index, Parse(source, index.cache_path, connections), found, progress)
        with transaction(index.db):
            _admit(index, found, parsed)
        listing = index.listing()
        pending = sorted(listing.paths.keys() & index.todo("resolve"))
        link = Link(source, listing, (index.cache_path, index.path), connections, index.scopes)
        results = spread(link, pending, unlinked, meanwhile=index.checkpoint)
        for batch in _batches(results, "Resolving", len(pending), progress):
            with transaction(index.db):
                recording.record(index, batch)
        with transaction(index.db):
            _settle(index)
    size_cache(index.db, building=False)
    if len(index.scopes) > MAX_KEPT_SCOPES:
        index.scopes.clear()
    _prune(index, len(parsed))
    return Update(sorted(parsed), removed, pending)


def _batches(results: Iterator[T], stage: str, total: int, progress: Progress) -> Iterator[list[T]]:
    done = 0
    while batch := list(islice(results, min(FILES_PER_COMMIT, total // 20 + 16))):
        yield batch
        done += len(batch)
        progress(stage, done, total)


def _parse(index: Index, parse: Parse, found: Scan, progress: Progress) -> dict[str, Parsed]:
    items = [
        (path, row.content)
        for path, row in sorted(found.changed.items())
        if not row.skipped and languages.language_name(path)
    ]
    for name in {languages.language_name(path) for path, _ in items}:
        languages.load(name)  # Once, and not in each worker.
    parsed = {}
    results = spread(parse, items, lambda item: Parsed(*item, "unparsed"))
    for batch in _batches(results, "Parsing", len(items), progress):
        rows = [(facts_key(p.path, p.content), *p.fresh, p.outline) for p in batch if p.fresh]
        with transaction(index.cache):
            index.cache.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)", rows)
        parsed.update({result.path: result._replace(fresh=None) for result in batch})
    return parsed


def _admit(index: Index, found: Scan, parsed: Mapping[str, Parsed]) -> None:
    """Store the changed files, and mark every file that has to be resolved."""
    rows = index.rows
    listing = index.listing()
    before = listing.paths
    changes: dict[str, Row | None] = dict.fromkeys(found.removed)
    for path, row in found.changed.items():
        if result := parsed.get(path):
            # A file that was saved again since the scan must be looked at again.
            is_same = bool(result.content) and row.content in ("", result.content)
            row = Row(row.stamp if is_same else "", result.content, result.skipped)
        changes[path] = row
    changed: set[int] = set()
    skips = any(r and r.skipped for path, new in changes.items() for r in (new, rows.get(path)))
    gaps = index.graph.gaps() if skips else None
    if len(changes) <= MAX_EDIT_FILES:
        recording.record_breakages(index, changes, parsed)
    for path, new in changes.items():
        if before:
            changed |= _changed_reads(index, path, rows.get(path), new)
        keys = recording.replace_file(index, path, new, parsed.get(path), path in before)
        if before:
            changed.update(read_key("published", key) for key in keys)
    read = {path: new.content for path, new in changes.items() if new and not new.skipped}
    differing = [path for path in changes if (path in read) != (path in before)]
    sources = [path for path in read if languages.language_name(path)]
    for task in ("resolve", "calls", "deps", "impact"):
        index.add_todo(task, sources)
    index.add_todo("settle", [""])
    if differing:
        after = index.listing(anew=True)
        changed |= listing.changed_reads(after, differing) if before else set()
    else:
        before.update(read)
    if before:
        index.add_todo("resolve", index.readers.of(changed))
    index.graph.forget(changes, edges=bool(differing))
    index.graph.forget_files(None if differing else read)
    if skips:
        index.graph.forget_skipped()
        if index.graph.gaps() != gaps:  # Shards carry a note about that.
            for task in ("calls", "deps", "impact"):
                index.add_todo(task, index.graph.files)


def _changed_reads(index: Index, path: str, old: Row | None, new: Row | None) -> set[int]:
    if not languages.language_name(path):
        return {read_key("text", path)}
    if old is None or old.skipped:  # Whoever could reach it has asked whether it exists.
        return set()
    index.scopes.pop(facts_key(path, old.content), None)
    return changed_reads(path, _scopes(index, path, old), _scopes(index, path, new))


def _scopes(index: Index, path: str, row: Row | None) -> Mapping[str, Scope]:
    if row is None or row.skipped:
        return {}
    query = "SELECT scopes FROM facts WHERE key = ?"
    found = index.cache.execute(query, (facts_key(path, row.content),)).fetchone()
    if found is None:
        raise MissingFacts(path)
    return SCOPES.decode(found[0])


def _settle(index: Index) -> None:
    graph = index.graph
    reached = index.todo("reached")
    rewired = False
    for path in sorted(graph.files.keys() & index.todo("dispatch")):
        # Only calls in its own file reach a test's subclasses.
        dispatchers = encode([] if graph.files[path].test else dispatching_files(graph, path))
        query = "UPDATE edges SET dispatchers = ?1 WHERE path = ?2 AND dispatchers != ?1"
        if index.db.execute(query, (dispatchers, path)).rowcount:
            reached.add(path)
            rewired = True
    graph.forget((), edges=rewired)
    if reached and not index.todo("first"):
        index.add_todo("impact", _downstream(reached, graph.dependencies(), graph.dispatchers()))
    done = "'first', 'resolve', 'dispatch', 'reached', 'settle'"
    index.db.execute(f"DELETE FROM todo WHERE task IN ({done})")


def _downstream(
    starts: Iterable[str],
    dependencies: Mapping[str, Iterable[str]],
    dispatchers: Mapping[str, Iterable[str]],
) -> set[str]:
    """The files that these reach: all whose impact can change with an edge into them."""
    dispatched: dict[str, list[str]] = {}
    for target, sources in dispatchers.items():
        for source in sources:
            dispatched.setdefault(source, []).append(target)
    return reachable(starts, dependencies, dispatched)


def _prune(index: Index, added: int) -> None:
    """Drop the oldest cached facts that no index of this folder uses."""
    (newest,) = index.cache.execute("SELECT coalesce(max(rowid), 0) FROM facts").fetchone()
    if newest // PRUNE_EVERY_FACTS == (newest - added) // PRUNE_EVERY_FACTS:
        return
    (count,) = index.cache.execute("SELECT count(*) FROM facts").fetchone()
    if count <= 2 * (len(index.rows) + SPARE_FACTS):
        return
    used = {facts_key(path, row.content) for path, row in index.rows.items()}
    for other in index.path.parent.glob("*.db"):
        if other not in (index.path, index.cache_path):
            used.update(facts_key(*row) for row in recording.contents_of(other))
    keys = index.cache.execute("SELECT key FROM facts ORDER BY rowid").fetchall()
    unused = [row for row in keys if row[0] not in used]
    with transaction(index.cache):
        index.cache.executemany("DELETE FROM facts WHERE key = ?", unused[:-SPARE_FACTS])
