"""The resolver over an index's files, or over those with a few of them in another version.

So a commit can be asked about with no index of its own, at the cost of the files that differ.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from trimmrog.graph import frameworks, languages
from trimmrog.graph.facts import Call, Facts, Scope, Uses, last_name
from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.index.database import Database, MissingFacts
from trimmrog.graph.index.fact_cache import SCOPES, FactCache, Version
from trimmrog.graph.index.framing import CLAIMS, Frame, Framed
from trimmrog.graph.index.graph import OUTLINE, Graph
from trimmrog.graph.index.parsing import Parse, published_in
from trimmrog.graph.index.resolving import USES, Resolve
from trimmrog.graph.index.scan import scan
from trimmrog.graph.index.schema import FACTS, Row, Table
from trimmrog.graph.index.tables import Tables
from trimmrog.graph.model import CALL, Edge, Outline, display_name
from trimmrog.graph.resolve.workspace import Listing
from trimmrog.repo.sources import Source


class Other(NamedTuple):
    """Another version of a source file or a manifest."""

    source: Source
    row: Row | None
    """None if the source has no such file that is read."""
    scopes: Mapping[str, Scope] | None = None
    """In place of those that its bytes have."""


@contextmanager
def state_of(source: Source, graph: Graph) -> Iterator[State]:
    """The state that a graph shows. Its index must stay locked meanwhile."""
    with closing(Database(graph.db.path.with_name(FACTS))) as cache:
        yield State(source, Tables(graph.db).rows, FactCache(cache), graph, graph.scopes, {})


def stored_facts(graph: Graph, version: Version) -> Facts | None:
    """Those that the cache beside an index holds, if any."""
    with closing(Database(graph.db.path.with_name(FACTS))) as cache, suppress(MissingFacts):
        scopes, uses, outline = FactCache(cache).encoded(version, "scopes, uses, outline")
        return Facts(SCOPES.decode(scopes), USES.decode(uses), OUTLINE.decode(outline))
    return None


class _Frame(Frame):
    others: Collection[str] = ()

    def users(self, path: str, key: str) -> Sequence[tuple[str, Edge]]:
        """The stored edges of a file do not hold for another version, so there names stand in."""
        found = [each for each in super().users(path, key) if each[0] not in self.others]
        name = display_name(key).rpartition(".")[2]
        for source in filter(self._listing.paths.__contains__, self.others):
            if languages.language_name(self._listing.read_as(source)):
                found += [
                    (source, Edge(CALL, "", site.line, key))
                    for sites in self._places.lines(source).sites.values()
                    for site in sites
                    if type(site.use) is Call and last_name(site.use.callee) == name
                ]
        return found


class State(Resolve):
    """One version of every file."""

    def __init__(
        self,
        source: Source,
        rows: Mapping[str, Row],
        facts: FactCache,
        graph: Graph,
        decoded: dict[Version, dict[str, Scope]],
        others: Mapping[str, Other],
    ) -> None:
        self.source, self.rows = source, rows
        self._others = others
        self._framed: dict[str, Framed] = {}
        contents = {path: row.content for path, row in rows.items() if not row.skipped}
        suffixes = {path: row.suffix for path, row in rows.items() if row.suffix}
        super().__init__(source, Listing(contents, suffixes), facts, graph, decoded)

    def but(self, others: Mapping[str, Other]) -> State:
        """This state with other versions of some files."""
        rows = {path: row for path, row in self.rows.items() if path not in others}
        rows.update({path: other.row for path, other in others.items() if other.row})
        return State(self._source, rows, self._facts, self._graph, self._decoded, others)

    def versions(
        self, source: Source, paths: Collection[str], exclude: Sequence[str]
    ) -> dict[str, Other]:
        """Some files as another source has them. Their facts are cached from here on."""
        rows = scan(source, {}, exclude, [*filter(source.entry, paths)]).changed
        parse = Parse(source, self._facts, {path: row.suffix for path, row in rows.items()})
        found, fresh = dict.fromkeys(paths, Other(source, None)), []
        for path, row in rows.items():
            if path not in paths or row.skipped:
                continue
            if languages.language_name(path + row.suffix):
                if (parsed := parse((path, row.content))).skipped:
                    continue
                if parsed.fresh:
                    fresh.append(((path, parsed.content), *parsed.fresh, parsed.outline))
            found[path] = Other(source, row)
        self._facts.add(fresh)
        return found

    def has_code(self, path: str) -> bool:
        is_read = path in self._listing.paths
        return is_read and bool(languages.language_name(self._listing.read_as(path)))

    def scopes(self, path: str) -> Mapping[str, Scope]:
        other = self._others.get(path)
        return other.scopes if other and other.scopes else super().scopes(path)

    def uses(self, path: str) -> Uses:
        return USES.decode(self._encoded(path, "uses"))

    def may_use(self, path: str, words: Collection[str]) -> bool:
        """Do a file's facts hold any of these words, which are given in lower case?"""
        facts = self._encoded(path, "uses").lower()
        return any(word.encode() in facts or not word.isascii() for word in words)

    def may_spell(self, path: str, *words: str) -> bool:
        """Likewise for words as they are written, in what the file declares too."""
        parts = (self._encoded(path, part) for part in ("uses", "scopes"))
        return any(word.encode() in facts for facts in parts for word in words)

    def outline(self, path: str) -> Outline:
        return OUTLINE.decode(self._encoded(path, "outline")) if self.has_code(path) else Outline()

    def _encoded(self, path: str, part: str) -> bytes:
        return self._facts.encoded((path, self._listing.paths[path]), part)[0]

    def text(self, path: str) -> str:
        """That of any file, listed or not; "" if there is none."""
        other = self._others.get(path)
        source = other.source if other else self._source
        entry = source.entry(path)
        try:
            return languages.text_of(path, source.read(path)) if entry and not entry.unread else ""
        except OSError:
            return ""

    def published(self, key: str) -> Sequence[tuple[str, str]]:
        kept = [each for each in super().published(key) if each[0] not in self._others]
        return sorted(kept + self._published.get(key, []))

    @cached_property
    def _published(self) -> Mapping[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for path in filter(self.has_code, self._others):
            for key, scope in self.publishes(path):
                found[key].append((path, scope))
        return found

    def publishes(self, path: str) -> Sequence[tuple[str, str]]:
        if not self.has_code(path):
            return ()
        return published_in(path, self._listing.read_as(path), self.scopes(path))

    def listing_reads(self, other: State, paths: Collection[str]) -> set[int]:
        """The reads that another state answers differently as it has, or lacks, these files."""
        return self._listing.changed_reads(other._listing, paths) if paths else set()

    def readers(self, reads: set[int]) -> list[str]:
        """The files of the index whose answers rest on any of these reads."""
        return self._graph.reads[Table.READS].files_that_read(reads)

    def framed_readers(self, reads: set[int]) -> list[str]:
        """Likewise for what the frameworks say of them."""
        return self._graph.reads[Table.FRAMED_READS].files_that_read(reads)

    def claims_of(self, path: str, topic: str, *, afresh: bool = False) -> list[Claim]:
        """What the frameworks say of one file. Of one that is as in the index, what that holds."""
        if not self.has_code(path):
            return []
        if path not in self._others and not afresh:
            query = "SELECT claims FROM findings WHERE topic = ? AND path = ?"
            blob = self._graph.db.value(query, topic, path)
        else:
            blob = self.framed(path).claims.get(topic)
        return CLAIMS.decode(blob) if blob else []

    def all_claims(self, topic: str, but: Mapping[str, list[Claim]] = {}) -> list[Claim]:
        """`but` gives those of some files."""
        rows = self._graph.db.run("SELECT path FROM findings WHERE topic = ?", topic)
        paths = sorted({path for (path,) in rows}.union(self._others, but))
        each = (but[path] if path in but else self.claims_of(path, topic) for path in paths)
        return list(dict.fromkeys(claim for claims in each for claim in claims))

    def framed(self, path: str) -> Framed:
        """Runs the frameworks' rules on a file, as this state has it and all that it rests on."""
        if path not in self._framed:
            is_read = self._frame.is_worth_reading(path)
            self._framed[path] = self._frame(path) if is_read else Framed(path)
        return self._framed[path]

    @cached_property
    def _frame(self) -> Frame:
        frame = _Frame(self, self._listing, self._facts, self._graph)
        frame.others = self._others
        for path in filter(self.has_code, self._others):  # It may be a framework's only user.
            family = languages.family_of(self._listing.read_as(path))
            modules = [each.module for each in self.uses(path).imports]
            frame.in_use |= {*frameworks.signs_in(path, family, modules)}
        return frame
