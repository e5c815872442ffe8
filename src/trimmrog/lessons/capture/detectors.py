"""What is worth keeping from a list of steps, in words."""

from __future__ import annotations

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from trimmrog.lessons.capture import commands
from trimmrog.lessons.capture.fixes import Fix, find_fixes
from trimmrog.lessons.capture.rules import find_rules
from trimmrog.lessons.capture.steps import Step, split
from trimmrog.lessons.capture.trivial import is_tidiness, is_trivial
from trimmrog.lessons.capture.wording import Wording, cut
from trimmrog.text import listed

EXCERPT_OPENS = 1 / 3
"""The chance that an excerpt is the start of its conversation."""
MIN_REWORK_EDITS = 4
MIN_REDONE_EDITS = 2
"""Of those edits, how many must replace what an earlier one wrote."""
MIN_REPEATS = 3
MIN_FILE_OPERATIONS = 5
MIN_SUMMARY_CHARS = 50
MAX_NAMED_FILES = 3
MAX_SUMMARY_CHARS = 3000
MAX_FILES = 20
MAX_TITLE_CHARS = 120
MAX_TITLE_COMMAND_CHARS = 40

_BRANCH_PREAMBLE = r"\AThe user explored a different.*\n+Summary of that exploration:"


class Finding(NamedTuple):
    key: str
    """The same whenever the same events are seen again."""
    type: str
    importance: str
    tag: str
    title: str
    text: str
    files: list[str]
    context: str = ""


def detect(
    steps: list[Step], root: str, *, compacting: bool = False, is_excerpt: bool = False
) -> list[Finding]:
    """`is_excerpt`: the steps are one run or prompt, which may have had others before it."""
    words = Wording(root)
    fixes = list(find_fixes(steps))
    found = list(_rules(steps, words, EXCERPT_OPENS if is_excerpt else 1.0))
    found += [_fix(fix, words) for fix in fixes if not is_trivial(fix)]
    told = {step.mark for fix in fixes for step in (*fix.changes, *fix.attempts)}
    for run in split(steps, "prompt"):
        found += _reworked([step for step in run if step.mark not in told], words)
        found += _repeated(run, words)
    if compacting:
        found += _file_operations(steps, words)
    return found


def branch_summary(summary: str, root: str) -> list[Finding]:
    text = re.sub(_BRANCH_PREAMBLE, "", Wording(root).clean(summary).strip())
    modified = text.partition("<modified-files>")[2].partition("</modified-files>")[0]
    text = re.split(r"<(?:read|modified)-files>", text)[0].strip()
    lines = [line.strip(" -*[]") for line in text.splitlines() if not line.startswith("#")]
    if len(text) < MIN_SUMMARY_CHARS or not any(lines):
        return []
    title = cut(f"Branch left: {next(filter(None, lines))}", MAX_TITLE_CHARS)
    files = [p for p in modified.splitlines() if p and not p.startswith(("/", "~", "../"))]
    key, text = _key("branch", text), cut(text, MAX_SUMMARY_CHARS)
    return [Finding(key, "knowledge", "low", "branch-summary", title, text, files[:MAX_FILES])]


def _key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:24]


def _rules(steps: list[Step], words: Wording, first_opens: float) -> Iterator[Finding]:
    for before, (step, *after) in pairwise(split(steps, "prompt")):
        sends_back = bool({s.path for s in before if s.path} & {s.path for s in after})
        opens = first_opens if step is steps[0] else 0.0
        for rule in find_rules(words.clean(step.text), step.failed, opens, sends_back):
            tag = "correction" if rule.corrects else "standing-order"
            title, text = cut(rule.gist, MAX_TITLE_CHARS), cut(rule.text, MAX_SUMMARY_CHARS)
            yield Finding(_key("rule", text.casefold()), "process", "high", tag, title, text, [])


def _fix(fix: Fix, words: Wording) -> Finding:
    command = " && ".join(words.command(part) for part in fix.command.parts)
    folder = words.line(fix.command.folder)
    error = words.error(fix.failure)
    files = words.files(fix.changes)[:MAX_FILES]
    ran = [f"`{words.command(step.text)}`" for step in fix.changes if step.kind == "command"]
    edited = list(dict.fromkeys(words.line(step.path) for step in fix.changes if step.path))
    how = [
        f"{verb} {listed(n, MAX_NAMED_FILES)}"
        for verb, n in (("changing", edited), ("running", ran))
        if n
    ]
    text = (
        f"`{cut(command)}`{'' if folder == '.' else f' in {folder}'} failed"
        f"{f' with: {error}' if error else ' without a message.'}\n"
        f"It passed after {' and '.join(how)}:\n\n{words.changes(fix.changes)}"
    )
    if fix.attempts:
        text += f"\n\nBefore that, these were not enough:\n\n{words.changes(fix.attempts)}"
    gist = re.sub(r"^\S+[:(]\d+(?:[:,]\d+)?\)?:? (?:- )?", "", error) or f"fixed by {how[0]}"
    title = cut(f"Fix for `{cut(command, MAX_TITLE_COMMAND_CHARS)}`: {gist}", MAX_TITLE_CHARS)
    key = _key("fix", fix.success.mark, command)
    return Finding(key, "pattern", "medium", "error-fix", title, text, files)


