"""`lessons capture` and `lessons materialize`."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from trimmrog.cli.common import choice, json_option, repo_option
from trimmrog.cli.lessons.shared import IMPORTANCE, TYPE, headline, idle_when, open_store, report
from trimmrog.cli.lessons.tying import chosen_ties
from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read import lesson as model
from trimmrog.lessons.ties.finding import tie
from trimmrog.lessons.write.materialize import apply
from trimmrog.lessons.write.saving import checked_row, save

MAX_INPUT_BYTES = 4_000_000
_FIELDS = {
    **{name: name for name in ("type", "title", "content", "importance", "tags", "when")},
    **{name: name for name in (*model.OPTIONAL_SECTIONS, "files", "symbols")},
}
_TARGET_FIELDS = {
    **{name: name for name in ("mode", "confidence", "action", "executable")},
    "target_type": "targetType",
    "target_path": "targetPath",
    "file_content": "fileContent",
}


def _lesson_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(
        [
            click.option("--type", type=TYPE, help="Required."),
            click.option("--title", help="Required. Saving under a title again merges."),
            click.option("--content", help="Required. What was learned."),
            click.option("--importance", type=IMPORTANCE, help="The default is medium."),
            click.option("--tags", metavar="A,B", help="Words to find it by."),
            click.option("--when", help="When it applies, in the words that a prompt would use."),
            click.option("--context", help="What was going on."),
            click.option("--evidence", help="What shows it."),
            click.option("--application", help="How to use it."),
            click.option("--verification", help="How to check it."),
            click.option("--file", "files", multiple=True, help="Its file, folder or glob."),
            click.option("--symbol", "symbols", multiple=True, help="NAME or PATH::NAME."),
            click.option("--stdin", is_flag=True, help="Read the fields as one JSON object."),
            repo_option,
            json_option,
        ]
    ):
        function = option(function)
    return function


@click.command()
@_lesson_options
def capture(repo: Path, as_json: bool, stdin: bool, **options: Any) -> None:
    """Save a lesson."""
    _save(repo, _gather(_FIELDS, options, stdin), as_json, stdin)


@click.command()
@_lesson_options
@click.option("--mode", type=choice(model.MODES), help="execute writes now. Default: plan.")
@click.option("--confidence", type=choice(model.CONFIDENCES))
@click.option("--target-type", type=choice(model.TARGET_TYPES), help="Required.")
@click.option("--target-path", help="From the project's top, or absolute.")
@click.option("--action", type=choice(model.ACTIONS), help="update overwrites. Default: create.")
@click.option("--executable", is_flag=True, default=None, help="Set the executable bit.")
@click.option("--file-content", help="All that the file is to hold.")
def materialize(repo: Path, as_json: bool, stdin: bool, **options: Any) -> None:
    """Save a lesson with a file to write, now or later."""
    fields = _gather(_FIELDS | _TARGET_FIELDS, options, stdin)
    if not fields.get("targetType"):
        raise TrimmrogError(f"Give --target-type, one of: {', '.join(model.TARGET_TYPES)}.")
    _save(repo, {"mode": "plan", **fields}, as_json, stdin)


def _gather(names: dict[str, str], options: dict[str, Any], stdin: bool) -> dict[str, Any]:
    given = _read_object() if stdin else {}
    if unknown := sorted(given.keys() - names.values()):
        raise TrimmrogError(f"{unknown[0]!r} is not a field. Use: {', '.join(names.values())}.")
    given |= {names[name]: value for name, value in options.items() if value not in (None, ())}
    return {name: value for name, value in given.items() if value is not None}


def _read_object() -> dict[str, Any]:
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise TrimmrogError(f"The input is over {MAX_INPUT_BYTES:,} bytes. Shorten the lesson.")
    try:
        given = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise TrimmrogError(f"--stdin needs one JSON object: {error}") from None
    if not isinstance(given, dict):
        raise TrimmrogError('--stdin needs one JSON object, such as {"title": ...}.')
    return given


def _in_flags(message: str) -> str:
    """Name the flag in place of the field. Only the subject changes: the rest may quote a user."""
    flags = {field: name.replace("_", "-") for name, field in (_FIELDS | _TARGET_FIELDS).items()}
    flags |= {"files": "file", "symbols": "symbol"}
    subject = rf"^(Line \d+ of )?({'|'.join(flags)})(?= (?:is missing|has \d|must |looks like))"
    return re.sub(subject, lambda found: f"{found[1] or ''}--{flags[found[2]]}", message)


def _save(repo: Path, fields: dict[str, Any], as_json: bool, stdin: bool) -> None:
    store = open_store(repo)
    try:
        new = model.Lesson(checked_row(store.root, fields))
    except TrimmrogError as error:
        raise TrimmrogError(str(error) if stdin else _in_flags(str(error))) from None
    text = "\n".join([new.title, new.text, *map(new.section, model.OPTIONAL_SECTIONS)])
    near, chosen = chosen_ties(store, repo, new.files, new.symbols)
    files, symbols = tie(store.root, text, near)
    ties = {"files": files, "symbols": chosen + symbols, "givenTies": near + chosen or None}
    saved = save(store, fields | ties)
    lesson, applied = saved.lesson, None
    lines = [f"{'Merged into' if saved.merged else 'Saved'} {headline(lesson)}"]
    # Only a target given in this very call is written, never that of the lesson merged into.
    if new.target and new.row.get("mode") == "execute":
        try:
            applied = apply(store, lesson.id)
        except (TrimmrogError, OSError) as error:
            raise TrimmrogError(f"Saved {lesson.id}, but wrote no file: {error}") from error
        lines = [lines[0].replace(headline(lesson), headline(applied.lesson))]
    elif new.target and lesson.status == "pending":
        lines.append(f"To write {new.target['targetPath']}: trimmrog lessons apply {lesson.id}")
    if saved.replaced:
        lines.append(f"This replaced earlier text. To read it: trimmrog lessons show {lesson.id}")
    report(lesson, lines + idle_when(new), as_json, applied, merged=saved.merged)
