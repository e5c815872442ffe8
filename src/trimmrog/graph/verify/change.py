"""A change as three states of the code, and the files and names that it can have broken."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from msgspec.structs import replace

from trimmrog.graph.facts import TOP, Flag, Imported, Inline, Kind, Scope, last_name
from trimmrog.graph.facts.choices import Scoping
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.index.states import Other, State
from trimmrog.graph.languages import is_listed, names_libraries
from trimmrog.graph.model import INHERITS, Symbol, display_name
from trimmrog.graph.resolve.reads import changed_reads, header_key, read_key
from trimmrog.graph.verify.spelling import spelling, word_of
from trimmrog.repo.diff import FileChange

Scopes = Mapping[str, Scope]
Named = tuple[str, str]
"""A file, and a qualified name in it."""

_UNNAMED = re.compile(r"<\d+>$")
_COMMENT = re.compile(r"\s*(?://|/?\*|#(?![\[{])|--|<%#|\{#|<!--)")


class Change:
    """The code `now`, as it was `before`, and `restored`: as now, plus all that is gone.

    A use, old or new, is of something that is gone if it leads somewhere only in the last.
    """

    def __init__(
        self, graph: Graph, now: State, files: Sequence[FileChange], old: Mapping[str, Other]
    ) -> None:
        self.graph, self.now = graph, now
        self.old_paths = {f.path: f.old_path for f in files if f.status != "deleted"}
        """Of each changed file that is there now. None for a new one."""
        self.before = now.but(old)
        self.deleted = {p: other for p, other in old.items() if other.row and p not in now.rows}
        self.paths = sorted(old)
        self.deleted_texts = [
            path
            for path, other in old.items()
            if not other.row and path not in now.rows and is_listed(path)
        ]
        """Deleted files that were not read, such as a page with no tags."""
        self.symbols: Callable[[State, str], Mapping[str, Symbol]] = cache(
            lambda state, path: {symbol.key: symbol for symbol in state.outline(path).symbols}
        )
        self.text: Callable[[State, str], str] = cache(State.text)

    def old_path(self, path: str) -> str | None:
        """Where a file's code was before, if anywhere."""
        old = self.old_paths.get(path, path)
        return old if old and self.before.has_code(old) else None

    @cached_property
    def requirements(self) -> list[str]:
        """The changed files that say which libraries are used."""
        return [*filter(names_libraries, self.old_paths)]

    def new_library(self) -> str:
        """A doubt, if any of those has grown."""
        for path in self.requirements:
            if self.text(self.now, path).count("\n") > self.text(self.before, path).count("\n"):
                return f"{path} may name a new library that has it"
        return ""

    def lines_with(self, *words: str) -> Iterator[tuple[str, int, str]]:
        """The numbered lines of code and templates that hold any word, and are no comments."""
        for path in self.graph.files:
            if path in self.graph.templates() or self.now.may_spell(path, *words):
                for number, line in enumerate(self.text(self.now, path).split("\n"), 1):
                    if any(word in line for word in words) and not _COMMENT.match(line):
                        yield path, number, line

    @cached_property
    def edited(self) -> Mapping[str, tuple[Scopes, Scopes]]:
        """The scopes of each changed file that is read now: as they were, and as they are."""
        return {
            path: (self.before.scopes(old) if old else {}, self.now.scopes(path))
            for path in filter(self.now.has_code, self.old_paths)
            for old in [self.old_path(path)]
        }

    @cached_property
    def restored(self) -> State:
        others = dict(self.deleted)
        for path, (old, new) in self.edited.items():
            others[path] = Other(self.now.source, self.now.rows[path], _grafted(old, new))
        return self.now.but(others)

    @cached_property
    def _versions(self) -> Mapping[str, tuple[Scopes, Scopes]]:
        code = filter(self.before.has_code, self.deleted)
        return {**self.edited, **{path: (self.before.scopes(path), {}) for path in code}}

    @cached_property
    def lost(self) -> set[str]:
        """The words of the names that some file, class or object has no longer."""
        return {
            word_of(name)
            for old, new in self._versions.values()
            for key, scope in old.items()
            if scope.kind is not Kind.FUNCTION
            for name in scope.names.keys() - (new[key].names if key in new else {})
        }

    @cached_property
    def gained(self) -> Mapping[str, list[Named]]:
        """The symbols that are new, by their word."""
        found = defaultdict(list)
        for path in self.edited:
            old = self.old_path(path)
            had = {s.name for s in self.symbols(self.before, old).values()} if old else set()
            for symbol in self.symbols(self.now, path).values():
                if symbol.name not in had:
                    found[word_of(symbol.name)].append((path, symbol.key))
        return dict(found)

    @cached_property
    def reshaped(self) -> Mapping[Named, bool]:
        """The functions and records that are called in a new way, and whether each was there."""
        found = {}
        for path, (old, new) in self.edited.items():
            was, shapes = _shapes(old), _shapes(new)
            found.update({(path, n): n in was for n in shapes if was.get(n) != shapes[n]})
        return found

    @cached_property
    def _words(self) -> set[str]:
        """What a line must name to have been broken."""
        words = set(self.lost)
        called: list[Named] = []
        for path, (old, new) in self.edited.items():
            for key, scope in (*old.items(), *new.items()):
                was_there = self.reshaped.get((path, display_name(key)))
                if not scope.flags & Flag.CONSTRUCTOR:
                    called += [(path, key)] * bool(was_there and key in new)
                elif (was_there is not None or key not in new) and scope.parent in old:
                    called.append((path, scope.parent or TOP))
                    words.add(word_of(display_name(key)))
        for path, key in called:
            words.add(word_of(display_name(key)))
            called += [each for each in self.subclasses(path, key) if each not in called]
        return words

    def subclasses(self, path: str, key: str) -> list[Named]:
        return [
            (source, edge.source)
            for source, edges in self.graph.incoming(path).items()
            for edge in edges
            if edge.kind is INHERITS and edge.target == key
        ]

    def suspects(self) -> Iterator[tuple[str, set[str] | None]]:
        """Each file that may be broken, with the words to look for in it. None means any."""
        whole = set(self.now.readers(self._cut_reads()))
        whole.update(path for path, pair in self.edited.items() if _cut(*pair, stars=True))
        yield from ((path, None) for path in sorted(whole))
        for path in sorted(self.edited.keys() - whole):
            old, new = self.edited[path]
            yield path, self._words | _aliases(new, self._words) | _rebound(old, new)
        for path in self.now.readers(self.reads) if self._words else ():
            is_done = path in whole or path in self.edited
            if not is_done and self.now.may_use(path, {*self._words, "default"}):
                yield path, self._words | _aliases(self.now.scopes(path), self._words)

    def declarers(self) -> list[str]:
        """The files in which a framework may have found something that is gone."""
        has_lost_code = any(old.keys() - new.keys() for old, new in self.edited.values())
        if not ((self.lost and has_lost_code) or self.deleted):
            return []
        reads = self.reads | self._cut_reads() | self.now.listing_reads(self.restored, self.deleted)
        return sorted({*self.edited, *self.now.framed_readers(reads)})

    @cached_property
    def reads(self) -> set[int]:
        """Those that have another answer now."""
        reads = set()
        for path, (old, new) in self._versions.items():
            reads |= changed_reads(path, old, new) | changed_reads(path, new, old)
            keys = {*self.before.publishes(path)} ^ {*self.now.publishes(path)}
            reads.update(read_key("published", key) for key, _ in keys)
            reads.update(
                header_key(path, key) for key in old if key in new and _is_refilled(old, new, key)
            )
        return reads

    def _cut_reads(self) -> set[int]:
        """Those of what may have lost any name: a file that is gone, a base, a star import."""
        reads = self.now.listing_reads(self.restored, self.deleted)
        # Whoever lists a folder is after some name in it, and is found by that name.
        reads -= {read_key("files", path.rpartition("/")[0]) for path in self.deleted}
        for path, (old, new) in self.edited.items():
            top = self.now.resolver.workspace.scope(path, TOP)
            passes_on = top is not None and top.file.language.scoping < Scoping.MEMBERS
            reads.update(header_key(path, key) for key in _cut(old, new, stars=passes_on))
        return reads


