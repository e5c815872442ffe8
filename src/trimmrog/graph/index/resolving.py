"""Resolving stored facts into rows that are ready to store."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import DecodeError
from msgspec.msgpack import Decoder, encode

from trimmrog.graph import languages
from trimmrog.graph.facts import Scope, Uses
from trimmrog.graph.index.fact_cache import FactCache, Version
from trimmrog.graph.index.graph import OUTLINE, Graph
from trimmrog.graph.index.read_search import packed
from trimmrog.graph.model import CALL, Unresolved, data_key, definition_key
from trimmrog.graph.resolve.edges import Answers, is_written_call, resolve_file
from trimmrog.graph.resolve.resolver import Resolver
from trimmrog.graph.resolve.workspace import Listing, Workspace
from trimmrog.repo.sources import ChangedMeanwhile, Source

_USES = Decoder(Uses)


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


def _encoded(path: str, family: str, answers: Answers) -> Resolved:
    imported = {other for found in answers.imports for other in found.files} - {path}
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
    )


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
        self._resolving = ""

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(Workspace(self._listing, self))

    def __call__(self, path: str) -> Resolved:
        self._resolving = path
        uses, outline = self._facts.encoded((path, self._listing.paths[path]), "uses, outline")
        symbols = OUTLINE.decode(outline).symbols
        decoded = _USES.decode(uses)
        family = languages.family_of(self._listing.read_as(path))
        try:
            return _encoded(path, family, resolve_file(self._resolver, path, decoded, symbols))
        except (LookupError, AttributeError, TypeError, ValueError) as error:
            # Facts from broken source can take any shape, and one file must not stop the rest.
            if isinstance(error, DecodeError) or os.environ.get("TRIMMROG_DEBUG"):
                raise
            calls = [s for sites in decoded.sites.values() for s in sites if is_written_call(s)]
            unresolved = [Unresolved("", "", site.line, indirect=True) for site in calls]
            reads = self._resolver.workspace.memory.file_reads()
            return _encoded(path, family, Answers([], {}, unresolved, [], reads))

    def scopes(self, path: str) -> Mapping[str, Scope]:
        if not languages.language_name(
            self._listing.read_as(path)
        ):  # A manifest, imported as data.
            return {}
        version = path, self._listing.paths[path]
        scopes = self._decoded.get(version) or self._facts.scopes(version)
        if path != self._resolving:  # Most files are needed by no other.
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
