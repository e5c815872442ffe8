"""Writing files and their answers into the index, and marking whatever shows them as stale."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import convert
from msgspec.msgpack import decode, encode
from msgspec.structs import replace

from trimmrog.graph import languages
from trimmrog.graph.frameworks.joins import JOINS
from trimmrog.graph.frameworks.reading.places import users_key
from trimmrog.graph.index.framing import Framed, Together
from trimmrog.graph.index.graph import EDGES, OUTLINE, PATHS
from trimmrog.graph.index.moves import only_moved
from trimmrog.graph.index.parsing import PUBLISHED, Parsed
from trimmrog.graph.index.resolving import OPEN, Followed, Resolved, followed, no_answers
from trimmrog.graph.index.schema import Row, Step, Table, Task
from trimmrog.graph.index.tables import Tables
from trimmrog.graph.model import OVERRIDES, Import, Outline, Unresolved, is_data_key
from trimmrog.graph.resolve.edges import at_lines, moved_lines
from trimmrog.graph.resolve.reads import read_key

_NOTHING = encode([])
_OF_ONE_FILE = (
    *(Table.OUTLINES, Table.ANSWERS, Table.READS, Table.OPEN),
    *(Table.FOLLOWED_READS, Table.FRAMED_READS, Table.DEPENDENCIES),
)


def replace_file(
    tables: Tables, path: str, row: Row | None, parsed: Parsed | None, was_read: bool
) -> set[str]:
    """Store, or with no row remove, a file. Returns the keys that now lead elsewhere."""
    read_as = path + (row.suffix if row else "")
    name = languages.language_name(read_as)
    was_code = was_read and languages.language_name(path + tables.rows[path].suffix)
    is_read = row is not None and not row.skipped
    if row is None:
        tables.delete(Table.FILES, path=path)
        del tables.rows[path]
    elif was_read and is_read and row.suffix == tables.rows[path].suffix:
        tables.revise(path, row, parsed is not None and parsed.partial)
        tables.rows[path] = row
    else:
        language = languages.load(name) if name and is_read else None
        about = (languages.family_of(read_as), language.is_test(path)) if language else ("", False)
        state = row.skipped, parsed is not None and parsed.partial, row.suffix
        tables.put(Table.FILES, (path, row.stamp, row.content, name, *about, *state))
        tables.rows[path] = row
    if not name and not was_code:
        return set()
    if was_read:
        outline = OUTLINE.decode(parsed.outline) if parsed and is_read else Outline()
        _mark_moved(tables, path, outline)
    if parsed and is_read:
        tables.put(Table.OUTLINES, (path, parsed.outline))
    elif was_read:
        recorder = _Recorder(tables)
        recorder.remove(path)
        recorder.finish()
        for table in _OF_ONE_FILE:
            tables.delete(table, path=path)
        tables.add_todo([path], Task.REMOVED)
    old = set(tables.get(Table.PUBLISHED, "key, scope", path=path)) if was_read else set()
    new = PUBLISHED.decode(parsed.published) if parsed else set()
    for key, scope in old - new:
        tables.delete(Table.PUBLISHED, key=key, path=path, scope=scope)
    tables.put(Table.PUBLISHED, *[(key, path, scope) for key, scope in new - old])
    return {key for key, _ in old ^ new}


def _mark_moved(tables: Tables, path: str, outline: Outline) -> None:
    """A shard gives the line of each callee, and so changes when a callee moves."""
    after = {symbol.key: (symbol.line, symbol.kind) for symbol in outline.symbols}
    before = tables.graph.symbols(path)
    moved = {key for key, symbol in before.items() if after.get(key) != (symbol.line, symbol.kind)}
    if moved:
        kept = {key for key in moved & after.keys() if after[key][1] == before[key].kind}
        incoming = tables.graph.incoming(path).items()
        used = {source: moved.intersection([k.target for k in edges]) for source, edges in incoming}
        shifted = {p for p, keys in used.items() if keys and keys <= kept and path in tables.edited}
        tables.add_todo(shifted, Task.LINES)
        tables.add_todo([p for p, keys in used.items() if keys and p not in shifted], Task.CALLS)


def record(tables: Tables, results: Iterable[Resolved | Followed | Framed | Together]) -> None:
    """Store files' answers."""
    recorder = _Recorder(tables)
    for result in results:
        if isinstance(result, Resolved):
            recorder.add(result)
        elif isinstance(result, Followed):
            recorder.add_followed(result)
        elif isinstance(result, Framed):
            recorder.add_framed(result)
        else:
            recorder.add_joined(result)
    recorder.finish()


def record_move(tables: Tables, path: str, lines: Mapping[int, int]) -> None:
    """In place of resolving a file, give its answers other lines."""
    recorder = _Recorder(tables)
    recorder.move(path, lines)
    recorder.finish()


