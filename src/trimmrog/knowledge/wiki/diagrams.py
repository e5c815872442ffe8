"""The generated diagrams: an overview, and one for each component that has parts."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.knowledge.canvas.diagram import Arrow, Box, Diagram
from trimmrog.knowledge.canvas.diagram_lib import MAX_BOXES
from trimmrog.knowledge.canvas.thinning import thin
from trimmrog.knowledge.components.naming import label
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.text import counted

OVERVIEW = "overview"
MAX_DETAIL_CHARS = 28
# What fits on the two lines under a box's name.
MAX_PURPOSE_CHARS = 60


def plan_diagrams(profiles: Profiles, title: str) -> dict[str, Diagram]:
    """Return the diagrams by name. That of a component is named like its page."""
    diagrams = {OVERVIEW: _diagram(profiles, title, profiles.components)}
    for page, lineage in profiles.lineage.items():
        if parts := lineage[-1].parts:
            diagrams[page] = _diagram(profiles, f"{title}: {profiles.title(page)}", parts)
    return diagrams


def _diagram(profiles: Profiles, title: str, parts: Sequence[Component]) -> Diagram:
    if len(parts) > MAX_BOXES:
        title, parts = f"{title} (the {MAX_BOXES} largest of {len(parts)} parts)", parts[:MAX_BOXES]
    pages = {part.page for part in parts}
    arrows, omitted = thin(
        Arrow(part.page, page, weight=weight)
        for part in parts
        for page, weight in sorted(profiles.uses(part).items())
        if page in pages
    )
    boxes = tuple(
        Box(p.page, md.printable(label(p)), _detail(profiles, p), _code(p), page=p.page)
        for p in parts
    )
    return Diagram(md.printable(title), boxes, arrows, omitted=omitted)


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
