"""Learn the weights by which capture finds rules, from tests/samples/capture/messages.txt."""

from __future__ import annotations

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from trimmrog.lessons.capture.speech import passages
from trimmrog.lessons.capture.weighing import WEIGHTS, features

MESSAGES = Path(__file__).parents[1] / "tests/samples/capture/messages.txt"
PASSES = 12
STEP = 0.1
DECAY = 0.01
MIN_WEIGHT = 0.02
MIN_MARKED_LETTERS = 12


def messages() -> list[str]:
    lines = MESSAGES.read_text(encoding="utf-8").splitlines()[1:]
    return [line.replace("\\n", "\n") for line in lines]


def unmarked(message: str) -> str:
    return re.sub(r"\[\[|\]\]", "", message)


def _sentences(message: str) -> Iterator[tuple[set[str], bool]]:
    marked = [re.sub(r"\W", "", text) for text in re.findall(r"\[\[(.*?)\]\]", message, re.S)]
    for part in passages(unmarked(message)):
        for at, sentence in enumerate(part.sentences):
            own = re.sub(r"\W", "", sentence.text)
            is_part = len(own) > MIN_MARKED_LETTERS and any(own in text for text in marked)
            yield features(part, at), is_part or any(text in own for text in marked)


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


if __name__ == "__main__":
    learned = trained(messages())
    WEIGHTS.write_text("".join(f"{f}\t{w}\n" for f, w in learned.items()), encoding="utf-8")
