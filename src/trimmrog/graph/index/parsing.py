"""Turning files into facts, through the cache that the working tree and commits share."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from msgspec.msgpack import encode

from trimmrog.graph import languages
from trimmrog.graph.facts import Scope
from trimmrog.graph.index import selection
from trimmrog.graph.index.database import MissingFacts
from trimmrog.graph.index.fact_cache import SCOPES, FactCache, Version
from trimmrog.graph.index.graph import OUTLINE
from trimmrog.graph.resolve.published import published_by
from trimmrog.repo.sources import ChangedMeanwhile, Source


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


class Parse:
    """Reads one file, given its path and the content id that the scan saw, if any."""

    def __init__(self, source: Source, facts: FactCache) -> None:
        self._source = source
        self._facts = facts

    def __call__(self, item: Version) -> Parsed:
        path, content = item
        if content and (cached := self._cached(path, content)):
            return cached
        try:
            data = self._source.read(path)
        except (FileNotFoundError, NotADirectoryError):
            raise ChangedMeanwhile(path) from None
        except OSError:
            return Parsed(path, "", "unreadable")
        content = self._source.content_id(path, data)
        return self._cached(path, content) or _parse(path, content, data)

    def _cached(self, path: str, content: str) -> Parsed | None:
        with suppress(MissingFacts):
            scopes, outline = self._facts.encoded((path, content), "scopes, outline")
            published = _published(path, SCOPES.decode(scopes))
            return Parsed(path, content, "", outline, published, OUTLINE.decode(outline).partial)
        return None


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
