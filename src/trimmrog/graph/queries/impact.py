"""What a change to one file can reach.

A set of files is an int with one bit for each path, in sorted order, so a folder is a run of bits.
An answer depends only on the file, the files that reach it and the edges among those. That lets
an incremental update leave every other `.impact` shard alone.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from trimmrog.graph.index.graph import Graph, reachable
from trimmrog.graph.languages import FOLDER_STEMS, traits_of
from trimmrog.graph.queries.loops import groups_from

HIGH_RISK_ABOVE_FILES = 20
MEDIUM_RISK_ABOVE_FILES = 5
READABLE_FOLDER_ROWS = 10
SPLIT_FOLDER_ABOVE_FILES = 5
NEAREST_TEST_FILES = 5
ROOT_FOLDER = "./"

_TEST_MARK = re.compile(r"^test_?|[._-](?:test|spec)s?$|(?<=[a-z0-9])(?:Test|Spec)s?$")


class Impact(NamedTuple):
    """How far a change to one file can be felt."""

    risk: str
    direct: list[str]
    """The files that call, import, refer to or inherit from it, sorted."""
    transitive: int
    """The number of other files that reach it, the direct ones included."""
    folders: list[tuple[str, int]]
    """Those that are not direct, by folder (`src/app/`, `./`). Each is counted in one row."""
    tests: list[str]
    """The nearest test files, best first."""


def risk_of(transitive: int) -> str:
    """Name the risk of a change that so many files reach."""
    if transitive > HIGH_RISK_ABOVE_FILES:
        return "high"
    return "medium" if transitive > MEDIUM_RISK_ABOVE_FILES else "low"


class Impacts:
    """Works out impacts on demand, sharing work between files. Make a new one after an update."""

    def __init__(self, graph: Graph) -> None:
        self._files = graph.files
        self._dependents = graph.dependents()
        self._dispatchers = graph.dispatchers()
        self._paths = sorted(self._files)
        self._numbers = {path: number for number, path in enumerate(self._paths)}
        self._steps: dict[int, list[int]] = {}
        self._step_sets: dict[int, int] = {}
        self._reach: dict[int, int] = {}
        self._folder_ends: dict[str, int] = {}

    def of(self, path: str) -> Impact:
        direct = list(self._dependents.get(path, ()))
        number = self._numbers[path]
        if not self._step(number):
            return Impact(risk_of(0), direct, 0, [], [])
        others = self._reach_of(number) ^ (1 << number)
        transitive = others.bit_count()
        folders = self._by_folder(others & ~self._set_of(direct))
        tests = list(islice(self._tests_by_nearness(number, others), NEAREST_TEST_FILES))
        return Impact(risk_of(transitive), direct, transitive, folders, tests)

    def reaching(self, paths: Iterable[str]) -> list[str]:
        """These files and all that reach any of them, sorted."""
        found = 0
        for path in paths:
            found |= self._reach_of(self._numbers[path])
        return [self._paths[number] for number in _members(found)]

    def by_folder(self, paths: Iterable[str]) -> list[tuple[str, int]]:
        """Sum up any files as `Impact.folders` does."""
        return self._by_folder(self._set_of(paths))

    def is_runnable_test(self, path: str) -> bool:
        """Tell a test from the fixtures and helpers that lie among the tests."""
        if not self._files[path].test:
            return False
        if _TEST_MARK.search(_stem(path)):
            return True
        return not traits_of(path).tests_by_name and path not in self._dependents

    def _set_of(self, paths: Iterable[str]) -> int:
        return _set_of(map(self._numbers.__getitem__, paths))

    def _step(self, number: int) -> list[int]:
        """The files that reach this one in one step."""
        if number not in self._steps:
            path = self._paths[number]
            sources = (*self._dependents.get(path, ()), *self._dispatchers.get(path, ()))
            self._steps[number] = [self._numbers[source] for source in sources]
        return self._steps[number]

    def _reach_of(self, start: int) -> int:
        """A file and all that reach it."""
        if not self._reach:  # Most questions are about one file, and need no answers to share.
            found = reachable([self._paths[start]], self._dependents, self._dispatchers)
            self._reach[start] = self._set_of(found)
        elif start not in self._reach:
            for cycle in groups_from(start, self._step, self._reach):
                self._settle(cycle)
        return self._reach[start]

    def _settle(self, cycle: list[int]) -> None:
        """The files of a cycle share one set."""
        found = _set_of(cycle)
        for source in {source for number in cycle for source in self._step(number)}:
            found |= self._reach.get(source, 0)
        self._reach.update(dict.fromkeys(cycle, found))

    def _folder_end(self, folder: str) -> int:
        if folder not in self._folder_ends:
            # "0" is the character after "/".
            self._folder_ends[folder] = bisect_left(self._paths, folder[:-1] + "0")
        return self._folder_ends[folder]

    @cached_property
    def _sibling_ends(self) -> list[int]:
        """For each file, the next one that does not lie loose in the same folder."""
        ends: list[int] = []
        for _, siblings in groupby(path.rpartition("/")[0] for path in self._paths):
            count = len(list(siblings))
            ends += [len(ends) + count] * count
        return ends

    def _split(self, folder: str, files: int, room: int) -> dict[str, int] | None:
        """Group files by subfolder, keeping loose ones under `folder`. None if over `room` rows."""
        groups: dict[str, int] = {}
        while files:
            first = (files & -files).bit_length() - 1
            path = self._paths[first]
            below = path[: path.find("/", len(folder)) + 1]
            end = self._folder_end(below) if below else self._sibling_ends[first]
            group = files & ((1 << end) - 1)
            groups[below or folder] = groups.get(below or folder, 0) | group
            files ^= group
            if len(groups) > room:
                return None
        return groups

    def _by_folder(self, files: int) -> list[tuple[str, int]]:
        """Open the fullest folders first, for as long as the rows stay few."""
        unopened = self._split("", files, len(self._paths)) or {}
        counts = {folder: group.bit_count() for folder, group in unopened.items()}
        unopened.pop("", None)
        while unopened:
            folder = max(unopened, key=counts.__getitem__)
            spare = READABLE_FOLDER_ROWS - len(counts)
            room = 1 + max(spare, 0) if counts[folder] > SPLIT_FOLDER_ABOVE_FILES else 1
            if groups := self._split(folder, unopened.pop(folder), room):
                del counts[folder]
                counts.update((below, group.bit_count()) for below, group in groups.items())
                groups.pop(folder, None)
                unopened.update(groups)
        return sorted((folder or ROOT_FOLDER, count) for folder, count in counts.items())

    @cached_property
    def _tests(self) -> int:
        return self._set_of(filter(self.is_runnable_test, self._paths))

    @cached_property
    def _tests_by_subject(self) -> dict[str, list[int]]:
        """The tests named after each word, and under `word/` those in a folder so named."""
        found = defaultdict(list)
        for number in _members(self._tests):
            path = self._paths[number]
            found[_subject(_stem(path))].append(number)
            for folder in path.split("/")[:-1]:
                found[_subject(folder) + "/"].append(number)
        found.pop("", None)
        found.pop("/", None)
        return found

    def _kin(self, path: str) -> Iterator[int]:
        """Sets of files whose paths suggest that they test this one, the strongest hint first."""
        folders = path.split("/")[:-1]
        stem = _stem(path)
        subject = _subject(folders[-1] if folders and stem in FOLDER_STEMS else stem)
        for word in (subject, subject + "/", *(_subject(name) + "/" for name in folders[::-1])):
            yield _set_of(self._tests_by_subject.get(word, ()))
        for depth in range(len(folders), 0, -1):
            folder = "/".join(folders[:depth]) + "/"
            yield (1 << self._folder_end(folder)) - (1 << bisect_left(self._paths, folder))
        yield self._tests

    def _tests_by_nearness(self, start: int, unseen: int) -> Iterator[str]:
        level = 1 << start
        while unseen & self._tests:
            previous, level = level, 0
            for number in _members(previous):
                if number not in self._step_sets:
                    self._step_sets[number] = _set_of(self._step(number))
                level |= self._step_sets[number]
            level &= unseen
            unseen ^= level
            tests = level & self._tests
            hints = self._kin(self._paths[start])
            while tests:
                hinted = tests & next(hints)
                tests ^= hinted
                yield from (self._paths[number] for number in _members(hinted))


def _set_of(numbers: Iterable[int]) -> int:
    found = 0
    for number in numbers:
        found |= 1 << number
    return found


def _members(files: int) -> Iterator[int]:
    while files:
        first = files & -files
        yield first.bit_length() - 1
        files ^= first


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


@lru_cache(maxsize=1024)
def _subject(name: str) -> str:
    """What a file or folder is about: `query` for `test_query`, `query.spec` and `Query`."""
    return "" if name == "tests" else _TEST_MARK.sub("", name).lower()
