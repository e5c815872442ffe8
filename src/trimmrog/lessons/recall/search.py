"""Ranking lessons for a query, by BM25 and by when they say they apply. Hooks import this."""

from __future__ import annotations

import re
from collections import Counter
from math import log10

from trimmrog.lessons.read.lesson import OPTIONAL_SECTIONS
from trimmrog.lessons.recall.rarity import weight
from trimmrog.lessons.recall.words import deeds_of, fold, is_vague, terms_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping, Sequence

    from trimmrog.lessons.read.lesson import Lesson

    Postings = dict[str, dict[int, int]]
    """For each term, how strongly each lesson that has it is about it, in percent."""
    Occasion = list[set[str]]
    """The words of one clause, each with its alternatives: add, column or field, model."""

IN_HEADING = 4
"""What a word of the title, the tags or `when` counts for, in words of the text."""
SATURATION, LENGTH_SHARE = 1.2, 0.5
"""BM25's k1 and b."""
USUAL_TEXT_TERMS = 25
"""Fixed, so that no lesson's score depends on the length of the others."""
FLOOR = 1.75
"""About one fairly rare word in a title, one very rare word in a text, or two plainer ones."""
SHARE_OF_BEST = 0.9
SMALL_STORE_LESSONS = 50
CROWD_DISCOUNT, CROWD_FLOOR = 0.5, 0.1
"""For each tenfold of a small store. Among many lessons, some share a few words by chance."""
LEAST_SEARCH_WEIGHT = 0.2
IMPORTANCE = {"low": 1, "medium": 2, "high": 3, "critical": 4}
MAX_TEXT_CHARS = 4000
"""Of each part of a lesson. Further down, a long one would match nearly anything."""
MAX_QUERY_CHARS = 6000
MAX_TERMS = 200
CAPTURE_TAG = "auto-captured"
"""Says where a lesson came from, not what it is about."""
RULE_TAGS = frozenset(("standing-order", "correction"))
SUBJECT_WEIGHT = 2.0
"""A word this rare is what an occasion is about: "the Stripe config" is not any config."""
MAX_OCCASIONS = 12
OUTER_SENTENCES, MAX_SENTENCE_WORDS = 3, 20
"""A long prompt says what to do at its start or its end, around what was pasted."""
_RULE = r"(?i)(?:always|never|do not|don.t)\b"
_CONDITION = r"(?i)\b(?:after|before|if|when|whenever|while) (?!possible|necessary|unsure|in )(.+)"
_FILE_NAME = r"\b(?:to|in|into|of|from) `?[\w./-]+\.\w{2,5}\b`?"
_SENTENCE_END = r"[.!?;]\s|\n"


def query_terms(query: str) -> list[str]:
    """Empty if the query has only common words."""
    return [*dict.fromkeys(terms_of(query[:MAX_QUERY_CHARS]))][:MAX_TERMS]


def search(
    lessons: Iterable[Lesson],
    query: str,
    type: str | None = None,
    importance: str | None = None,
    tags: Iterable[str] = (),
    limit: int = 10,
) -> list[tuple[int, Lesson]]:
    """The lessons that share any term with the query: accepted ones first, then by score."""
    wanted = {fold(tag) for tag in tags}
    chosen = [
        lesson
        for lesson in lessons
        if (not type or lesson.type == type)
        and (not importance or lesson.importance == importance)
        and (not wanted or not wanted.isdisjoint(map(fold, lesson.tags)))
    ]
    terms = query_terms(query)
    points: dict[int, float] = {}
    for term, holders in postings_of(chosen, terms).items():
        worth = max(LEAST_SEARCH_WEIGHT, weight(term, len(holders), len(chosen)))
        for number, strength in holders.items():
            points[number] = points.get(number, 0) + worth * strength
    if not terms and not query.isascii():  # One ideograph, say, is too short to make a term.
        texts = (fold(f"{lesson.title} {lesson.text}") for lesson in chosen)
        points = {n: 1 for n, text in enumerate(texts) if fold(query).strip() in text}
    return [(max(1, round(score)), lesson) for score, lesson in _ranked(chosen, points)[:limit]]


def related(
    lessons: Sequence[Lesson], terms: Collection[str], holders: Mapping[str, int], total: int
) -> list[Lesson]:
    """Those worth telling unasked, best first. `holders` and `total` are of the whole store."""
    lessons = [lesson for lesson in lessons if not lesson.unreviewed]
    ranked = _ranked(lessons, scores(postings_of(lessons, terms), holders, total))
    floor = FLOOR * (1 + CROWD_FLOOR * _crowd(total))
    return [
        lesson
        for score, lesson in ranked
        if score >= SHARE_OF_BEST * ranked[0][0]
        and (score >= floor or {*terms_of(lesson.title)} == {*terms})  # It is asked for by name.
    ]


def occasions_of(lesson: Lesson) -> list[Occasion]:
    """When it applies: as its `when` says, or else as its title does, if that states a rule."""
    if lesson.when:
        return occasions_in(lesson.when)
    if RULE_TAGS.isdisjoint(lesson.tags) and not re.match(_RULE, lesson.title):
        return []
    title = re.sub(_FILE_NAME, "", lesson.title)  # It is a tie, and a prompt need not spell it.
    if condition := re.search(_CONDITION, title):
        return occasions_in(condition[1].partition(",")[0])
    return [words for words in occasions_in(title) if len(words) > 1]


