"""The generated diagrams: an overview, and one for each component that has parts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from trimmrog.knowledge.canvas.diagram import DATABASE, Arrow, Box, Diagram
from trimmrog.knowledge.canvas.diagram_lib import MAX_BOXES
from trimmrog.knowledge.canvas.thinning import thin
from trimmrog.knowledge.components.naming import label
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki import links
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.programs import WHAT_RUNS, find_system, system_diagram
from trimmrog.text import counted

OVERVIEW = "overview"
MAX_LABELLED = 6
"""Arrows for requests in one picture, and arrows to the database."""
MAX_DETAIL_CHARS = 28
# What fits on the two lines under a box's name.
MAX_PURPOSE_CHARS = 60


def plan_diagrams(profiles: Profiles, title: str) -> dict[str, Diagram]:
    """Return the diagrams by name. That of a component is named like its page."""
    requests = list(links.requests(profiles))
    overview = _diagram(profiles, title, profiles.components, requests)
    diagrams = {OVERVIEW: _with_database(profiles, overview)}
    if running := system_diagram(find_system(profiles), title):
        diagrams[WHAT_RUNS] = running
    for page, lineage in profiles.lineage.items():
        if parts := lineage[-1].parts:
            diagrams[page] = _diagram(profiles, f"{title}: {profiles.title(page)}", parts, requests)
    return diagrams


def _diagram(
    profiles: Profiles, title: str, parts: Sequence[Component], requests: Sequence[links.Request]
) -> Diagram:
    if len(parts) > MAX_BOXES:
        title, parts = f"{title} (the {MAX_BOXES} largest of {len(parts)} parts)", parts[:MAX_BOXES]
    pages = {part.page for part in parts}
    found = {
        (part.page, page): Arrow(part.page, page, weight=weight)
        for part in parts
        for page, weight in sorted(profiles.uses(part).items())
        if page in pages
    }
    arrows, omitted = thin((found | _request_arrows(profiles, pages, requests)).values())
    boxes = tuple(
        Box(p.page, md.printable(label(p)), _detail(profiles, p), _code(p), page=p.page)
        for p in parts
    )
    return Diagram(md.printable(title), boxes, arrows, omitted=omitted)


def _box_of(profiles: Profiles, path: str, pages: Collection[str]) -> str:
    return next((part.page for part in profiles.homes.get(path, ()) if part.page in pages), "")


def _request_arrows(
    profiles: Profiles, pages: Collection[str], requests: Sequence[links.Request]
) -> dict[tuple[str, str], Arrow]:
    """By their two boxes. Each takes the place of the plain arrow between those."""
    found: dict[tuple[str, str], list[links.Request]] = defaultdict(list)
    for each in requests:
        ends = _box_of(profiles, each.source, pages), _box_of(profiles, each.target, pages)
        if all(ends) and ends[0] != ends[1]:
            found[ends].append(each)
    arrows = {}
    for ends, same in sorted(found.items(), key=lambda pair: -len(pair[1]))[:MAX_LABELLED]:
        sure = [each for each in same if not each.made.likely]
        words = ", ".join(sorted({each.label for each in sure or same})) + ", likely" * (not sure)
        arrows[ends] = Arrow(*ends, words, len({each.made for each in sure or same}))
    return arrows


def _with_database(profiles: Profiles, overview: Diagram) -> Diagram:
    pages = {box.name for box in overview.boxes}
    users = Counter(_box_of(profiles, path, pages) for path in links.storing(profiles))
    del users[""]
    if not users or len(pages) == MAX_BOXES:
        return overview
    box = Box(DATABASE, detail=counted(len(profiles.graph.models()), "model"), outside=True)
    arrows = [Arrow(page, DATABASE, weight=n) for page, n in users.most_common(MAX_LABELLED)]
    more = overview.omitted + len(users) - len(arrows)
    return replace(
        overview, boxes=(*overview.boxes, box), arrows=(*overview.arrows, *arrows), omitted=more
    )


def _code(part: Component) -> tuple[str, ...]:
    if not part.folder and part.parts:
        return (*(path for inner in part.parts for path in _code(inner)), *part.files)
    outside = (p for p in part.all_files() if not p.startswith(f"{part.folder}/"))
    return tuple(filter(None, (part.folder, *outside)))


def _detail(profiles: Profiles, part: Component) -> str:
    """Say what is inside: in its own words if they fit, or by its folders or best-known symbols."""
    purpose = profiles.purpose(part)
    if purpose and not purpose.symbol and 0 < len(purpose.text) <= MAX_PURPOSE_CHARS:
        return md.printable(purpose.text.removesuffix("."))
    files = part.all_files()
    names = [inner.name for inner in part.parts if inner.folder]
    if len(names) * 2 <= len(part.parts) or not part.parts[0].folder:
        names = [use.symbol.short_name for use in profiles.main_symbols(part)]
    shown = names[:1]
    for name in names[1:3]:
        if name not in shown and len(", ".join((*shown, name))) <= MAX_DETAIL_CHARS:
            shown.append(name)
    return md.printable(", ".join(shown)) or counted(len(files), "file")
