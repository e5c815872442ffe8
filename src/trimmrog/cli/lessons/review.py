"""`trimmrog lessons review`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from trimmrog.cli.common import json_option, print_json, repo_option, say
from trimmrog.cli.lessons import card
from trimmrog.cli.lessons.shared import headline, open_store
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.materialize import preview
from trimmrog.text import counted


@click.command("review")
@repo_option
@json_option
def command(repo: Path, as_json: bool) -> None:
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
    shown = {"facts": card.facts(lesson), "sections": card.sections(lesson)}
    return {**lesson.as_json(), **shown, "diff": preview(store, lesson)}
