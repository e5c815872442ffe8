"""One pass over the graph: which files are the product, and how strongly they are tied."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from trimmrog.graph.facts.language import SUITE_FOLDER
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.languages import LANGUAGES
from trimmrog.graph.model import VALUE

Role = Literal["code", "tests", "examples", "tooling", "generated", "templates", "no code"]

_EXAMPLES = re.compile(r"(?:^|/)_?(?:examples?|samples?|demos?|docs_src|playground)/", re.I)
_TOOLING = re.compile(
    r"""(?:^|/)\.[^/] | ^(?:docs?|scripts?|tools|hack|bench|benchmarks?|website)/
    | (?:^|/)[^/]+\.(?:config|conf)\.[cm]?[jt]s$
    | (?:^|/)(?:setup|noxfile|fabfile|gruntfile|gulpfile|magefile)\.\w+$
    | \.(?:gemspec|ipynb|kts|thor)$ | (?:^|/)(?:[a-z]+file|sconscript|sconstruct|wscript)$""",
    re.I | re.X,
)
_TEST_HELPERS = re.compile(r"(?:^|/)test[-_]?(?:utils?|helpers?)(?:/|\.\w+$)", re.I)
# Where only a file's name makes it a test, as in Go, helpers stand beside the tests.
_TEST_PACKAGE = re.compile(rf"(?:^|/)(?:(?:tests?|{SUITE_FOLDER})/|testing\.\w+$)")
_SAMPLES = re.compile(
    r"(?:^|/)(?:_*(?:tests?|fixtures?|mocks?)_*|testdata|node_modules|vendor|third_party)/"
)
_PACKAGE_NAME = re.compile(r"(?:^|/)(?:com|org|net)/example/")


@dataclass(frozen=True)
class Survey:
    """Guessed (`likely`) edges are left out, so that nothing built on this needs a caveat."""

    roles: dict[str, Role]
    sizes: dict[str, int]
    """The symbols in each file, overloads as one. Lines would make formatting change the map."""
    ties: dict[str, Counter[str]]
    """For each file, the others that it uses, and through how many pairs of symbols."""
    users: dict[str, dict[str, set[str]]]
    """For each file and symbol key, the other files that use it."""
    exports: dict[str, Counter[str]]
    """What the files that only pass on names (`__init__.py`, `index.ts`) import."""

    @cached_property
    def dependents(self) -> Counter[str]:
        """For each file, how many files of the product use it."""
        return Counter(target for path in self.files("code") for target in self.ties[path])

    def files(self, role: Role) -> list[str]:
        return [path for path, own in self.roles.items() if own == role]

    def size(self, files: Iterable[str]) -> int:
        return sum(self.sizes[path] for path in files)


def is_sample(path: str) -> bool:
    """Say whether a file belongs to a test, an example or someone else's code."""
    return bool(_SAMPLES.search(path) or _EXAMPLES.search(path))


def survey(graph: Graph) -> Survey:
    sizes = {p: len({s.name for s in graph.outline(p).symbols if s.is_code}) for p in graph.files}
    ties: dict[str, Counter[str]] = {}
    exports: dict[str, Counter[str]] = {}
    users: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for path in graph.files:
        tied = ties[path] = Counter()
        for target, edges in graph.outgoing(path).items():
            # A type that merely fits an interface, as in Go, does not depend on it.
            exact = [e for e in edges if e.kind.depends and not e.likely and e.kind is not VALUE]
            if exact and target != path and target in sizes:
                tied[target] = len({(edge.source, edge.target) for edge in exact})
                for edge in exact:
                    users[target][edge.target].add(path)
        # An import of a whole package says nothing about which of its files is used.
        imported = {found.files[0] for found in graph.imports(path) if len(found.files) == 1}
        only_imported = sorted(p for p in imported if p != path and p in sizes and p not in tied)
        if sizes[path] or tied:
            tied.update(only_imported)
        else:
            exports[path] = Counter(only_imported)
    return Survey(_roles(graph, ties), sizes, ties, dict(users), exports)


def _roles(graph: Graph, ties: dict[str, Counter[str]]) -> dict[str, Role]:
    roles = {path: _role_by_name(graph, path) for path in graph.files}
    # Whatever the product itself uses is part of it, whichever folder it is in.
    waiting = [path for path, role in roles.items() if role == "code"]
    while waiting:
        for target in ties[waiting.pop()]:
            is_helper = roles[target] == "tests" and not graph.files[target].test
            if is_helper or roles[target] in ("examples", "tooling"):
                roles[target] = "code"
                waiting.append(target)
    # A collection of examples, of scripts or of tests is still mapped.
    for promoted in (("examples", "tooling"), ("generated",), ("tests",)):
        if "code" not in roles.values():
            roles = {path: "code" if role in promoted else role for path, role in roles.items()}
    return roles


def _role_by_name(graph: Graph, path: str) -> Role:
    traits = LANGUAGES[graph.files[path].language]
    if traits.is_template:
        return "templates"
    if not traits.is_code:
        return "no code"
    is_helper = _TEST_HELPERS.search(path) or (
        traits.folder_packages and _TEST_PACKAGE.search(path)
    )
    if graph.files[path].test or is_helper:
        return "tests"
    if graph.outline(path).generated:
        return "generated"
    # `com/example/app` is a package's name, and so is `doc/` where each folder is a package.
    if _PACKAGE_NAME.search(path) or (path.startswith("doc/") and traits.folder_packages):
        return "code"
    if _EXAMPLES.search(path):
        return "examples"
    *folders, name = path.split("/")
    is_build = name == traits.build_script and "src" not in folders
    return "tooling" if is_build or _TOOLING.search(path) else "code"
