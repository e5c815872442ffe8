"""What the site's search looks through. Ranking is the browser's job."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from trimmrog.graph.queries.ways import title, ways_in
from trimmrog.knowledge.site.book import INDEX
from trimmrog.knowledge.site.files import FOLDER
from trimmrog.knowledge.site.render import Rendered, Style, address, script
from trimmrog.knowledge.site.snapshot import Snapshot
from trimmrog.knowledge.site.source import why_not_shown

MAX_DOCUMENT_BYTES = 1_000_000
DOCUMENT_LINES = 30

_DOCUMENT = re.compile(r"(?i)\.(?:mdx?|rst|adoc)$")


def search_script(at: Snapshot, pages: Mapping[str, Rendered], style: Style) -> bytes:
    sections = [*_sections(at, pages, style), *_documents(at)]
    found = {"sections": sections, "files": list(_files(at, style))}
    return script("trimmrogSearch", found)


def _sections(at: Snapshot, pages: Mapping[str, Rendered], style: Style) -> Iterator[object]:
    for name, rendered in pages.items():
        for section in rendered.sections:
            heading = section.heading
            place = address(INDEX, name, style) + (f"#{quote(heading.anchor)}" if heading else "")
            words = " ".join("".join(section.words).split())
            yield place, at.book.title(name), heading.text if heading else "", words


def _documents(at: Snapshot) -> Iterator[object]:
    """The project's own, the outermost first, in pieces that fit a screen."""
    room = MAX_DOCUMENT_BYTES
    for path in sorted(filter(_DOCUMENT.search, at.names), key=lambda p: (p.count("/"), p)):
        entry = at.source.entry(path)
        if entry and entry.size <= room and not why_not_shown(at, path):
            room -= entry.size
            lines = at.source.read(path).decode("utf-8-sig", "replace").split("\n")
            for first in range(0, len(lines), DOCUMENT_LINES):
                if words := " ".join(" ".join(lines[first : first + DOCUMENT_LINES]).split()):
                    yield (
                        f"{FOLDER}/{at.names[path]}#L{first + 1}",
                        path,
                        f"line {first + 1}",
                        words,
                    )


def _files(at: Snapshot, style: Style) -> Iterator[object]:
    """Each with what it defines. Without the source, they lead to their component's page."""
    graph = at.graph
    defined: dict[str, list[tuple[str, str, int]]] = defaultdict(list)
    for entry in ways_in(graph):
        defined[entry.file].append((title(entry), "entry", entry.line))
    models = {(model.at.path, model.at.key) for model in graph.models()}
    for model in graph.models():
        kind = f"model, table {model.table}" if model.table else "model"
        defined[model.at.path].append((model.name, kind, graph.line_of(model.at)))
    for setting in graph.settings():
        defined[setting.at.path].append((setting.name, "setting", setting.at.line))
    for option in graph.options():
        defined[option.at.path] += [(flag, "option", option.at.line) for flag in option.flags]
    places = {path: f"{FOLDER}/{name}" for path, name in at.names.items()} or {
        path: address(INDEX, page, style) for path, page in at.book.homes.items()
    }
    for path, place in places.items():
        file = graph.files.get(path)
        symbols = graph.outline(path).symbols if file else ()
        own = [(s.name, s.kind, s.line) for s in symbols if (path, s.key) not in models]
        yield path, place, bool(at.names), bool(file and file.test), defined[path] + own
