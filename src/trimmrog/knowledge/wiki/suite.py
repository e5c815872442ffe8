"""Where the tests are, and the helpers that they share."""

from __future__ import annotations

import posixpath
import re
from collections import Counter

from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.text import counted, listed

MAX_FOLDERS = 8
MAX_HELPERS = 10
MIN_HELPER_USERS = 2

_TEST_FOLDER = re.compile(r"(?i)(?:.*?[/._-])??_*(?:tests?|specs?|e2e)(?:[_-][^/]*)?/")


def suite_section(profiles: Profiles) -> str:
    paths = profiles.survey.files("tests")
    outlines = (profiles.graph.outline(path) for path in profiles.survey.files("code"))
    inline = sum(any(symbol.kind == "test" for symbol in each.symbols) for each in outlines)
    if not paths and not inline:
        return md.section("Where the tests are", "No test files were found in this repository.")
    folders = Counter(map(_folder, sorted(paths)))
    places = [
        f"{md.code(name) if name else 'the root'} ({n:,})" for name, n in folders.most_common()
    ]
    used = profiles.ranked(path for path in paths if profiles.survey.users.get(path))
    helpers = [use for use in used if len(use.tests) >= MIN_HELPER_USERS]
    helpers.sort(key=lambda use: -len(use.tests))
    rows = [(use.cited, counted(len(use.tests), "test file")) for use in helpers[:MAX_HELPERS]]
    return md.section(
        "Where the tests are",
        f"Tests and their helpers take {counted(len(paths), 'file')}, in"
        f" {listed(places, MAX_FOLDERS)}."
        if paths
        else "",
        f"There are tests inside {counted(inline, 'file')} of the product." if inline else "",
        md.table(("Most-used helpers and fixtures", "Used in"), rows),
    )


def _folder(path: str) -> str:
    found = _TEST_FOLDER.match(path)
    return found[0] if found else path.removesuffix(posixpath.basename(path))
