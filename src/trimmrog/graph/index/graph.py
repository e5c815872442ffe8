"""Reading the graph. Everything is loaded on demand, so a small question costs little."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from msgspec.msgpack import Decoder, decode
from msgspec.structs import replace

from trimmrog.graph import frameworks
from trimmrog.graph.application import Entry, Model, Place, Service
from trimmrog.graph.frameworks.claims import Option, Setting
from trimmrog.graph.index.database import Database
from trimmrog.graph.index.read_search import ReadSearch
from trimmrog.graph.index.schema import HAS_INHERITANCE, NO_CODE, Step, Table
from trimmrog.graph.languages import LANGUAGES, family_of, is_entry_file, is_manifest, traits_of
from trimmrog.graph.model import (
    DATA_MARK,
    OVERRIDES,
    Edge,
    EdgeKind,
    Import,
    Outline,
    Record,
    SkipReason,
    Symbol,
    Unresolved,
    data_key,
    definition_key,
    is_data_key,
)

if TYPE_CHECKING:
    from trimmrog.graph.facts import Scope

T = TypeVar("T")
Read = TypeVar("Read", bound=Callable[..., object])

_NOT_OWN_CODE = ("excluded", "vendored", "minified", "symlink")
_READS = Table.READS, Table.FOLLOWED_READS, Table.FRAMED_READS
_KEPT_FROM_US = ("unreadable", "sparse")

EDGES = Decoder(list[Edge])
OUTLINE = Decoder(Outline)
PATHS = Decoder(tuple[str, ...])
_IMPORTS = Decoder(list[Import])
_ENTRIES = Decoder(list[Entry])
_UNRESOLVED = Decoder(list[Unresolved])


def _kept(
    table: Table, scope: Literal["table", "file", "last"] = "table"
) -> Callable[[Read], Read]:
    """Keep a method's answers until the table that they come from is written.

    With the scope "file", only a write about the method's first argument counts. With "last", one
    answer is kept.
    """

    def keep(read: Read) -> Read:
        @wraps(read)
        def method(graph: Graph, *args: Any) -> object:
            known = graph._loaded[table][args[0] if scope == "file" else None][read]
            if args not in known:
                if scope == "last":
                    known.clear()
                known[args] = read(graph, *args)
            return known[args]

        return cast(Read, method)

    return keep


class File(Record, frozen=True):
    """A source file of the graph."""

    language: str
    family: str
    """Languages of one family, such as TypeScript and JavaScript, can call each other."""
    test: bool
    content: str
    """The git blob id of the bytes that were indexed."""


class Caller(Record, frozen=True):
    """A call of, or a reference to, some symbol."""

    path: str
    edge: Edge
    via: tuple[str, str] | None = None
    """The file and key of the interface or base method that the call names, if not the symbol."""


def reachable(starts: Iterable[T], *edges: Mapping[T, Iterable[T]]) -> set[T]:
    """These files, and all that any of the kinds of edge lead to from them."""
    found = set(starts)
    frontier = found
    while frontier:
        steps = [step for kind in edges for step in map(kind.get, frontier) if step]
        frontier = set(chain.from_iterable(steps)) - found
        found |= frontier
    return found


def _by_file(rows: Iterable[tuple[str, bytes]]) -> dict[str, list[Edge]]:
    found: dict[str, list[Edge]] = {}
    for path, blob in rows:
        edges = EDGES.decode(blob)
        found[path] = (
            sorted(found[path] + edges, key=attrgetter("line")) if path in found else edges
        )
    return found


class Graph:
    """The definitions, imports, calls and inheritance of one repository.

    Lists and mappings that come from here are shared, and must not be changed.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._loaded: dict[Table, dict[object, dict[object, dict[object, object]]]] = {
            table: defaultdict(lambda: defaultdict(dict)) for table in Table
        }
        """By table, file (or None), method and arguments."""
        self.reads = {table: ReadSearch(db, table) for table in _READS}
        self.scopes: dict[tuple[str, str], dict[str, Scope]] = {}
        """The decoded facts of versions. As `reads`, for whoever resolves in this package."""

    @property
    def db(self) -> Database:
        """For this package alone."""
        return self._db

    def __reduce__(self) -> tuple[type, tuple[Database]]:
        return Graph, (self._db,)

    def hold_still(self) -> None:
        """For a process that only reads: see one moment from here on, which is also quicker."""
        self._db.hold_still()

    def forget(self, table: Table, files: Iterable[object]) -> None:
        """Drop what was loaded from a table, whose rows about these files have been written."""
        if loaded := self._loaded[table]:
            for file in (None, *files):
                loaded.pop(file, None)

    def revise(self, path: str, content: str) -> None:
        """Note other bytes of a file that is otherwise as it was, rather than load all again."""
        files = cast(dict[str, File], self.files) if self._loaded[Table.FILES] else {}
        if path in files:
            files[path] = replace(files[path], content=content)

    @property
    @_kept(Table.FILES)
    def files(self) -> Mapping[str, File]:
        """Every source file, in the order of their paths."""
        rows = self._db.run(
            "SELECT path, language, family, test, content FROM files"
            " WHERE language != '' AND skipped = '' ORDER BY path"
        )
        return {path: File(name, family, test == 1, id) for path, name, family, test, id in rows}

    @_kept(Table.FILES)
    def skipped(self) -> dict[str, SkipReason]:
        """The source files that were left out, and why. An unreadable manifest counts too."""
        query = "SELECT path, skipped FROM files WHERE skipped NOT IN ('', ?) ORDER BY path"
        return dict(self._db.run(query, NO_CODE))

    @_kept(Table.FILES)
    def templates(self) -> frozenset[str]:
        return frozenset(
            p for p, file in self.files.items() if LANGUAGES[file.language].is_template
        )

    def is_test(self, path: str) -> bool:
        """False too for a file that is not mapped."""
        return path in self.files and self.files[path].test

    def family(self, path: str) -> str:
        """The family whose code a file can call, be it read or not."""
        return family_of(path + self._implied_suffixes().get(path, ""))

    @_kept(Table.FILES)
    def _implied_suffixes(self) -> dict[str, str]:
        return dict(self._db.run("SELECT path, suffix FROM files WHERE suffix != ''"))

    def unread(self, family: str | None = None) -> dict[str, SkipReason]:
        """The project's own files that were left out, and may use the code of a family."""
        return {
            path: reason
            for path, reason in self.skipped().items()
            if reason not in _NOT_OWN_CODE
            and (traits_of(path).is_code or traits_of(path).is_template)
            and (family in (None, self.family(path)) or is_manifest(path))
        }

    @_kept(Table.FILES)
    def gaps(self) -> Mapping[str, bool]:
        """The families that have unread files. True where this checkout keeps some from us."""
        found = ((self.family(path), why in _KEPT_FROM_US) for path, why in self.unread().items())
        return dict(sorted(found))

    def partly_parsed(self) -> list[str]:
        query = "SELECT path FROM files WHERE partial ORDER BY path"
        return [path for (path,) in self._db.run(query)]

    @_kept(Table.OUTLINES, "file")
    def outline(self, path: str) -> Outline:
        blob = self._db.value("SELECT outline FROM outlines WHERE path = ?", path)
        outline = OUTLINE.decode(blob) if blob else Outline()
        if not outline.entry_points and is_entry_file(path):
            return replace(outline, entry_points=("",))
        return outline

    @_kept(Table.OUTLINES, "file")
    def symbols(self, path: str) -> Mapping[str, Symbol]:
        """A file's symbols by key, in source order."""
        return {symbol.key: symbol for symbol in self.outline(path).symbols}

    def line_of(self, place: Place) -> int:
        """Its own, or its symbol's. A file's top level is at line 1."""
        symbol = self.symbols(place.path).get(place.key)
        return place.line or (symbol.line if symbol else 1)

    def files_with(self, word: str) -> list[str]:
        """The files whose path or outline may hold a word, which is given in lower case."""
        wanted = word.encode() if word.isascii() else b""
        rows = self._db.run("SELECT path, outline FROM outlines ORDER BY path")
        return [p for p, blob in rows if wanted in (p.encode() + blob).lower().replace(b"_", b"")]

    def named(self, short_name: str) -> list[tuple[str, Symbol]]:
        """Every symbol whose last name is `short_name`, with its file."""
        found = [
            (path, self.symbols(path)[key])
            for family in {file.family for file in self.files.values()}
            for keyed in (definition_key, data_key)
            for path, key in self.published(keyed(family, short_name))
        ]
        return sorted(dict.fromkeys(found), key=lambda pair: (pair[0], pair[1].line))

    def published(self, key: str) -> list[tuple[str, str]]:
        """The files and scopes that can be found under a key, sorted."""
        query = "SELECT path, scope FROM published WHERE key = ? ORDER BY path, scope"
        return self._db.run(query, key).fetchall()

    def claims(self, key: str, limit: int) -> list[tuple[str, bytes]]:
        """Each file's encoded claims under a key; none if they are more than the limit in all."""
        query = "SELECT path, claims, count FROM claims WHERE key = ? ORDER BY path LIMIT ?"
        rows = self._db.run(query, key, limit + 1).fetchall()
        return [row[:2] for row in rows] if sum(row[2] for row in rows) <= limit else []

    def open_sites(self, path: str) -> bytes | None:
        blob: bytes | None = self._db.value("SELECT sites FROM open WHERE path = ?", path)
        return blob

    def imports(self, path: str) -> list[Import]:
        blob = self._db.value("SELECT imports FROM answers WHERE path = ?", path)
        return _IMPORTS.decode(blob) if blob else []

    @_kept(Table.EDGES, "last")  # A shard asks twice.
    def outgoing(self, path: str) -> dict[str, list[Edge]]:
        """The edges that start in a file, by target file (itself included)."""
        query = "SELECT target, edges FROM edges WHERE source = ? ORDER BY target, step"
        return _by_file(self._db.run(query, path))

    @_kept(Table.EDGES, "file")
    def incoming(self, path: str) -> Mapping[str, list[Edge]]:
        """The edges that end in a file, by source file (itself included)."""
        query = "SELECT source, edges FROM edges WHERE target = ? ORDER BY source, step"
        return _by_file(self._db.run(query, path))

    @_kept(Table.EDGES, "file")
    def heirs(self, path: str) -> Mapping[tuple[EdgeKind, str], list[tuple[str, str]]]:
        """What inherits from or overrides a file's symbols, by the kind of edge and their key."""
        found = defaultdict(list)
        for source, edges in self._inheritance("source", "target", path).items():
            for edge in edges:
                if not edge.kind.is_use:
                    found[edge.kind, edge.target].append((source, edge.source))
        return dict(found)

    def _inheritance(self, far: str, near: str, path: str) -> dict[str, list[Edge]]:
        """A file's edges by their far end, but for the many rows that can hold only uses."""
        query = (
            f"SELECT {far}, edges FROM edges WHERE {near} = ?"
            f" AND ({HAS_INHERITANCE}) ORDER BY {far}, step"
        )
        return _by_file(self._db.run(query, path))

    def edge_stamps(self) -> dict[str, tuple[str, str]]:
        """For each file, texts that change with `outgoing`, and with `incoming` or `callers`.

        No edge is decoded, so it is a quick way to tell what need not be read again.
        """
        from hashlib import sha256

        leaving, arriving = ({path: sha256() for path in self.files} for _ in range(2))
        bases = defaultdict(list)
        query = "SELECT source, target, edges FROM edges ORDER BY source, target, step"
        for source, target, blob in self._db.run(query):
            row = f"{source!a}{target!a}".encode() + blob
            leaving[source].update(row)
            if target in arriving:
                arriving[target].update(row)
                if OVERRIDES.encode() in blob:
                    bases[source].append(target)
        stamps = {}
        for path, own in leaving.items():
            called = [arriving[each].hexdigest() for each in (path, *bases[path])]
            stamps[path] = own.hexdigest(), "".join(called) + own.hexdigest() * bool(bases[path])
        return stamps

    @_kept(Table.EDGES, "file")
    def direct_callers(self, path: str) -> Mapping[str, list[Caller]]:
        """The calls and references that name each symbol of a file, by its key."""
        found = defaultdict(list)
        for source, edges in self.incoming(path).items():
            for edge in edges:
                if edge.kind.is_use:
                    found[edge.target].append(Caller(source, edge))
        return dict(found)

    def callers(self, path: str) -> dict[str, list[Caller]]:
        """As `direct_callers`, plus calls of the interface and base methods that each implements.

        A test's own subclasses and fakes are only reached by such calls from the same file.
        """
        found = {key: list(callers) for key, callers in self.direct_callers(path).items()}
        for key, through in self.dispatched_callers(path):
            found.setdefault(key, []).extend(through)
        return found

    def dispatched_callers(self, path: str) -> Iterator[tuple[str, list[Caller]]]:
        """For each method of a file and each that it overrides, the calls of that one, if any."""
        only = path if self.files[path].test else ""
        for base_path, edge in self._overrides(path):
            if through := self._callers_via(base_path, edge.target, only):
                yield edge.source, through

    @_kept(Table.EDGES, "file")
    def _overrides(self, path: str) -> list[tuple[str, Edge]]:
        found = self._inheritance("target", "source", path).items()
        return [(base, edge) for base, edges in found for edge in edges if edge.kind is OVERRIDES]

    @_kept(Table.EDGES, "file")
    def _callers_via(self, path: str, key: str, only: str) -> list[Caller]:
        """The calls of a base method, in any file or `only` one. Its implementations share them."""
        direct = self.direct_callers(path).get(key, ())
        is_data = key.endswith(DATA_MARK)
        calls = [c for c in direct if (is_data or c.edge.dispatches) and only in ("", c.path)]
        return [Caller(c.path, c.edge, (path, key)) for c in calls]

    @_kept(Table.ENTRIES)
    def entries(self, path: str) -> list[Entry]:
        """The ways in which something outside the repository's code reaches a file's symbols."""
        rows = self._db.run("SELECT entries FROM entries WHERE target = ? ORDER BY source", path)
        return [entry for (blob,) in rows for entry in _ENTRIES.decode(blob)]

    @_kept(Table.ENTRIES)
    def all_entries(self) -> list[tuple[str, Entry]]:
        """Those of every file, each after the file of its symbol."""
        rows = self._db.run("SELECT target, entries FROM entries ORDER BY target, source")
        return [(path, entry) for path, blob in rows for entry in _ENTRIES.decode(blob)]

    def models(self) -> list[Model]:
        blob = self._db.value("SELECT listed FROM joined WHERE topic = 'offers'")
        return decode(blob, type=list[Model]) if blob else []

    def services(self) -> list[Service]:
        """The product's requests that lead to none of its entries."""
        blob = self._db.value("SELECT listed FROM joined WHERE topic = 'entries'")
        return decode(blob, type=list[Service]) if blob else []

    def settings(self) -> list[Setting]:
        """Each line that reads one."""
        found = (decode(blob, type=list[Setting]) for blob in self.findings("settings"))
        return list(dict.fromkeys(chain.from_iterable(found)))

    def options(self) -> list[Option]:
        """Each line that declares one for the command line."""
        found = (decode(blob, type=list[Option]) for blob in self.findings("options"))
        return list(dict.fromkeys(chain.from_iterable(found)))

    def findings(self, topic: str) -> list[bytes]:
        """Each file's encoded claims of a topic."""
        query = "SELECT claims FROM findings WHERE topic = ? ORDER BY path"
        return [blob for (blob,) in self._db.run(query, topic)]

    @_kept(Table.SIGNS)
    def frameworks(self) -> frozenset[str]:
        """Those whose rules apply."""
        rows = self._db.run("SELECT DISTINCT framework FROM signs")
        return frameworks.ALWAYS.union(name for (name,) in rows)

    @_kept(Table.EDGES, "file")
    def resolved_users(self, path: str) -> Mapping[str, list[tuple[str, Edge]]]:
        """The uses of each of a file's symbols that are exact, and that no framework told of."""
        found = defaultdict(list)
        query = "SELECT source, edges FROM edges WHERE target = ? AND step = ?"
        for source, blob in self._db.run(query, path, Step.RESOLVED):
            for edge in EDGES.decode(blob):
                if edge.kind.is_use and not edge.likely:
                    found[edge.target].append((source, edge))
        return found

    def joined_sources(self, step: Step) -> set[str]:
        """The files in which edges of a join start."""
        query = "SELECT DISTINCT source FROM edges WHERE step > 2 AND step = ?"
        return {source for (source,) in self._db.run(query, step)}

    def later_targets(self, path: str) -> list[str]:
        """The other files that a file uses by what was found after it was resolved."""
        query = "SELECT target, edges FROM edges WHERE source = ?1 AND step AND target != ?1"
        rows = self._db.run(query, path)
        return sorted({to for to, blob in rows if any(e.kind.depends for e in EDGES.decode(blob))})

    def unresolved(self, path: str) -> list[Unresolved]:
        """The calls in a file whose target is not known."""
        blob = self._db.value("SELECT unresolved FROM answers WHERE path = ?", path)
        return _UNRESOLVED.decode(blob) if blob else []

    def untyped(self, family: str, name: str) -> list[tuple[str, Unresolved]]:
        """Where a member of this name is read or written on a value of unknown type."""
        query = "SELECT path, untyped FROM unresolved JOIN answers USING (path) WHERE key = ?"
        rows = sorted(self._db.run(query, data_key(family, name)))
        found = ((path, use) for path, blob in rows for use in _UNRESOLVED.decode(blob))
        return [(path, use) for path, use in found if use.name == name]

    def unresolved_total(self) -> int:
        return int(self._db.value("SELECT total(unresolved_count) FROM answers"))

    def call_total(self) -> int:
        """The number of call edges."""
        return int(self._db.value("SELECT total(call_count) FROM answers"))

    def unresolved_bearing(self, family: str, short_name: str) -> dict[str, int]:
        """The files with unresolved calls of that name, and how many each has."""
        query = "SELECT path, count FROM unresolved WHERE key = ? ORDER BY path"
        return dict(self._db.run(query, definition_key(family, short_name)))

    def unresolved_namesakes(self, path: str) -> dict[str, int]:
        """The short names defined in a file that unresolved calls bear, with their number."""
        query = (
            "SELECT DISTINCT key FROM published AS own WHERE path = ?"
            " AND EXISTS (SELECT 1 FROM unresolved WHERE key = own.key) ORDER BY key"
        )
        keys = [key for (key,) in self._db.run(query, path) if not is_data_key(key)]
        return {key.partition("=")[2]: self._unresolved_count(key) for key in keys}

    @_kept(Table.UNRESOLVED)  # Hundreds of files define a `get`.
    def _unresolved_count(self, key: str) -> int:
        return int(self._db.value("SELECT sum(count) FROM unresolved WHERE key = ?", key))

    def dependencies(self) -> Mapping[str, tuple[str, ...]]:
        """For each file, the others that it calls, imports, refers to or inherits from, if any."""
        return self._between_files("used")

    def dependents(self) -> Mapping[str, list[str]]:
        """The reverse of `dependencies`, sorted. A file that has none is absent."""
        return self._reversed("used")

    def importers(self, path: str) -> list[str]:
        """The files that import a file, sorted."""
        return self._reversed("imported").get(path, [])

    def dispatchers(self) -> Mapping[str, tuple[str, ...]]:
        """For each file, the others that reach it only as `callers` shows with `via`, if any."""
        return self._between_files("dispatchers")

    def dispatched(self) -> Mapping[str, list[str]]:
        """The reverse of `dispatchers`."""
        return self._reversed("dispatchers")

    def derived(self, make: Callable[[Graph], T]) -> T:
        """`make(self)`, kept until the set of files or an edge between files changes."""
        return cast(T, self._derived(make))

    @_kept(Table.DEPENDENCIES)
    def _derived(self, make: Callable[[Graph], Any]) -> object:
        return make(self)

    @_kept(Table.DEPENDENCIES)
    def _between_files(self, column: str) -> dict[str, tuple[str, ...]]:
        query = f"SELECT path, {column} FROM dependencies WHERE length({column}) > 1 ORDER BY path"
        found = {path: PATHS.decode(blob) for path, blob in self._db.run(query)}
        if column != "used":
            return found
        for path, others in self._between_files("later").items():
            found[path] = tuple(sorted({*found.get(path, ()), *others}))
        return dict(sorted(found.items()))

    @_kept(Table.DEPENDENCIES)
    def _reversed(self, column: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        for source, targets in self._between_files(column).items():
            for target in targets:
                found[target].append(source)
        return dict(found)
