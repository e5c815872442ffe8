"""The few lessons of a large store that a prompt or a read can be about."""

from __future__ import annotations

import json
import marshal
import os
import sys
from contextlib import suppress

from trimmrog.lessons.index import Index
from trimmrog.lessons.search import IN_TAG, IN_TEXT, IN_TITLE, boost, searched_texts
from trimmrog.lessons.tie_table import TieTable, file_of
from trimmrog.lessons.words import words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from trimmrog.lessons.lesson import Lesson
    from trimmrog.lessons.store import Store
    from trimmrog.lessons.words import Terms

    Postings = dict[bytes, bytes]

FILE_NAME = "words"
MIN_INDEX_BYTES = 200_000
"""A smaller store is read as quickly as its word index."""
SHORTLIST_LESSONS = 24
_FORMAT = 1


def candidates(store: Store, terms: Terms) -> list[Lesson]:
    """The lessons among which the best few for a prompt are."""
    if terms.has_phrases or os.path.getsize(store.index_path) < MIN_INDEX_BYTES:
        return store.load()
    stamp, path = _stamp(store), os.path.join(store.local, FILE_NAME)
    # The stamp holds inodes and change times, which a file that came with a clone cannot know.
    with suppress(OSError, ValueError, EOFError, TypeError), open(path, "rb") as file:
        if file.read(len(stamp)) == stamp:
            return _best(store, terms, *marshal.loads(file.read()))
    lessons = store.load()
    with suppress(OSError):
        _save(path, stamp + marshal.dumps(_indexed(lessons)))
    return lessons


def about(store: Store, table: TieTable, files: Collection[str]) -> list[Lesson]:
    """The lessons among which are all that are tied to these files, or to code that they call."""
    if os.path.getsize(store.index_path) < MIN_INDEX_BYTES:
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
    return store.lessons([*Index(b"".join(lines)).rows.values()])


def _stamp(store: Store) -> bytes:
    found = [os.stat(path) for path in (store.index_path, store.pages) if os.path.exists(path)]
    return repr([_FORMAT, *((s.st_ino, s.st_ctime_ns, s.st_size) for s in found)]).encode()


def _indexed(lessons: list[Lesson]) -> tuple[list[Postings], list[tuple[bool, str, str, str]]]:
    places: list[dict[bytes, list[bytes]]] = [{}, {}, {}]
    for number, lesson in enumerate(lessons):
        packed = number.to_bytes(4, sys.byteorder)
        for found, text in zip(places, searched_texts(lesson), strict=True):
            for word in set(words_of(text)):
                found.setdefault(word, []).append(packed)
    postings = [{word: b"".join(numbers) for word, numbers in found.items()} for found in places]
    rows = [(x.unreviewed, x.importance, x.created_at, json.dumps(x.row)) for x in lessons]
    return postings, rows


def _best(
    store: Store, terms: Terms, postings: list[Postings], rows: list[tuple[bool, str, str, str]]
) -> list[Lesson]:
    scores: dict[int, int] = {}
    for weight, found in zip((IN_TITLE, IN_TAG, IN_TEXT), postings, strict=True):
        for forms in terms.forms():
            for number in set(memoryview(b"".join([found.get(f, b"") for f in forms])).cast("I")):
                scores[number] = scores.get(number, 0) + weight
    least, bonus = min(len(terms), IN_TAG), boost()
    ranked = sorted(
        (rows[number][0], -score - bonus(rows[number][1], rows[number][2]), number)
        for number, score in scores.items()
        if score >= least
    )
    numbers = sorted(number for _, _, number in ranked[:SHORTLIST_LESSONS])
    return store.lessons([json.loads(rows[number][3]) for number in numbers])


def _save(path: str, data: bytes) -> None:
    """Only into the store's own untracked folder, which a write has made."""
    folder = os.path.dirname(path)
    if os.path.realpath(folder) == folder and os.path.isfile(os.path.join(folder, ".gitignore")):
        draft = f"{path}.{os.getpid()}"
        with open(draft, "xb") as file:
            file.write(data)
        os.replace(draft, path)
