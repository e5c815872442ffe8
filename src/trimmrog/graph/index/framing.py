"""The step of an update in which frameworks read files, and their claims are joined."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from trimmrog.graph import languages
from trimmrog.graph.application import Entry, Requester
from trimmrog.graph.facts import Uses
from trimmrog.graph.frameworks.claims import Claim, Link
from trimmrog.graph.frameworks.joins import JOINS, Joined
from trimmrog.graph.frameworks.library import library_for
from trimmrog.graph.frameworks.reading.places import Places
from trimmrog.graph.frameworks.triggers import claims_of
from trimmrog.graph.index.fact_cache import FactCache
from trimmrog.graph.index.graph import OUTLINE, Graph
from trimmrog.graph.index.read_search import packed
from trimmrog.graph.index.resolving import ODD_FACTS, USES, Resolve, must_stop
from trimmrog.graph.model import LINK, Edge, Symbol
from trimmrog.graph.resolve.edges import in_order
from trimmrog.graph.resolve.workspace import Listing

CLAIMS = Decoder(list[Claim])

Asker = TypeVar("Asker", Link, Requester)


class Framed(NamedTuple):
    """What the frameworks say of one file, encoded."""

    path: str
    claims: Mapping[str, bytes] = {}
    """By topic."""
    edges: Mapping[str, bytes] = {}
    reads: bytes = b""


class Together(NamedTuple):
    """What the claims of one topic come to, encoded."""

    topic: str
    edges: Mapping[str, Mapping[str, bytes]]
    """By source and target file."""
    entries: Mapping[str, bytes]
    listed: bytes


class Frame:
    """Runs the rules on one file at a time, once every file is resolved."""

    def __init__(self, resolve: Resolve, listing: Listing, facts: FactCache, graph: Graph) -> None:
        self._resolve = resolve
        self._listing = listing
        self._facts = facts
        self._graph = graph
        self.in_use = graph.frameworks()

    @cached_property
    def _places(self) -> Places:
        return Places(self._resolve.resolver, self)

    def is_worth_reading(self, path: str) -> bool:
        library = library_for(languages.family_of(self._listing.read_as(path)), self.in_use)
        version = path, self._listing.paths[path]
        return library.may_react(path, lambda: self._facts.encoded(version, "uses, scopes"))

    def __call__(self, path: str) -> Framed:
        r, self._resolve.resolving = self._resolve.resolver, path
        library = library_for(languages.family_of(self._listing.read_as(path)), self.in_use)
        try:
            claims = claims_of(r, self._places, library, path)
        except ODD_FACTS as error:
            if must_stop(error):
                raise
            claims = []
        by_topic: dict[str, list[Claim]] = defaultdict(list)
        own = [claim for claim in claims if type(claim) is Link and claim.at.path == path]
        for claim in claims:
            if type(claim) is not Link or claim.at.path != path:
                by_topic[claim.topic].append(claim)
        encoded = {topic: encode(found) for topic, found in by_topic.items()}
        reads = packed(r.workspace.memory.file_reads())
        return Framed(path, encoded, _edges(own).get(path, {}), reads)

    def uses(self, path: str) -> tuple[Uses, Sequence[Symbol]]:
        uses, outline = self._facts.encoded((path, self._listing.paths[path]), "uses, outline")
        return USES.decode(uses), OUTLINE.decode(outline).symbols

    def users(self, path: str, key: str) -> Sequence[tuple[str, Edge]]:
        return self._graph.resolved_users(path).get(key, ())


def together(graph: Graph, topic: str) -> Together:
    claims = [claim for blob in graph.findings(topic) for claim in CLAIMS.decode(blob)]
    found = JOINS[topic](list(dict.fromkeys(claims)), graph.is_test)
    if found.entries:
        found = _with_links(found, graph.templates())
    entries: dict[str, list[Entry]] = defaultdict(list)
    for entry in found.entries:
        entries[entry.handler.path if entry.handler else entry.file].append(entry)
    encoded = {path: encode(each) for path, each in entries.items()}
    return Together(topic, _edges(found.links), encoded, encode(found.listed))


def _with_links(found: Joined, templates: Container[str]) -> Joined:
    """A template requests nothing as it is rendered: whoever reads the page may."""

    def linking(each: Asker) -> Asker:
        return replace(each, kind=LINK) if each.at.path in templates else each

    entries = [replace(each, callers=tuple(map(linking, each.callers))) for each in found.entries]
    return found._replace(links=[*map(linking, found.links)], entries=entries)


def _edges(links: Iterable[Link]) -> dict[str, dict[str, bytes]]:
    found: dict[str, dict[str, set[Edge]]] = defaultdict(lambda: defaultdict(set))
    for link in links:
        at, target = link.at, link.target
        found[at.path][target.path].add(Edge(link.kind, at.key, at.line, target.key, link.likely))
    return {
        source: {target: encode(edges) for target, edges in in_order(targets).items()}
        for source, targets in found.items()
    }
