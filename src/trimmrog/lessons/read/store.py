"""The lessons of one project, in `.pi/reflect/`.

Reading takes no lock and creates nothing. Hooks import this. Changes go through `write/`.
"""

from __future__ import annotations

import os

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read import ledger, page
from trimmrog.lessons.read.index import Index
from trimmrog.lessons.read.lesson import IMPORTANCES, OPTIONAL_SECTIONS, Lesson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trimmrog.lessons.read.page import Row

FOLDER = os.path.join(".pi", "reflect")
COMING_PAGES = "coming"
"""In `.local/`: a page's next text waits there until the index holds its row."""
REJECTED = "rejected.txt"
"""The ids of deleted lessons. A union merge brings back a row whose neighbour changed."""
SUMMARY_CHARACTERS = 240
MAX_INDEX_BYTES = 100_000_000


def find_root(folder: str | os.PathLike[str]) -> str:
    """The top of the git working tree that holds `folder`, or else `folder`."""
    start = at = os.path.realpath(folder)
    if not os.path.isdir(start):
        raise TrimmrogError(f"{os.fspath(folder)} is not a folder. Name one in the project.")
    while not os.path.lexists(os.path.join(at, ".git")):
        if at == (at := os.path.dirname(at)):
            return start
    return at


class Store:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = os.path.realpath(root)
        self.folder = os.path.join(self.root, FOLDER)
        self.index_path = os.path.join(self.folder, "index.jsonl")
        self.pages = os.path.join(self.folder, "reflections")
        self.local = os.path.join(self.folder, ".local")
        """Ignored by git: the lock, the ledger, drafts and backups."""
        self.damaged: list[str] = []
        """What was wrong with the index when it was last read, a line at a time."""

    def read_bytes(self) -> bytes:
        for path in (os.path.dirname(self.folder), self.folder, self.pages, self.local):
            if os.path.islink(path):
                raise TrimmrogError(f"{path} is a symlink. Put a real folder in its place.")
        data = b""
        if os.path.lexists(self.index_path):
            if os.path.islink(self.index_path) or not os.path.isfile(self.index_path):
                raise TrimmrogError(f"{self.index_path} is not a plain file. Put one in its place.")
            if os.path.getsize(self.index_path) > MAX_INDEX_BYTES:
                raise TrimmrogError(
                    f"{self.index_path} is over {MAX_INDEX_BYTES:,} bytes. Move old lines out."
                )
            with open(self.index_path, "rb") as file:
                data = file.read()
        return data

    def read_index(self) -> Index:
        index = self.index_of(self.read_bytes())
        self.damaged = index.damaged
        return index

    def index_of(self, data: bytes) -> Index:
        """What these lines of the index hold, once the traces of merges are gone."""
        index = Index(data, self.pages)
        for id in index.rows.keys() & self.rejected():
            if not os.path.lexists(Lesson(index.rows[id], self.pages).page_path):
                index.remove(id)
        return index

    def rejected(self) -> list[str]:
        lines = page.read(os.path.join(self.folder, REJECTED)).split("\n")
        return [id for line in lines if (id := line.strip())]

    def lesson(self, row: Row, entries: set[str]) -> Lesson:
        return Lesson(row, self.pages, ledger.saved(row) not in entries)

    def load(self) -> list[Lesson]:
        """Every lesson, in the order of the index."""
        return self.lessons([*self.read_index().rows.values()])

    def lessons(self, rows: list[Row]) -> list[Lesson]:
        if not rows:
            return []
        entries = ledger.read(self.local)
        lessons = [self.lesson(row, entries) for row in rows]
        # Each write takes in the edits made before it, so only younger pages need be read.
        # git writes the index too, and takes in nothing; but it never writes the ledger.
        written = min(map(_modified, (self.index_path, os.path.join(self.local, ledger.NAME))))
        for lesson in lessons:
            if "fileHash" in lesson.row and _modified(lesson.page_path) >= written:
                take_edit(lesson)
        return lessons

    def unused_pages(self, index: Index) -> list[str]:
        """Name each Markdown file whose text does not count, with the cause and the fix."""
        lessons = (Lesson(row, self.pages) for row in index.rows.values())
        faults = {x.page_path: fault for x in lessons if (fault := _read_edit(x)[1])}
        return [f"{path} {fault}" for path, fault in faults.items()]

    def get(self, id: str) -> Lesson:
        """The lesson with this id, or the only one whose id starts or ends so."""
        index = self.read_index()
        lesson = self.lesson(index.rows[full_id(index, id)], ledger.read(self.local))
        take_edit(lesson)
        return lesson

    def awaiting_review(self) -> list[Lesson]:
        return [lesson for lesson in self.load() if lesson.unreviewed]


