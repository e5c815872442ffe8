"""The names and values in a sentence, held against the code that the sentence cites.

Prose may name what is not there, or work a value out. So only two plain cases are findings: the
sentence is about a name that the repository lacks, or gives a value where the code has another.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence

from trimmrog.knowledge.check.citations import names_in
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.markdown.pages import Citation, Page
from trimmrog.repo import git

UNITS = (10, 60, 100, 1000, 1024, 3600, 86400, 60_000, 1024**2, 1_000_000)
"""A number may be given in another unit than the code's."""

_SPAN = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_PIECE = re.compile(r"`[^`]*`|(?P<end>(?<!\be\.g)(?<!\bi\.e)[.!?;](?=\s)|\|)")
_HEDGE = re.compile(
    r"(?i)\b(?:no|not|never|without|instead|rather|unlike|formerly|was|were|once|would|could|if"
    r"|unless|example|such as|like|e\.g|say|until|planned|more|less|over|under|above|below)\b|n't"
)
_OPENING = re.compile(r"[\s>*_+-]*(?:\d+[.)]\s+)?(?:the\s+(?:\w+\s+)?)?", re.IGNORECASE)
_RAISED = re.compile(r"(?:Error|Exception|Warning)$")
_NUMBER = re.compile(r"\d[\d_,]*(?:\.\d+)?")
_QUOTED = re.compile(r"""(["'])(.+)\1""")
_ARITHMETIC = frozenset({"*", "/", "+", "-", "<<", "**", "%"})


def check_sentences(
    name: str, page: Page, versions: Versions, unsettled: Container[int]
) -> Iterator[Finding]:
    """`unsettled` are the lines whose citations have a finding already."""
    by_sentence: dict[tuple[int, int], list[Citation]] = {}
    for cited in page.citations:
        by_sentence.setdefault(_sentence(page.text, cited), []).append(cited)
    for (start, end), citations in by_sentence.items():
        text, first = page.text[start:end], citations[0]
        if any(c.stale or c.line in unsettled for c in citations) or _HEDGE.search(
            _SPAN.sub("", text)
        ):
            continue
        for span in _SPAN.finditer(text):
            said, subject = span[1].strip(), f"{span[1].strip()} {first.place}"
            if _OPENING.fullmatch(text, 0, span.start()) and _is_nowhere(said, citations, versions):
                message = f"`{said}` is nowhere in the repository."
                fix = "Correct the name, or drop the backticks if it is not the code's."
                yield Finding(name, first.line, "symbol", message, fix, subject)
            elif other := _other_value(said, citations, versions):
                message = f"The code at {first.place} has {other}, not {said}."
                fix = "Correct the value, or cite the line that has it."
                yield Finding(name, first.line, "value", message, fix, subject)


def _sentence(text: str, cited: Citation) -> tuple[int, int]:
    start, end = cited.passage
    ends = [piece.end() for piece in _PIECE.finditer(text, start, end) if piece["end"]]
    before = [at for at in ends if at <= cited.start]
    return max(before, default=start), min((at for at in ends if at > cited.start), default=end)


def _is_nowhere(said: str, citations: Sequence[Citation], versions: Versions) -> bool:
    """A cited symbol has a rule of its own, and the language raises errors that no code names."""
    names = names_in(said, versions)
    if not names or _RAISED.search(said) or any(said == cited.symbol for cited in citations):
        return False
    if versions.graph.named(names[-1]) or any(names[-1] in path for path in versions.files):
        return False
    search = ("grep", "-liF", "-e", names[-1], versions.tip, "--")
    try:
        return not git.run(versions.source.root, *search, accept=(0, 1))
    except git.NotDownloaded:
        return False


def _other_value(said: str, citations: Sequence[Citation], versions: Versions) -> str:
    """The only number or string that the cited lines have, if their files lack the one said."""
    quoted = _QUOTED.fullmatch(said)
    if not quoted and not _NUMBER.fullmatch(said):
        return ""
    found: list[str] = []
    for cited in citations:
        code = versions.code(cited.path)
        if code is None or (quoted[2] if quoted else said) in "\n".join(code.lines):
            return ""
        text = " ".join(code.lines[cited.first - 1 : cited.last])
        tokens = code.tokens.texts[slice(*code.tokens.on(cited.first, cited.last))]
        if not tokens or _ARITHMETIC.intersection(tokens):
            return ""
        strings = [each[0] for each in re.finditer(r"""(["'])[^"'{}%]+\1""", text)]
        found += strings if quoted else filter(_NUMBER.fullmatch, tokens)
    if len(found) != 1 or (not quoted and _is_alike(said, found[0])):
        return ""
    return found[0]


def _is_alike(*numbers: str) -> bool:
    low, high = sorted(float(re.sub("[_,]", "", number)) for number in numbers)
    return low in (0, 1) or any(low * unit == high for unit in (1, *UNITS))
