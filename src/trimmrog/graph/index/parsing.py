"""Turning files into facts, through the cache that the working tree and commits share."""

from __future__ import annotations

import os
import sqlite3
from pathlib import Path
from typing import NamedTuple

from msgspec.msgpack import Decoder, encode

from trimmrog.graph import languages
from trimmrog.graph.facts import Scope, Uses
from trimmrog.graph.index import database, selection
from trimmrog.graph.index.graph import OUTLINE
from trimmrog.graph.resolve.keys import published_by
from trimmrog.repo.sources import Source

SCOPES = Decoder(dict[str, Scope])
USES = Decoder(Uses)


class Parsed(NamedTuple):
    """One file's facts, ready to store."""

    path: str
    content: str
    skipped: str = ""
    outline: bytes = b""
    published: tuple[tuple[str, str], ...] = ()
    partial: bool = False
    fresh: tuple[bytes, bytes] | None = None
    """Its scopes and uses, if the cache lacks them."""


class Connections:
    """Connections by path, opened anew in each process that uses them."""

    def __init__(self, *open_here: tuple[Path, sqlite3.Connection]) -> None:
        self._open = {(os.getpid(), path): db for path, db in open_here}

    def to(self, path: Path) -> sqlite3.Connection:
        key = os.getpid(), path
        if key not in self._open:
            self._open[key] = database.connect(path)
        return self._open[key]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Connections, ()


def facts_key(path: str, content: str) -> str:
    return content + languages.suffix_of(path)


class Parse:
    """Reads one file, given its path and the content id that the scan saw, if any."""

    def __init__(self, source: Source, cache: Path, connections: Connections) -> None:
        self._source = source
        self._cache = cache
        self._connections = connections

    def __call__(self, item: tuple[str, str]) -> Parsed:
        path, content = item
        if content and (cached := self._cached(path, content)):
            return cached
        try:
            data = self._source.read(path)
        except (FileNotFoundError, NotADirectoryError):
            raise database.ChangedMeanwhile(path) from None
        except OSError:
            return Parsed(path, "", "unreadable")
        content = self._source.content_id(path, data)
        return self._cached(path, content) or _parse(path, content, data)

    def _cached(self, path: str, content: str) -> Parsed | None:
        query = "SELECT scopes, outline FROM facts WHERE key = ?"
        db = self._connections.to(self._cache)
        row = db.execute(query, (facts_key(path, content),)).fetchone()
        if row is None:
            return None
        published = _published(path, SCOPES.decode(row[0]))
        return Parsed(path, content, "", row[1], published, OUTLINE.decode(row[1]).partial)


def _published(path: str, scopes: dict[str, Scope]) -> tuple[tuple[str, str], ...]:
    return tuple(published_by(languages.load(languages.language_name(path)), path, scopes))


def _parse(path: str, content: str, data: bytes) -> Parsed:
    data = languages.normalized(path, data)
    if selection.is_minified(data):
        return Parsed(path, content, "minified")
    if b"\0" in data:  # Binary, as MPEG's `.ts` files are, or UTF-16.
        return Parsed(path, content, "unparsed")
    language = languages.load(languages.language_name(path))
    try:
        facts = language.extract(data, languages.suffix_of(path))
        blobs = encode(facts.scopes), encode(facts.uses)
    except Exception:  # Broken source can take any shape, and one file must not stop the rest.
        if os.environ.get("TRIMMROG_DEBUG"):
            raise
        return Parsed(path, content, "unparsed")
    outline, published = facts.outline, _published(path, facts.scopes)
    return Parsed(path, content, "", encode(outline), published, outline.partial, blobs)
