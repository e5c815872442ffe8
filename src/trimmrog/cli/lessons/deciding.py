"""The subcommands that decide a lesson's fate: review, edit, accept, reject and apply."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say
from trimmrog.cli.lessons.shared import (
    facts,
    force_option,
    headline,
    idle_when,
    open_store,
    report,
    sections,
)
from trimmrog.cli.lessons.tying import chosen_ties, ties_called
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.recall.repeats import repeats
from trimmrog.lessons.write import materialize, writer
from trimmrog.lessons.write.saving import reword
from trimmrog.text import counted


@click.command()
@click.argument("id")
@force_option
@click.option("--to", default="", metavar="PATH", help="Make this path the target first.")
@repo_option
@json_option
def apply(id: str, force: bool, to: str, repo: Path, as_json: bool) -> None:
    """Write a lesson's target file."""
    applied = materialize.apply(open_store(repo), id, force, to)
    report(applied.lesson, [], as_json, applied)


@click.command()
@click.argument("id")
@click.option("--materialize", "write", is_flag=True, help="Also write its target, if it has one.")
@force_option
@repo_option
@json_option
def accept(id: str, write: bool, force: bool, repo: Path, as_json: bool) -> None:
    """Keep a lesson that awaits review."""
    store = open_store(repo)
    applied = materialize.apply(store, id, force) if write and store.get(id).target else None
    lesson = applied.lesson if applied else writer.accept(store, id)
    report(lesson, [f"Accepted {headline(lesson)}"], as_json, applied)


@click.command()
@click.argument("id")
@repo_option
@json_option
def reject(id: str, repo: Path, as_json: bool) -> None:
    """Delete a lesson. A target that was written stays."""
    lesson = writer.reject(open_store(repo), id)
    report(lesson, [f"Deleted {headline(lesson)}"], as_json)


@click.command()
@click.argument("id")
@click.option("--title", help="The new title.")
@click.option("--content", help="The new text.")
@click.option("--when", help="When it applies. An empty one removes that.")
@click.option("--file", "files", multiple=True, help="Tie it to a file, folder or glob too.")
@click.option("--symbol", "symbols", multiple=True, help="Tie it to NAME or PATH::NAME too.")
@click.option("--untie", multiple=True, metavar="TIE", help="Remove a tie that `show` lists.")
@repo_option
@json_option
def edit(
    id: str,
    title: str | None,
    content: str | None,
    when: str | None,
    files: tuple[str, ...],
    symbols: tuple[str, ...],
    untie: tuple[str, ...],
    repo: Path,
    as_json: bool,
) -> None:
    """Change a lesson's words or ties. This does not accept it."""
    if title is None and content is None and when is None and not (files or symbols or untie):
        raise click.UsageError("Give --title, --content, --when, --file, --symbol or --untie.")
    store = open_store(repo)
    old = store.get(id)
    untied = [tie for name in untie for tie in ties_called(store, repo, old, name)]
    paths, places = chosen_ties(store, repo, files, symbols)
    lesson = reword(store, old.id, title, content, when, paths + places, untied)
    report(lesson, [f"Edited {headline(lesson)}", *idle_when(lesson)], as_json)


@click.command()
@repo_option
@json_option
def review(repo: Path, as_json: bool) -> None:
    """Accept or reject what was captured. Without a terminal, list it."""
    store = open_store(repo)
    lessons = store.load()
    queue, repeated = [lesson for lesson in lessons if lesson.unreviewed], repeats(lessons)
    if as_json:
        print_json([_as_json(store, lesson, repeated.get(lesson.id)) for lesson in queue])
        return
    if queue and sys.stdin.isatty() and sys.stdout.isatty():
        from trimmrog.cli.lessons.review_app import Review

        panel = Review(store)
        panel.run()
        for line in panel.done:
            say(line)
        if panel.return_code:
            raise click.exceptions.Exit(panel.return_code)
        queue = store.awaiting_review()
    elif queue:
        for lesson in queue:
            say(headline(lesson))
            if lesson.id in repeated:
                say(f"    nearly repeats {headline(repeated[lesson.id])}")
        say("Decide with `trimmrog lessons accept ID [--materialize]` or `reject ID`.")
    say(f"To review: {counted(len(queue), 'lesson')}." if queue else "No lessons await review.")


def _as_json(store: Store, lesson: Lesson, repeated: Lesson | None) -> dict[str, object]:
    shown = {"facts": facts(lesson, repeated), "sections": sections(lesson)}
    return {**lesson.as_json(), **shown, "diff": materialize.preview(store, lesson)}