class _Recorder:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._get: Callable[..., list[Any]] = tables.get
        self._is_first = bool(tables.todo(Task.FIRST_BUILD))
        self._todo: dict[Task, set[str]] = defaultdict(set)
        self._called: dict[str, set[str]] = defaultdict(set)
        """By file, the symbols whose callers changed."""
        self._shifted: dict[str, set[str]] = defaultdict(set)
        """Likewise, those whose callers have only moved."""
        self._claimed: set[str] = set()
        """The keys whose claims changed."""
        self._used: set[int] = set()
        """The reads of the users of symbols that have changed."""
        self._frameworks = tables.graph.frameworks()

    def add(self, result: Resolved) -> None:
        tables, path = self._tables, result.path
        earlier = tables.get(Table.ANSWERS, "*", path=path)
        # A file with no answers yet has no other rows, so a first build need not look for them.
        self._get = tables.get if earlier else lambda *_, **__: []
        self._edges(path, result.edges, Step.RESOLVED)
        self._signs(path, result.frameworks)
        self._claims(path, result.claims)
        self._entries(path, result.entries)
        self._open(path, result.open)
        self._namesakes(path, result.namesakes)
        self._dependencies(path, result.dependencies, result.imported)
        if earlier != [row := (path, *result.answers)]:
            tables.put(Table.ANSWERS, row)
            self._todo[Task.CALLS].add(path)
            self._todo[Task.DEPS].add(path)
        tables.reads.note(path, result.reads)
        tables.delete(Table.TODO, task=Task.RESOLVE, path=path)

    def move(self, path: str, lines: Mapping[int, int]) -> None:
        def moved(records: Iterable[Any]) -> list[Any]:
            return [replace(each, line=lines[each.line]) for each in records]

        tables, graph = self._tables, self._tables.graph
        stored = tables.get(Table.EDGES, "target, edges", source=path, step=Step.RESOLVED)
        edges = {target: encode(moved(EDGES.decode(blob))) for target, blob in stored}
        self._edges(path, edges, Step.RESOLVED)
        sites = OPEN.decode(graph.open_sites(path) or _NOTHING)
        self._open(path, encode([replace(each, site=moved([each.site])[0]) for each in sites]))
        for column, kind in (
            ("imports", Import),
            ("unresolved", Unresolved),
            ("untyped", Unresolved),
        ):
            ((blob,),) = tables.get(Table.ANSWERS, column, path=path)
            found = [convert(each, kind) for each in decode(blob)]
            tables.change(Table.ANSWERS, path, column, encode(moved(found)))
        tables.delete(Table.TODO, task=Task.RESOLVE, path=path)

    def add_followed(self, result: Followed) -> None:
        tables, path = self._tables, result.path
        self._get = tables.get
        self._later_edges(path, result.edges, Step.FOLLOWED)
        tables.followed_reads.note(path, result.reads)
        tables.delete(Table.TODO, task=Task.FOLLOW, path=path)

    def add_framed(self, result: Framed) -> None:
        tables, path = self._tables, result.path
        self._get = tables.get
        self._later_edges(path, result.edges, Step.FRAMED)
        old = dict(tables.get(Table.FINDINGS, "topic, claims", path=path))
        if old != result.claims:
            tables.delete(Table.FINDINGS, path=path)
            tables.put(Table.FINDINGS, *[(t, path, blob) for t, blob in result.claims.items()])
            self._todo[Task.JOIN].update(t for t in JOINS if old.get(t) != result.claims.get(t))
        tables.framed_reads.note(path, result.reads)
        tables.delete(Table.TODO, task=Task.FRAME, path=path)

    def add_joined(self, result: Together) -> None:
        tables, step = self._tables, Step[result.topic.upper()]
        for path in sorted(tables.graph.joined_sources(step) | result.edges.keys()):
            self._later_edges(path, result.edges.get(path, {}), step)
        self._entries(f"<{result.topic}>", result.entries)
        tables.put(Table.JOINED, (result.topic, result.listed))
        tables.delete(Table.TODO, task=Task.JOIN, path=result.topic)

    def remove(self, path: str) -> None:
        self.add(no_answers(path))
        self.add_followed(followed(path))
        self.add_framed(Framed(path))
        for topic in JOINS:
            if self._later_edges(path, {}, Step[topic.upper()]):
                self._todo[Task.JOIN].add(topic)

    def finish(self) -> None:
        todo = self._todo
        todo[Task.FRAME].update(self._tables.framed_reads.files_that_read(self._used))
        if not self._is_first and self._tables.graph.frameworks() != self._frameworks:
            todo[Task.FRAME].update(self._tables.graph.files)
        changed = {read_key("claims", key) for key in self._claimed}
        todo[Task.FOLLOW].update(self._tables.followed_reads.files_that_read(changed))
        for task, symbols in ((Task.DISPATCH, self._called), (Task.LINES, self._shifted)):
            for path, keys in symbols.items():
                heirs = self._tables.graph.heirs(path) if keys else {}
                todo[task].update(p for key in keys for p, _ in heirs.get((OVERRIDES, key), ()))
        todo[Task.CALLS] |= todo[Task.DISPATCH]
        for task in [Task.DISPATCH, Task.FOLLOW, Task.JOIN] if self._is_first else todo:
            self._tables.add_todo(todo[task], task)

    def _edges(self, path: str, new: Mapping[str, bytes], step: Step) -> bool:
        """Tells whether they may depend on other files than before."""
        old = dict(self._get(Table.EDGES, "target, edges", source=path, step=step))
        differing = [to for to in old.keys() | new.keys() if old.get(to) != new.get(to)]
        if not differing:
            return False
        self._tables.put(Table.EDGES, *[(path, to, step, new[to]) for to in differing if to in new])
        for target in old.keys() - new.keys():
            self._tables.delete(Table.EDGES, source=path, target=target, step=step)
        self._todo[Task.DISPATCH].add(path)
        edited = self._tables.edited
        for target in () if self._is_first else differing:
            before, after = (EDGES.decode(blobs.get(target, _NOTHING)) for blobs in (old, new))
            keys = {edge.target for edge in {*before} ^ {*after}}
            moved = keys.intersection(only_moved(before, after) if path in edited else ())
            self._called[target] |= keys - moved
            self._shifted[target] |= moved
            self._todo[Task.LINES if moved and moved == keys else Task.CALLS].add(target)
            if step is Step.RESOLVED:
                self._used.update(users_key(target, key) for key in keys)
        return step is Step.ENTRIES or old.keys() != new.keys()  # A link is no dependency.

    def _later_edges(self, path: str, new: Mapping[str, bytes], step: Step) -> bool:
        if differs := self._edges(path, new, step):
            after = encode(self._tables.graph.later_targets(path))
            ((before,),) = self._tables.get(Table.DEPENDENCIES, "later", path=path) or [(_NOTHING,)]
            self._tables.change(Table.DEPENDENCIES, path, "later", after)
            self._todo[Task.REACHED] |= _differing(before, after)
        return differs

    def _signs(self, path: str, new: list[str]) -> None:
        if sorted(self._get(Table.SIGNS, "framework", path=path)) != [(name,) for name in new]:
            self._tables.delete(Table.SIGNS, path=path)
            self._tables.put(Table.SIGNS, *[(name, path) for name in new])

    def _open(self, path: str, new: bytes) -> None:
        """Sites that have only moved lead where they did, unless one of their reads has changed."""
        ((old,),) = self._get(Table.OPEN, "sites", path=path) or [(_NOTHING,)]
        if old == new:
            return
        self._tables.put(Table.OPEN, (path, new))
        lines = None if old == _NOTHING else moved_lines(OPEN.decode(old), OPEN.decode(new))
        if lines is None:
            self._todo[Task.FOLLOW].add(path)
            return
        stored = self._get(Table.EDGES, "target, edges", source=path, step=Step.FOLLOWED)
        moved = {target: encode(at_lines(EDGES.decode(blob), lines)) for target, blob in stored}
        self._edges(path, moved, Step.FOLLOWED)

    def _claims(self, path: str, new: Mapping[str, tuple[int, bytes]]) -> None:
        old = dict(self._get(Table.CLAIMS, "key, claims", path=path))
        rows = [(key, path, *made) for key, made in new.items() if old.get(key) != made[1]]
        self._tables.put(Table.CLAIMS, *rows)
        for key in old.keys() - new.keys():
            self._tables.delete(Table.CLAIMS, key=key, path=path)
        self._claimed.update(old.keys() - new.keys(), [row[0] for row in rows])

    def _entries(self, path: str, new: Mapping[str, bytes]) -> None:
        old = dict(self._get(Table.ENTRIES, "target, entries", source=path))
        if old != new:
            for target in old.keys() - new.keys():
                self._tables.delete(Table.ENTRIES, source=path, target=target)
            self._tables.put(Table.ENTRIES, *[(path, *row) for row in new.items() - old.items()])
            differing = {target for target, _ in old.items() ^ new.items()}
            self._todo[Task.CALLS] |= differing
            self._todo[Task.IMPACT] |= differing

    def _namesakes(self, path: str, new: Mapping[str, int]) -> None:
        old = dict(self._get(Table.UNRESOLVED, "key, count", path=path))
        if old == new:
            return
        if old:
            self._tables.delete(Table.UNRESOLVED, path=path)
        self._tables.put(Table.UNRESOLVED, *[(key, path, count) for key, count in new.items()])
        for key in () if self._is_first else {key for key, _ in old.items() ^ new.items()}:
            if is_data_key(key):  # No shard shows those.
                continue
            definers = [definer for definer, _ in self._tables.graph.published(key)]
            self._todo[Task.CALLS].update(definers)
            self._todo[Task.IMPACT].update(definers)

    def _dependencies(self, path: str, *new: bytes) -> None:
        stored = self._get(Table.DEPENDENCIES, "*", path=path)
        _, *old, later, dispatchers = stored[0] if stored else [_NOTHING] * 5
        if stored and old == [*new]:
            return
        self._tables.put(Table.DEPENDENCIES, (path, *new, later, dispatchers))
        if not self._is_first:
            for task, before, after in zip((Task.REACHED, Task.DEPS), old, new, strict=True):
                self._todo[task] |= _differing(before, after)


def _differing(before: bytes, after: bytes) -> set[str]:
    return {*PATHS.decode(before)} ^ {*PATHS.decode(after)}
