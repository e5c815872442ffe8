"""Finding the accepted lesson that a capture nearly repeats."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.recall.search import MAX_TEXT_CHARS
from trimmrog.lessons.recall.words import terms_of

LEAST_SHARE = 0.6
"""Of the capture's terms that the lesson has, and of the lesson's title that the capture has."""


def repeats(lessons: Sequence[Lesson]) -> dict[str, Lesson]:
    """By the id of each capture that awaits review, and has one."""
    captures = {lesson.id: _terms(lesson) for lesson in lessons if lesson.unreviewed}
    found: dict[str, Lesson] = {}
    best: dict[str, float] = {}
    for lesson in lessons if captures else ():
        if lesson.unreviewed or not (title := {*terms_of(lesson.title)}):
            continue
        held = _terms(lesson)
        for id, said in captures.items():
            share = min(len(said & title) / len(title), len(said & held) / max(1, len(said)))
            if share >= best.get(id, LEAST_SHARE):
                best[id], found[id] = share, lesson
    return found


def _terms(lesson: Lesson) -> set[str]:
    return {*terms_of(f"{lesson.title} {lesson.text[:MAX_TEXT_CHARS]}")}
