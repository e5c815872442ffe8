"""The repository's files and scopes as the resolver gets them, with each look-up noted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from importlib import resources
from typing import Protocol, TypeVar, cast

from trimmrog.graph import facts, languages
from trimmrog.graph.facts.language import PRELUDE, Language, folder_of, folders_above
from trimmrog.graph.resolve.reads import Memory, Table, header_key, read_key
from trimmrog.graph.resolve.values import File, Scope

T = TypeVar("T")


class FactStore(Protocol):
    """Where the resolver gets facts from."""

    def scopes(self, path: str) -> Mapping[str, facts.Scope]: ...

    def text(self, path: str) -> str: ...

    def published(self, key: str) -> Sequence[tuple[str, str]]: ...

    def claims(self, key: str, limit: int) -> Sequence[tuple[str, facts.Claim]]: ...


class Listing:
    """The source files and manifests, with their content ids."""

    def __init__(self, paths: dict[str, str], suffixes: Mapping[str, str] = {}) -> None:
        self.paths = paths
        self._suffixes = suffixes

    def read_as(self, path: str) -> str:
        """A path with the suffix that the file's content implies, if any."""
        return path + self._suffixes.get(path, "")

    @cached_property
    def by_folder(self) -> Mapping[str, list[str]]:
        return _grouped(self.paths, 0)

    @cached_property
    def by_name(self) -> Mapping[str, list[str]]:
        return _grouped(self.paths, 2)

    @cached_property
    def folders(self) -> set[str]:
        return {*self.by_folder, *(up for at in self.by_folder for up in folders_above(at))}

    @cached_property
    def subfolders(self) -> Mapping[str, list[str]]:
        return _grouped(self.folders - {""}, 0)

    def changed_reads(self, other: Listing, differing: Iterable[str]) -> set[int]:
        """The reads that `other` answers differently, given the paths that only one has."""
        changed = set()
        for folder in self.folders ^ other.folders:
            changed |= {read_key("folder", folder), read_key("folders", folder_of(folder))}
        for path in differing:
            changed.add(read_key("exists", path))
            changed.add(read_key("files", folder_of(path)))
            changed.add(read_key("named", path.rpartition("/")[2]))
        return changed


def _grouped(paths: Iterable[str], part: int) -> Mapping[str, list[str]]:
    groups = defaultdict(list)
    for path in sorted(paths):
        groups[path.rpartition("/")[part]].append(path)
    return dict(groups)


@cache
def prelude_facts(language: Language) -> Mapping[str, facts.Scope]:
    if not language.prelude:
        return {facts.TOP: facts.Scope(facts.Kind.MODULE, None)}
    source = resources.files(type(language).__module__).joinpath(language.prelude).read_bytes()
    return language.extract(source, languages.suffix_of(language.prelude)).scopes


@cache
def library_names(language: Language) -> frozenset[str]:
    """The method names that say nothing of which type a value has."""
    modelled = [
        scope for scope in prelude_facts(language).values() if scope.kind is facts.Kind.CLASS
    ]
    return language.library_methods.union(*(scope.names for scope in modelled))


class Workspace:
    """Implements `Project` for the languages, and loads files for the resolver."""

    def __init__(self, listing: Listing, stored: FactStore) -> None:
        self.memory = Memory()
        self.reads = self.memory.reads
        self._listing = listing
        self._stored = stored
        self._files: dict[str, File] = {}
        self._visiting: File | None = None
        self._offered: dict[str, tuple[Scope | None, tuple[int, int]]] = {}
        self._preludes: dict[Language, Scope] = {}
        self._published: dict[str, Sequence[tuple[str, str]]] = {}
        self._claims: dict[str, Sequence[tuple[str, facts.Claim]]] = {}
        self._remembered: Table = {}

    def visit(self, path: str) -> File:
        """Begin resolving a file. It stays in memory only if something asks for it by path."""
        self.memory.begin_file()
        if (last := self._visiting) and last.path == path:
            return last
        if last and last.path not in self._files:
            for scope in last.scopes.values():  # Break the cycles, as the collector may be off.
                scope.memo.clear()
            last.scopes.clear()
            last.memo.clear()
        self._visiting = self._files.get(path) or self._load(path)
        return self._visiting

    def scope(self, path: str, key: str) -> Scope | None:
        """A scope of a source file that exists."""
        file = self._files.get(path)
        if file is None:
            visiting = self._visiting
            file = visiting if visiting and visiting.path == path else self._load(path)
            self._files[path] = file
        self.reads.append(header_key(path, key))
        return file.scope(key) if key in file.facts else None

    def beside(self, scope: Scope, key: str) -> Scope:
        """Another scope of the same file."""
        other = scope.file.scope(key)
        self.reads.append(other.header)
        return other

    def offered(self, path: str) -> Scope | None:
        """The scope that importers see of a source file that exists."""
        if path not in self._offered:
            scope = self.scope(path, facts.EXPORTS) or self.scope(path, facts.TOP)
            self._offered[path] = (
                scope,
                (header_key(path, facts.EXPORTS), header_key(path, facts.TOP)),
            )
        scope, reads = self._offered[path]
        self.reads.extend(reads)
        return scope

    def prelude(self, viewer: File) -> Scope:
        """The top scope of the prelude of a file's language."""
        language = viewer.language
        if language not in self._preludes:
            file = File(PRELUDE, language, viewer.family, prelude_facts(language))
            self._preludes[language] = file.scope(facts.TOP)
        return self._preludes[language]

    def _load(self, path: str) -> File:
        read_as = self._listing.read_as(path)
        language = languages.load(languages.language_name(read_as))
        return File(path, language, languages.family_of(read_as), self._stored.scopes(path))

    def exists(self, path: str) -> bool:
        self.reads.append(read_key("exists", path))
        return path in self._listing.paths

    def has_folder(self, folder: str) -> bool:
        self.reads.append(read_key("folder", folder))
        return folder in self._listing.folders

    def files_in(self, folder: str) -> Sequence[str]:
        self.reads.append(read_key("files", folder))
        return self._listing.by_folder.get(folder, ())

    def folders_in(self, folder: str) -> Sequence[str]:
        self.reads.append(read_key("folders", folder))
        return self._listing.subfolders.get(folder, ())

    def named(self, name: str) -> Sequence[str]:
        self.reads.append(read_key("named", name))
        return self._listing.by_name.get(name, ())

    def text(self, path: str) -> str | None:
        self.reads.append(read_key("text", path))
        return self._stored.text(path) if self.exists(path) else None

    def published(self, key: str) -> Sequence[tuple[str, str]]:
        self.reads.append(read_key("published", key))
        if key not in self._published:
            self._published[key] = self._stored.published(key)
        return self._published[key]

    def claims(self, key: str, limit: int) -> Sequence[tuple[str, facts.Claim]]:
        """The claims under a key with their files, or none if there are more than the limit."""
        self.reads.append(read_key("claims", key))
        if key not in self._claims:
            self._claims[key] = self._stored.claims(key, limit)
        return self._claims[key]

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self.memory.recall(self._remembered, key, cast(T, None), compute)
