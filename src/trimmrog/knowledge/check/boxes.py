"""The rules for diagrams: boxes stand for code, and arrows for edges."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence

from trimmrog.graph.index.graph import Graph
from trimmrog.knowledge.canvas.diagram import DATABASE, Arrow, Box, Diagram, Message, Relation
from trimmrog.knowledge.canvas.diagram_lib import MAX_BOXES
from trimmrog.knowledge.check.entities import check_entities
from trimmrog.knowledge.check.extents import Extent, extent_of, holds
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.check.messages import check_message
from trimmrog.knowledge.check.prose import did_you_mean
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.repo import moves


def check_diagram(
    name: str, diagram: Diagram, versions: Versions, pages: Collection[str]
) -> Iterator[Finding]:
    extents: dict[str, Extent] = {}
    for box in diagram.boxes:
        parts = {code: extent_of(code, versions) for code in box.code}
        for code in (code for code, part in parts.items() if not part):
            message = f"The box {box.name!r} stands for {code}, which does not exist."
            fix = _box_fix(code, versions)
            yield Finding(name, box.line, "box", message, fix, f"{box.name} {code}")
        if box.outside or any(parts.values()):
            extents[box.name] = frozenset().union(*parts.values())
        if box.page and box.page not in pages:
            message = f"The box {box.name!r} leads to the page {box.page}, which does not exist."
            fix = did_you_mean(box.page, pages, "Name a page of the wiki, without .md.")
            yield Finding(name, box.line, "link", message, fix, f"{box.name} {box.page}")
    boxes = {box.name: box for box in diagram.boxes}
    yield from check_entities(name, diagram, extents, versions.graph)
    for arrow in (arrow for arrow in diagram.arrows if not isinstance(arrow, Relation)):
        # A box that stands for nothing is reported once, not again for each of its arrows.
        if not arrow.runtime and arrow.source in extents and arrow.target in extents:
            tail, head = extents[arrow.source], extents[arrow.target]
            if isinstance(arrow, Message) and (arrow.calls or arrow.entry or arrow.model):
                yield from check_message(name, arrow, tail, head, versions.graph)
            elif not _uses(tail, head, boxes[arrow.target], versions.graph):
                is_reversed = _uses(head, tail, boxes[arrow.source], versions.graph)
                yield _false_arrow(name, arrow, is_reversed)


def check_overview(
    name: str, diagram: Diagram, components: Sequence[Component], versions: Versions
) -> Iterator[Finding]:
    codes = (code for box in diagram.boxes for code in box.code)
    shown = {path for code in codes for path, _ in extent_of(code, versions)}
    for component in components[:MAX_BOXES]:
        files = [path for path in component.all_files() if path in versions.files]
        if files and shown.isdisjoint(files):
            message = f"The component {component.name!r} is missing from the overview."
            fix = f"Add a box with code={component.folder or files[0]!r}."
            yield Finding(name, diagram.line or 1, "component", message, fix, component.page)


def _box_fix(code: str, versions: Versions) -> str:
    path, separator, symbol = code.partition("::")
    path = posixpath.normpath(path)
    if path in versions.files:
        return f"Name a function, method or type of {path}."
    if new := moves.renamed_to(
        versions.source.root, versions.tip, path, versions.files.__contains__
    ):
        return f"The file was renamed to {new}: write {new + separator + symbol!r} in code=."
    return "Name a committed file, folder or path::Symbol, or mark it outside=True."


def _false_arrow(name: str, arrow: Arrow, is_reversed: bool) -> Finding:
    message = f"Nothing in {arrow.source!r} calls, imports or inherits from {arrow.target!r}."
    first = "The code goes the other way: turn the arrow round" if is_reversed else "Remove it"
    fix = f'{first}, or cite where the link is made at run time with runtime="path:line".'
    return Finding(name, arrow.line, "arrow", message, fix, f"{arrow.source} {arrow.target}")


def _uses(tail: Extent, head: Extent, target: Box, graph: Graph) -> bool:
    if target.outside and target.name == DATABASE and _stores(tail, graph):
        return True
    if target.outside:
        names = {_letters(target.name), _letters(target.shown)}
        return any(
            _letters(part) in names
            for path, _ in tail
            for found in graph.imports(path)
            if found.package
            for part in (found.package, found.module, *found.module.split("/"))
        )
    # Where one box lies within the other, the outer one stands for the rest.
    tail, head = (tail - head if head < tail else tail), (head - tail if tail < head else head)
    head_files = {path for path, _ in head}
    tail |= _generated_for(tail, graph) - head
    dependencies = graph.dependencies()
    # The likeliest first. A link to a page is no dependency, so the others cannot be passed over.
    for path, symbol in sorted(
        tail, key=lambda t: head_files.isdisjoint(dependencies.get(t[0], ()))
    ):
        if path not in graph.files:
            continue
        for found in () if symbol else graph.imports(path):
            # Importing a whole package says nothing about which of its files is used.
            if found.files and all((file, "") in head for file in found.files):
                return True
        for file, edges in graph.outgoing(path).items():
            if file in head_files and any(
                holds(tail, path, edge.source) and holds(head, file, edge.target) for edge in edges
            ):
                return True
    return False


def _generated_for(extent: Extent, graph: Graph) -> Extent:
    """The generated files that a box uses, such as a client, whose requests are made for it."""
    found, dependencies = [path for path, symbol in extent if not symbol], graph.dependencies()
    seen = set(found)
    for path in found:
        fresh = [p for p in dependencies.get(path, ()) if p not in seen]
        seen.update(fresh)
        found += [path for path in fresh if graph.outline(path).generated]
    return frozenset((path, "") for path in found)


def _stores(extent: Extent, graph: Graph) -> bool:
    """Does it define a model, or use one?"""
    return any(
        holds(extent, at.path, at.key)
        or any(
            holds(extent, c.path, c.edge.source)
            for c in graph.direct_callers(at.path).get(at.key, ())
        )
        for at in (model.at for model in graph.models())
    )


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
