"""The few lessons of a large store that a prompt or a read can be about."""

from __future__ import annotations

import json
import marshal
import os
import sys
from collections import Counter
from contextlib import suppress
from itertools import accumulate

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.recall.search import IN_TAG, IN_TEXT, IN_TITLE, boost, searched_texts
from trimmrog.lessons.recall.words import Terms, words_of
from trimmrog.lessons.ties.tie_table import TieTable, file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from trimmrog.lessons.read.lesson import Lesson
    from trimmrog.lessons.read.store import Store

    Postings = dict[bytes, bytes]
    Head = tuple[bool, str, str, int]
    """Whether a lesson is unreviewed, its importance and time, and where its row starts."""

FILE_NAME = "words"
MIN_INDEX_BYTES = 200_000
"""A smaller store is read as quickly as its word index."""
SHORTLIST_LESSONS = 16
_FORMAT = 2


def candidates(store: Store, terms: Terms) -> list[Lesson]:
    """The lessons among which the best few for a prompt are."""
    if terms.has_phrases or not _is_large(store):
        return store.load()
    stamp, path = _stamp(store), os.path.join(store.local, FILE_NAME)
    # The stamp holds inodes and change times, which a file that came with a clone cannot know.
    with suppress(OSError, ValueError, EOFError, TypeError), open(path, "rb") as file:
        if file.read(len(stamp)) == stamp:
            postings, heads = marshal.loads(file.read(int.from_bytes(file.read(8))))
            start, rows = file.tell(), []
            for number in _best(terms, postings, heads):
                file.seek(start + heads[number][3])
                rows.append(json.loads(file.readline()))
            return store.lessons(rows)
    lessons = store.load()
    with suppress(OSError):
        _save(path, stamp + _indexed(lessons))
    return lessons


def prepare(store: Store) -> None:
    """Bring the word index up to date after a write, so that no prompt has to wait for that."""
    with suppress(OSError, TrimmrogError):  # The write stands, and a prompt will try again.
        if _is_large(store):
            candidates(store, Terms(""))


def about(store: Store, table: TieTable, files: Collection[str]) -> list[Lesson]:
    """The lessons among which are all that are tied to these files, or to code that they call."""
    if not _is_large(store):
        return store.load()
    wanted = {*files}
    for tie, place in table.places.items():
        if file_of(place) in files or not {*files}.isdisjoint(table.callers.get(place, ())):
            wanted.add(file_of(tie))
    ids = [id for id, ties in table.named.items() if not wanted.isdisjoint(map(file_of, ties))]
    texts = [json.dumps(text, ensure_ascii=False)[1:-1] for text in (*wanted, *ids)]
    needles = [text.encode(errors="backslashreplace") for text in texts]
    with open(store.index_path, "rb") as file:
        lines = [line for line in file if any(map(line.__contains__, needles))]
    return store.lessons([*store.index_of(b"".join(lines)).rows.values()])


def _is_large(store: Store) -> bool:
    return os.path.getsize(store.index_path) >= MIN_INDEX_BYTES


def _stamp(store: Store) -> bytes:
    found = [os.stat(path) for path in (store.index_path, store.pages) if os.path.exists(path)]
    return repr([_FORMAT, *((s.st_ino, s.st_ctime_ns, s.st_size) for s in found)]).encode()


def _indexed(lessons: list[Lesson]) -> bytes:
    """The size of the word index, the index, and then each lesson's row on a line."""
    places: list[dict[bytes, list[bytes]]] = [{}, {}, {}]
    for number, lesson in enumerate(lessons):
        packed = number.to_bytes(4, sys.byteorder)
        for found, text in zip(places, searched_texts(lesson), strict=True):
            for word in set(words_of(text)):
                found.setdefault(word, []).append(packed)
    postings = [{word: b"".join(numbers) for word, numbers in found.items()} for found in places]
    rows = [f"{json.dumps(lesson.row)}\n".encode() for lesson in lessons]
    starts = accumulate(map(len, rows), initial=0)
    heads = [(x.unreviewed, x.importance, x.created_at, next(starts)) for x in lessons]
    index = marshal.dumps((postings, heads))
    return b"".join([len(index).to_bytes(8), index, *rows])


def _best(terms: Terms, postings: list[Postings], heads: list[Head]) -> list[int]:
    """The numbers of the best lessons, in the store's order."""
    scores: dict[int, int] = {}
    words = terms.forms()
    for weight, found in zip((IN_TITLE, IN_TAG, IN_TEXT), postings, strict=True):
        hits: Counter[int] = Counter()
        for forms in words:
            lists = [found[form] for form in forms if form in found]
            numbers = memoryview(b"".join(lists)).cast("I")
            hits.update(set(numbers) if len(lists) > 1 else numbers)
        for number, count in hits.items():
            scores[number] = scores.get(number, 0) + weight * count
    least, bonus = min(len(terms), IN_TAG), boost()
    ranked = sorted(
        (heads[number][0], -score - bonus(heads[number][1], heads[number][2]), number)
        for number, score in scores.items()
        if score >= least
    )
    return sorted(number for _, _, number in ranked[:SHORTLIST_LESSONS])


def _save(path: str, data: bytes) -> None:
    """Only into the store's own untracked folder, which a write has made."""
    folder = os.path.dirname(path)
    if os.path.realpath(folder) == folder and os.path.isfile(os.path.join(folder, ".gitignore")):
        from trimmrog.system.files import replace

        replace(path, data)