def _cut(old: Scopes, new: Scopes, *, stars: bool) -> list[str]:
    """The scopes that have lost a base, or a star import."""
    return [
        key
        for was, key in _counterparts(old, new)
        if _lost(old[was].bases, new[key].bases)
        or (stars and _lost(old[was].stars, new[key].stars))
    ]


def _is_refilled(old: Scopes, new: Scopes, key: str) -> bool:
    return old[key].fields != new[key].fields


def _lost(old: Sequence[object], new: Sequence[object]) -> bool:
    """By name, as an expression also tells where its names were bound."""
    return bool({spelling(each) for each in old} - {spelling(each) for each in new})


def _counterparts(old: Scopes, new: Scopes) -> Iterator[tuple[str, str]]:
    """The old and new keys of each module, class and object that a file still has."""
    for key in sorted(old.keys() & new.keys()):
        was, scope = old[key], new[key]
        if was.kind is not scope.kind or was.kind is Kind.FUNCTION:
            continue
        if was.kind is Kind.EXTENSION and _lost([was.context], [scope.context]):
            continue
        if was.kind in (Kind.NAMESPACE, Kind.EXTENSION) or not _UNNAMED.search(key):
            yield key, key
            for name in was.names.keys() & scope.names.keys() - {""}:  # Unnamed ones are numbered.
                one, other = (next(iter(s.names[name]), None) for s in (was, scope))
                if one and other and type(one.value) is Inline and type(other.value) is Inline:
                    pair = one.value.scope, other.value.scope
                    if old[pair[0]].kind is new[pair[1]].kind is Kind.OBJECT:
                        yield pair


