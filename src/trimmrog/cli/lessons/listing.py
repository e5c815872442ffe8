"""The subcommands of `lessons` that only read."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say
from trimmrog.cli.lessons.shared import IMPORTANCE, TYPE, headline, open_store
from trimmrog.lessons.read import lesson as model
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.read.page import one_line
from trimmrog.lessons.read.store import find_root
from trimmrog.lessons.recall import search as scoring
from trimmrog.lessons.ties.tie_table import TieTable
from trimmrog.lessons.write.materialize import preview
from trimmrog.text import counted

DEFAULT_COUNT = 10


def _list(repo: Path, lessons: list[Lesson], as_json: bool, if_none: str) -> None:
    ties = TieTable(find_root(repo))
    if as_json:
        print_json([{**lesson.as_json(), "gone": ties.gone(lesson)} for lesson in lessons])
        return
    for lesson in lessons:
        say(headline(lesson))
        say(f"      {one_line(lesson.summary)}{'…' * (len(lesson.text) > len(lesson.summary))}")
        if lesson.target:
            say(f"      → {lesson.target.get('targetPath')}")
        if gone := ties.gone(lesson):
            say(f"      Code that is gone: {', '.join(gone)}")
    if not lessons:
        say(if_none)


def _newest_first(repo: Path) -> list[Lesson]:
    return sorted(open_store(repo).load(), key=lambda lesson: lesson.created_at)[::-1]


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--type", type=TYPE)
@click.option("--importance", type=IMPORTANCE)
@click.option("--tags", default="", metavar="A,B", help="Only lessons with one of these.")
@click.option("--limit", type=click.IntRange(1), default=DEFAULT_COUNT, show_default=True)
@repo_option
@json_option
def search(
    query: tuple[str, ...],
    type: str | None,
    importance: str | None,
    tags: str,
    limit: int,
    repo: Path,
    as_json: bool,
) -> None:
    """Find lessons, best first."""
    wanted = [tag.strip() for tag in tags.split(",") if tag.strip()]
    # Agents search too, and get nothing that nobody has read.
    lessons = [lesson for lesson in open_store(repo).load() if not lesson.unreviewed]
    found = scoring.search(lessons, " ".join(query), type, importance, wanted, limit)
    if as_json:
        gone = TieTable(find_root(repo)).gone
        print_json([{**x.as_json(), "gone": gone(x), "score": score} for score, x in found])
    else:
        if_none = "No lesson matches."
        if not scoring.query_terms(" ".join(query)):
            if_none = "Common words are ignored, and the query has no others. Add a specific word."
        _list(repo, [lesson for _, lesson in found], as_json, if_none)


@click.command()
@click.argument("count", metavar="[N]", type=click.IntRange(1), default=DEFAULT_COUNT)
@click.option("--limit", type=click.IntRange(1), help="The same as N, and wins over it.")
@repo_option
@json_option
def recent(count: int, limit: int | None, repo: Path, as_json: bool) -> None:
    """List the N newest lessons, 10 by default."""
    _list(repo, _newest_first(repo)[: limit or count], as_json, "No lessons yet.")


@click.command()
@repo_option
@json_option
def pending(repo: Path, as_json: bool) -> None:
    """List the lessons whose file is yet to be written."""
    lessons = [lesson for lesson in _newest_first(repo) if lesson.status == "pending"]
    _list(repo, lessons, as_json, "No file waits to be written.")


@click.command()
@click.argument("id")
@repo_option
@json_option
def show(id: str, repo: Path, as_json: bool) -> None:
    """Print one lesson whole, with the diff that it would write."""
    store = open_store(repo)
    lesson = store.get(id)
    diff = preview(store, lesson)
    ties = TieTable(store.root)
    gone = ties.gone(lesson)
    moved = {tie: now for tie in ties.ties(lesson) if (now := ties.places.get(tie)) and now != tie}
    if as_json:
        print_json({**lesson.as_json(), "diff": diff, "gone": gone, "moved": moved})
        return
    say(headline(lesson))
    say(f"{lesson.importance}, {lesson.source}, {lesson.created_at}")
    about = [
        f"{moved[tie]} (was {tie})" if tie in moved else tie
        for tie in dict.fromkeys(ties.ties(lesson))
    ]
    for name, items in (("Tags", lesson.tags), ("About", about), ("Code that is gone", gone)):
        if items:
            say(f"{name}: {', '.join(items)}")
    sections = {name: lesson.section(name) for name in model.OPTIONAL_SECTIONS}
    sections["when"] = lesson.when
    parts = [
        (name.capitalize(), text)
        for name, text in {"learning": lesson.text, **sections, "target": diff}.items()
    ]
    labels = {"body": "learning", **{name: name for name in sections}, "fileContent": "file"}
    for version in lesson.replaced:
        when = model.string(version, "replacedAt")
        parts += [
            (f"Earlier {label}, replaced {when}", model.string(version, name))
            for name, label in labels.items()
        ]
    for heading, text in parts:
        if text:
            say()
            say(heading)
            for line in text.rstrip().split("\n"):
                say(f"  {line.expandtabs(4)}")


@click.command()
@repo_option
@json_option
def stats(repo: Path, as_json: bool) -> None:
    """Count the lessons."""
    store = open_store(repo)
    lessons = store.load()
    types = dict.fromkeys(model.TYPES, 0) | Counter(x.type for x in lessons)
    levels = dict.fromkeys(model.IMPORTANCE_MARKS, 0) | Counter(x.importance for x in lessons)
    states = dict.fromkeys(model.STATUS_MARKS, 0) | Counter(x.status for x in lessons)
    waiting = sum(lesson.unreviewed for lesson in lessons)
    if as_json:
        counts = {"byType": types, "byImportance": levels, "byStatus": states}
        print_json(
            {"total": len(lessons), **counts, "awaitingReview": waiting, "damaged": store.damaged}
        )
        return
    say(f"{counted(len(lessons), 'lesson')}, {waiting:,} awaiting review")
    say(", ".join(f"{number:,} {name}" for name, number in types.items()))
    for marks, numbers in ((model.IMPORTANCE_MARKS, levels), (model.STATUS_MARKS, states)):
        say(", ".join(f"{marks[name]} {number:,} {name}" for name, number in numbers.items()))
