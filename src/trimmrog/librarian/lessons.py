"""Choosing the lessons that each page of the wiki lists."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from trimmrog.knowledge.wiki.generate import Note
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.recall.search import IMPORTANCE
from trimmrog.lessons.ties.mentions import paths_in
from trimmrog.lessons.ties.tie_table import TieTable, file_of
from trimmrog.system.redact import redact


def notes_by_page(root: Path, homes: Mapping[str, str]) -> dict[str, list[Note]]:
    """Accepted lessons, the weightiest first. `homes` has the page of each file in the commit."""
    table = TieTable(str(root))
    found: dict[str, list[Note]] = {}
    lessons = [lesson for lesson in Store(root).load() if not lesson.unreviewed]
    for lesson in sorted(lessons, key=lambda one: (-IMPORTANCE[one.importance], one.id)):
        pages = set()
        ties = table.ties(lesson) or paths_in(f"{lesson.title}\n{lesson.text}")
        for tie in {*ties}.difference(lesson.untied):
            # A rename in the working tree may not have been committed yet.
            pages.add(homes.get(file_of(table.places.get(tie, tie))) or homes.get(file_of(tie)))
        for page in filter(None, pages):
            # Rows of other programs were stored unredacted, and a wiki may be published.
            title, text = redact(lesson.title), redact(lesson.text)
            note = Note(title, text, lesson.importance, bool(table.gone(lesson)))
            found.setdefault(page, []).append(note)
    return found
