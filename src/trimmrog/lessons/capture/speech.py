"""The sentences that a person wrote in a message, without what they pasted or quoted."""

from __future__ import annotations

import re
from typing import NamedTuple

from trimmrog.lessons.capture.english import INSTEAD

MAX_MESSAGE_CHARS = 200_000
MAX_LINE_CHARS = 3000
"""A longer line was not typed."""

_BLOCKS = r"(?ms)^ *(```|~~~|\"\"\").*?(?:^ *\1|\1 *$|\Z)|^ *<([\w-]+)[^<>\n]*>.*?(?:</\2>|\Z)"
_BULLET = r"\s{0,4}(?:[-*•]|\d{1,2}[.)]) +"
_MACHINE = (
    r"\t| {2,}\S|[>$#|+@{}\[⚠✖✗\u00d7]|//|/\*|--|==|\d{2,4}[-:/]\d\d|E {2}|[EWI]\d{4} "
    r"|npm (?:WARN|ERR|warn|error)"
    r"|(?:WARN(?:ING)?|ERROR|INFO|DEBUG|FATAL|FAIL(?:ED)?|DEPRECAT\w+|HINT|DETAIL|Traceback)\b"
    r"|(?:[Ww]arning|[Ee]rror|hint|help|remote|fatal|panic)(?:\[\w+\])?:"
    r"|[\w.]+(?:Error|Exception|Warning)\b.{0,12}:|\S+[:(]\d+[:,)]|.*[{};]$"
    r"|\S+ {2,}\S+ {2,}\S"
)
# What follows "the ticket says:" is someone else's.
_HANDS_OVER = (
    r"(?i)\b(?:says?|said|wrote|writes|reads|sent|past(?:e|ed|ing)|logs?|output|trace\w*|errors?"
    r"|ticket|issue|report|e-?mail|message|readme|docs?|text|copy|excerpt|snippet|comment|thread"
    r"|got|get|getting|prints?|shows?|slack|translate|proofread|summari[sz]e)\b[^.!:]{0,60}:$"
)
_OWN_LIST = r"(?i)\b(?:rules?|conventions?|remember|from now on|going forward|in mind)\b"
_LITERAL = r"""`[^`]+`|"[^"]+"|“[^”]+”|(?<!\w)'[^']+'(?!\w)|\b(?:e\.g|i\.e|etc|vs)\."""


class Sentence(NamedTuple):
    text: str
    plain: str
    """In lower case, with `x` for code and quotations, and no apostrophes."""


class Passage(NamedTuple):
    sentences: list[Sentence]
    heading: Sentence | None
    """The sentence that introduces the list which this is an item of."""


def passages(message: str) -> list[Passage]:
    """Each paragraph and each item of a list."""
    text = re.sub(_BLOCKS, "\n\0\n", message[:MAX_MESSAGE_CHARS].replace("\r\n", "\n"))
    found: list[Passage] = []
    heading = None
    is_pasted = False
    for paragraph in re.split(r"\n\s*\n", text):
        lines: list[str] = []
        is_output = False
        for line in filter(str.strip, paragraph.split("\n")):
            bullet = re.match(_BULLET, line)
            if line == "\0" or len(line) > MAX_LINE_CHARS:
                is_pasted = False
            elif not bullet and re.match(_MACHINE, line):
                is_output, is_pasted = True, False
            elif is_pasted or (is_output and not line.rstrip().endswith((".", "!", "?"))):
                is_output = True
            elif lines and not bullet and re.match(r"[a-z]", line) and len(lines[-1]) > 60:
                lines[-1] += f" {line.strip()}"  # Wrapped by an editor.
            else:
                lines.append(line.strip())
                is_pasted = bool(re.search(_HANDS_OVER, lines[-1][-200:]))
                is_pasted = is_pasted and not re.search(_OWN_LIST, line)
        is_pasted = is_pasted and not is_output
        for line in lines:
            bullet = re.match(_BULLET, line)
            sentences = _sentences(line[bullet.end() :] if bullet else line)
            if found and sentences and not bullet and re.search(INSTEAD, sentences[0].plain):
                found[-1].sentences.extend(sentences)
            else:
                found.append(Passage(sentences, heading if bullet else None))
            if not bullet:
                heading = sentences[-1] if sentences else None
    return found


def _sentences(line: str) -> list[Sentence]:
    masked = re.sub(_LITERAL, lambda literal: "\0" * len(literal[0]), line)
    found = []
    for match in re.finditer(r"\S.*?(?:[.!?]+[)*]*(?= |$)|$)", masked):
        plain = re.sub(r"\0+|(?<![\w./-])[\w/-]*\w[./_][\w./-]*[\w/]", "x", match[0].lower())
        found.append(Sentence(line[match.start() : match.end()], re.sub(r"['\u2019*]", "", plain)))
    return found
