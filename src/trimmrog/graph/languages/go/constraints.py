"""Build constraints: which files are compiled together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, islice, product

MAX_CONSTRAINT_TOKENS = 200
MAX_BUILDS_TRIED = 2000
"""Combinations of system, processor and tags that are tried for one that compiles a file."""

_UNIX = "linux darwin freebsd netbsd openbsd dragonfly solaris illumos aix android ios hurd"
_SYSTEMS = f"{_UNIX} windows plan9 js wasip1 nacl zos"
_PROCESSORS = """amd64 arm64 386 arm loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64
    s390x sparc64 wasm"""
UNIX, SYSTEMS, PROCESSORS = (tuple(names.split()) for names in (_UNIX, _SYSTEMS, _PROCESSORS))
_ALSO_COUNTS_AS = {"android": "linux", "ios": "darwin", "illumos": "solaris"}
_TOKEN = re.compile(r"[\w.]+|&&|\|\||[!()]")
_TAG = re.compile(r"[\w.]+")

Build = frozenset[str]
"""The tags that are set."""


def written_in(comments: Iterable[str]) -> str:
    """The constraint that the comments above a package clause state, as one expression."""
    legacy = []
    for comment in comments:
        if comment.startswith("//go:build"):
            return " ".join(comment.split()[1:])
        words = comment[2:].split()
        if words[:1] == ["+build"]:
            legacy.append(" || ".join(words[1:]).replace(",", " && "))
    return " && ".join(f"({line})" for line in legacy)


def with_file_name(constraint: str, path: str) -> str:
    """Add what a name such as `poll_linux_arm64.go` implies."""
    words = path.rpartition("/")[2].partition(".")[0].removesuffix("_test").split("_")[1:]
    terms = [f"({constraint})"] if constraint else []
    for known in (PROCESSORS, SYSTEMS):
        if words and words[-1] in known:
            terms.append(words.pop())
    return " && ".join(terms)


@lru_cache(maxsize=1024)
def build_for(constraint: str) -> Build:
    """The build nearest to linux/amd64 with no extra tags that satisfies a constraint."""
    tags = sorted(set(_TAG.findall(constraint)) - {*SYSTEMS, *PROCESSORS, "unix"})
    processors = [name for name in PROCESSORS if name in PROCESSORS[:2] or name in constraint]
    builds = (
        _build(system, processor, extra)
        for size in range(len(tags) + 1)
        for extra in combinations(tags, size)
        for processor, system in product(processors, SYSTEMS)
    )
    fitting = (build for build in islice(builds, MAX_BUILDS_TRIED) if holds(constraint, build))
    return next(fitting, _build(SYSTEMS[0], PROCESSORS[0], ()))


def _build(system: str, processor: str, extra: Iterable[str]) -> Build:
    family = "unix" if system in UNIX else system
    return frozenset([system, _ALSO_COUNTS_AS.get(system, system), family, processor, "gc", *extra])


def holds(constraint: str, build: Build) -> bool:
    if not constraint:
        return True
    return _evaluate(iter(_TOKEN.findall(constraint)[:MAX_CONSTRAINT_TOKENS]), build)


def _evaluate(tokens: Iterator[str], build: Build) -> bool:
    """Read up to the closing bracket."""
    earlier, current, negated = False, True, False
    for token in tokens:
        if token == ")":
            break
        if token == "||":
            earlier, current = earlier or current, True
        elif token == "!":
            negated = not negated
        elif token != "&&":
            is_set = token in build or token.startswith("go1.")
            current &= (_evaluate(tokens, build) if token == "(" else is_set) != negated
            negated = False
    return earlier or current
