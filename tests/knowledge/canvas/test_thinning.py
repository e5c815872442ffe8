import random
from itertools import permutations

import pytest

from trimmrog.knowledge.canvas.diagram import Arrow
from trimmrog.knowledge.canvas.thinning import thin


def islands(arrows):
    found = set()
    for arrow in arrows:
        ends = frozenset((arrow.source, arrow.target))
        touched = {island for island in found if island & ends}
        found = found - touched | {ends.union(*touched)}
    return found


def test_a_small_graph_is_only_tidied():
    arrows = [
        Arrow("b", "a"),
        Arrow("a", "b", weight=2),
        Arrow("a", "b", weight=2),
        Arrow("a", "a"),
    ]
    assert thin(arrows) == ((Arrow("a", "b", weight=4), Arrow("b", "a")), 0)


def test_the_heavy_spine_and_declared_links_stay():
    spine = {Arrow(a, b, weight=50) for a, b in ["ab", "bc", "cd", "de", "ef"]}
    declared = {Arrow("f", "a", runtime="f.py:1"), Arrow("e", "a", label="retries")}
    noise = [Arrow(a, b, weight=1) for a, b in permutations("abcdef", 2) if ord(b) != ord(a) + 1]
    assert thin([*noise, *spine, *declared])[1] == len(noise)
    assert set(thin([*noise, *spine, *declared])[0]) == spine | declared


@pytest.mark.parametrize("seed", range(30))
def test_few_arrows_stay_and_nothing_comes_apart(seed):
    rng = random.Random(seed)
    count, density = rng.randint(5, 40), rng.choice([0.04, 0.2, 0.9])
    arrows = [
        Arrow(str(a), str(b), weight=int(rng.paretovariate(0.8)))
        for a, b in permutations(range(count), 2)
        if rng.random() < density
    ]
    kept, omitted = thin(arrows)
    assert set(kept) <= set(arrows)
    assert len(kept) + omitted == len(arrows)
    assert len(kept) <= 2 * count
    assert islands(kept) == islands(arrows)
    rng.shuffle(arrows)
    assert thin(arrows) == (kept, omitted)


def test_a_dozen_arrows_are_drawn_whole():
    assert thin(Arrow(a, b) for a, b in permutations("abcd", 2))[1] == 0
