"""Resolving stored facts into rows that are ready to store."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import DecodeError
from msgspec.msgpack import encode

from trimmrog.graph import languages
from trimmrog.graph.facts import Call, Scope
from trimmrog.graph.index.database import ChangedMeanwhile, MissingFacts
from trimmrog.graph.index.graph import OUTLINE, definition_key
from trimmrog.graph.index.parsing import SCOPES, USES, Connections, facts_key
from trimmrog.graph.index.read_search import packed
from trimmrog.graph.model import Unresolved
from trimmrog.graph.resolve.answers import Answers, resolve_file
from trimmrog.graph.resolve.resolver import Resolver
from trimmrog.graph.resolve.workspace import Listing, Workspace
from trimmrog.repo.sources import Source


class Linked(NamedTuple):
    """One file's answers, encoded."""

    path: str
    answers: tuple[int, int, bytes, bytes]
    """The number of calls, that of unresolved calls, the imports, and the unresolved calls."""
    links: dict[str, bytes]
    namesakes: dict[str, int]
    """Unresolved calls by the key that a definition of their name would be published under."""
    dependencies: bytes
    imported: bytes
    reads: bytes


def linked(path: str, answers: Answers) -> Linked:
    family = languages.load(languages.language_name(path)).family
    imported = {other for found in answers.imports for other in found.files} - {path}
    calls = sum(link.kind == "call" for links in answers.links.values() for link in links)
    named = [call.name for call in answers.unresolved if call.name and not call.indirect]
    # Go's types fit interfaces that they know nothing of, so only naming something is depending.
    used = {t for t, links in answers.links.items() if any(k.kind != "overrides" for k in links)}
    return Linked(
        path,
        (calls, len(answers.unresolved), encode(answers.imports), encode(answers.unresolved)),
        {target: encode(links) for target, links in answers.links.items()},
        {definition_key(family, name): count for name, count in Counter(named).items()},
        encode(sorted((imported | used) - {path})),
        encode(sorted(imported)),
        packed(answers.reads),
    )


def unlinked(path: str) -> Linked:
    return linked(path, Answers([], {}, [], set()))


class Link:
    """Resolves one file at a time, remembering what the files share."""

    def __init__(
        self,
        source: Source,
        listing: Listing,
        databases: tuple[Path, Path],
        connections: Connections,
        decoded: dict[str, dict[str, Scope]],
    ) -> None:
        self._source = source
        self._listing = listing
        self._cache, self._index = databases
        self._connections = connections
        self._decoded = decoded
        self._resolving = ""

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(Workspace(self._listing, self))

    def __call__(self, path: str) -> Linked:
        self._resolving = path
        uses, outline = self._facts(path, "uses, outline")
        lines = {symbol.key: symbol.line for symbol in OUTLINE.decode(outline).symbols}
        decoded = USES.decode(uses)
        try:
            return linked(path, resolve_file(self._resolver, path, decoded, lines))
        except (LookupError, AttributeError, TypeError, ValueError) as error:
            # Facts from broken source can take any shape, and one file must not stop the rest.
            if isinstance(error, DecodeError) or os.environ.get("TRIMMROG_DEBUG"):
                raise
            calls = [s for sites in decoded.sites.values() for s in sites if type(s.use) is Call]
            unresolved = [Unresolved("", "", site.line, indirect=True) for site in calls]
            reads = self._resolver.workspace.memory.file_reads()
            return linked(path, Answers([], {}, unresolved, reads))

    def _facts(self, path: str, columns: str) -> Sequence[bytes]:
        key = facts_key(path, self._listing.paths[path])
        query = f"SELECT {columns} FROM facts WHERE key = ?"
        row = self._connections.to(self._cache).execute(query, (key,)).fetchone()
        if row is None:
            raise MissingFacts(path)
        return tuple(row)

    def scopes(self, path: str) -> Mapping[str, Scope]:
        if not languages.language_name(path):  # A manifest, imported as data.
            return {}
        key = facts_key(path, self._listing.paths[path])
        scopes = self._decoded.get(key) or SCOPES.decode(self._facts(path, "scopes")[0])
        if path != self._resolving:  # Most files are needed by no other.
            self._decoded[key] = scopes
        return scopes

    def text(self, path: str) -> str:
        """Answers count as read from the recorded bytes, so no others will do."""
        try:
            data = self._source.read(path)
        except OSError:
            raise ChangedMeanwhile(path) from None
        if self._source.content_id(path, data) != self._listing.paths[path]:
            raise ChangedMeanwhile(path)
        return languages.text_of(path, data)

    def published(self, key: str) -> Sequence[tuple[str, str]]:
        query = "SELECT path, scope FROM published WHERE key = ? ORDER BY path, scope"
        return self._connections.to(self._index).execute(query, (key,)).fetchall()
