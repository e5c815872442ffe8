"""What is known of each component. The wiki and the canvas are both drawn from this."""

from __future__ import annotations

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from trimmrog.graph.application import Entry
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import DATA_MARK, Symbol
from trimmrog.graph.queries.ways import served
from trimmrog.knowledge.components import naming
from trimmrog.knowledge.components.survey import Survey
from trimmrog.knowledge.folder.manifest import Component, lineages
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import Quote, plain, read_metadata, readme
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.repo.sources import Source
from trimmrog.text import counted

# Use by a test counts for less, but it is how a library's outer face shows in its own repository.
TEST_USE_WEIGHT = 0.4
# Past this many test files each counts for ever less, or the base class of tests would lead.
FULL_TEST_USES = 25
# How many of a symbol's own members weigh as much as one file that uses it.
MEMBERS_PER_USE = 5
# A type or a file that holds this share of a component's symbols can speak for it.
BULK_SHARE = 0.5
# A type that bears the component's name needs less.
NAMESAKE_SHARE = 0.25

ENTRY_NOUNS = {
    "http": "route",
    "rpc": "RPC",
    "job": "job",
    "listener": "listener",
    "command": "command",
}

_TEST_WORDS = frozenset({"test", "spec"})


class Use(NamedTuple):
    """A symbol, and the other files that use it or its members."""

    path: str
    symbol: Symbol
    code: frozenset[str]
    tests: frozenset[str]
    members: int
    is_member: bool
    score: float

    @property
    def cited(self) -> str:
        return md.cite(self.path, self.symbol.line, self.symbol.name)


def _use(
    path: str, symbol: Symbol, users: set[str], tests: set[str], members: int, is_member: bool
) -> Use:
    code, testing = frozenset(users - tests), frozenset(users & tests)
    by_tests = min(len(testing), math.sqrt(FULL_TEST_USES * len(testing)))
    score = len(code) + TEST_USE_WEIGHT * by_tests + members / MEMBERS_PER_USE
    return Use(path, symbol, code, testing, members, is_member, score)


def _most_used_first(uses: Iterable[Use]) -> list[Use]:
    return sorted(uses, key=lambda use: (-use.score, use.path, use.symbol.line))


