"""What a component holds: its files, the types that others build on, and its tests."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.application import Place
from trimmrog.graph.languages import traits_of
from trimmrog.graph.model import CALLABLE_KINDS, INHERITS
from trimmrog.graph.queries.calls import Calls
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.blocks import capped, short
from trimmrog.knowledge.wiki.places import cited
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.text import listed

MAX_FILES = 40
MAX_NAMES = 5
MAX_BASES = 8
MAX_HEIRS = 12
MAX_CALLS_FROM_TESTS = 4
MAX_TESTS = 8


def files_list(profiles: Profiles, files: Sequence[str]) -> str:
    items = []
    for path in sorted(files, key=lambda path: (-profiles.survey.sizes[path], path)):
        doc = profiles.file_doc(path)
        item = f"{md.cite(path, doc.line)}: {short(doc.text)}" if doc else md.code(path)
        own = [use.symbol for use in profiles.leading([path]) if use.symbol.kind != "method"]
        if names := [md.escape(symbol.name) for symbol in own]:
            hidden = [u for u in profiles.named(path).values() if not u.is_member]
            hidden = [u for u in hidden if not u.symbol.public and u.symbol not in own]
            more = f"; {len(hidden):,} more not public" if hidden else ""
            item += f" (defines {listed(names, MAX_NAMES)}{more})"
        items.append(item)
    return capped(items, MAX_FILES, "file")


def bases_list(profiles: Profiles, files: Sequence[str]) -> str:
    """The types with several heirs in the product, which is where new behaviour is added."""
    calls, found = Calls(profiles.graph), []
    for use in profiles.ranked(files):
        heirs = [
            md.cite(path, symbol.line, symbol.name)
            for path, key in sorted(set(calls.heirs((use.path, use.symbol.key), INHERITS)))
            if path in profiles.homes and "<" not in key
            if (symbol := profiles.graph.symbols(path).get(key))
        ]
        if len(heirs) > 1:
            found.append((len(heirs), f"{use.cited}: {listed(heirs, MAX_HEIRS)}"))
    found.sort(key=lambda pair: -pair[0])
    return capped([item for _, item in found], MAX_BASES, "type")


def tests_list(profiles: Profiles, part: Component) -> str:
    tests = [md.code(path) for path in profiles.tests(part)]
    inside = [md.code(path) for path in part.all_files() if _holds_tests(profiles, path)]
    blocks = [capped(tests, MAX_TESTS, "test file")]
    if inside:
        blocks.append(f"Files that hold their own tests: {listed(inside, MAX_TESTS)}.")
    if not tests and not inside and profiles.survey.files("tests"):
        ways = _tests_through(profiles, part.all_files())
        if not ways:
            return "No test was seen to reach this code. One that runs the whole program may."
        items = [f"{md.code(test)}, through {way}" for test, way in ways.items()]
        return f"Tests reach it through other code:\n\n{capped(items, MAX_TESTS, 'test file')}"
    return "\n\n".join(filter(None, blocks))


def _tests_through(profiles: Profiles, files: Sequence[str]) -> dict[str, str]:
    """The test files that use a caller of this code, the nearest first, each with that caller."""
    graph, found = profiles.graph, dict[str, str]()
    level = {(path, key) for path in files for key in graph.direct_callers(path)}
    seen = set(level)
    for _ in range(MAX_CALLS_FROM_TESTS):
        callers = set()
        for path, key in sorted(level):
            for each in graph.direct_callers(path).get(key, ()):
                caller, edge = each.path, each.edge
                if edge.likely or not edge.kind.runs:
                    continue
                if profiles.survey.roles.get(caller) == "tests":
                    found.setdefault(caller, cited(graph, Place(path, key)))
                elif caller in profiles.homes and edge.source:
                    callers.add((caller, _outermost(profiles, caller, edge.source)))
        level = callers - seen
        seen |= level
    return found


def _outermost(profiles: Profiles, path: str, key: str) -> str:
    """The function that an inner one is written in, or else itself."""
    symbols, parts = profiles.graph.symbols(path), key.split(".")
    outer = (".".join(parts[:end]) for end in range(1, len(parts)))
    return next((k for k in outer if k in symbols and symbols[k].kind in CALLABLE_KINDS), key)


def _holds_tests(profiles: Profiles, path: str) -> bool:
    modules = traits_of(path).test_modules
    return bool(modules) and any(
        symbol.key.partition(".")[0] in modules or symbol.key.startswith("test_")
        for symbol in profiles.graph.outline(path).symbols
        if symbol.is_code
    )
