"""Rows that repeat an id, as git's union merge leaves them.

It keeps both sides' lines wherever they changed the same row, or merely rows that are neighbours.
The Markdown file gets an ordinary merge, so it decides the text, and a real conflict shows there.
"""

from __future__ import annotations

from trimmrog.lessons.read import page
from trimmrog.lessons.read.lesson import OPTIONAL_SECTIONS, Lesson, string, strings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trimmrog.lessons.read.page import Row

_WORDS = ("title", "summary", "body", "target", "importance", "tags", *OPTIONAL_SECTIONS)


def joined(first: Row, second: Row, pages: str) -> Row | None:
    """One row that loses nothing of either, or None if only a person can choose."""
    if any(first.get(name) != second.get(name) for name in ("createdAt", "type")):
        return None
    text = page.read(Lesson(first, pages).page_path)
    has_page = bool(text) and "fileHash" in first and "fileHash" in second
    if not has_page and any(first.get(name) != second.get(name) for name in _WORDS):
        return None
    shown = page.checksum(text)
    kept, other = sorted(
        (Lesson(first), Lesson(second)),
        key=lambda x: (x.row.get("fileHash") == shown, string(x.row, "lastSeenAt")),
        reverse=True,
    )
    row = {**kept.row}
    for name in ("files", "symbols", "captureKeys"):
        if added := strings(other.row, name):
            row[name] = list(dict.fromkeys(strings(row, name) + added))
    if other.occurrences > kept.occurrences:
        row["occurrenceCount"] = other.occurrences
    if not other.unreviewed and other.text == kept.text:
        row.pop("review", None)
    if other.status == "written" and other.target == kept.target:
        row |= {k: other.row[k] for k in ("materialized", "materializedAt") if k in other.row}
    if other.text not in (kept.text, *(version.get("body") for version in kept.replaced)):
        lost = {"replacedAt": string(row, "lastSeenAt"), "body": other.text}
        row["replaced"] = [lost, *kept.replaced]
    return row
