"""Finding what a person means to hold beyond the task at hand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from trimmrog.lessons.capture import english as signs
from trimmrog.lessons.capture.speech import Sentence, passages
from trimmrog.lessons.capture.weighing import ENOUGH, MAX_SENTENCE_CHARS, NEARLY, odds_of
from trimmrog.lessons.capture.word_kinds import kind_of

MAX_REASON_SENTENCES = 2
OPENING_DOUBT = 1.5
REDOING_TRUST = 1.0
"""Both in log odds. The second goes only to the likeliest sentence."""
MIN_OWN_WORDS = 2
"""With fewer words besides its signs, as in "Remember that", the rule is in a neighbour."""


class Rule(NamedTuple):
    gist: str
    """The sentence that states it."""
    text: str
    """That, with the neighbours that complete it."""
    corrects: bool


def find_rules(
    message: str, after_refusal: bool = False, opens: float = 0.0, sends_back: bool = False
) -> Iterator[Rule]:
    """`after_refusal`: the person stopped the agent, or refused its call, to say this.

    `opens`: the chance that it is the first message, whose statements mostly describe the task.
    `sends_back`: it made the agent change what it had just written, as many rules do.
    """
    parts = passages(message)
    said = [s.plain for part in parts for s in part.sentences if len(s.plain) < MAX_SENTENCE_CHARS]
    repeats = any(re.search(signs.REPEATS, plain) for plain in said)
    corrects = after_refusal or repeats or any(re.search(signs.OBJECTS, plain) for plain in said)
    before: list[Sentence] = []
    weighed = [odds_of(part) for part in parts]
    best = max(chain(*weighed), default=0.0)
    for part, own in zip(parts, weighed, strict=True):
        odds = [n - OPENING_DOUBT * opens + REDOING_TRUST * (sends_back and n == best) for n in own]
        chosen = [at for at, n in enumerate(odds) if n >= ENOUGH]
        stated = [at for at in chosen if _says_something(part.sentences[at])]
        if stated:
            yield from _stated(part.sentences, odds, stated, corrects)
        elif chosen and not part.sentences[chosen[0]].plain.endswith(":"):
            around = [*(before if len(part.sentences) == 1 else []), *part.sentences]
            if others := [s for s in around if _is_meant(s, part.sentences[chosen[0]])]:
                yield Rule(others[-1].text, _joined(around), corrects)
        before = part.sentences


def _says_something(sentence: Sentence) -> bool:
    idle = rf"\b(?:{signs.FILLER}|{signs.EMPTY})"
    rest = re.sub(
        rf"{signs.REFERS_BACK}|{idle}", " ", re.sub(signs.BARE_SIGNS, " ", sentence.plain)
    )
    is_whole = re.search(r"\b(?:always|never) \w+\W*$", sentence.plain)  # "Never guess."
    enough = 1 if is_whole else MIN_OWN_WORDS
    return len(re.findall(r"\w+", rest)) >= enough and not sentence.plain.endswith(":")


def _is_meant(sentence: Sentence, pointer: Sentence) -> bool:
    """Can "Remember that" or "Never do that" mean it? What is ordered is not what is ruled out."""
    plain = sentence.plain
    rules_out = re.search(rf"{signs.FORBIDS}|\b(?:other|opposite)\b", pointer.plain)
    is_task = rules_out and kind_of(plain.partition(" ")[0]) == "DO"
    return _says_something(sentence) and not (
        is_task or "?" in plain or re.match(signs.MOVES_ON, plain)
    )


def _stated(
    sentences: list[Sentence], odds: list[float], stated: list[int], corrects: bool
) -> Iterator[Rule]:
    """Neighbouring sentences make one rule, unless a word such as "also" starts another."""
    starts = [
        at
        for at in stated
        if at - 1 not in stated
        or re.match(r"(?:also|oh|and|second|another)\b", sentences[at].plain)
    ]
    taken = 0
    for start, limit in zip(starts, [*starts[1:], len(sentences)], strict=True):
        end = max(at for at in stated if at < limit) + 1
        for at in range(end, min(limit, end + MAX_REASON_SENTENCES)):
            plain = sentences[at].plain
            moves_on = re.match(signs.MOVES_ON, plain)
            is_reason = re.match(r"(?:it|that|they|we|because|otherwise|remember)\b", plain)
            belongs = not moves_on and (is_reason or odds[at] >= NEARLY)
            if plain.endswith(("?", ":")) or not (belongs or _replaces(sentences[start:at], plain)):
                break
            end += 1
        leans = corrects or bool(re.search(signs.REFERS_BACK, sentences[start].plain))
        leans = leans or (start > 0 and odds[start - 1] >= NEARLY)
        leans = leans or _replaces(sentences[start - 1 : start], sentences[start].plain)
        first = max(start - 1, taken) if leans else start
        surest = max((at for at in stated if start <= at < end), key=odds.__getitem__)
        yield Rule(sentences[surest].text, _joined(sentences[first:end]), corrects)
        taken = end


def _replaces(earlier: list[Sentence], plain: str) -> bool:
    """Does it say what to do in place of what was forbidden?"""
    forbids = any(re.search(signs.FORBIDS, sentence.plain) for sentence in earlier)
    return bool(re.search(signs.INSTEAD, plain) or (forbids and re.match(signs.OFFERS, plain)))


def _joined(sentences: list[Sentence]) -> str:
    return " ".join(sentence.text for sentence in sentences)
