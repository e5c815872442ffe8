"""What a reviewer is told of a lesson, in pi's panel and in trimmrog's."""

from __future__ import annotations

from trimmrog.lessons.read.lesson import OPTIONAL_SECTIONS, Lesson, string


def facts(lesson: Lesson) -> list[tuple[str, str]]:
    where = "none"
    if target := lesson.target:
        how = [string(target, "targetType"), string(target, "action")]
        how.append("executable" if target.get("executable") is True else "")
        where = f"{string(target, 'targetPath')} ({', '.join(filter(None, how))})"
    known = {
        "type": f"{lesson.type}, {lesson.importance} importance",
        "source": lesson.source + (", came with a clone" if lesson.from_clone else ""),
        "tags": ", ".join(lesson.tags),
        "about": ", ".join([*lesson.files, *lesson.symbols]),
        "target": where,
        "id": lesson.id,
    }
    return [(label, value) for label, value in known.items() if value]


def sections(lesson: Lesson) -> list[tuple[str, str]]:
    return [(n.capitalize(), text) for n in OPTIONAL_SECTIONS if (text := lesson.section(n))]
