"""Telling a fix that teaches something from the slips and chores of any day's work."""

from __future__ import annotations

import difflib
import re

from trimmrog.lessons.capture import commands
from trimmrog.lessons.capture.fixes import Fix
from trimmrog.lessons.capture.steps import Step

MIN_TYPO_LIKENESS = 0.75
MAX_TYPO_CHARS = 2000

# The message says what to change, and will say so again next time.
_PLAIN_ERROR = (
    r"\b(?:Name|Syntax|Indentation|Tab|Reference|Import|ModuleNotFound|UnboundLocal|Attribute|Key"
    r"|Index|Type|ZeroDivision|NoMethod|Argument|NotImplemented)Error\b|NullPointer|nil pointer"
    r"|(?i:assert|expect|\bwant\b|did you mean|unused|not used|never used|undefined|not defined"
    r"|cannot find (?:name|symbol|module|value)|out of range|reformat|code style|mismatch"
    r"|unable to find an? element)"
    r"|^\S+\.\w+(?::\[?|\()\d+|^(?:--- )?FAIL|^\W*\d+ (?:failed|errors?)"
)
_TIDYING = r"\b(?:format|fmt|gofmt|goimports|black|isort|rustfmt|prettier)\b| --(?:fix|write)\b"
_INSTALLING = r"\b(?:install|add|ci|i|sync|get|tidy)\b|^(?:yarn|bundle)$"
_NOT_INSTALLED = r"(?i)no module named|cannot find (?:module|package)|not found|no required module"
_PINNING = r"[=<@]=? ?\d| --?(?!dev|save|D\b|q\b|r\b|e\b|y\b)\w"
_SET_UP_FILE = (
    r"(?i)\.(?:toml|ini|cfg|conf|ya?ml|properties|gradle)$|(?:^|/)(?:\.[^/]+|Makefile|Dockerfile"
    r"|package\.json"
    r"|[^/]*(?:config(?:uration)?s?|conftest|settings|setup|requirements)(?![a-z])[^/]*)$"
)
_TEST_FILE = r"(?i)(?:^|[/_.-])(?:tests?|specs?)[/_.-]"
_IDLE_LINE = (
    r"(?:import|from \S+ import|use|using|#include)\b|.*\brequire\(|#|//|\"[\w./-]+\"$"
    r"|.*(?i:\bassert|\bexpect\(|\.should\b|\bwant\b|\.skip\b|xfail|noqa|type: ignore)"
)
_TIDINESS = r"(?i)unused|not used|never (?:used|read)|too long|un-?sorted|whitespace|undefined name"


def is_trivial(fix: Fix) -> bool:
    error = commands.telling_line(fix.failure.output)
    changes = [step for step in fix.changes if not _is_slight(step, error)]
    if not changes:
        return True
    edited = [step.path for step in changes if step.path]
    if edited and all(re.search(_TEST_FILE, p) and not re.search(_SET_UP_FILE, p) for p in edited):
        return True  # The test was made to fit.
    if any(map(_sets_up, changes)):
        return False
    # The code was put right, and the check that failed now guards it.
    is_plain = re.search(_PLAIN_ERROR, error) or commands.diagnostics(fix.failure.output)
    return bool(is_plain) and not fix.attempts


def is_tidiness(report: str) -> bool:
    return bool(re.search(_TIDINESS, report))


def _sets_up(step: Step) -> bool:
    """Did it change the surroundings, which the code does not show?"""
    if step.path:
        return bool(re.search(_SET_UP_FILE, step.path))
    if commands.is_file_operation(step.text):
        return True
    if written := commands.written(step.text):
        return any(re.search(_SET_UP_FILE, path) for path in written)
    return "\n" not in step.text


def _is_slight(step: Step, error: str) -> bool:
    if step.path:
        return all(_is_slight_edit(old, new) for old, new in step.changes)
    if swap := re.match(r"sed .*?\bs([/|#])(.*?)\1(.*?)\1", step.text):
        return _is_slight_edit(swap[2], swap[3])
    is_plain_install = re.search(_INSTALLING, step.text) and not re.search(_PINNING, step.text)
    is_asked_for = is_plain_install and re.search(_NOT_INSTALLED, error)
    return bool(is_asked_for or re.search(_TIDYING, step.text.partition("\n")[0]))


def _is_slight_edit(old: str, new: str) -> bool:
    """Only imports, comments, assertions, layout or the spelling of one word changed."""
    before, after = ({line.strip() for line in text.splitlines()} - {""} for text in (old, new))
    if all(re.match(_IDLE_LINE, line[:MAX_TYPO_CHARS]) for line in before ^ after):
        return True
    was, now = (set(re.findall(r"\w+", text)) for text in (old, new))
    if re.findall(r"\w+", old) == re.findall(r"\w+", new):
        return True
    if len(was - now) != 1 or len(now - was) > 1 or len(old + new) > MAX_TYPO_CHARS:
        return False
    [word] = was - now
    near = difflib.get_close_matches(word, now - was or now, 1, MIN_TYPO_LIKENESS)
    return bool(near) and not re.search(r"\d", word)