def occasions_in(text: str) -> list[Occasion]:
    """Those of its clauses that a prompt can meet."""
    text = " ".join(text[:MAX_TEXT_CHARS].lower().split())
    text = re.sub(r",(?: or)?(?=(?: \w+,){0,9}(?: \w+)? or (?!\w+ing ))|, or", " or", text)
    found = []
    for clause in re.split(rf"{_SENTENCE_END}|[,\uff0c\u3002]|(?<!ing) or (?=\w+ing )", text):
        words: Occasion = []
        for part in clause.split(" or "):
            deeds = [{deed} for deed in dict.fromkeys(deeds_of(part))]
            if words and deeds:
                words[-1] |= deeds.pop(0)
            words += [deed for deed in deeds if deed not in words]
        if not all(is_vague(deed) for word in words for deed in word):
            found.append(words)
    return found[:MAX_OCCASIONS]


def sentences_of(prompt: str) -> list[set[str]]:
    """The words of each. Across a long prompt, those of any occasion would be found."""
    parts = [*filter(str.strip, re.split(_SENTENCE_END, prompt[:MAX_QUERY_CHARS]))]
    del parts[OUTER_SENTENCES:-OUTER_SENTENCES]
    return [{*deeds_of(part)[:MAX_SENTENCE_WORDS]} for part in parts]


def fitting(occasions: Mapping[int, list[Occasion]], sentences: list[set[str]]) -> list[int]:
    """The lessons with an occasion that one sentence mostly holds: best first, then the last."""
    said: set[str] = set().union(*sentences)
    fits: dict[int, float] = {}
    for number, some in occasions.items():
        for words in some:
            if 2 * sum(map(said.isdisjoint, words)) < len(words):
                for sentence in sentences:
                    if 2 * sum(map(sentence.isdisjoint, words)) < len(words):
                        fits[number] = max(fits.get(number, 0), _fit(words, sentence))
    return sorted(filter(fits.get, fits), key=lambda n: (fits[n], n), reverse=True)


def _fit(words: Occasion, sentence: set[str]) -> float:
    missed = [*filter(sentence.isdisjoint, words)]
    met = [deed for word in words for deed in word & sentence if not is_vague(deed)]
    # In "a route or response schema" a rare word may belong to just the other alternative.
    needed = [] if any(len(word) > 1 for word in words) else [deed for (deed,) in missed]
    if not met or any(weight(deed) > max(SUBJECT_WEIGHT, *map(weight, met)) for deed in needed):
        return 0
    return (len(words) - len(missed)) ** 2 / len(words)


def called_for(lessons: Iterable[Lesson], sentences: list[set[str]]) -> list[Lesson]:
    """Those that apply to what a prompt asks for, however common its words."""
    accepted = sorted((lesson for lesson in lessons if not lesson.unreviewed), key=precedence)
    return [accepted[n] for n in fitting(dict(enumerate(map(occasions_of, accepted))), sentences)]


def precedence(lesson: Lesson) -> tuple[int, str]:
    """Among equal matches, the more important comes first, and then the newer."""
    return IMPORTANCE[lesson.importance], lesson.created_at


def scores(postings: Postings, holders: Mapping[str, int], total: int) -> dict[int, float]:
    """By lesson: its best match in full, and its others less as the store grows."""
    matches: dict[int, list[float]] = {}
    for term, found in postings.items():
        worth = weight(term, max(len(found), holders.get(term, 0)), total) / 100
        for number, strength in found.items():
            matches.setdefault(number, []).append(worth * strength)
    share = 1 / (1 + CROWD_DISCOUNT * _crowd(total))
    return {n: (1 - share) * max(each) + share * sum(each) for n, each in matches.items()}


def postings_of(lessons: Iterable[Lesson], terms: Collection[str] | None = None) -> Postings:
    """For these terms, or for all."""
    postings: Postings = {}
    for number, lesson in enumerate(lessons):
        headings = (lesson.title, " ".join(lesson.tags).replace(CAPTURE_TAG, ""), lesson.when)
        above = Counter(t for part in headings for t in {*terms_of(part[:MAX_TEXT_CHARS])})
        parts = (lesson.text, *map(lesson.section, OPTIONAL_SECTIONS), *lesson.files)
        text = " ".join(part[:MAX_TEXT_CHARS] for part in (*parts, *lesson.symbols))
        below = Counter(terms_of(text))
        length = 1 - LENGTH_SHARE + LENGTH_SHARE * below.total() / USUAL_TEXT_TERMS
        held = above.keys() | below.keys()
        for term in held if terms is None else held.intersection(terms):
            count = IN_HEADING * above.get(term, 0) + below.get(term, 0) / length
            postings.setdefault(term, {})[number] = round(100 * count / (count + SATURATION))
    return dict(sorted(postings.items()))


def _crowd(total: int) -> float:
    return log10(max(1, total / SMALL_STORE_LESSONS))


def _ranked(lessons: Sequence[Lesson], points: Mapping[int, float]) -> list[tuple[float, Lesson]]:
    return sorted(
        ((points[number], lessons[number]) for number in sorted(points)),
        key=lambda f: (not f[1].unreviewed, f[0], precedence(f[1])),
        reverse=True,
    )
