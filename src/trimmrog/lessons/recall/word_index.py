"""The file that says which accepted lessons of a large store have each term. Hooks import this.

After two lines of heading come the places of its parts, then the parts: what it knows of the whole
store, and the terms in buckets, so that a prompt reads only those of its own words.
"""

from __future__ import annotations

import marshal
import os
from contextlib import suppress
from itertools import accumulate
from zlib import crc32

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read import ledger
from trimmrog.lessons.recall.search import occasions_of, postings_of, precedence
from trimmrog.lessons.recall.words import is_vague
from trimmrog.shards.brief_store import is_ours

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from trimmrog.lessons.read.store import Store
    from trimmrog.lessons.recall.search import Occasion, Postings

FILE_NAME, LOCK_NAME = "words", "words.lock"
MIN_STORE_BYTES = 40_000
"""A hook has the time to read this much of `index.jsonl` word by word."""
BUCKETS = 4096
MAX_OCCASIONS_OF_WORD = 24
"""The shortest are kept, since longer ones are found by their other words too."""
_PLACE_BYTES = 8
_FORMAT = 3
_EDITION = 3
"""An index of another edition is out of date, but serves until it has been rebuilt."""
_OCCASIONS = "?"
"""Before a word, it makes the key of the occasions that have that word."""


class WordIndex:
    """What it holds for some terms. One that is missing, damaged or came with a clone is empty."""

    def __init__(self, store: Store, terms: Iterable[str], deeds: Iterable[str] = ()) -> None:
        self.is_current = False
        self.ids: list[str] = []
        """By number: in rising importance, so that among equal matches the highest wins."""
        self.lines: set[int] = set()
        """The checksum of each line that it was made from."""
        self.postings: Postings = {}
        self.occasions: dict[int, list[Occasion]] = {}
        with suppress(OSError, ValueError, EOFError, TypeError):
            self._read(store, terms, deeds)

    def _read(self, store: Store, terms: Iterable[str], deeds: Iterable[str]) -> None:
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with open(os.open(os.path.join(store.local, FILE_NAME), flags), "rb") as file:
            if file.read(len(owner := _owner(store))) != owner:
                return
            stamp, size = file.readline(), os.fstat(file.fileno()).st_size
            places = memoryview(file.read(_PLACE_BYTES * (BUCKETS + 2))).cast("Q")
            first = file.tell()
            if len(places) != BUCKETS + 2 or first + places[-1] != size:
                return

            def part(number: int) -> bytes:
                file.seek(first + places[number])
                return file.read(min(size, places[number + 1] - places[number]))

            def entries(keys: Iterable[str]) -> dict[str, Any]:
                found = ((key, marshal.loads(part(_bucket(key))).get(key)) for key in sorted(keys))
                return {key: marshal.loads(entry) for key, entry in found if entry}

            postings, occasions = entries(terms), entries(_OCCASIONS + deed for deed in deeds)
            self.ids, self.lines = marshal.loads(part(BUCKETS))
            for holders in occasions.values():
                for number, words in holders:
                    if words not in (known := self.occasions.setdefault(number, [])):
                        known.append(words)
            self.postings, self.is_current = postings, stamp == _stamp(store)


def is_large(store: Store) -> bool:
    return os.path.getsize(store.index_path) >= MIN_STORE_BYTES


def prepare(store: Store) -> None:
    """Bring the word index up to date, if the store needs one."""
    from pathlib import Path

    from trimmrog.system import locks
    from trimmrog.system.files import real_folder, replace

    with suppress(OSError, TrimmrogError):  # Prompts do without, and one of them will ask again.
        if not (is_large(store) and _may_write(store)):
            return
        store.read_bytes()  # It refuses a store that leads elsewhere.
        if not os.path.lexists(ignore := real_folder(Path(store.local)) / ".gitignore"):
            replace(str(ignore), b"*\n")
        with locks.locked(os.path.join(store.local, LOCK_NAME)):
            if not WordIndex(store, ()).is_current:
                replace(os.path.join(store.local, FILE_NAME), _built(store))


def request(store: Store) -> None:
    """Have another process `prepare` it, unless one is at it."""
    from trimmrog.system import locks, processes

    can_write = os.access(store.local if os.path.isdir(store.local) else store.folder, os.W_OK)
    if can_write and _may_write(store) and not locks.is_held(os.path.join(store.local, LOCK_NAME)):
        processes.detach(processes.command("hook", "--words", store.root))


def _may_write(store: Store) -> bool:
    """Only where the user has run trimmrog, which no clone can feign."""
    return is_ours(store.root) or bool(ledger.read(store.local))


def _owner(store: Store) -> bytes:
    return f"{_FORMAT} {os.lstat(store.local).st_ino}\n".encode()


def _stamp(store: Store) -> bytes:
    found = [os.stat(path) for path in (store.index_path, store.pages) if os.path.exists(path)]
    return f"{_EDITION} {[(s.st_ino, s.st_ctime_ns, s.st_size) for s in found]}\n".encode()


def _bucket(term: str) -> int:
    return crc32(term.encode()) % BUCKETS


def _built(store: Store) -> bytes:
    from array import array

    stamp = _stamp(store)  # First, so that a change made meanwhile leaves it out of date.
    lines, lessons = {*map(crc32, store.read_bytes().split(b"\n"))}, store.load()
    lessons = sorted((lesson for lesson in lessons if not lesson.unreviewed), key=precedence)
    buckets: list[dict[str, bytes]] = [{} for _ in range(BUCKETS)]
    occasions: dict[str, list[tuple[int, Occasion]]] = {}
    for number, lesson in enumerate(lessons):
        for words in occasions_of(lesson):
            for deed in {deed for word in words for deed in word if not is_vague(deed)}:
                occasions.setdefault(_OCCASIONS + deed, []).append((number, words))
    for some in occasions.values():
        some.sort(key=lambda found: (len(found[1]), -found[0]))
        del some[MAX_OCCASIONS_OF_WORD:]
    entries: dict[str, Any] = {**postings_of(lessons), **occasions}
    for key, holders in entries.items():
        buckets[_bucket(key)][key] = marshal.dumps(holders)
    whole = [lesson.id for lesson in lessons], lines
    parts = [*map(marshal.dumps, buckets), marshal.dumps(whole)]
    places = array("Q", accumulate(map(len, parts), initial=0))
    return b"".join([_owner(store), stamp, places.tobytes(), *parts])
