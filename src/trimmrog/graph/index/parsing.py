"""Turning files into facts, through the cache that the working tree and commits share."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec.msgpack import Decoder, encode

from trimmrog.graph import languages
from trimmrog.graph.facts import Scope
from trimmrog.graph.facts.language import Malformed
from trimmrog.graph.index import selection
from trimmrog.graph.index.database import MissingFacts
from trimmrog.graph.index.fact_cache import SCOPES, FactCache, Version
from trimmrog.graph.index.graph import OUTLINE
from trimmrog.graph.resolve.published import published_by
from trimmrog.repo.sources import ChangedMeanwhile, Source

PUBLISHED = Decoder(set[tuple[str, str]])


class Parsed(NamedTuple):
    """One file's facts, ready to store."""

    path: str
    content: str
    skipped: str = ""
    outline: bytes = b""
    published: bytes = encode([])
    """Encoded, since those of all files are held at once."""
    partial: bool = False
    fresh: tuple[bytes, bytes] | None = None
    """Its scopes and uses, if the cache lacks them."""


class Parse:
    """Reads one file, given its path and the content id that the scan saw, if any."""

    def __init__(self, source: Source, facts: FactCache, suffixes: Mapping[str, str]) -> None:
        self._source = source
        self._facts = facts
        self._suffixes = suffixes

    def __call__(self, item: Version) -> Parsed:
        path, content = item
        read_as = path + self._suffixes.get(path, "")
        if content and (cached := self._cached(path, read_as, content)):
            return cached
        try:
            data = self._source.read(path)
        except (FileNotFoundError, NotADirectoryError):
            raise ChangedMeanwhile(path) from None
        except OSError:
            return Parsed(path, "", "unreadable")
        content = self._source.content_id(path, data)
        if read_as != path and content != item[1]:  # It may be in another language by now.
            raise ChangedMeanwhile(path)
        return self._cached(path, read_as, content) or _parse(path, read_as, content, data)

    def _cached(self, path: str, read_as: str, content: str) -> Parsed | None:
        with suppress(MissingFacts):
            scopes, outline = self._facts.encoded((path, content), "scopes, outline")
            published = encode(published_in(path, read_as, SCOPES.decode(scopes)))
            return Parsed(path, content, "", outline, published, OUTLINE.decode(outline).partial)
        return None


def published_in(
    path: str, read_as: str, scopes: Mapping[str, Scope]
) -> tuple[tuple[str, str], ...]:
    language = languages.load(languages.language_name(read_as))
    return tuple(published_by(language, languages.family_of(read_as), path, scopes))


def _parse(path: str, read_as: str, content: str, data: bytes) -> Parsed:
    data = languages.normalized(read_as, data)
    if selection.is_minified(path, data):
        return Parsed(path, content, "minified")
    if b"\0" in data:  # Binary, as MPEG's `.ts` files are, or UTF-16.
        return Parsed(path, content, "unparsed")
    try:
        facts = languages.extract(read_as, data)
        blobs = encode(facts.scopes), encode(facts.uses)
    except Malformed:
        return Parsed(path, content, "unparsed")
    except Exception:  # Broken source can take any shape, and one file must not stop the rest.
        if os.environ.get("TRIMMROG_DEBUG"):
            raise
        return Parsed(path, content, "unparsed")
    outline, published = facts.outline, encode(published_in(path, read_as, facts.scopes))
    return Parsed(path, content, "", encode(outline), published, outline.partial, blobs)
