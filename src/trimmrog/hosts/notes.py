"""What there is to say of a symbol, a route or a file, in a line or a few."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trimmrog.graph.application import Entry, Place
from trimmrog.graph.glance import Glance, Places
from trimmrog.graph.glance.records import Records, Site, Usage
from trimmrog.graph.model import (
    CALLABLE_KINDS,
    DATA_MARK,
    Edge,
    Symbol,
    display_name,
    firmness,
    identity,
)
from trimmrog.graph.queries import ways
from trimmrog.text import counted, listed

SITES = 2
TESTS = 2
LISTED = 3


class Note(NamedTuple):
    subject: str
    """What it is about, be that read, named or searched for."""
    uses: int
    """When their number changes, it is worth telling again."""
    lines: list[str]
    files: list[str]
    """Those that it cites, the subject's own first."""


class Notes:
    def __init__(self, glance: Glance) -> None:
        self._glance = glance
        self._records = Records(glance)

    def unread(self, path: str, spans: Sequence[range]) -> set[str]:
        """The names of the file's symbols that lie wholly outside these lines."""
        symbols = self._records.symbols(path).values()
        read = {symbol.name for symbol in symbols if _is_entered(symbol, spans)}
        return {symbol.name for symbol in symbols} - read

    def name_at(self, path: str, line: int) -> str:
        """That of the innermost function or type around a line, or ""."""
        symbols = self._records.symbols(path).values()
        return next(
            (s.name for s in reversed([*symbols]) if s.is_code and s.start <= line <= s.end), ""
        )

    def of_lines(self, path: str, spans: Sequence[range]) -> Iterator[Note]:
        """The symbols in these lines that are used from elsewhere, the most widely used first."""

        def is_read(line: int) -> bool:
            return any(line in span for span in spans)

        def is_shown(symbol: Symbol) -> bool:
            if symbol.kind in (*CALLABLE_KINDS, "property"):
                return _is_entered(symbol, spans)
            return is_read(symbol.line)

        found: dict[str, tuple[Symbol, Usage]] = {}
        reach = {}
        is_test = path in self._glance.tests
        for symbol in filter(is_shown, self._records.symbols(path).values()):
            key = identity(symbol.key)
            if key in found or (symbol.kind == "constructor" and _owner(key) in found):
                continue
            usage = self._records.usage(path, symbol)
            sites = usage.sites + usage.heirs
            users = {source for source, _ in sites}
            if is_test or all(is_read(edge.line) for source, edge in sites if source == path):
                users.discard(path)
            if users or usage.entries:
                found[key] = symbol, usage
                reach[key] = symbol.is_data, not usage.entries, -len(users)
        for entry in self._records.entries(path):
            at = entry.handler  # One without a name is no symbol.
            if at and at.line and any(at.line < s.stop and s.start <= at.end for s in spans):
                yield self._route(entry)
        for key in sorted(found, key=reach.__getitem__):
            yield self._symbol(path, *found[key])

    def of_name(self, name: str, places: Places, near: Places) -> Note | None:
        """Those that are `near` go first, then the product before tests, and code before data."""
        one_each = {(path, identity(key)): (path, key) for path, key in reversed(places)}
        # A constructor may bear its class's name.
        found = sorted(v for (p, k), v in one_each.items() if (p, _owner(k)) not in one_each)
        tests = self._glance.tests
        ranks = [((p, key) not in near, p in tests, key.endswith(DATA_MARK)) for p, key in found]
        first = min(ranks)
        best = [place for place, rank in zip(found, ranks, strict=True) if rank == first]
        if len(best) > 1:
            best.sort(key=lambda place: -self._records.fame(*place))
            shown = [self._place(Place(*place)) for place in best[:LISTED]]
            line = f"{name} is ambiguous, with {len(found):,} definitions: "
            line += _some(shown, len(found))
            return Note(name, len(found), [line], [path for path, _ in best[:LISTED]])
        path, key = best[0]
        if not (symbol := self._records.symbols(path).get(key)):
            return None
        note = self._symbol(path, symbol, self._records.usage(path, symbol))
        if len(found) > 1:
            others = [self._place(Place(*place)) for place in found if place != best[0]][:1]
            note.lines.append(f"  also named so: {_some(others, len(found) - 1)}")
        return note

    def types_among(self, places: Places) -> Places:
        symbols = ((place, self._records.symbols(place[0]).get(place[1])) for place in places)
        return [
            p for p, symbol in symbols if symbol and symbol.kind in ("class", "interface", "type")
        ]

    def of_route(self, text: str) -> list[Note]:
        entries = [e for e in self._records.entries(None) if e.file not in self._glance.tests]
        found = ways.routes_named(entries, text) or ways.routes_ending(entries, text)
        if len(found) <= LISTED:
            return [self._route(entry) for entry in found]
        shown = [f"{entry.name} ({entry.file}:{entry.line})" for entry in found[:LISTED]]
        line = f"{text} is ambiguous, with {len(found):,} routes: {_some(shown, len(found))}"
        return [Note(text, len(found), [line], [entry.file for entry in found[:LISTED]])]

    def of_file(self, text: str, paths: list[str]) -> Note | None:
        if len(paths) > 1:
            line = f"{text} is ambiguous, with {len(paths):,} files: {listed(paths, LISTED)}"
            return Note(text, len(paths), [line], [])
        (path,) = paths
        users = self._records.dependents(path)
        if not users and text == path:
            return None
        folder = os.path.dirname(path)
        users.sort(key=lambda user: (user in self._glance.tests, not user.startswith(f"{folder}/")))
        used = f"used by {counted(len(users), 'file')}: {listed(users, LISTED)}"
        line = f"{path}: {used if users else 'no known use in other files'}"
        return Note(f"{path}:", len(users), [line], paths + users[:LISTED])

    def _symbol(self, path: str, symbol: Symbol, usage: Usage) -> Note:
        heading = f"{symbol.name} ({path}:{symbol.line})"
        note = self._used(f"{path}:{symbol.name}", heading, path, usage.sites, "call")
        if usage.entries:
            titles = list(dict.fromkeys(map(ways.title, usage.entries)))
            note.lines.append(f"  called from outside, as {listed(titles, LISTED)}")
        if heirs := sorted(usage.heirs, key=lambda site: site[0] in self._glance.tests):
            names = [display_name(edge.source) for _, edge in heirs[:LISTED]]
            note.lines.append(f"  {heirs[0][1].kind.backward}: {_some(names, len(heirs))}")
        if usage.unresolved:
            more = counted(usage.unresolved, "more use")
            note.lines.append(f"  unresolved: {more} of this name, which may be its own")
        return note

    def _route(self, entry: Entry) -> Note:
        at = entry.handler or Place(entry.file, line=entry.line)
        heading = f"{ways.title(entry)} ({entry.file}:{entry.line})"
        if at.key and not at.line:
            heading += f" → {self._place(at)}"
        sites = [
            (each.at.path, Edge(each.kind, each.at.key, each.at.line, at.key, each.likely))
            for each in entry.callers
        ]
        note = self._used(f"{entry.file}:{entry.name}", heading, at.path, sites, "request")
        others = () if sites else self._records.entries(at.path)
        if twins := [e for e in others if e.handler == at and e.callers]:
            # As for `/v2/x` and `/v1/x`, of which only one has tests.
            names = [*dict.fromkeys(each.name for each in twins)]
            note.lines.append(f"  its handler is requested as {listed(names, LISTED)}")
        note.files.append(entry.file)
        return note

    def _used(self, subject: str, heading: str, path: str, sites: list[Site], noun: str) -> Note:
        """The counts, a site each from the product's heaviest users, and the tests."""
        if not sites:
            return Note(subject, 0, [f"{heading}: no known use in the code"], [path])
        by_file = Counter(source for source, _ in sites)
        calls = sum(edge.kind.runs for _, edge in sites)
        kinds = (calls, noun), (len(sites) - calls, "reference")
        summary = " and ".join(counted(*kind) for kind in kinds if kind[0])
        summary += f" in {counted(len(by_file), 'file')}"
        if likely := sum(edge.likely for _, edge in sites):
            summary += f" ({likely:,} only likely)"
        users = sorted(by_file, key=lambda p: (p == path, -by_file[p], p))
        tests = [p for p in users if p in self._glance.tests]
        cited = [p for p in users if p not in self._glance.tests][:SITES] or tests[:1]
        lines = [f"{heading}: {summary}", f"  ← {', '.join(_site(p, sites) for p in cited)}"]
        if tests := [p for p in tests if p not in cited]:
            lines.append(f"  tests: {listed(tests, TESTS)}")
        return Note(subject, len(sites), lines, [path, *cited, *tests[:TESTS]])

    def _place(self, at: Place) -> str:
        symbol = self._records.symbols(at.path).get(at.key)
        return f"{display_name(at.key)} ({at.path}:{symbol.line if symbol else 1})"


def _is_entered(symbol: Symbol, spans: Sequence[range]) -> bool:
    return any(symbol.start < span.stop and span.start <= symbol.end for span in spans)


def _owner(key: str) -> str:
    return key.removesuffix(DATA_MARK).rpartition(".")[0]


def _site(path: str, sites: list[Site]) -> str:
    edges = (edge for source, edge in sites if source == path)
    edge = min(edges, key=lambda e: (firmness(e), not e.source, e.line))
    return f"{display_name(edge.source)} ({path}:{edge.line}){' [likely]' * edge.likely}"


def _some(shown: list[str], total: int) -> str:
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")