def _grafted(old: Scopes, new: Scopes) -> Scopes:
    """A file's new scopes, with each name, base and star import that they have lost."""
    found = {**old, **new}
    for old_key, key in _counterparts(old, new):
        was, scope = old[old_key], new[key]
        if was != scope:
            found[key] = replace(
                scope,
                names={**was.names, **scope.names},
                bases=(*scope.bases, *[b for b in was.bases if _lost([b], scope.bases)]),
                stars=(*[s for s in was.stars if _lost([s], scope.stars)], *scope.stars),
            )
    return found


def _shapes(scopes: Scopes) -> Mapping[str, list[object]]:
    """How each function and class is called, by its qualified name."""
    found: dict[str, list[object]] = defaultdict(list)
    for key, scope in scopes.items():
        if scope.kind in (Kind.FUNCTION, Kind.CLASS) and not _UNNAMED.search(key):
            params = [(p.name, p.optional, p.rest, p.passed, p.default) for p in scope.fields]
            params += [(p.name, p.optional, p.rest, p.passed, None) for p in scope.params]
            found[display_name(key)].append(spelling(params))
    return found


def _rebound(old: Scopes, new: Scopes) -> set[str]:
    """The names at a file's top level that may mean something else now."""
    was = old[TOP].names if TOP in old else {}
    return {word_of(name) for name, bindings in new[TOP].names.items() if was.get(name) != bindings}


def _aliases(scopes: Scopes, words: set[str]) -> set[str]:
    """The other names under which a file takes these in. A default export may have any."""
    return {
        word_of(name)
        for scope in scopes.values()
        for name, bindings in scope.names.items()
        for value in (binding.value for binding in bindings)
        if (type(value) is Imported and word_of(value.name or "default") in {*words, "default"})
        or word_of(last_name(value)) in words
    }
