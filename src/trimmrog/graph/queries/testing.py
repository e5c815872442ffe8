"""Which tests are worth running for a change, in what order, and why."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from trimmrog.graph.application import Place
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.languages import FOLDER_STEMS, traits_of
from trimmrog.graph.model import display_name
from trimmrog.graph.queries.impact import Impacts
from trimmrog.graph.queries.search import words_of
from trimmrog.graph.queries.spread import Reached, Spread
from trimmrog.repo.history import Together
from trimmrog.text import counted

Reason = Literal["changed", "broken", "calls", "requests", "history", "named", "nearest", "reaches"]

# What each sign adds to a test's score, at its strongest.
CHAIN, HISTORY, LIKE_NAME, NEARNESS = 1.0, 1.25, 0.8, 0.05
UNCHAINED_SHARE = 0.6
"""Of the other signs, what counts for a test with no chain where some have one."""
MIN_HISTORY_WEIGHT = 0.1
MIN_LIKENESS = 0.5
MIN_CHAIN_WEIGHT = 0.0004
NEAR_DISTANCE = 3
"""A test only `reaches` if its chains are longer, and weigh less than that together."""
_NAMED, _FREE = re.compile("(?i)test"), re.compile("(?i)(?!set_?up|tear_?down|before|after)")
_TEST_WORDS = frozenset({"test", "tests", "spec", "specs"})


class Test(NamedTuple):
    path: str
    reason: Reason
    why: str
    functions: tuple[str, ...] = ()
    """Those with a chain to the change, the nearest first."""


def ranked(
    graph: Graph,
    impacts: Impacts,
    spread: Spread,
    chains: Mapping[str, Mapping[Place, Reached]],
    paths: Sequence[str],
    history: Mapping[str, Sequence[Together]],
    broken: Container[str] = (),
) -> list[Test]:
    """`paths` are the changed files, mapped or not, and `broken` those with a broken use."""
    mapped = [path for path in paths if path in graph.files]
    suite = [path for path in graph.files if path in chains or impacts.is_runnable_test(path)]
    near = {test: rank for path in mapped for rank, test in enumerate(impacts.of(path).tests)}
    reaching = set(impacts.reaching([*mapped, *{at.path for at in spread.reached}]))
    weights = {path: sum(how.weight for how in each.values()) for path, each in chains.items()}
    heaviest = max(weights.values(), default=0.0) or 1.0
    names = _Names([path for path in paths if path not in suite], spread.changed, graph)
    scored = []
    for path in suite:
        chain, weight, past = chains.get(path, {}), weights.get(path, 0.0), history.get(path, ())
        likeness, namesake = names.like(path)
        whys = _whys(chain, weight, past, namesake if likeness >= MIN_LIKENESS else "")
        if path in paths and impacts.is_runnable_test(path):
            whys = {"changed": "is itself changed"}
        elif path in broken:
            whys = {"broken": "uses what is gone or no longer fits"}
        elif not whys and path in near and not chains:
            whys = {"nearest": "is near a changed file, with no known chain"}
        elif not whys and path in reaching:
            whys = {"reaches": "depends on a changed file"}
        if reason := next(iter(whys), None):
            signs = HISTORY * min(1.0, sum(each.weight for each in past)) + LIKE_NAME * likeness
            score = signs * (1.0 if chain or not chains else UNCHAINED_SHARE)
            score += CHAIN * math.sqrt(weight / heaviest) + NEARNESS / (
                1 + near.get(path, math.inf)
            )
            order = reason != "changed", reason != "broken", reason == "reaches", -score
            test = Test(path, reason, "; ".join(whys.values()), _functions(graph, chain))
            scored.append((order, test))
    return [test for _, test in sorted(scored)]


def chains_of(graph: Graph, impacts: Impacts, spread: Spread) -> dict[str, dict[Place, Reached]]:
    """By test file, the places that the change spreads to. To import it is not to test it."""
    found: dict[str, dict[Place, Reached]] = defaultdict(dict)
    starts = {*spread.changed, *spread.first}
    is_test, inline = cache(impacts.is_runnable_test), cache(lambda p: traits_of(p).test_modules)
    for at, how in spread.reached.items():
        modules = inline(at.path)
        is_inline = modules and modules.intersection(display_name(at.key).split(".")[:-1])
        is_import = not at.key and how.distance <= 1 and graph.symbols(at.path) and at not in starts
        if not is_import and (is_inline or is_test(at.path)):
            found[at.path][at] = how
    return dict(found)


def _whys(
    chain: Mapping[Place, Reached], weight: float, past: Sequence[Together], namesake: str
) -> dict[Reason, str]:
    found: dict[Reason, str] = {}
    first = next(iter(chain.values()), None)
    if first and (weight >= MIN_CHAIN_WEIGHT or first.distance <= NEAR_DISTANCE):
        if first.by_request:
            found["requests"] = "requests an entry that runs it"
        else:
            found["calls"] = "uses it" if first.distance <= 1 else "has a chain of calls to it"
    if past and past[0].times > 1 and past[0].weight >= MIN_HISTORY_WEIGHT:
        other, times, of, _ = past[0]
        name = other.rpartition("/")[2]
        found["history"] = f"changed with {name} in {times} of {counted(of, 'commit')}"
    if namesake:
        found["named"] = f"is named like {namesake}"
    return found


def _functions(graph: Graph, chain: Iterable[Place]) -> tuple[str, ...]:
    """Where a runner takes no test by its name, any public one that sets nothing up may be one."""
    found = []
    for at in chain:
        symbol = graph.symbols(at.path).get(at.key)
        if symbol and symbol.kind in ("function", "method"):
            is_free = symbol.public and not traits_of(at.path).tests_by_name
            found += [symbol.short_name] * bool(
                (_FREE if is_free else _NAMED).match(symbol.short_name)
            )
        elif symbol and symbol.kind == "test":
            found.append(symbol.name)
    return tuple(found)


class _Names:
    """How like a test's name is to that of a changed file or symbol."""

    def __init__(self, paths: Sequence[str], changed: Iterable[Place], graph: Graph) -> None:
        code = [at for at in changed if (s := graph.symbols(at.path).get(at.key)) and s.is_code]
        symbols = [(at.path, name) for at in code for name in display_name(at.key).split(".")]
        named = dict.fromkeys([(path, _subject(path)) for path in paths] + symbols)
        self._by_word = defaultdict(list)
        for subject in [(_words(name), _words(path), name) for path, name in named]:
            for word in subject[0]:
                self._by_word[word].append(subject)

    def like(self, test: str) -> tuple[float, str]:
        own, around = _words(_subject(test)), _words(test)
        found = [(0.0, "")]
        for words, place, name in {each for word in own for each in self._by_word.get(word, ())}:
            by_name = len(own & words) / len(own | words)
            found.append((by_name * (1 + len(around & place) / len(around | place)) * 0.6, name))
        return max(found)


def _subject(path: str) -> str:
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    return folders[-1] if folders and stem in FOLDER_STEMS else stem


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in words_of(text) if word not in _TEST_WORDS)
