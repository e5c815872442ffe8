"""Learn the weights by which capture finds rules, from tests/samples/capture/messages.txt."""

from __future__ import annotations

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from trimmrog.lessons.capture import weighing
from trimmrog.lessons.capture.rules import find_rules
from trimmrog.lessons.capture.speech import passages
from trimmrog.lessons.capture.weighing import WEIGHTS, features

MESSAGES = Path(__file__).parents[1] / "tests/samples/capture/messages.txt"
FOLDS = 5
PASSES = 12
STEP = 0.1
DECAY = 0.01
MIN_WEIGHT = 0.02
MIN_MARKED_LETTERS = 12


def batches() -> list[list[str]]:
    """The messages that were written together, and so are alike."""
    texts = re.split(r"(?m)^# .*\n", MESSAGES.read_text(encoding="utf-8"))
    return [[line.replace("\\n", "\n") for line in text.splitlines()] for text in texts if text]


def messages() -> list[str]:
    return list(chain(*batches()))


def unmarked(message: str) -> str:
    return re.sub(r"\[\[|\]\]", "", message)


def _is_marked(text: str, message: str) -> bool:
    marked = [re.sub(r"\W", "", each) for each in re.findall(r"\[\[(.*?)\]\]", message, re.S)]
    own = re.sub(r"\W", "", text)
    return any(each in own or (len(own) > MIN_MARKED_LETTERS and own in each) for each in marked)


def _sentences(message: str) -> Iterator[tuple[set[str], bool]]:
    for part in passages(unmarked(message)):
        for at, sentence in enumerate(part.sentences):
            yield features(part, at), _is_marked(sentence.text, message)


def trained(labelled: Iterable[str]) -> dict[str, float]:
    """Logistic regression by AdaGrad, on the features that occur more than once."""
    found = [row for message in labelled for row in _sentences(message)]
    counts = Counter(feature for own, _ in found for feature in own)
    rows = [([f for f in sorted(own) if counts[f] > 1], is_rule) for own, is_rule in found]
    weights, moved = defaultdict[str, float](float), defaultdict[str, float](lambda: 1e-3)
    shuffle = random.Random(0).shuffle
    for _ in range(PASSES):
        shuffle(rows)
        for own, is_rule in rows:
            error = 1 / (1 + math.exp(-sum(weights[feature] for feature in own))) - is_rule
            for feature in own:
                slope = error + DECAY * weights[feature]
                moved[feature] += slope**2
                weights[feature] -= STEP * slope / math.sqrt(moved[feature])
    return {f: round(w, 2) for f, w in sorted(weights.items()) if abs(w) >= MIN_WEIGHT}


def cross_validated() -> tuple[float, float]:
    """The shares of rules that are caught and of captures that are rules, in unseen batches."""
    every, caught, right = batches(), list[bool](), list[bool]()
    for fold in range(FOLDS):
        learned = trained(chain(*(b for number, b in enumerate(every) if number % FOLDS != fold)))
        with patch.object(weighing, "_weights", return_value=learned):
            for message in chain(*every[fold::FOLDS]):
                rules = find_rules(unmarked(message))
                found = [_is_marked(r.text, message) or _is_marked(r.gist, message) for r in rules]
                right += found
                caught += [any(found)] if "[[" in message else []
    return fmean(caught), fmean(right)


if __name__ == "__main__":
    learned = trained(messages())
    WEIGHTS.write_text("".join(f"{f}\t{w}\n" for f, w in learned.items()), encoding="utf-8")
    print("In unseen batches: recall {:.3f}, precision {:.3f}".format(*cross_validated()))