class Profiles:
    """Each component's purpose, main symbols, neighbours and tests, worked out on demand."""

    def __init__(
        self, graph: Graph, source: Source, survey: Survey, components: Sequence[Component]
    ) -> None:
        self.graph = graph
        self.source = source
        self.survey = survey
        self.components = components
        self.files = ProjectFiles(source)
        self.lineage = {line[-1].page: line for line in lineages(components)}
        """For each page, the components from the top level down to its own."""
        self.homes = {path: line for line in self.lineage.values() for path in line[-1].files}
        """For each file of the product, the lineage of the component that holds it."""
        self.named = cache(self._named)
        self._outer = cache(self._non_members)
        self._test_files = set(survey.files("tests"))
        self._main_symbols: dict[str, list[Use]] = {}
        self._purposes: dict[str, Quote | None] = {}
        self._tied_from: dict[str, Counter[str]] = defaultdict(Counter)
        for path, tied in survey.ties.items():
            for target, weight in tied.items():
                self._tied_from[target][path] = weight

    def title(self, page: str) -> str:
        return " / ".join(map(naming.label, self.lineage[page]))

    def link(self, page: str, origin: str) -> str:
        return md.link(self.title(page), page, origin)

    def home_link(self, path: str, origin: str) -> str:
        """Link to the component that holds a file."""
        return self.link(self.homes[path][-1].page, origin)

    def offers(self, files: Iterable[str]) -> str:
        """Count the entries that these files handle, and their models: `3 routes, 1 model`."""
        counts = Counter(noun for path in files for noun in self._offered.get(path, ()))
        nouns = (*ENTRY_NOUNS.values(), "model")
        return ", ".join(counted(counts[noun], noun) for noun in nouns if counts[noun])

    @cached_property
    def _offered(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for entry in served(self.graph):
            if entry.kind in ENTRY_NOUNS:
                found[self.file_of(entry)].append(ENTRY_NOUNS[entry.kind])
        for model in self.graph.models():
            found[model.at.path].append("model")
        return found

    def file_of(self, entry: Entry) -> str:
        """The file of its handler, if that is the product's, or else the one that declares it."""
        handler = entry.handler
        return handler.path if handler and handler.path in self.homes else entry.file

    def uses(self, part: Component) -> Counter[str]:
        """The pages of the components that it uses, with the edges behind each."""
        return self._neighbours(part, self.survey.ties)

    def used_by(self, part: Component) -> Counter[str]:
        return self._neighbours(part, self._tied_from)

    def _neighbours(self, part: Component, ties: dict[str, Counter[str]]) -> Counter[str]:
        """Name each neighbour on the level where its lineage parts from this one."""
        own = {above.page for above in self.lineage[part.page]}
        found: Counter[str] = Counter()
        for path in part.all_files():
            for other, weight in ties.get(path, {}).items():
                if other not in self.homes:
                    continue
                pages = [above.page for above in self.homes[other]]
                if part.page not in pages and (apart := [p for p in pages if p not in own]):
                    found[apart[0]] += weight
        return found

    def tests(self, part: Component) -> list[str]:
        """The test files that use it: those named after it first, then the most devoted."""
        files = part.all_files()
        found: Counter[str] = Counter()
        for path in files:
            found.update(self._tied_from.get(path, {}))
        names = {naming.words(path) for path in files} - {frozenset()}

        def rank(test: str) -> tuple[bool, float, str]:
            words = naming.words(test)
            is_namesake = bool(words & _TEST_WORDS) and words - _TEST_WORDS in names
            return not is_namesake, -(found[test] ** 2) / self.survey.ties[test].total(), test

        return sorted((path for path in found if self.survey.roles[path] == "tests"), key=rank)

    def ranked(self, files: Iterable[str]) -> list[Use]:
        """The symbols of these files that a reader can name, the most used first."""
        return _most_used_first(use for path in files for use in self.named(path).values())

    def data(self, path: str, name: str) -> Use:
        """A constant or a variable at the top of a file."""
        symbol = self.graph.symbols(path)[name + DATA_MARK]
        users = self.survey.users.get(path, {}).get(symbol.key, set())
        return _use(path, symbol, users, self._test_files, 0, False)

    def test_users(self, path: str, key: str) -> int:
        """How many functions of the tests use a symbol."""
        callers = self.graph.direct_callers(path).get(key, ())
        return len({(c.path, c.edge.source) for c in callers if c.path in self._test_files})

    def _non_members(self, path: str) -> list[Use]:
        return [use for use in self.named(path).values() if not use.is_member]

    def leading(self, files: Iterable[str]) -> list[Use]:
        """As `ranked`, but without members, and with private symbols only if nothing is public."""
        outer = _most_used_first(use for path in files for use in self._outer(path))
        return [use for use in outer if use.symbol.public] or outer

    def main_symbols(self, part: Component) -> list[Use]:
        """As `leading`, but headed by the main symbol of each file that gave it its name."""
        if part.page not in self._main_symbols:
            self._main_symbols[part.page] = self._find_main_symbols(part)
        return self._main_symbols[part.page]

    def _find_main_symbols(self, part: Component) -> list[Use]:
        heads = []
        alike = [path for path in part.files if naming.is_alike(naming.stem(path), part.name)]
        for path in [path for path in part.namesakes if path in self.homes] or alike:
            name, uses = naming.stem(path), self.leading([path])
            heads += sorted(uses, key=lambda use: not naming.is_alike(use.symbol.name, name))[:1]
        # One function out of a file of helpers says less than a type does.
        heads.sort(key=lambda use: not use.members)
        rest = [use for use in self.leading(part.all_files()) if use not in heads]
        return heads + sorted(rest, key=lambda use: use.symbol.kind == "type" and not use.members)

    def used_from(self, user: Component, used: Component) -> list[Use]:
        """The symbols of one component that the most files of another use."""
        files = set(user.all_files())
        held = set(used.all_files())
        reached = {path for source in files for path in self.survey.ties[source] if path in held}
        uses = _most_used_first(
            use for path in reached for use in self._outer(path) if not use.code.isdisjoint(files)
        )
        return sorted(uses, key=lambda use: (not use.symbol.public, -len(use.code & files)))

    def _named(self, path: str) -> Mapping[str, Use]:
        """The symbols of a file that a reader can name, by that name."""
        symbols = self.graph.symbols(path)
        # Overloads share a name, and the documented one speaks for them.
        named: dict[str, Symbol] = {}
        for symbol in sorted(symbols.values(), key=lambda symbol: not symbol.doc):
            if "<" not in symbol.key and symbol.is_code:
                named.setdefault(symbol.name, symbol)
        users: dict[str, set[str]] = defaultdict(set)
        for key, paths in self.survey.users.get(path, {}).items():
            if key in symbols:
                name = symbols[key].name
                users[name] |= paths
                users[name.rpartition(".")[0]] |= paths
        members = Counter(name.rpartition(".")[0] for name in named)
        apart = self._methods_apart.get(posixpath.dirname(path), {})
        for name in named.keys() & apart.keys():
            members[name] += len(apart[name])
            for home, key in apart[name]:
                users[name] |= self.survey.users.get(home, {}).get(key, set()) - {path}
        return {
            name: _use(
                path,
                symbol,
                users[name],
                self._test_files,
                members[name],
                any(name.rpartition(".")[0] in owners for owners in (named, apart)),
            )
            for name, symbol in named.items()
        }

    @cached_property
    def _methods_apart(self) -> dict[str, dict[str, list[tuple[str, str]]]]:
        """By folder and type, the files and keys of methods whose type is in another file."""
        types = set()
        methods = []
        for path in self.homes:
            symbols, folder = self.graph.outline(path).symbols, posixpath.dirname(path)
            own = {symbol.name for symbol in symbols}
            types |= {(folder, s.name) for s in symbols if s.kind in ("class", "type")}
            for symbol in (s for s in symbols if s.kind == "method"):
                if (owner := symbol.name.rpartition(".")[0]) not in own:
                    methods.append((folder, owner, path, symbol.key))
        found: dict[str, dict[str, list[tuple[str, str]]]] = defaultdict(dict)
        for folder, owner, path, key in methods:
            if (folder, owner) in types:
                found[folder].setdefault(owner, []).append((path, key))
        return found

    def file_doc(self, path: str) -> Quote | None:
        outline = self.graph.outline(path)
        return Quote(plain(outline.doc), path, outline.doc_line or 1) if outline.doc else None

    def purpose(self, part: Component) -> Quote | None:
        """What a component says of itself, or else what a symbol that stands for it does."""
        if part.page not in self._purposes:
            is_mixed = naming.holds_others(part) or len(part.namesakes) > 1
            quote = None if is_mixed else self._own_words(part) or self._leading_words(part)
            self._purposes[part.page] = quote
        return self._purposes[part.page]

    def _own_words(self, part: Component) -> Quote | None:
        if not part.folder:
            is_named_after_one = len(part.namesakes) == 1 and self._is_most(part.namesakes[0], part)
            quote = self.file_doc(part.namesakes[0]) if is_named_after_one else None
            # A package's doc comment is about more than the file that happens to carry it.
            return None if quote and quote.text.startswith("Package ") else quote
        folder = f"{part.folder}/"
        for path in part.all_files():
            quote = self.file_doc(path)
            if quote and path.rpartition("/")[0] == part.folder:
                is_package_doc = quote.text.startswith(f"Package {naming.stem(folder)} ")
                if is_package_doc or naming.stem(path) == naming.stem(folder):
                    return quote
        return read_metadata(self.source, folder).description or readme(self.files, folder)

    def _is_most(self, path: str, part: Component) -> bool:
        size = self.survey.size(part.all_files())
        return path in self.homes and self.survey.sizes[path] >= BULK_SHARE * size

    def _leading_words(self, part: Component) -> Quote | None:
        size = self.survey.size(part.all_files())
        for use in self.main_symbols(part)[:3]:
            is_main_type = use.members > BULK_SHARE * size
            is_namesake = naming.is_alike(use.symbol.name, part.name) and (
                use.members > NAMESAKE_SHARE * size or self._is_most(use.path, part)
            )
            if use.symbol.doc and part.name != naming.OTHER and (is_main_type or is_namesake):
                return Quote(plain(use.symbol.doc), use.path, use.symbol.line, use.symbol.name)
        return None
