"""Ranking lessons for a query. Hooks import this, so it loads at once."""

from __future__ import annotations

import time

from trimmrog.lessons.read.lesson import OPTIONAL_SECTIONS
from trimmrog.lessons.recall.words import Terms, fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from trimmrog.lessons.read.lesson import Lesson

WHOLE_QUERY_IN_TITLE, IN_TITLE, IN_TAG, IN_TEXT, RECENT = 20, 10, 5, 3, 2
IMPORTANCE = {"low": 1, "medium": 2, "high": 3, "critical": 4}
RECENT_SECONDS = 7 * 24 * 3600
MAX_TEXT_CHARS = 4000
"""Of each lesson. Further down, a long one would match nearly anything."""
CAPTURE_TAG = "auto-captured"
"""Says where a lesson came from, not what it is about."""


def search(
    lessons: Iterable[Lesson],
    query: str,
    type: str | None = None,
    importance: str | None = None,
    tags: Iterable[str] = (),
    limit: int = 10,
) -> list[tuple[int, Lesson]]:
    """The lessons that share a telling word with the query: accepted ones first, then by score."""
    wanted = {fold(tag) for tag in tags}
    chosen = (
        lesson
        for lesson in lessons
        if (not type or lesson.type == type)
        and (not importance or lesson.importance == importance)
        and (not wanted or not wanted.isdisjoint(map(fold, lesson.tags)))
    )
    return _ranked(chosen, Terms(query), 1)[:limit]


def related(lessons: Iterable[Lesson], terms: Terms) -> list[Lesson]:
    """As `search`, for a prompt: one word of a long one, met deep in a text, is chance."""
    return [lesson for _, lesson in _ranked(lessons, terms, min(len(terms), IN_TAG))]


def _ranked(lessons: Iterable[Lesson], terms: Terms, least: int) -> list[tuple[int, Lesson]]:
    if not terms:
        return []
    bonus = boost()
    found = [
        (score + bonus(lesson.importance, lesson.created_at), lesson)
        for lesson in lessons
        if (score := _match(lesson, terms)) >= least
    ]
    return sorted(found, key=lambda pair: (pair[1].unreviewed, -pair[0]))


def boost() -> Callable[[str, str], int]:
    """What a lesson's importance and time of creation add to a match, as of now."""
    recent = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - RECENT_SECONDS))
    return lambda importance, created: IMPORTANCE.get(importance, 0) + RECENT * (created > recent)


def searched_texts(lesson: Lesson) -> tuple[str, str, str]:
    """Its title, tags and the rest. This runs for every lesson, so it skips absent fields."""
    row = lesson.row
    texts = [lesson.text[:MAX_TEXT_CHARS], *lesson.files]
    if "symbols" in row:
        texts += lesson.symbols
    if "fileHash" not in row or not row.keys().isdisjoint(OPTIONAL_SECTIONS):
        texts += map(lesson.section, OPTIONAL_SECTIONS)
    return lesson.title, " ".join(lesson.tags).replace(CAPTURE_TAG, ""), " ".join(texts)


def _match(lesson: Lesson, terms: Terms) -> int:
    title, tags, text = searched_texts(lesson)
    score = IN_TEXT * len(terms.found_in(text))
    if not terms.found_in(f"{title} {tags}"):
        return score
    in_title = terms.found_in(title)
    score += IN_TITLE * len(in_title) + IN_TAG * len(terms.found_in(tags))
    return score + WHOLE_QUERY_IN_TITLE if in_title and terms.is_whole_in(title) else score
