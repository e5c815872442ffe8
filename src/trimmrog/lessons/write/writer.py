"""One change to a store, under its lock.

The order is ledger, new pages, index, changed pages, overview, each replaced in one step. Wherever
a writer dies, the index is whole and no row names a page that is yet to be written. A changed page
waits in `.local/` meanwhile, so that neither of its texts is taken for a person's edit.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from trimmrog.lessons.read import ledger, page
from trimmrog.lessons.read.lesson import Lesson, strings
from trimmrog.lessons.read.store import (
    COMING_PAGES,
    REJECTED,
    Store,
    coming_path,
    full_id,
    is_coming,
    take_edit,
)
from trimmrog.lessons.recall import word_index
from trimmrog.lessons.write import patterns
from trimmrog.system.files import clear_drafts, read_regular, real_folder, replace
from trimmrog.system.locks import locked

if TYPE_CHECKING:
    from trimmrog.lessons.read.page import Row

MAX_BACKUP_NAME_CHARACTERS = 50
MAX_SLUG_CHARACTERS = 50
# `union` is built into git, so it needs no setting and works where trimmrog is not installed.
_ATTRIBUTES = "".join(f"/{name} merge=union\n" for name in ("index.jsonl", patterns.NAME, REJECTED))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@contextmanager
def writing(store: Store) -> Iterator[Writer]:
    """Hold the lock. What is changed inside is on the disk when the block ends."""
    for folder in (os.path.dirname(store.folder), store.folder, store.pages, store.local):
        real_folder(Path(folder))
    with locked(Path(store.local, "lock")):
        clear_drafts(store.local)
        writer = Writer(store)
        if writer.write(os.path.join(store.local, ".gitignore"), b"*\n"):
            _sync(os.path.dirname(store.folder))
            _sync(store.root)
        yield writer
        writer.commit()
        word_index.prepare(store)


def update(store: Store, id: str, fields: Row) -> Lesson:
    """Set fields of a row as they are given. None removes one."""
    store.get(id)  # A wrong id must not create a store.
    with writing(store) as writer:
        return writer.change(writer.get(id), fields)


def accept(store: Store, id: str) -> Lesson:
    return update(store, id, {"review": None})


def reject(store: Store, id: str) -> Lesson:
    """Delete the row and its Markdown file. A target that was written stays."""
    store.get(id)
    with writing(store) as writer:
        lesson = writer.get(id)
        writer.remove(lesson)
    return lesson


class Writer:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.index = store.read_index()
        self.entries = ledger.read(store.local)
        self._pages: dict[str, str] = {}
        self._dropped: list[str] = []
        self._rejected: list[str] = []
        self._coming = real_folder(Path(store.local, COMING_PAGES))
        self._finish_killed()
        for lesson in self.lessons():
            if take_edit(lesson):
                self.index.put(lesson.row)

    def _finish_killed(self) -> None:
        if not (waiting := set(map(str, self._coming.iterdir()))):
            return
        for lesson in self.lessons():
            path = lesson.page_path
            if path and coming_path(path) in waiting and is_coming(lesson):
                if self._owns_page(lesson):
                    self.back_up(path)  # It may have been edited since the kill.
                os.replace(coming_path(path), path)
        for left in self._coming.iterdir():
            left.unlink()

    def lessons(self) -> list[Lesson]:
        return [self.store.lesson(row, self.entries) for row in self.index.rows.values()]

    def get(self, id: str) -> Lesson:
        return self.store.lesson(self.index.rows[full_id(self.index, id)], self.entries)

    def change(self, old: Lesson, fields: Row, *, own: bool = False) -> Lesson:
        """Store `old` with other fields. `own` records it as saved in this working tree."""
        row = {**old.whole_row(), **fields, "id": old.id}
        for name in [name for name, value in fields.items() if value is None]:
            del row[name]
        new = Lesson(row, self.store.pages)
        if old.id not in self.index.rows or new.as_page() != old.as_page():
            self._plan_page(old, new)
        if own or not old.from_clone:
            self.entries.add(ledger.saved(row))
        self.index.put(row)
        return self.get(old.id)

    def _plan_page(self, old: Lesson, new: Lesson) -> None:
        path = old.page_path
        if not self._owns_page(old):
            taken = [*os.listdir(self.store.pages), *(x.row.get("file") for x in self.lessons())]
            new.row["file"] = _free_name(new, {str(name).lower() for name in taken})
        elif new.row.get("fileEdited") or page.checksum(page.read(path)) != old.row.get("fileHash"):
            self.back_up(path)  # It may hold words that no field does.
        text = new.as_page()
        new.row.pop("fileEdited", None)
        new.row["fileHash"] = page.checksum(text)
        self._pages[new.page_path] = text

    def _owns_page(self, lesson: Lesson) -> bool:
        path = lesson.page_path
        others = (row for id, row in self.index.rows.items() if id != lesson.id)
        shared = any(row.get("file") == lesson.row.get("file") for row in others)
        return os.path.isfile(path) and not os.path.islink(path) and not shared

    def remove(self, lesson: Lesson) -> None:
        if self._owns_page(lesson):
            self._dropped.append(lesson.page_path)
        self.entries.discard(ledger.saved(lesson.row))
        self.entries.update(map(ledger.rejected, strings(lesson.row, "captureKeys")))
        self.index.remove(lesson.id)
        self._rejected.append(lesson.id)

    def back_up(self, path: str) -> str:
        """Copy a file to where git does not look, and return the copy's path."""
        folder = real_folder(Path(self.store.local, "backups"))
        name = os.path.basename(path)[-MAX_BACKUP_NAME_CHARACTERS:]
        copy = str(folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.urandom(3).hex()}-{name}")
        self.write(copy, read_regular(path) or b"", like=path)
        return copy

    def write(self, path: str, data: bytes, *, like: str = "", theirs: bool = False) -> bool:
        """Make a file hold `data` for good, and say whether that took a write."""
        present = read_regular(path, len(data) + 1)
        if present == data:
            return False
        model = like or (None if present is None else path)
        replace(path, data, drafts=self.store.local, like=model, theirs=theirs, durable=True)
        _sync(os.path.dirname(path))
        return True

    def commit(self) -> None:
        store = self.store
        self.write(os.path.join(store.local, ledger.NAME), ledger.dump(store.local, self.entries))
        changed = [path for path in self._pages if os.path.lexists(path)]
        for path, text in self._pages.items():
            if path in changed:
                self.write(coming_path(path), text.encode(), like=path)
            else:
                self.write(path, text.encode())
        self.write(store.index_path, self.index.dump())
        for path in changed:
            os.replace(coming_path(path), path)
        for path in self._dropped:
            with suppress(FileNotFoundError):
                os.unlink(path)
        if self._rejected:
            ids = "".join(f"{id}\n" for id in dict.fromkeys(store.rejected() + self._rejected))
            self.write(os.path.join(store.folder, REJECTED), ids.encode(errors="replace"))
        if not os.path.lexists(attributes := os.path.join(store.folder, ".gitattributes")):
            self.write(attributes, _ATTRIBUTES.encode())
        overview = os.path.join(store.folder, patterns.NAME)
        if patterns.is_ours(overview):
            self.write(overview, patterns.render(self.lessons()))


def _free_name(lesson: Lesson, taken: set[str]) -> str:
    """A file name that is not in `taken`, which holds names in lower case."""
    stem = f"{_slug(lesson.created_at[:10])}_{_slug(lesson.type)}_{_slug(lesson.title)}"
    # Without the id, two people's lessons could get one name and clash when their branches meet.
    name = f"{stem}{'' if stem.endswith('_') else '-'}{_slug(lesson.id[-6:])}.md"
    while name in taken:
        name = f"{stem}-{os.urandom(3).hex()}.md"
    return name


def _slug(text: str) -> str:
    words = "".join(c if c.isascii() and c.isalnum() else " " for c in text.lower()).split()
    return "-".join(words)[:MAX_SLUG_CHARACTERS]


def _sync(folder: str) -> None:
    """A rename survives a power cut only once its folder is on the disk."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
