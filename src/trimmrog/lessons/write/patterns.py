"""patterns.md: an overview of the accepted patterns, and of whatever was learned twice."""

from __future__ import annotations

import os
import re
from urllib.parse import quote

from trimmrog.lessons.read import page
from trimmrog.lessons.read.lesson import IMPORTANCE_MARKS, IMPORTANCES, Lesson
from trimmrog.text import printable

NAME = "patterns.md"
_MARK = "<!-- Written by trimmrog from index.jsonl. Delete this line to keep edits of your own. -->"


def is_ours(path: str) -> bool:
    return not os.path.lexists(path) or page.read(path).lstrip().startswith(_MARK)


def render(lessons: list[Lesson]) -> bytes:
    accepted = [lesson for lesson in lessons if not lesson.unreviewed]
    accepted.sort(key=lambda x: (-IMPORTANCES.index(x.importance), x.created_at, x.id))
    found = [_entry(x) for x in accepted if x.type == "pattern"]
    repeated = [_entry(x) for x in accepted if x.type != "pattern" and x.occurrences > 1]
    lines = [_MARK, "", "# Patterns", "", *(found or ["None yet."])]
    if repeated:
        lines += ["", "## Other lessons that keep coming up", "", *repeated]
    return "\n".join([*lines, ""]).encode()


def _entry(lesson: Lesson) -> str:
    title = _text(lesson.title)
    if lesson.page_path:
        title = f"[{title}](reflections/{quote(os.path.basename(lesson.page_path))})"
    seen = f" (seen {lesson.occurrences} times)" if lesson.occurrences > 1 else ""
    return f"- {IMPORTANCE_MARKS[lesson.importance]} {title}{seen}: {_text(lesson.summary)}"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&~!]", r"\\\g<0>", printable(page.one_line(text)))
