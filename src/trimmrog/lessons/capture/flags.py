"""Telling a flag that makes a command work from one that makes it do or check less."""

from __future__ import annotations

import re

_VALUE = r"(?:[= ](?!-)\S+)?"
# What a single letter means depends on the program. With a number, it mostly limits workers.
_FLAG = rf"-- |(?:--[a-z][\w.-]+|-[DX][\w.]{{2,}}|-(?![vqxs]+ )[a-z]{{4,}}){_VALUE} |-[jnp] ?\d+ "
_NARROWS = (
    r"\b(?:only|filter|grep|match|(?:de)?select|exclude|include|tests?|spec|name|pattern|files?"
    r"|package|projects?|workspace|scope|lib|bins?|doc|example|suite|group|tag|shard|short|quick"
    r"|changed|related|since|last|failed|lf|ff|sw|stepwise|limit|bail|maxfail|failfast|paths?)\b"
)
_EXCUSES = (
    r"\b(?:skip\w*|ignore|disable|force|allow|insecure|unsafe|trusted|break|pass|exit|fail|errors?"
    r"|warnings?|no (?!cache|build isolation|binary|sandbox|daemon|(?:file )?parallel|threads)"
    r"|retr(?:y|ies)|reruns?|update|snapshots?|fix|write|accept|yes|approve|if present|continue)"
)
_ONLY_TELLS = (
    r"\b(?:help|version|dry|list|collect|co|check|verbose|quiet|silent|debug|info|log\w*|show\w*"
    r"|(?:stack)?trace|tb|report\w*|format|output|colou?r|json|(?:no)?capture|durations|progress)\b"
)
_NO_LESSON = r"(?:sudo )?(?:git|gh|curl|wget|rm|cp|mv|mkdir|ln|kill) |terraform .*-target"
_MISUSE = r"(?im)^usage:|required (?:arg|option|flag)|arguments are required|missing (?:arg|option)"


def adds_needed_flag(failed: str, passed: str, failure: str, success: str) -> bool:
    """The first two are simple commands, and the others their output."""
    added = _added(failed.split(), passed.split())
    if not added.strip("- ") or not re.fullmatch(f"(?:{_FLAG})++", added):
        return False
    names = " ".join(re.findall(r"(?<!\S)-(?:-|[DX])?([\w.-]+)", added))
    names = re.sub(r"test-threads|file\.encoding", "", names)  # They only look as if they select.
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", names).lower()
    return not (
        re.search(f"{_NARROWS}|{_EXCUSES}|{_ONLY_TELLS}", words)
        or re.match(_NO_LESSON, passed)
        or re.search(_MISUSE, failure)
        or 0 < _tests_run(success) < _tests_run(failure)
    )


def _added(before: list[str], after: list[str]) -> str:
    """The new words, each with a space behind it. Empty if any of the old ones is gone."""
    left, added = before[::-1], ""
    for word in after:
        if left and word == left[-1]:
            left.pop()
        else:
            added += f"{word} "
    return "" if left or before[:1] != after[:1] else added


def _tests_run(output: str) -> int:
    counts = re.findall(r"\b(\d{1,9}) (pass|fail)(?:ed|ing)\b", output)
    return sum({outcome: int(count) for count, outcome in counts}.values())