def _task(steps: list[Step], words: Wording) -> str:
    return next((words.line(step.text) for step in steps if step.kind == "prompt"), "")


def _context(task: str) -> str:
    return f"The task: {task}" if task else ""


def _reworked(run: list[Step], words: Wording) -> Iterator[Finding]:
    edits = defaultdict(list)
    for step in run:
        if step.path and not os.path.isabs(step.path):
            edits[step.path].append(step)
    for path, steps in edits.items():
        if len(steps) >= MIN_REWORK_EDITS and len(redone := _redone(steps)) >= MIN_REDONE_EDITS:
            task, name = _task(run, words), words.line(path)
            title = cut(f"{name} took several tries{f': {task}' if task else ''}", MAX_TITLE_CHARS)
            text = (
                f"{name} was edited {len(steps)} times for one task, and {len(redone)} of the "
                f"edits replaced earlier ones. The last corrections:\n\n{words.changes(redone)}"
            )
            key = _key("rework", steps[0].mark, path)
            yield Finding(key, "process", "low", "rework", title, text, [path], _context(task))


def _redone(edits: list[Step]) -> list[Step]:
    """The edits that took out lines which an earlier one had put in."""
    written: set[str] = set()
    redone = []
    for step in edits:
        old, new = (
            {line.strip() for change in step.changes for line in change[side].splitlines()} - {""}
            for side in (0, 1)
        )
        if ((old or written) - new) & written:
            redone.append(step)
        written |= new - old
    return redone


def _repeated(run: list[Step], words: Wording) -> Iterator[Finding]:
    sightings = defaultdict(list)
    last_seen: dict[str, int] = {}
    last_edit = -1
    for at, step in enumerate(run):
        if step.kind == "edit":
            last_edit = at
        elif step.kind == "command" and not commands.only_looks(commands.parse(step)):
            for code, report in commands.diagnostics(step.output).items():
                if is_tidiness(report):
                    continue
                if code not in last_seen or last_edit > last_seen[code]:  # Not a mere rerun.
                    sightings[code].append(at)
                last_seen[code] = at
    repeated = {code: places for code, places in sightings.items() if len(places) >= MIN_REPEATS}
    if not repeated:
        return
    # One finding for a run: that of the code which first reached the limit, so that it is stable.
    code, places = min(repeated.items(), key=lambda item: item[1][MIN_REPEATS - 1])
    outputs = [words.clean(run[at].output) for at in places]
    lines = list(dict.fromkeys(cut(commands.diagnostics(o).get(code, code)) for o in outputs))
    command = words.command(" && ".join(commands.parse(run[places[0]]).parts))
    edits = [step for step in run[places[0] : places[-1] + 1] if step.path]
    files = words.files(edits)[:MAX_FILES]
    shown = "\n".join(f"    {line}" for line in lines[:MIN_REPEATS])
    text = f"`{command}` reported {code} after {len(places)} rounds of edits:\n\n{shown}"
    if after := [step for step in run[places[-1] :] if step.path][:1]:
        text += f"\n\nThe edit that followed the last report:\n\n{words.changes(after)}"
    title = cut(f"{code} kept coming back: {lines[0]}", MAX_TITLE_CHARS)
    key, context = _key("repeat", run[places[0]].mark, code), _context(_task(run, words))
    yield Finding(key, "process", "medium", "repeated-error", title, text, files, context)


def _file_operations(steps: list[Step], words: Wording) -> Iterator[Finding]:
    """What has happened to files since the last compaction."""
    recent = split(steps, "compaction")[-1]
    done: dict[str, str] = {}
    first = None
    for step in recent:
        if step.path and not os.path.isabs(step.path):
            is_whole = not any(old for old, _ in step.changes)
            done.setdefault(step.path, f"{'wrote' if is_whole else 'edited'} {step.path}")
        elif step.kind == "command" and not step.failed:
            parts = commands.parse(step).parts
            done.update({p: f"$ {p}" for p in parts if re.match(r"git (?:mv|rm) |mv |rm ", p)})
        first = first or (step if done else None)
    if first is None or len(done) < MIN_FILE_OPERATIONS:
        return
    files = words.files([step for step in recent if step.path])[:MAX_FILES]
    task = _task(steps[: steps.index(first)][::-1], words)
    lines = [f"    {words.line(line)}" for line in list(done.values())[:MAX_FILES]]
    lines += [f"    … {len(done) - MAX_FILES} more"] if len(done) > MAX_FILES else []
    title = words.line(
        f"Files changed together: {task or listed(files, MAX_NAMED_FILES)}", MAX_TITLE_CHARS
    )
    text = "These changed together before the conversation was compacted:\n\n" + "\n".join(lines)
    key = _key("files", first.mark, words.line(next(iter(done))))
    yield Finding(key, "knowledge", "low", "file-operations", title, text, files, _context(task))
