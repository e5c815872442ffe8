"""Symbols, their uses and entries, read from a `Glance`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec.msgpack import Decoder, decode, encode

from trimmrog.graph.application import WAY_KINDS, Entry, Place
from trimmrog.graph.glance import Glance
from trimmrog.graph.model import (
    OVERRIDES,
    Edge,
    Outline,
    Symbol,
    data_key,
    definition_key,
    firmness,
    identity,
)

_EDGES = Decoder(list[Edge])

Site = tuple[str, Edge]
"""An edge, after the file in which it starts."""


class Usage(NamedTuple):
    sites: list[Site]
    """One for each line that names the symbol, or calls a base method that it implements."""
    heirs: list[Site]
    """Its direct subtypes, or the methods that override it."""
    entries: list[Entry]
    unresolved: int
    """How many uses of unknown target bear its name."""


class Records:
    def __init__(self, glance: Glance) -> None:
        self._glance = glance
        self.symbols = cache(self._symbols)
        self._incoming = cache(self._read_incoming)
        self._overrides = cache(self._read_overrides)
        self.entries = cache(self._entries)

    def _symbols(self, path: str) -> dict[str, Symbol]:
        """A file's symbols by key, in source order."""
        rows = self._glance.rows("SELECT outline FROM outlines WHERE path = ?", path)
        return {s.key: s for (blob,) in rows for s in decode(blob, type=Outline).symbols}

    def _entries(self, path: str | None) -> list[Entry]:
        """Those that reach a file, or for None any file."""
        query = "SELECT entries FROM entries"
        rows = self._glance.rows(*((f"{query} WHERE target = ?", path) if path else (query,)))
        decoder = Decoder(list[Entry])
        return [entry for (blob,) in rows for entry in decoder.decode(blob)]

    def dependents(self, path: str) -> list[str]:
        """The other files that call, import, refer to or inherit from a file."""
        query = "SELECT path FROM dependencies WHERE instr(used, ?1) OR instr(later, ?1)"
        return sorted(source for (source,) in self._glance.rows(query, encode(path)))

    def fame(self, path: str, key: str) -> int:
        """About how many files name a symbol, without decoding an edge."""
        query = "SELECT count(*) FROM edges WHERE target = ? AND instr(edges, ?)"
        return int(self._glance.rows(query, path, encode(key))[0][0])

    def usage(self, path: str, symbol: Symbol) -> Usage:
        """Overloads count as one, and so do a class and its constructors."""
        own, incoming = identity(symbol.key), self._incoming(path)
        keys = [own]
        if symbol.is_code:
            made = (s.key for s in self.symbols(path).values() if s.kind == "constructor")
            keys += {identity(key) for key in made if key.rpartition(".")[0] == symbol.key}
        sites = [site for key in keys for site in incoming.get(key, ()) if site[1].kind.is_use]
        if symbol.kind == "constructor":
            sites += [s for s in incoming.get(own.rpartition(".")[0], ()) if s[1].kind.runs]
        sites += self._through_bases(path, symbol)
        firmest: dict[tuple[str, int, str], Site] = {}
        for site in sites:
            place = site[0], site[1].line, site[1].source
            if place not in firmest or firmness(site[1]) < firmness(firmest[place][1]):
                firmest[place] = site
        heirs = [site for site in incoming.get(own, ()) if not site[1].kind.is_use]
        entries = [
            entry
            for entry in self.entries(path)
            if entry.kind in (*WAY_KINDS, "manifest")
            and (entry.key == symbol.key or Place(path, symbol.key) in entry.runs)
        ]
        return Usage(list(firmest.values()), heirs, entries, self._unresolved(path, symbol))

    def _unresolved(self, path: str, symbol: Symbol) -> int:
        if symbol.is_data and "." not in symbol.name:
            return 0
        keyed = data_key if symbol.is_data or symbol.kind == "property" else definition_key
        named = symbol.name.rpartition(".")[0] if symbol.kind == "constructor" else symbol.name
        key = keyed(self._glance.family(path), named.rpartition(".")[2])
        query = "SELECT total(count) FROM unresolved WHERE key = ?"
        return int(self._glance.rows(query, key)[0][0])

    def _through_bases(self, path: str, symbol: Symbol) -> Iterator[Site]:
        """As in `Graph.callers`, a test's own subclasses are only reached from the same file."""
        is_test = path in self._glance.tests
        for home, key in self._overrides(path).get(identity(symbol.key), ()):
            for source, edge in self._incoming(home).get(identity(key), ()):
                is_passed_on = edge.dispatches or (symbol.is_data and edge.kind.is_use)
                if is_passed_on and edge.target == key and (source == path or not is_test):
                    yield source, edge

    def _read_incoming(self, path: str) -> dict[str, list[Site]]:
        by_key: dict[str, list[Site]] = {}
        query = "SELECT source, edges FROM edges WHERE target = ?"
        for source, blob in self._glance.rows(query, path):
            for edge in _EDGES.decode(blob):
                by_key.setdefault(edge.target, []).append((source, edge))
        found: dict[str, list[Site]] = {}
        for key, sites in by_key.items():
            found.setdefault(identity(key), []).extend(sites)
        return found

    def _read_overrides(self, path: str) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        query = "SELECT target, edges FROM edges WHERE source = ? AND instr(edges, ?)"
        for target, blob in self._glance.rows(query, path, encode(OVERRIDES)):
            for edge in _EDGES.decode(blob):
                if edge.kind is OVERRIDES:
                    found.setdefault(identity(edge.source), []).append((target, edge.target))
        return found
