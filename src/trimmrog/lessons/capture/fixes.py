"""Finding a command that failed, and the changes after which that same command passed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.lessons.capture import commands
from trimmrog.lessons.capture.flags import adds_needed_flag
from trimmrog.lessons.capture.steps import Step

MAX_STEPS_TO_FIX = 30
"""After more commands and edits than this without a retry, nobody can say which was the fix."""

_PROSE = (".md", ".rst", ".adoc", ".log")
_TRANSIENT = r"(?i)timed? ?out|ECONNRESET|connection reset|temporar|rate limit|\b(?:429|50[234])\b"
_VARIABLES = r"^(?:\w+=\S* )+"
_DERIVED = r"(?i)cache|node_modules|lock|\b(?:dist|build|target|venv|env)\b|__init__|conftest"

_Key = tuple[str, tuple[str, ...]]
"""A command's folder and parts."""


class Fix(NamedTuple):
    failure: Step
    command: commands.Command
    changes: list[Step]
    attempts: list[Step]
    """Changes after which the command failed just as before."""
    success: Step


class _Trouble(NamedTuple):
    first: Step
    latest: Step
    at: int
    changes: list[Step]
    attempts: list[Step]


def find_fixes(steps: list[Step]) -> Iterator[Fix]:
    troubles: dict[_Key, _Trouble] = {}
    changes: list[tuple[int, Step]] = []
    for at, step in enumerate(steps):
        if step.kind == "edit":
            changes.append((at, step))
        if step.kind != "command":
            continue
        command = commands.parse(step)
        failed = commands.has_failed(step, command)
        troubles = {key: t for key, t in troubles.items() if at - t.at <= MAX_STEPS_TO_FIX}
        changes = [change for change in changes if at - change[0] <= MAX_STEPS_TO_FIX]
        # `pip install x && pytest` is a change, and then the `pytest` that failed before.
        tails = [(command.folder, command.parts[n:]) for n in range(len(command.parts))]
        key = next((tail for tail in tails if tail in troubles), (command.folder, command.parts))
        is_new = not failed and key not in troubles
        if is_new and (earlier := _varied(step, command, troubles, changes)):
            key = earlier
            changes.append((at, Step("command", step.mark, step.text, folder=command.folder)))
        trouble = troubles.pop(key, None)
        changes += _changes(at, step, command, command.parts[: -len(key[1])])
        if trouble:
            since = [c for when, c in changes if when > trouble.at and _may_fix(c, trouble.latest)]
            if failed:
                troubles[key] = _failed_again(trouble, step, at, since)
            elif since:
                same = command._replace(parts=key[1])
                yield Fix(trouble.first, same, trouble.changes + since, trouble.attempts, step)
        elif failed and not commands.only_looks(command):
            troubles[key] = _Trouble(step, step, at, [], [])
        if not failed:
            changes += _changes(at, step, command, command.parts[-len(key[1]) :])


def _varied(
    step: Step,
    command: commands.Command,
    troubles: dict[_Key, _Trouble],
    changes: list[tuple[int, Step]],
) -> _Key | None:
    """The failing command which this one repeats with a variable or a flag that it needed."""
    bare = tuple(re.sub(_VARIABLES, "", part) for part in command.parts)
    for (folder, parts), trouble in troubles.items():
        failure = trouble.latest
        if folder != command.folder or len(parts) != len(bare):
            continue
        if any(when > trouble.at and _may_fix(c, failure) for when, c in changes):
            continue  # After any other change, nobody can say that either was needed.
        pairs = [(old, new) for old, new in zip(parts, command.parts, strict=True) if old != new]
        if parts == bare or (
            all(adds_needed_flag(*pair, failure.output, step.output) for pair in pairs)
            and not re.search(_TRANSIENT, commands.telling_line(failure.output))
        ):
            return folder, parts
    return None


def _changes(
    at: int, step: Step, command: commands.Command, parts: tuple[str, ...]
) -> list[tuple[int, Step]]:
    made = filter(commands.changes_things, parts)
    return [(at, Step("command", step.mark, part, folder=command.folder)) for part in made]


def _failed_again(trouble: _Trouble, step: Step, at: int, since: list[Step]) -> _Trouble:
    if commands.telling_line(step.output) == commands.telling_line(trouble.latest.output):
        return trouble._replace(latest=step, at=at, attempts=trouble.attempts + since)
    return trouble._replace(latest=step, at=at, changes=trouble.changes + since)


def _may_fix(change: Step, failure: Step) -> bool:
    """Rule out what has plainly nothing to do with a failure."""
    paths = [change.path] if change.path else commands.written(change.text)
    said = f"{failure.text}\n{failure.output}"
    if any((os.path.basename(path.rstrip("/")) or path) in said for path in paths):
        return True
    if commands.is_file_operation(change.text):
        stems = [os.path.splitext(os.path.basename(path))[0] for path in paths]
        is_named = any(len(stem) > 2 and stem in said for stem in stems)
        return is_named or bool(re.search(_DERIVED, change.text))
    if paths and re.search(_TRANSIENT, commands.telling_line(failure.output)):
        return any(re.search(r"(?i)timeout|retr[yi]", new) for _, new in change.changes)
    return not (paths and all(os.path.isabs(p) or p.lower().endswith(_PROSE) for p in paths))
