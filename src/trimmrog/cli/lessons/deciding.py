"""The subcommands that decide a lesson's fate: review, edit, accept, reject and apply."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say
from trimmrog.cli.lessons.shared import facts, force_option, headline, open_store, report, sections
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.read.store import Store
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
@repo_option
@json_option
def edit(id: str, title: str | None, content: str | None, repo: Path, as_json: bool) -> None:
    """Reword a lesson. This does not accept it."""
    if title is None and content is None:
        raise click.UsageError("Give --title, --content or both.")
    lesson = reword(open_store(repo), id, title, content)
    report(lesson, [f"Edited {headline(lesson)}"], as_json)


@click.command()
@repo_option
@json_option
def review(repo: Path, as_json: bool) -> None:
    """Accept or reject what was captured. Without a terminal, list it."""
    store = open_store(repo)
    queue = store.awaiting_review()
    if as_json:
        print_json([_as_json(store, lesson) for lesson in queue])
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
        say("Decide with `trimmrog lessons accept ID [--materialize]` or `reject ID`.")
    say(f"To review: {counted(len(queue), 'lesson')}." if queue else "No lessons await review.")


def _as_json(store: Store, lesson: Lesson) -> dict[str, object]:
    shown = {"facts": facts(lesson), "sections": sections(lesson)}
    return {**lesson.as_json(), **shown, "diff": materialize.preview(store, lesson)}