def full_id(index: Index, part: str) -> str:
    if part in index.rows:
        return part
    found = [id for id in index.rows if part and (id.startswith(part) or id.endswith(part))]
    if not found:
        raise TrimmrogError(f"No lesson has the id {part!r}. See `trimmrog lessons recent`.")
    if len(found) > 1:
        raise TrimmrogError(
            f"{part!r} fits {len(found)} lessons, such as {found[0]} and {found[1]}. "
            "Give more of the id."
        )
    return found[0]


def _modified(path: str) -> int:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return 0


def coming_path(page_path: str) -> str:
    pages, name = os.path.split(page_path)
    return os.path.join(os.path.dirname(pages), ".local", COMING_PAGES, name)


def is_coming(lesson: Lesson) -> bool:
    """Say whether the row is ahead of its page, since a writer is at work or was killed."""
    text = page.read(coming_path(lesson.page_path))
    return bool(text) and page.checksum(text) == lesson.row.get("fileHash")


def _read_edit(lesson: Lesson) -> tuple[str, str]:
    """The page's text if a person has changed it; or "", and why a change cannot be taken in."""
    # Asked first: a page that is no longer coming has arrived.
    if not lesson.page_path or is_coming(lesson):
        return "", ""
    text, fault = page.read_or_explain(lesson.page_path)
    is_as_written = lesson.row.get("fileHash") == page.checksum(text)
    # A lesson about merging may quote such lines, and may be edited like any other.
    marks = set() if is_as_written else page.conflict_marks(text)
    if marks and marks - page.conflict_marks(lesson.as_page()):
        return "", "has a merge conflict. Keep the text that you want, and delete git's markers"
    if not text or is_as_written or "fileHash" not in lesson.row:
        return "", fault
    fields = page.parse(text)
    if not fields.get("body"):
        return "", "has no text under a `## Learning` heading. Put that back"
    if fields.get("createdAt") not in (None, lesson.created_at):
        return "", f"is not this lesson's, by its Created line. Set that to {lesson.created_at}"
    return text, ""


def take_edit(lesson: Lesson) -> bool:
    """Bring what a person changed in the Markdown file into the row, and say if there was any."""
    row = lesson.row
    text = _read_edit(lesson)[0] if "fileHash" in row else ""
    if not text:
        return False
    now, before = page.parse(text), page.parse(written := lesson.as_page())
    if "when" not in now and page.checksum(written) != row["fileHash"]:
        before.pop("when", None)  # Earlier versions wrote no such line, so nobody deleted it.
    changed = {name for name in {*now, *before} if now.get(name) != before.get(name)}
    for name in changed & {"title", "body", "when", *OPTIONAL_SECTIONS}:
        if now.get(name):
            row[name] = now[name]
        elif name != "title":
            row.pop(name, None)
    if "body" in changed:
        row["summary"] = now["body"][:SUMMARY_CHARACTERS]
    if "importance" in changed and now.get("importance", "").lower() in IMPORTANCES:
        row["importance"] = now["importance"].lower()
    if "tags" in changed:
        row["tags"] = [tag.strip().lower() for tag in now.get("tags", "").split(",") if tag.strip()]
    row.update(fileHash=page.checksum(text), fileEdited=True)
    return True
