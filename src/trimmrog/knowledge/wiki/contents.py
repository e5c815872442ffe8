"""What a component holds: its files, the types that others build on, and its tests."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.languages import traits_of
from trimmrog.graph.model import INHERITS
from trimmrog.graph.queries.calls import Calls
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.blocks import capped, short
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.text import listed

MAX_FILES = 40
MAX_NAMES = 5
MAX_BASES = 8
MAX_HEIRS = 12
MAX_TESTS = 8


def files_list(profiles: Profiles, files: Sequence[str]) -> str:
    items = []
    for path in sorted(files, key=lambda path: (-profiles.survey.sizes[path], path)):
        doc = profiles.file_doc(path)
        item = f"{md.cite(path, doc.line)}: {short(doc.text)}" if doc else md.code(path)
        own = [use.symbol for use in profiles.leading([path]) if use.symbol.kind != "method"]
        if names := [md.escape(symbol.name) for symbol in own]:
            item += f" (defines {listed(names, MAX_NAMES)})"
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
        return "No test was seen to use this code directly. One that runs the whole program may."
    return "\n\n".join(filter(None, blocks))


def _holds_tests(profiles: Profiles, path: str) -> bool:
    modules = traits_of(path).test_modules
    return bool(modules) and any(
        symbol.key.partition(".")[0] in modules or symbol.key.startswith("test_")
        for symbol in profiles.graph.outline(path).symbols
        if symbol.is_code
    )
