"""Reading the graph. Everything is loaded on demand, so a small question costs little."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from msgspec.msgpack import Decoder
from msgspec.structs import replace

from trimmrog.graph.languages import family_of, is_entry_file, is_manifest
from trimmrog.graph.model import Import, Link, Outline, Record, SkipReason, Symbol, Unresolved

T = TypeVar("T")

MAX_SEARCHES = 4
"""So many searches of all files' imports cost about as much as loading them."""
_NOT_OWN_CODE = ("excluded", "vendored", "minified", "symlink")
_KEPT_FROM_US = ("unreadable", "sparse")

LINKS = Decoder(list[Link])
OUTLINE = Decoder(Outline)
_IMPORTS = Decoder(list[Import])
_UNRESOLVED = Decoder(list[Unresolved])
_PATHS = Decoder(tuple[str, ...])


class File(Record, frozen=True):
    """A source file of the graph."""

    language: str
    family: str
    """Languages of one family, such as TypeScript and JavaScript, can call each other."""
    test: bool
    content: str
    """The git blob id of the bytes that were indexed."""


class Caller(NamedTuple):
    """A call of, or a reference to, some symbol."""

    path: str
    link: Link
    via: tuple[str, str] | None = None
    """The file and key of the interface or base method that the call names, if not the symbol."""


def definition_key(family: str, name: str) -> str:
    """The key under which files publish the symbols that bear a short name."""
    return f"{family}={name}"


