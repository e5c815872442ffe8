"""Resolving stored facts into rows that are ready to store."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import DecodeError
from msgspec.msgpack import Decoder, encode

from trimmrog.graph import frameworks, languages
from trimmrog.graph.facts import Claim, Scope, Uses
from trimmrog.graph.frameworks.hints import FrameworkHints
from trimmrog.graph.index.fact_cache import FactCache, Version
from trimmrog.graph.index.graph import OUTLINE, Graph
from trimmrog.graph.index.read_search import packed
from trimmrog.graph.model import CALL, Edge, Unresolved, data_key, definition_key
from trimmrog.graph.resolve.edges import Answers, Open, follow_file, is_written_call, resolve_file
from trimmrog.graph.resolve.flows import Flows
from trimmrog.graph.resolve.resolver import Resolver
from trimmrog.graph.resolve.workspace import Listing, Workspace
from trimmrog.repo.sources import ChangedMeanwhile, Source

USES = Decoder(Uses)
OPEN = Decoder(list[Open])
_CLAIMS = Decoder(list[Claim])
ODD_FACTS = LookupError, AttributeError, TypeError, ValueError
"""Facts from broken source can take any shape, and one file must not stop the rest."""


class Resolved(NamedTuple):
    """One file's answers, encoded."""

    path: str
    answers: tuple[int, int, bytes, bytes, bytes]
    """The numbers of calls and of unresolved ones; then imports, unresolved and untyped uses."""
    edges: dict[str, bytes]
    namesakes: dict[str, int]
    """Unresolved calls and untyped uses, by the key of a definition of their name."""
    dependencies: bytes
    imported: bytes
    reads: bytes
    claims: dict[str, tuple[int, bytes]]
    open: bytes
    entries: dict[str, bytes]
    frameworks: list[str]
    """Those that it shows to be in use."""


class Followed(NamedTuple):
    """What one file's open sites lead to, encoded."""

    path: str
    edges: dict[str, bytes]
    reads: bytes


def _encoded(path: str, family: str, answers: Answers) -> Resolved:
    imported = {other for found in answers.imports for other in found.files} - {path}
    outside = [found.module for found in answers.imports if found.package and not found.files]
    calls = sum(edge.kind is CALL for edges in answers.edges.values() for edge in edges)
    keys = [definition_key(family, c.name) for c in answers.unresolved if c.name and not c.indirect]
    keys += [data_key(family, use.name) for use in answers.untyped]
    lists = encode(answers.imports), encode(answers.unresolved), encode(answers.untyped)
    used = {t for t, edges in answers.edges.items() if any(k.kind.depends for k in edges)}
    return Resolved(
        path,
        (calls, len(answers.unresolved), *lists),
        {target: encode(edges) for target, edges in answers.edges.items()},
        dict(Counter(keys)),
        encode(sorted((imported | used) - {path})),
        encode(sorted(imported)),
        packed(answers.reads),
        {key: (len(made), encode(list(made))) for key, made in answers.claims.items()},
        encode(answers.open),
        {target: encode(found) for target, found in answers.entries.items()},
        frameworks.signs_in(path, family, outside) if family else [],
    )


def followed(
    path: str, edges: Mapping[str, list[Edge]] = {}, reads: Iterable[int] = ()
) -> Followed:
    blobs = {target: encode(found) for target, found in edges.items()}
    return Followed(path, blobs, packed(reads))


def must_stop(error: Exception) -> bool:
    return isinstance(error, DecodeError) or bool(os.environ.get("TRIMMROG_DEBUG"))


def no_answers(path: str) -> Resolved:
    return _encoded(path, "", Answers([], {}, [], [], set()))


class Resolve:
    """Resolves one file at a time, remembering what the files share."""

    def __init__(
        self,
        source: Source,
        listing: Listing,
        facts: FactCache,
        graph: Graph,
        decoded: dict[Version, dict[str, Scope]],
    ) -> None:
        self._source = source
        self._listing = listing
        self._facts = facts
        self._graph = graph
        self._decoded = decoded
        self.resolving = ""
        """The file whose turn it is."""

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(Workspace(self._listing, self), FrameworkHints())

    def __call__(self, path: str) -> Resolved:
        self.resolving = path
        uses, outline = self._facts.encoded((path, self._listing.paths[path]), "uses, outline")
        symbols = OUTLINE.decode(outline).symbols
        decoded = USES.decode(uses)
        family = languages.family_of(self._listing.read_as(path))
        try:
            return _encoded(path, family, resolve_file(self.resolver, path, decoded, symbols))
        except ODD_FACTS as error:
            if must_stop(error):
                raise
            calls = [s for sites in decoded.sites.values() for s in sites if is_written_call(s)]
            unresolved = [Unresolved("", "", site.line, indirect=True) for site in calls]
            reads = self.resolver.workspace.memory.file_reads()
            return _encoded(path, family, Answers([], {}, unresolved, [], reads))

    @cached_property
    def _flows(self) -> Flows:
        return Flows(self.resolver.workspace, self.resolver.hints)

    def follow(self, path: str) -> Followed:
        """Only once every file's claims are stored."""
        self.resolving = path
        if not (sites := OPEN.decode(self._graph.open_sites(path) or encode([]))):
            return followed(path)
        try:
            return followed(path, *follow_file(self._flows, path, sites))
        except ODD_FACTS as error:
            if must_stop(error):
                raise
            return followed(path, {}, self._flows.workspace.memory.file_reads())

    def claims(self, key: str, limit: int) -> Sequence[tuple[str, Claim]]:
        rows = self._graph.claims(key, limit)
        return [(path, claim) for path, blob in rows for claim in _CLAIMS.decode(blob)]

    def scopes(self, path: str) -> Mapping[str, Scope]:
        if not languages.language_name(self._listing.read_as(path)):
            return {}  # A manifest, imported as data.
        version = path, self._listing.paths[path]
        scopes = self._decoded.get(version) or self._facts.scopes(version)
        if path != self.resolving:  # Most files are needed by no other.
            self._decoded[version] = scopes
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
        return self._graph.published(key)
