import random
from types import SimpleNamespace

import pytest

from trimmrog.graph.index.graph import File
from trimmrog.graph.queries.impact import READABLE_FOLDER_ROWS, Impacts, risk_of


def impacts(edges, dispatchers=None):
    """`edges` maps each file to the files that it depends on."""
    paths = sorted({*edges, *(target for targets in edges.values() for target in targets)})
    dependents = {}
    for source in sorted(edges):
        for target in edges[source]:
            dependents.setdefault(target, []).append(source)
    files = {path: File("python", "python", "test" in path, "") for path in paths}
    graph = SimpleNamespace(
        files=files, dependents=lambda: dependents, dispatchers=lambda: dispatchers or {}
    )
    return Impacts(graph)


@pytest.mark.parametrize(
    ("count", "risk"), [(5, "low"), (6, "medium"), (20, "medium"), (21, "high")]
)
def test_risk_thresholds(count, risk):
    assert risk_of(count) == risk


def test_a_file_in_a_cycle_does_not_count_itself():
    impact = impacts({"a.py": ["b.py"], "b.py": ["a.py"], "x/y/c.py": ["b.py"]}).of("a.py")
    assert impact == ("low", ["b.py"], 2, [("x/y/", 1)], [])


def test_calls_through_an_interface_reach_but_are_not_direct():
    edges = {"impl.py": ["base.py"], "user.py": ["base.py"], "test_user.py": ["user.py"]}
    impact = impacts(edges, {"impl.py": ("user.py",)}).of("impl.py")
    assert impact == ("low", [], 2, [("./", 2)], ["test_user.py"])


def test_a_long_chain_needs_no_recursion():
    edges = {f"m{number + 1}.py": [f"m{number}.py"] for number in range(5000)}
    assert impacts(edges).of("m0.py").transitive == 5000


def test_nearest_tests_come_first_and_helpers_are_no_tests():
    edges = {
        "tests/test_all.py": ["app/query.py"],
        "tests/test_query.py": ["app/query.py"],
        "tests/conftest.py": ["app/query.py"],
        "tests/stubs.pyi": ["app/query.py"],
        "tests/test_a_far.py": ["app/view.py"],
        "app/view.py": ["app/query.py"],
    }
    expected = ["tests/test_query.py", "tests/test_all.py", "tests/test_a_far.py"]
    assert impacts(edges).of("app/query.py").tests == expected


def test_folders_open_only_while_they_stay_readable():
    wide = [f"wide/part{number}/m.py" for number in range(READABLE_FOLDER_ROWS + 1)]
    narrow = [f"src/{part}/m{number}.py" for part in ("a", "b") for number in range(4)]
    edges = {"hub.py": ["core.py"]} | {path: ["hub.py"] for path in [*wide, *narrow, "src/m.py"]}
    expected = [("src/", 1), ("src/a/", 4), ("src/b/", 4), ("wide/", len(wide))]
    assert impacts(edges).of("core.py").folders == expected


@pytest.mark.parametrize("seed", range(20))
def test_an_impact_depends_only_on_the_files_that_reach_it(seed):
    chance = random.Random(seed)
    folders = ["", "a/", "a-b/", "a/b/", "a/c/d/", "a0/", "tests/", "tests/a/"]
    paths = [f"{chance.choice(folders)}{chance.choice(['m', 'test_m'])}{n}.py" for n in range(60)]
    edges = {
        path: [other for other in chance.sample(paths, chance.randrange(4)) if other != path]
        for path in paths
    }
    whole = impacts(edges)
    for path in paths:
        reach = {path}
        while more := {source for source in paths if reach & set(edges[source])} - reach:
            reach |= more
        impact = whole.of(path)
        assert whole.reaching([path]) == sorted(reach)
        assert impact.transitive == len(reach) - 1
        assert len(impact.direct) + sum(count for _, count in impact.folders) == impact.transitive
        alone = {source: [t for t in edges[source] if t in reach] for source in reach}
        assert impacts(alone).of(path) == impact
