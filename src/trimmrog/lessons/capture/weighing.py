"""How surely each sentence states something lasting.

Most rules are bare facts, which no list of signs finds. So words and pairs of words have weights,
which `scripts/train_capture.py` learns from labelled messages.
"""

from __future__ import annotations

import re
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path

from trimmrog.lessons.capture.speech import Passage
from trimmrog.lessons.capture.word_kinds import kind_of

WEIGHTS = Path(__file__).with_name("weights.tsv")
MAX_SENTENCE_CHARS = 600
ENOUGH = 1.0
"""In log odds. Rules are rarer in real work than among the messages that were learned from."""
NEARLY = -2.0
SURE = 10.0

_RULE_LIST = re.compile(r"\b(?:rules|conventions|preferences|remember|from now on|going forward)\b")
_OUTRIGHT = re.compile(
    r"(?:(?:and|please|so|no),? )*(?:remember (?:that|this)\W*$|from now on\b"
    r"|(?:always|never) (?!mind|\d|the\b|an?\b|seen|been|had\b|got\b|\w+(?:[^e]ed|[^su]s)\b)\w+\b)"
)


def features(part: Passage, at: int) -> set[str]:
    """Its words and their kinds, the neighbours of each, and the kinds that occur together."""
    words = re.findall(r"[a-z]+|[?,:;!]|0", re.sub(r"\d+", "0", part.sentences[at].plain))
    kinds = [f"={kind_of(word)}" for word in words]
    found = {"#", f"#{min(len(words) // 4, 8)}", f"#{min(at, 2)}/{min(len(part.sentences), 3)}"}
    for row in (words, kinds):
        found.update(row, map(" ".join, pairwise(["^", *row, "$"])))
    return found.union(map("&".join, combinations(sorted(filter(str.isupper, set(kinds))), 2)))


def odds_of(part: Passage) -> list[float]:
    heading = part.heading.plain[:MAX_SENTENCE_CHARS] if part.heading else ""
    weights, found = _weights(), []
    for at, sentence in enumerate(part.sentences):
        if len(sentence.plain) > MAX_SENTENCE_CHARS:
            found.append(-SURE)
        elif _OUTRIGHT.match(sentence.plain) or (at == 0 and _RULE_LIST.search(heading)):
            found.append(SURE)
        else:
            found.append(sum(weights.get(each, 0.0) for each in sorted(features(part, at))))
    return found


@cache
def _weights() -> dict[str, float]:
    rows = (line.split("\t") for line in WEIGHTS.read_text(encoding="utf-8").splitlines())
    return {feature: float(weight) for feature, weight in rows}
