"""The commands that run some test files, by the signs of a project's test runner."""

from __future__ import annotations

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from posixpath import basename, dirname, relpath, splitext
from typing import NamedTuple

from trimmrog.graph.facts.language import folders_above, joined
from trimmrog.graph.index.graph import Graph
from trimmrog.repo.sources import Source

MAX_SIGN_BYTES = 500_000

Arguments = Callable[[Sequence[str]], Sequence[str]]


def _files(paths: Sequence[str]) -> Sequence[str]:
    return [f"./{path}" if path.startswith("-") else path for path in paths]


def _folders(paths: Sequence[str]) -> Sequence[str]:
    return [*dict.fromkeys(f"./{dirname(path)}" for path in paths)]


def _modules(paths: Sequence[str]) -> Sequence[str]:
    return [splitext(path)[0].replace("/", ".").lstrip("-") for path in paths]


def _by_class(pattern: str, separator: str = "") -> Arguments:
    """With a separator, the names make one argument."""

    def arguments(paths: Sequence[str]) -> Sequence[str]:
        names = [splitext(basename(path))[0] for path in paths]
        groups = [separator.join(names)] if separator else names
        return [word.format(group) for group in groups for word in pattern.split()]

    return arguments


class Runner(NamedTuple):
    family: str
    sign: str
    """The file, in a folder above the test, in whose folder it runs. With none, the root."""
    holding: str
    """A pattern that this file must hold."""
    command: str
    arguments: Arguments = _files
    tests: str = ""
    """A pattern for the paths that it runs, if not all of the family's."""


_PYTEST_SIGNS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
RUNNERS = (
    *[Runner("python", sign, "pytest", "pytest") for sign in _PYTEST_SIGNS],
    Runner("python", "manage.py", "", "python manage.py test", _modules),
    Runner("python", "", "", "pytest"),
    Runner(
        "javascript",
        "package.json",
        '"@playwright/test"',
        "npx playwright test",
        tests=r"e2e/|\.e2e\.",
    ),
    Runner("javascript", "package.json", '"vitest"', "npx vitest run"),
    Runner("javascript", "package.json", '"(?:ts-)?jest"', "npx jest"),
    Runner("javascript", "package.json", '"mocha"', "npx mocha"),
    Runner("javascript", "package.json", '"ava"', "npx ava"),
    Runner("javascript", "package.json", '"@playwright/test"', "npx playwright test"),
    Runner("javascript", "package.json", r"\bbun test\b", "bun test"),
    Runner("javascript", "package.json", r"\bnode\b.* --test\b", "node --test"),
    Runner("javascript", "package.json", r'"test"\s*:', "npm test --"),
    Runner("go", "go.mod", "", "go test", _folders),
    Runner("ruby", "Gemfile", "", "bundle exec rspec", tests=r"_spec\.rb$"),
    Runner("ruby", "Gemfile", r"""["']rails["']""", "bin/rails test"),
    Runner("php", "composer.json", '"pestphp/pest"', "vendor/bin/pest"),
    Runner("php", "composer.json", "", "vendor/bin/phpunit"),
    Runner("jvm", "pom.xml", "", "mvn test", _by_class("-Dtest={}", ",")),
    Runner("jvm", "gradlew", "", "./gradlew test", _by_class("--tests {}")),
    Runner("c#", "", "", "dotnet test", _by_class("--filter {}", "|")),
    Runner("swift", "Package.swift", "", "swift test", _by_class("--filter {}")),
    Runner("rust", "Cargo.toml", "", "cargo test", _by_class("--test {}"), r"(?:^|/)tests/[^/]+$"),
    Runner("rust", "Cargo.toml", "", "cargo test", lambda _: ()),
)
"""For a test, the first that fits in the nearest folder where any does."""


def commands(source: Source, graph: Graph, tests: Sequence[str]) -> list[str]:
    """Each is to be run at the root. A test whose runner is not known has none."""
    groups: dict[tuple[str, Runner], list[str]] = defaultdict(list)
    for path in tests:
        if found := next(_runners(source, graph.files[path].family, path), None):
            groups[found].append(relpath(path, found[0] or "."))
    lines = []
    for (folder, runner), paths in groups.items():
        line = " ".join([runner.command, *map(shlex.quote, runner.arguments(paths))])
        lines.append(f"(cd {shlex.quote(_files([folder])[0])} && {line})" if folder else line)
    return lines


def _runners(source: Source, family: str, test: str) -> Iterator[tuple[str, Runner]]:
    rows = [row for row in RUNNERS if row.family == family and re.search(row.tests, test)]
    for folder in folders_above(test):
        for row in rows:
            if _shows(source, joined(folder, row.sign), row) if row.sign else not folder:
                yield folder, row


def _shows(source: Source, path: str, row: Runner) -> bool:
    entry = source.entry(path)
    if entry and not entry.unread and entry.size <= MAX_SIGN_BYTES:
        with suppress(OSError):
            return bool(re.search(row.holding, source.read(path).decode(errors="replace")))
    return False
