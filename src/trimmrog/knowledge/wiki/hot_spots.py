"""The page of places that call for care: often changed, widely depended on, or in a cycle."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from trimmrog.graph.queries.loops import knots, shortest_loop
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.repo import history
from trimmrog.text import counted, listed

HOT_SPOTS = "hot-spots"
MAX_COMMITS = 500
# A commit that touches more files is a sweep, such as a reformatting, and says nothing of any one.
MAX_FILES_PER_COMMIT = 50
MIN_CHANGES = 2
MAX_ROWS = 10
MAX_SYMBOLS_PER_ROW = 2
MAX_KNOTS = 5
MAX_NAMES = 12

_OFTEN_CHANGED = "Often changed"
_HISTORY_SECTION = re.compile(rf"\n## {_OFTEN_CHANGED}\n.*?(?=\n## |\Z)", re.S)


def often_changed(root: Path, tip: str, profiles: Profiles) -> list[str]:
    """The product's files that the latest commits up to `tip` changed, the most often first."""
    changes = history.changed_by(root, history.latest(root, tip, MAX_COMMITS)).values()
    counts = Counter(p for paths in changes if len(paths) <= MAX_FILES_PER_COMMIT for p in paths)
    often = [path for path in profiles.homes if counts[path] >= MIN_CHANGES]
    return sorted(often, key=lambda path: (-counts[path], path))[:MAX_ROWS]


def settled(pages: Mapping[str, str], old: Mapping[str, str]) -> dict[str, str]:
    """Return `pages`, but with the old hot spots if only history has moved since `old`.

    `old` holds the pages as last generated. Leave out those that a person has edited.
    """

    def timeless(text: str) -> str:
        return _HISTORY_SECTION.sub("", text)

    others = (pages.keys() & old.keys()) - {HOT_SPOTS}
    if (
        HOT_SPOTS in pages
        and timeless(pages[HOT_SPOTS]) == timeless(old.get(HOT_SPOTS, ""))
        and all(pages[page] == old[page] for page in others)
    ):
        return {**pages, HOT_SPOTS: old[HOT_SPOTS]}
    return dict(pages)


def hot_spots_page(profiles: Profiles, often: Sequence[str]) -> str:
    """Return the page. Whether there is one does not depend on history, as others link to it."""
    if not profiles.homes:
        return ""
    cycles = [*_component_cycles(profiles), *_file_cycles(profiles)]
    return md.page(
        "Hot spots",
        md.section(_OFTEN_CHANGED, _often(profiles, often)),
        md.section("Widely depended on", _depended_on(profiles) or "No file is used by another."),
        md.section("Dependency cycles", *cycles or ["None was found."]),
    )


def _often(profiles: Profiles, paths: Sequence[str]) -> str:
    rows = [_file_cells(profiles, path) for path in paths]
    lead = f"The most often changed first, in up to {MAX_COMMITS} recent commits."
    return f"{lead}\n\n{md.table(('File', 'Component', 'Used by'), rows)}" if rows else ""


def _file_cells(profiles: Profiles, path: str) -> tuple[str, str, str]:
    users = profiles.survey.dependents[path]
    used_by = counted(users, "file") if users else ""
    return md.code(path), profiles.home_link(path, HOT_SPOTS), used_by


def _depended_on(profiles: Profiles) -> str:
    dependents = profiles.survey.dependents
    paths = sorted((p for p in profiles.homes if dependents[p]), key=lambda p: (-dependents[p], p))
    rows = []
    for path in paths[:MAX_ROWS]:
        uses = sorted(profiles.leading([path]), key=lambda use: -len(use.code))
        mostly = ", ".join(use.cited for use in uses[:MAX_SYMBOLS_PER_ROW] if use.code)
        rows.append((*_file_cells(profiles, path), mostly))
    return md.table(("File", "Component", "Used by", "Mostly for"), rows)


def _component_cycles(profiles: Profiles) -> list[str]:
    parts = {part.page: part for part in profiles.components}
    uses = {page: profiles.uses(part) for page, part in parts.items()}
    blocks = []
    for knot in knots(uses):
        links = [profiles.link(page, HOT_SPOTS) for page in parts if page in knot]
        names = listed(links, MAX_NAMES)
        blocks.append(f"Each of these components depends on the others, directly or not: {names}.")
    pairs = [
        (a, b) for a in uses for b in uses[a] if (uses[a][b], a) > (uses[b][a], b) and uses[b][a]
    ]
    pairs.sort(key=lambda pair: (-uses[pair[1]][pair[0]], pair))
    rows = []
    for user, used in pairs[:MAX_ROWS]:
        back = profiles.used_from(parts[used], parts[user])[:MAX_SYMBOLS_PER_ROW]
        links = [profiles.link(page, HOT_SPOTS) for page in (user, used)]
        # Variables are no symbols, so only their file can be named.
        tied = {target for path in parts[used].all_files() for target in profiles.survey.ties[path]}
        files = [md.code(path) for path in parts[user].all_files() if path in tied]
        cited = ", ".join(use.cited for use in back)
        rows.append((*links, cited or listed(files, MAX_SYMBOLS_PER_ROW)))
    if rows:
        cut = f", the {len(rows)} most entangled of {len(pairs):,}" if pairs[len(rows) :] else ""
        header = ("Component", "Uses", "Which uses it back, for")
        blocks += [f"Pairs that use each other{cut}:", md.table(header, rows)]
    return blocks


def _file_cycles(profiles: Profiles) -> list[str]:
    ties = {path: profiles.survey.ties[path] for path in profiles.homes}
    found = knots(ties)
    items = []
    for knot in found[:MAX_KNOTS]:
        hub = min(knot, key=lambda path: (-profiles.survey.dependents[path], path))
        loop = shortest_loop(ties, hub)
        lead = f"{len(knot):,} files, for example " if len(knot) > len(loop) else ""
        items.append(lead + " → ".join(map(md.code, (*loop, hub))))
    if found[MAX_KNOTS:]:
        items.append(f"and {counted(len(found) - MAX_KNOTS, 'smaller group')}")
    return ["Groups of files that depend on each other:", md.bullets(items)] if items else []