class Graph:
    """The definitions, imports, calls and inheritance of one repository.

    Lists and mappings that come from here are shared, and must not be changed.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._files: dict[str, File] | None = None
        self._skipped: dict[str, SkipReason] | None = None
        self._gaps: dict[str, bool] | None = None
        self._outlines: dict[str, Outline] = {}
        self._symbols: dict[str, dict[str, Symbol]] = {}
        self._incoming: dict[str, dict[str, list[Link]]] = {}
        self._callers: dict[str, dict[str, list[Caller]]] = {}
        self._via: dict[str, dict[tuple[str, str], list[Caller]]] = {}
        self._file_edges: dict[str, dict[str, tuple[str, ...]]] = {}
        self._reversed: dict[str, dict[str, list[str]]] = {}
        self._last_outgoing: tuple[str, dict[str, list[Link]]] = ("", {})
        self._last_namesakes: tuple[str, dict[str, int]] = ("", {})
        self._namesakes: dict[str, int] = {}
        self._searches = 0
        self._derived: dict[object, Any] = {}

    @property
    def files(self) -> Mapping[str, File]:
        """Every source file, in the order of their paths."""
        if self._files is None:
            rows = self._db.execute(
                "SELECT path, language, family, test, content FROM files"
                " WHERE language != '' AND skipped = '' ORDER BY path"
            )
            self._files = {
                path: File(language, family, test == 1, content)
                for path, language, family, test, content in rows
            }
        return self._files

    def skipped(self) -> dict[str, SkipReason]:
        """The source files that were left out, and why. An unreadable manifest counts too."""
        if self._skipped is None:
            query = "SELECT path, skipped FROM files WHERE skipped != '' ORDER BY path"
            self._skipped = dict(self._db.execute(query))
        return self._skipped

    def unread(self, family: str | None = None) -> dict[str, SkipReason]:
        """The project's own files that were left out, and may use the code of a family."""
        return {
            path: reason
            for path, reason in self.skipped().items()
            if reason not in _NOT_OWN_CODE
            and (family in (None, family_of(path)) or is_manifest(path))
        }

    def gaps(self) -> Mapping[str, bool]:
        """The families that have unread files. True where this checkout keeps some from us."""
        if self._gaps is None:
            found = ((family_of(p), why in _KEPT_FROM_US) for p, why in self.unread().items())
            self._gaps = dict(sorted(found))
        return self._gaps

    def partly_parsed(self) -> list[str]:
        query = "SELECT path FROM files WHERE partial ORDER BY path"
        return [path for (path,) in self._db.execute(query)]

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            blob = self._blob("SELECT outline FROM outlines WHERE path = ?", path)
            outline = OUTLINE.decode(blob) if blob else Outline()
            if not outline.entry_points and is_entry_file(path):
                outline = replace(outline, entry_points=("",))
            self._outlines[path] = outline
        return self._outlines[path]

    def symbols(self, path: str) -> Mapping[str, Symbol]:
        """A file's symbols by key, in source order."""
        if path not in self._symbols:
            self._symbols[path] = {symbol.key: symbol for symbol in self.outline(path).symbols}
        return self._symbols[path]

    def named(self, short_name: str) -> list[tuple[str, Symbol]]:
        """Every symbol whose last name is `short_name`, with its file."""
        query = "SELECT path, scope FROM published WHERE key = ?"
        found = [
            (path, self.symbols(path)[key])
            for family in {file.family for file in self.files.values()}
            for path, key in self._db.execute(query, (definition_key(family, short_name),))
        ]
        return sorted(found, key=lambda pair: (pair[0], pair[1].line))

    def imports(self, path: str) -> list[Import]:
        blob = self._blob("SELECT imports FROM answers WHERE path = ?", path)
        return _IMPORTS.decode(blob) if blob else []

    def outgoing(self, path: str) -> dict[str, list[Link]]:
        """The links that start in a file, by target file (itself included)."""
        if self._last_outgoing[0] != path:  # A shard asks twice.
            query = "SELECT target, links FROM links WHERE source = ? ORDER BY target"
            rows = self._db.execute(query, (path,)).fetchall()
            self._last_outgoing = path, {target: LINKS.decode(blob) for target, blob in rows}
        return self._last_outgoing[1]

    def incoming(self, path: str) -> Mapping[str, list[Link]]:
        """The links that end in a file, by source file (itself included)."""
        if path not in self._incoming:
            query = "SELECT source, links FROM links WHERE target = ? ORDER BY source"
            rows = self._db.execute(query, (path,))
            self._incoming[path] = {source: LINKS.decode(blob) for source, blob in rows}
        return self._incoming[path]

    def direct_callers(self, path: str) -> Mapping[str, list[Caller]]:
        """The calls and references that name each symbol of a file, by its key."""
        if path not in self._callers:
            found = defaultdict(list)
            for source, links in self.incoming(path).items():
                for link in links:
                    if link.kind in ("call", "reference"):
                        found[link.target].append(Caller(source, link))
            self._callers[path] = dict(found)
        return self._callers[path]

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
        test = self.files[path].test
        for base_path, links in self.outgoing(path).items():
            for link in links:
                if link.kind != "overrides":
                    continue
                if through := self._callers_via(base_path, link.target, path if test else ""):
                    yield link.source, through

    def _callers_via(self, path: str, key: str, only: str) -> list[Caller]:
        """The calls of a base method, in any file or `only` one. Its implementations share them."""
        known = self._via.setdefault(path, {})
        if (key, only) not in known:
            direct = self.direct_callers(path).get(key, ())
            calls = [c for c in direct if c.link.kind == "call" and only in ("", c.path)]
            known[key, only] = [Caller(c.path, c.link, (path, key)) for c in calls]
        return known[key, only]

    def unresolved(self, path: str) -> list[Unresolved]:
        """The calls in a file whose target is not known."""
        blob = self._blob("SELECT unresolved FROM answers WHERE path = ?", path)
        return _UNRESOLVED.decode(blob) if blob else []

    def unresolved_total(self) -> int:
        return int(self._db.execute("SELECT total(unresolved_count) FROM answers").fetchone()[0])

    def call_total(self) -> int:
        """The number of call edges."""
        return int(self._db.execute("SELECT total(call_count) FROM answers").fetchone()[0])

    def unresolved_bearing(self, family: str, short_name: str) -> dict[str, int]:
        """The files with unresolved calls of that name, and how many each has."""
        query = "SELECT path, count FROM unresolved WHERE key = ? ORDER BY path"
        return dict(self._db.execute(query, (definition_key(family, short_name),)))

    def unresolved_namesakes(self, path: str) -> dict[str, int]:
        """The short names defined in a file that unresolved calls bear, with their number."""
        if self._last_namesakes[0] != path:  # Two shards ask in turn.
            self._last_namesakes = path, self._find_namesakes(path)
        return self._last_namesakes[1]

    def _find_namesakes(self, path: str) -> dict[str, int]:
        query = (
            "SELECT DISTINCT key FROM published AS own WHERE path = ?"
            " AND EXISTS (SELECT 1 FROM unresolved WHERE key = own.key) ORDER BY key"
        )
        keys = [key for (key,) in self._db.execute(query, (path,))]
        for key in keys:
            if key not in self._namesakes:  # Hundreds of files define a `get`.
                total = self._db.execute("SELECT sum(count) FROM unresolved WHERE key = ?", (key,))
                self._namesakes[key] = total.fetchone()[0]
        return {key.partition("=")[2]: self._namesakes[key] for key in keys}

    def dependencies(self) -> Mapping[str, tuple[str, ...]]:
        """For each file, the others that it calls, imports, refers to or inherits from, if any."""
        return self._edges("dependencies")

    def dependents(self) -> Mapping[str, list[str]]:
        """The reverse of `dependencies`, sorted. A file that has none is absent."""
        return self._reverse("dependencies")

    def importers(self, path: str) -> list[str]:
        """The files that import a file, sorted."""
        self._searches += 1
        if self._searches > MAX_SEARCHES:
            return self._reverse("imported").get(path, [])
        query = "SELECT path, imported FROM edges WHERE instr(imported, ?) ORDER BY path"
        rows = self._db.execute(query, (path.encode(),))
        return [source for source, blob in rows if path in _PATHS.decode(blob)]

    def dispatchers(self) -> Mapping[str, tuple[str, ...]]:
        """For each file, the others that reach it only as `callers` shows with `via`, if any."""
        return self._edges("dispatchers")

    def derived(self, make: Callable[[Graph], T]) -> T:
        """`make(self)`, kept until the set of files or an edge between files changes."""
        if make not in self._derived:
            self._derived[make] = make(self)
        found: T = self._derived[make]
        return found

    def forget_files(self, contents: Mapping[str, str] | None) -> None:
        """Take note of files' new content ids, or with None, that files came or went."""
        if contents is None:
            self._files = None
        elif self._files is not None:
            for path in contents.keys() & self._files.keys():
                self._files[path] = replace(self._files[path], content=contents[path])

    def forget_skipped(self) -> None:
        self._skipped = self._gaps = None

    def forget_namesakes(self) -> None:
        """Take note that some name is borne by more or fewer unresolved calls."""
        self._namesakes.clear()

    def forget(self, paths: Iterable[str], *, edges: bool) -> None:
        """Drop what was loaded about files that the index has just changed."""
        self._last_outgoing = ("", {})
        self._last_namesakes = ("", {})
        for path in paths:
            for cache in (self._outlines, self._symbols, self._incoming, self._callers, self._via):
                cache.pop(path, None)
        if edges:
            self._derived.clear()
            self._file_edges.clear()
            self._reversed.clear()
            self._searches = 0

    def _edges(self, column: str) -> dict[str, tuple[str, ...]]:
        if column not in self._file_edges:
            query = f"SELECT path, {column} FROM edges WHERE length({column}) > 1 ORDER BY path"
            rows = self._db.execute(query)
            self._file_edges[column] = {path: _PATHS.decode(blob) for path, blob in rows}
        return self._file_edges[column]

    def _reverse(self, column: str) -> dict[str, list[str]]:
        if column not in self._reversed:
            found = defaultdict(list)
            for source, targets in self._edges(column).items():
                for target in targets:
                    found[target].append(source)
            self._reversed[column] = dict(found)
        return self._reversed[column]

    def _blob(self, query: str, path: str) -> bytes | None:
        row = self._db.execute(query, (path,)).fetchone()
        return row[0] if row else None
