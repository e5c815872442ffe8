"""The few lessons of a store that a prompt or a read is about. Hooks import this.

The word index only proposes lessons. What is told is read from the store as it is now, so an index
that a pull has outdated can still serve.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from zlib import crc32

from trimmrog.lessons.recall import word_index
from trimmrog.lessons.recall.rarity import weight
from trimmrog.lessons.recall.search import (
    called_for,
    fitting,
    precedence,
    query_terms,
    related,
    scores,
    sentences_of,
)
from trimmrog.lessons.ties.mentions import names_in
from trimmrog.lessons.ties.tie_table import PASSING, TieTable, file_of, surrounds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from trimmrog.lessons.read.lesson import Lesson
    from trimmrog.lessons.read.store import Store

SHORTLIST_LESSONS = 4
"""Of those in the word index, and again of those that it has yet to read."""
MAX_SCANNED_BYTES = 12_000_000
"""Lines that are not indexed get a pass for each term, the rarest first, up to this much."""
_ID = re.compile(rb'"id":\s*"([^"]*)"')
_TIE_START = rb'"files":\s*\[\s*(?:"[^"]*",\s*)*"'


def for_prompt(
    store: Store, table: TieTable, prompt: str, code: Collection[str] = ()
) -> list[Lesson]:
    """Best first: those tied to the `code` that it names, those that its words match, and those
    tied to a folder or glob around that code."""
    data = store.read_bytes()
    matched = _matched(store, data, prompt)
    files = {*map(file_of, code)}
    near = _about(store, data, table, files, ()) if files else []
    near.sort(key=precedence, reverse=True)
    tied = [x for x in (*matched, *near) if any(table.is_at(x, place) for place in code)]
    around = [x for x in near if any(surrounds(x, file) for file in files)]
    closeness = {x.id: min(table.inside(x, file)[0] for file in files) for x in tied}
    close = sorted((x for x in tied if closeness[x.id] < PASSING), key=lambda x: closeness[x.id])
    return distinct([*close, *matched, *around, *tied])


def distinct(lessons: Iterable[Lesson]) -> list[Lesson]:
    """The accepted ones, less any that says just what an earlier one does."""
    found: dict[str, Lesson] = {}
    for lesson in lessons:
        if not lesson.unreviewed:
            found.setdefault(lesson.words, lesson)
    return [*found.values()]


def about(store: Store, table: TieTable, files: Collection[str]) -> list[Lesson]:
    """The lessons among which are all that are tied to these files, or to code that they call."""
    called = {place for place, callers in table.callers.items() if not {*files}.isdisjoint(callers)}
    return _about(store, store.read_bytes(), table, files, called)


def _about(
    store: Store, data: bytes, table: TieTable, files: Collection[str], places: Collection[str]
) -> list[Lesson]:
    if len(data) < word_index.MIN_STORE_BYTES:
        return store.load()
    wanted = {*files}
    for tie, place in table.places.items():
        if file_of(place) in files or place in places:
            wanted.add(file_of(tie))
    ids = [id for id, ties in table.named.items() if not wanted.isdisjoint(map(file_of, ties))]
    return _lessons(store, data, _holding(data, wanted) | _around(data, files), ids)


def _matched(store: Store, data: bytes, prompt: str) -> list[Lesson]:
    terms, sentences = query_terms(prompt), sentences_of(prompt)
    if not (terms or any(sentences)):
        return []

    def chosen(lessons: list[Lesson], holders: Counter[str], total: int) -> list[Lesson]:
        found = related(lessons, terms, holders, total)
        return [*found[:1], *called_for(lessons, sentences), *found[1:]]

    if len(data) < word_index.MIN_STORE_BYTES:
        lessons = store.load()
        return chosen(lessons, Counter(), len(lessons))
    index = word_index.WordIndex(store, terms, set().union(*sentences))
    total, holders = len(index.ids), Counter({t: len(x) for t, x in index.postings.items()})
    points = scores(index.postings, holders, total)
    ranked = sorted(points, key=lambda n: (-points[n], -n))
    best = ranked[:SHORTLIST_LESSONS] + fitting(index.occasions, sentences)[:SHORTLIST_LESSONS]
    ids, starts = [index.ids[number] for number in best], []
    if not index.is_current:
        lines, start, total = {}, 0, 0
        for line in data.split(b"\n"):
            if line.strip() and crc32(line) not in index.lines:
                lines[start] = line
            start, total = start + len(line) + 1, total + bool(line)
        starts = _likely(lines, prompt, terms, holders, total)
    found = chosen(_lessons(store, data, starts, ids), holders, total)
    if not index.is_current:
        word_index.request(store)
    return found


def _likely(
    lines: dict[int, bytes], prompt: str, terms: list[str], holders: Counter[str], total: int
) -> list[int]:
    """The lines worth reading word by word. Adds to `holders` how many seem to have each term."""
    size = sum(map(len, lines.values()))
    if size < word_index.MIN_STORE_BYTES // 2:
        return [*lines]
    # A stem starts its words, but for a final y. Only ASCII has its case folded here.
    needles = {t: t[1:] if t[0] > "z" and t[0] != t[0].upper() else t for t in terms}
    needles = {t: text.removesuffix("i") if len(t) > 3 else text for t, text in needles.items()}
    for name in names_in(prompt):
        if "_" in name and "." not in name and name.isascii():
            needles.update(dict.fromkeys(query_terms(name)[:1], name.lower()))
    folded = [(start, line.lower()) for start, line in lines.items()]
    points: dict[int, float] = {}
    for term in sorted(needles, key=weight, reverse=True)[: max(1, MAX_SCANNED_BYTES // size)]:
        needle = needles[term].encode()
        found = [start for start, line in folded if needle in line]
        holders[term] += len(found)
        worth = weight(term, holders[term], total)
        for start in found:
            points[start] = points.get(start, 0) + worth
    return sorted(points, key=lambda start: (-points[start], -start))[:SHORTLIST_LESSONS]


def _around(data: bytes, files: Collection[str]) -> set[int]:
    """The lines that may tie a lesson to a folder above these files, or to a glob."""
    folders = {file[:at] for file in files for at, char in enumerate(file) if char == "/"}
    ends = b"|".join(re.escape(_as_stored(folder)) for folder in folders)
    tied = _TIE_START + rb'(?:[^"]*[*?]|(?:%b)/?")' % ends
    return {_start(data, found.start()) for found in re.finditer(tied, data)}


def _as_stored(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False)[1:-1].encode(errors="backslashreplace")


def _holding(data: bytes, texts: Iterable[str]) -> set[int]:
    """Where the lines start that have one of these texts."""
    starts = set()
    for needle in filter(None, map(_as_stored, texts)):
        at = data.find(needle)
        while at >= 0:
            starts.add(_start(data, at))
            at = data.find(needle, _end(data, at))
    return starts


def _start(data: bytes, at: int) -> int:
    return data.rfind(b"\n", 0, at) + 1


def _end(data: bytes, at: int) -> int:
    return data.find(b"\n", at) + 1 or len(data)


def _lessons(store: Store, data: bytes, starts: Iterable[int], ids: Iterable[str]) -> list[Lesson]:
    """Those of these lines and ids, with any second line that a merge has left of one."""
    starts = {*starts}
    wanted = {id for at in starts for id in _ID.findall(data, at, _end(data, at))}
    if wanted := wanted.union(map(_as_stored, ids)):
        starts |= {_start(data, id.start()) for id in _ID.finditer(data) if id[1] in wanted}
    lines = b"".join(data[start : _end(data, start)] for start in sorted(starts))
    return store.lessons([*store.index_of(lines).rows.values()])
