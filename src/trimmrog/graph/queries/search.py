"""Finding symbols, entries, models, settings and files by a few words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.queries.ways import title, ways_in

KINDS = ("entry", "model", "symbol", "setting", "file")
MIN_PREFIX_CHARS = 3
MAX_KEPT_TEXTS = 100_000

_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+")


class Hit(NamedTuple):
    group: str
    """One of `KINDS`."""
    kind: str
    name: str
    path: str
    line: int
    detail: str = ""
    is_mention: bool = False
    """A word stands only in its signature or its doc comment."""


class _Candidate(NamedTuple):
    hit: Hit
    own: str
    """The part of its name that is its alone."""
    around: str = ""
    """What else names it: its owner, its handler or its table."""
    said: str = ""


def words_of(text: str) -> list[str]:
    """`HTTPServer_v2` is `http`, `server`, `v` and `2`."""
    return [word.lower() for word in _WORD.findall(text)]


def search(graph: Graph, files: Iterable[str], text: str, kinds: Sequence[str]) -> list[Hit]:
    """What has all the words: definitions before mentions, the product before its tests."""
    words = _stems(text)
    ranked = []
    for each in _candidates(graph, files, max(words, key=len, default=""), kinds):
        if (fit := _fit(each, words, text)) is not None:
            hit, is_test = (
                each.hit,
                graph.is_test(each.hit.path),
            )
            order = KINDS.index(hit.group), len(each.own), hit.name, hit.path, hit.line
            hit = hit._replace(is_mention=fit[0] == _MENTION)
            ranked.append(((hit.is_mention, is_test, *fit, *order), hit))
    return list(dict.fromkeys(hit for _, hit in sorted(ranked)))


_SPELLED, _WHOLE, _IN_NAME, _IN_PATH, _MENTION = range(5)


def _fit(candidate: _Candidate, words: Sequence[str], text: str) -> tuple[int, int] | None:
    """Where the words stand, and how many of them only begin a word there."""
    if text in (candidate.own, candidate.hit.name):
        return _SPELLED, 0
    own = _stems(candidate.own)
    if words and "".join(words) == "".join(own):
        return _WHOLE, 0
    # Most fail at once: a word that is in no tier is not in their letters either.
    rest = _stems(candidate.around) + _stems(candidate.hit.path) + _stems(candidate.said)
    letters = "".join(own + rest)
    if not all(word in letters for word in words):
        return None
    is_named = not words or any(_is_among(word, own) for word in words)
    tiers = (
        (_IN_NAME, candidate.around),
        (_IN_PATH, candidate.hit.path),
        (_MENTION, candidate.said),
    )
    for tier, more in tiers:
        own += _stems(more)
        may_count = is_named or (tier == _IN_NAME and candidate.hit.group != "symbol")
        if tier == _MENTION:
            may_count = any(_is_among(word, _stems(more)) for word in words)
        if may_count and all(_is_among(word, own) for word in words):
            return tier, sum(word not in own for word in words)
    return None


def _is_among(word: str, others: Sequence[str]) -> bool:
    if word in others or any(word == a + b for a, b in pairwise(others)):
        return True
    return len(word) >= MIN_PREFIX_CHARS and any(other.startswith(word) for other in others)


@lru_cache(MAX_KEPT_TEXTS)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(_stem, words_of(text)))


@lru_cache(MAX_KEPT_TEXTS)
def _stem(word: str) -> str:
    """Enough for a plural to find its singular, and the reverse."""
    return re.sub(r"(?<=...)(?:ies|y|(?<=[sxh])es|(?<!s)s)$", "", word)


def _candidates(
    graph: Graph, files: Iterable[str], word: str, kinds: Sequence[str]
) -> Iterator[_Candidate]:
    models = graph.models() if "model" in kinds else []
    for entry in ways_in(graph) if "entry" in kinds else ():
        hit = Hit("entry", entry.kind, title(entry), entry.file, entry.line)
        yield _Candidate(hit, entry.name, f"{entry.key} {entry.alias}")
    for model in models:
        line = graph.line_of(model.at)
        hit = Hit("model", "model", model.name, model.at.path, line, model.table)
        yield _Candidate(hit, model.name, model.table, " ".join(f.name for f in model.fields))
    stored = {(model.at.path, model.at.key) for model in models}
    for path in graph.files_with(word) if "symbol" in kinds else ():
        for s in (s for s in graph.outline(path).symbols if (path, s.key) not in stored):
            hit = Hit("symbol", s.kind, s.name, path, s.line)
            yield _Candidate(hit, s.short_name, s.name, f"{s.signature} {s.doc}")
    for each in graph.settings() if "setting" in kinds else ():
        hit = Hit("setting", each.kind, each.name, each.at.path, each.at.line, each.default or "")
        yield _Candidate(hit, each.name)
    for path in files if "file" in kinds else ():
        if word in path.lower().replace("_", ""):
            yield _Candidate(Hit("file", "file", path, path, 1), path.rpartition("/")[2])
