"""The rules for pages, apart from citations: frontmatter, links, images and named paths."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

from trimmrog.knowledge.check.documents import Document
from trimmrog.knowledge.check.findings import Finding, Kind
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.markdown import links
from trimmrog.knowledge.markdown.pages import Link, Page
from trimmrog.repo import moves

MAX_PATHS_LOOKED_UP = 500

_CANVAS_IMAGE = re.compile(r"canvas/([^/]+)\.png")
_PATH = re.compile(r"(?:\.?[\w@+-][\w.@+-]*/)+(?:\.?[\w@+-][\w.@+-]*)?")


def check_page(
    name: str, page: Page, wiki: Mapping[str, Page | None], folder: Path
) -> Iterator[Finding]:
    """`wiki` has None for a page that is there but could not be read."""
    for line, why in page.problems:
        fix = 'Begin the page with the lines `---`, `title: "…"` and `---`.'
        yield Finding(name, line, "frontmatter", f"The page is not valid: {why}.", fix)
    for link in page.links:
        if fault := _link_fault(link, page, wiki, folder):
            yield Finding(name, link.line, *fault, link.target)


def did_you_mean(name: str, names: Collection[str], otherwise: str) -> str:
    close = get_close_matches(name, names, 1)
    return f"Did you mean {close[0]}?" if close else otherwise


def _link_fault(
    link: Link, page: Page, wiki: Mapping[str, Page | None], folder: Path
) -> tuple[Kind, str, str] | None:
    target = links.resolve(page.name, link.target, wiki)
    if target.kind == "outside" or (target.kind == "file" and _is_file(folder, target.name)):
        return None
    if link.image:
        drawn = _CANVAS_IMAGE.fullmatch(target.name)
        if drawn and _is_file(folder, f"canvas/scripts/diag_{drawn[1]}.py"):
            fix = "Run `trimmrog reflect now` to draw it from its script."
            return "image", f"The image {link.target} has not been drawn yet.", fix
        fix = "Give its path from the page's file, as in ../canvas/overview.png."
        return "image", f"The image {link.target} does not exist.", fix
    if target.kind != "page":
        hrefs = [links.href(page.name, other) for other in wiki]
        fix = did_you_mean(
            link.target, hrefs, "Link to a page as ../page/, or cite code as path:line."
        )
        return "link", f"The link {link.target} leads nowhere.", fix
    other = wiki[target.name]
    if other and target.anchor and target.anchor not in other.anchors:
        fix = did_you_mean(f"#{target.anchor}", [f"#{a}" for a in other.anchors], "Name a heading.")
        return "anchor", f"The page {target.name} has no heading #{target.anchor}.", fix
    if target.proper and link.target.partition("#")[0].lower().endswith(".md"):
        message = f"The link {link.target} names the file, which Starlight does not serve."
        return "link", message, f"Write {target.proper} instead."
    return None


def _is_file(folder: Path, name: str) -> bool:
    """A symlink does not count: it is never published."""
    path = os.path.join(os.path.realpath(folder), name)
    return os.path.isfile(path) and os.path.realpath(path) == path


def check_paths(documents: Collection[Document], versions: Versions) -> Iterator[Finding]:
    """Find backticked paths that the repository once had. Any other may be a mere example."""
    missing = [
        (document.name, span, path)
        for document in documents
        for span in (document.page.spans if document.page else ())
        if _PATH.fullmatch(span.text)
        if (path := span.text.rstrip("/")) not in versions.files and path not in versions.folders
        # An untracked build folder, or a path given from some inner folder.
        if not os.path.lexists(versions.source.root / path)
        if not any(f"/{path}/" in f"{file}/" for file in versions.files)
    ]
    paths = sorted({path for _, _, path in missing})[:MAX_PATHS_LOOKED_UP]
    deleted = moves.deleted(versions.source.root, versions.tip, paths)
    for name, span, path in missing:
        if any(f"{file}/".startswith(f"{path}/") for file in deleted):
            fix = "Give its new path, or drop the backticks if the past is meant."
            yield Finding(name, span.line, "path", f"{span.text} no longer exists.", fix, path)
