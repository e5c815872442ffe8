"""One update of the index, in five steps that each leave the next its work in `todo`.

1. Changed files become facts, and the files whose answers read what changed are marked.
2. Those files are resolved, and the files at the far ends of changed edges are marked.
3. Values are followed through the claims, for the files whose open sites may lead elsewhere now.
4. The frameworks in use read the files that may be theirs, and their claims are joined.
5. What spans many files, dispatch and reach, is settled.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, nullcontext, suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from msgspec.msgpack import encode

from trimmrog.graph import languages
from trimmrog.graph.index import recording
from trimmrog.graph.index.database import FAULTS, Database, checkpoint
from trimmrog.graph.index.dispatch import dispatching_files
from trimmrog.graph.index.fact_cache import FactCache, Version
from trimmrog.graph.index.framing import Frame, Framed, together
from trimmrog.graph.index.graph import reachable
from trimmrog.graph.index.moves import Positions, same_but_for_lines
from trimmrog.graph.index.parsing import Parse, Parsed
from trimmrog.graph.index.resolving import Followed, Resolve, followed, no_answers
from trimmrog.graph.index.scan import Scan
from trimmrog.graph.index.schema import SHARD_TASKS, Row, Table, Task
from trimmrog.graph.index.tables import Tables
from trimmrog.graph.model import Progress, Update
from trimmrog.graph.resolve.reads import changed_reads, read_key
from trimmrog.graph.resolve.workspace import Listing
from trimmrog.repo.sources import Source
from trimmrog.system.workers import heavy_work, spread

T = TypeVar("T")

FILES_PER_COMMIT = 256
"""How much work an interrupted update can lose."""
MAX_KEPT_SCOPES = 400
"""Files whose decoded scopes a long-lived index keeps for its next update."""
MAX_EDIT_FILES = 50
"""More files than this change at once by a checkout or a first build."""


def run(tables: Tables, cache: Database, source: Source, found: Scan, progress: Progress) -> Update:
    db, facts = tables.db, FactCache(cache)
    db.size_cache(building=len(found.changed) > MAX_EDIT_FILES)
    cache.size_cache(building=False)
    removed = [p for p in found.removed if languages.language_name(p + tables.rows[p].suffix)]
    with heavy_work():
        parsed = _parse(facts, source, found, progress)
        tables.edited = positions = _positions(tables, parsed.keys())
        moved = _only_moved(tables, facts, found, parsed)
        filling = nullcontext() if tables.rows else db.without_index("published_by_key")
        with db.transaction(), filling:
            listing = tables.listing = _admit(tables, facts, found, parsed)
            if moved:
                recording.record_move(tables, *moved)
        read = sorted(parsed)
        del parsed  # Or each worker would have a copy.
        pending = sorted(listing.paths.keys() & tables.todo(Task.RESOLVE))
        resolve = Resolve(source, listing, facts, tables.graph, tables.scopes)
        results = spread(resolve, pending, no_answers, meanwhile=partial(checkpoint, db, cache))
        for batch in _batches(results, "Resolving", len(pending), progress):
            with db.transaction():
                recording.record(tables, batch)
        _follow_and_frame(tables, resolve, Frame(resolve, listing, facts, tables.graph), progress)
        with db.transaction():
            topics = sorted(tables.todo(Task.JOIN))
            recording.record(tables, [together(tables.graph, topic) for topic in topics])
        with db.transaction():
            _settle(tables)
    db.size_cache(building=False)
    if len(tables.scopes) > MAX_KEPT_SCOPES:
        tables.scopes.clear()
    facts.prune(len(read), len(tables.rows), partial(_versions_in_use, cache))
    moves = {path: lines for path, each in positions.items() if (lines := each.moves()) is not None}
    return Update(read, removed, pending, moves if len(moves) == len(positions) else {})


def _positions(tables: Tables, paths: Collection[str]) -> dict[str, Positions]:
    """None where shards are still behind an earlier move, since those show other lines."""
    if len(paths) > MAX_EDIT_FILES or tables.todo(Task.LINES):
        return {}
    return {path: Positions(tables.graph, path) for path in paths if path in tables.rows}


def _only_moved(
    tables: Tables, facts: FactCache, found: Scan, parsed: Mapping[str, Parsed]
) -> tuple[str, Mapping[int, int]] | None:
    """A file and where its lines went, if nothing else has happened since all were resolved."""
    if len(found.changed) != 1 or found.removed or not parsed or tables.todo(Task.RESOLVE):
        return None
    (new,) = parsed.values()
    path, old = new.path, tables.rows.get(new.path)
    if not old or old.skipped or new.skipped or old.suffix != found.changed[path].suffix:
        return None
    lines = same_but_for_lines(facts, (path, old.content), (path, new.content))
    if lines is None or tables.reads.files_that_read({read_key("text", path)}):
        return None
    return path, lines


class _Turn(NamedTuple):
    """What is due for one file, once all are resolved."""

    path: str
    is_unfollowed: bool
    is_unframed: bool
    was_framed: bool


def _follow_and_frame(tables: Tables, resolve: Resolve, frame: Frame, progress: Progress) -> None:
    """Neither step rests on the other, so they share one pass, and all that it has loaded."""
    files, unfollowed = tables.graph.files.keys(), tables.todo(Task.FOLLOW)
    unframed = files if tables.todo(Task.FIRST_BUILD) else tables.todo(Task.FRAME)
    framed = {path for path in unframed if tables.get(Table.FRAMED_READS, "1", path=path)}
    turns = [
        _Turn(path, path in unfollowed, path in unframed, path in framed)
        for path in sorted(files & {*unfollowed, *unframed})
    ]
    results = spread(partial(_take_turn, resolve, frame), turns, _lose_turn)
    for batch in _batches(results, "Following", len(turns), progress):
        with tables.db.transaction():
            recording.record(tables, chain.from_iterable(batch))


def _take_turn(resolve: Resolve, frame: Frame, turn: _Turn) -> list[Followed | Framed]:
    found: list[Followed | Framed] = [resolve.follow(turn.path)] if turn.is_unfollowed else []
    if turn.is_unframed and frame.is_worth_reading(turn.path):
        found.append(frame(turn.path))
    elif turn.is_unframed and turn.was_framed:
        found.append(Framed(turn.path))
    return found


def _lose_turn(turn: _Turn) -> list[Followed | Framed]:
    found: list[Followed | Framed] = [followed(turn.path)] if turn.is_unfollowed else []
    return [*found, Framed(turn.path)] if turn.is_unframed else found


def _batches(results: Iterator[T], stage: str, total: int, progress: Progress) -> Iterator[list[T]]:
    done = 0
    while batch := list(islice(results, min(FILES_PER_COMMIT, total // 20 + 16))):
        yield batch
        done += len(batch)
        progress(stage, done, total)


def _parse(facts: FactCache, source: Source, found: Scan, progress: Progress) -> dict[str, Parsed]:
    names = {
        path: languages.language_name(path + row.suffix)
        for path, row in sorted(found.changed.items())
        if not row.skipped
    }
    items = [(path, found.changed[path].content) for path, name in names.items() if name]
    for name in filter(None, {*names.values()}):
        languages.load(name)  # Once, and not in each worker.
    parsed = {}
    parse = Parse(source, facts, _suffixes(found.changed))
    results = spread(parse, items, lambda item: Parsed(*item, "unparsed"))
    for batch in _batches(results, "Parsing", len(items), progress):
        facts.add(((p.path, p.content), *p.fresh, p.outline) for p in batch if p.fresh)
        parsed.update({result.path: result._replace(fresh=None) for result in batch})
    return parsed


def _admit(tables: Tables, facts: FactCache, found: Scan, parsed: Mapping[str, Parsed]) -> Listing:
    """Store the changed files, mark every file that has to be resolved, and list those read."""
    rows, graph = tables.rows, tables.graph
    listing = tables.listing or _listing(rows)
    before = listing.paths
    changes: dict[str, Row | None] = dict.fromkeys(found.removed)
    for path, row in found.changed.items():
        if result := parsed.get(path):
            # A file that was saved again since the scan must be looked at again.
            is_same = bool(result.content) and row.content in ("", result.content)
            row = Row(row.stamp if is_same else "", result.content, result.skipped, row.suffix)
        changes[path] = row
    changed: set[int] = set()
    gaps = graph.gaps()
    for path, new in changes.items():
        if before:
            changed |= _changed_reads(tables, facts, path, new)
        keys = recording.replace_file(tables, path, new, parsed.get(path), path in before)
        if before:
            changed.update(read_key("published", key) for key in keys)
    read = {path: new.content for path, new in changes.items() if new and not new.skipped}
    tables.add_todo(read.keys() & parsed.keys(), Task.RESOLVE, Task.FRAME, *SHARD_TASKS)
    tables.add_todo([""], Task.SETTLE)
    if graph.gaps() != gaps:  # Shards carry a note about that.
        tables.add_todo(graph.files, *SHARD_TASKS)
    # A script that has changed its language is as good as another file.
    if differing := [
        path
        for path in changes
        if (path in read) != (path in before)
        or (path in read and path + rows[path].suffix != listing.read_as(path))
    ]:
        tables.add_todo(read.keys() & parsed.keys() & {*differing}, Task.FOLLOW)
        earlier, listing = listing, _listing(rows)
        changed |= earlier.changed_reads(listing, differing) if before else set()
    else:
        before.update(read)
    if before:
        tables.add_todo(tables.reads.files_that_read(changed), Task.RESOLVE)
        tables.add_todo(tables.followed_reads.files_that_read(changed), Task.FOLLOW)
        tables.add_todo(tables.framed_reads.files_that_read(changed), Task.FRAME)
    return listing


def _listing(rows: Mapping[str, Row]) -> Listing:
    contents = {path: row.content for path, row in rows.items() if not row.skipped}
    return Listing(contents, _suffixes(rows))


def _suffixes(rows: Mapping[str, Row]) -> dict[str, str]:
    return {path: row.suffix for path, row in rows.items() if row.suffix}


def _changed_reads(tables: Tables, facts: FactCache, path: str, new: Row | None) -> set[int]:
    old = tables.rows.get(path)
    if old is None or old.skipped:  # Whoever could reach it has asked whether it exists.
        return set()
    as_text = {read_key("text", path)}  # A source file can be a manifest too, as `setup.py` is.
    if not languages.language_name(path + old.suffix):
        return as_text
    tables.scopes.pop((path, old.content), None)
    after = facts.scopes((path, new.content)) if new and not new.skipped else {}
    return as_text | changed_reads(path, facts.scopes((path, old.content)), after)


def _settle(tables: Tables) -> None:
    graph, reached = tables.graph, tables.todo(Task.REACHED)
    for path in sorted(graph.files.keys() & tables.todo(Task.DISPATCH)):
        # Only calls in its own file reach a test's subclasses.
        dispatchers = encode([] if graph.files[path].test else dispatching_files(graph, path))
        if tables.change(Table.DEPENDENCIES, path, "dispatchers", dispatchers):
            reached.add(path)
    if reached and not tables.todo(Task.FIRST_BUILD):
        tables.add_todo(reachable(reached, graph.dependencies(), graph.dispatched()), Task.IMPACT)
    tables.finish(Task.RESOLVE, Task.FOLLOW, Task.FRAME, Task.DISPATCH, Task.REACHED)
    tables.finish(Task.FIRST_BUILD, Task.SETTLE)


def _versions_in_use(cache: Database) -> set[Version]:
    found: set[Version] = set()
    for path in {*cache.path.parent.glob("*.db")} - {cache.path}:
        with suppress(*FAULTS), closing(Database(path)) as db:
            found.update(Tables(db).get(Table.FILES, "path, content"))
    return found
