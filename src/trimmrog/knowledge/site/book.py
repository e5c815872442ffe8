"""What a site shows: a knowledge folder's pages in reading order, and the commit behind them."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.check.run import open_findings
from trimmrog.knowledge.components import naming
from trimmrog.knowledge.folder import Folder, find, followed
from trimmrog.knowledge.folder.manifest import Component, Manifest, Pins
from trimmrog.knowledge.markdown import links
from trimmrog.knowledge.markdown import pages as reader
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.markdown.outline import OUTLINE
from trimmrog.knowledge.markdown.pages import Page
from trimmrog.knowledge.wiki import written
from trimmrog.repo import git
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import Commit
from trimmrog.system.child import in_child
from trimmrog.system.files import read_or_empty, read_regular
from trimmrog.text import counted

INDEX = "index"
MAX_FILE_BYTES = 20 * 1024 * 1024


class Entry(NamedTuple):
    """A line of the navigation."""

    label: str
    page: str
    parts: tuple[Entry, ...] = ()

    def walk(self) -> Iterator[str]:
        yield self.page
        for part in self.parts:
            yield from part.walk()


class ShownCommit(NamedTuple):
    """The commit whose code the site quotes."""

    commit: str
    description: str
    behind: str
    """Says how the branch has moved on, if it has."""


@dataclass(frozen=True)
class Book:
    root: Path
    folder: Path
    shown: ShownCommit
    pages: dict[str, Page]
    navigation: dict[str, list[Entry]]
    """By heading. The first group has none."""
    warnings: list[str]
    findings: int
    """How many `check` would report."""
    gone: frozenset[tuple[str, str]]
    """The citations whose code is gone, by page and place."""
    pins: Pins
    homes: dict[str, str]
    """The page of each file's innermost component."""

    def title(self, page: str = INDEX) -> str:
        return _title(self.pages[page])

    def file(self, name: str) -> bytes | None:
        """Read a file of the knowledge folder, unless it is too large or behind a symlink."""
        path = self.folder / name
        if os.path.realpath(path) != os.fspath(path) or not os.path.isfile(path):
            return None
        return read_regular(path) if path.stat().st_size <= MAX_FILE_BYTES else None


def read_book(root: Path, settings: Settings) -> Book:
    folder = find(root, settings)
    found = reader.page_files(folder.path) if folder else {}
    if folder is None or INDEX not in found:
        raise TrimmrogError(f"{root} has no wiki yet. Run `trimmrog init` to make one.")
    manifest = folder.manifest()
    branch, tip = followed(root, settings, manifest.branch)
    shown = _shown_commit(root, folder, branch, tip)
    check = partial(open_findings, root, settings, folder, tip)
    checked = in_child(lambda: [astuple(each) for each in check()])  # While pages are read here.
    with Commit(root, shown.commit) as source:
        files = set(source.paths())
    pages: dict[str, Page] = {}
    warnings = []
    routes: dict[str, str] = {}
    # Where two names give one address, the name that is that address wins.
    for name in sorted(found, key=lambda name: name not in (INDEX, links.route(name))):
        data = read_regular(found[name], reader.MAX_PAGE_BYTES + 1) or b""
        route = links.route(name)
        if len(data) > reader.MAX_PAGE_BYTES:
            why = f"it is over {reader.MAX_PAGE_BYTES:,} bytes. Split it"
        elif not all(map(links.slug, name.split("/"))):
            why = "its name gives no address. Use letters or digits"
        elif routes.setdefault(route, name) != name:
            why = f"it has the same address as wiki/{routes[route]}.md. Rename one"
        else:
            pages[name] = reader.read_page(name, data, files)
            warnings += [f"wiki/{name}.md:{line}: {why}." for line, why in pages[name].problems]
            continue
        if name == INDEX:
            raise TrimmrogError(f"{found[name]} cannot be shown: {why}.")
        warnings.append(f"wiki/{name}.md is left out: {why}.")
    path = folder.path.resolve()
    gallery = _gallery(path, pages, routes)
    pages |= {page.name: page for page in gallery}
    navigation = _navigation(manifest, pages, [page.name for page in gallery], path)
    findings = check() if (rows := checked()) is None else [Finding(*row) for row in rows]
    # Code that went after the commit shown is still there to be shown.
    gone = _gone_places(pages, manifest, findings if shown.commit == tip else ())
    parts = (part for top in manifest.components for part in top.walk() if part.page in pages)
    homes = {file: part.page for part in parts for file in part.all_files()}
    return Book(
        root, path, shown, pages, navigation, warnings, len(findings), gone, manifest.pins, homes
    )


def _gone_places(
    pages: dict[str, Page], manifest: Manifest, findings: Iterable[Finding]
) -> frozenset[tuple[str, str]]:
    """Each page's name with each place whose cited code is gone.

    The findings know of pages that were written or renamed since the pins were saved.
    """
    flagged = {
        (found.page, found.line, found.subject) for found in findings if found.kind == "gone"
    }
    gone = set()
    for name, page in pages.items():
        file = f"wiki/{name}.md"
        pins = manifest.pins.get(file, ())
        gone |= {(name, reader.place(pin.path, pin.first, pin.last)) for pin in pins if pin.gone}
        gone |= {
            (name, cited.place)
            for cited in page.citations
            if (file, cited.line, f"{cited.symbol} {cited.path}") in flagged
        }
    return frozenset(gone)


def _title(page: Page) -> str:
    return md.printable(page.title or page.name)


def _shown_commit(root: Path, folder: Folder, branch: str | None, tip: str) -> ShownCommit:
    name = md.printable(branch or "HEAD")
    recorded = folder.seen()
    commit = recorded and git.commit_id(root, recorded)
    if not commit:
        unknown = "The commit that the pages were written for is unknown."
        return ShownCommit(tip, f"Shows the code of {name} at {tip[:7]}.", unknown)
    day = git.text(root, "log", "-1", "--format=%cs", commit, "--")
    shows = f"Shows commit {commit[:7]} of {day}"
    if commit == tip:
        return ShownCommit(commit, f"{shows}, the tip of {name} when this site was built.", "")
    counts = git.text(root, "rev-list", "--left-right", "--count", f"{commit}...{tip}", "--")
    lost, gained = map(int, counts.split())
    moved = "no longer holds it" if lost else f"has moved on by {counted(gained, 'commit')}"
    return ShownCommit(commit, f"{shows}.", f"The branch {name} {moved}.")


def _gallery(folder: Path, pages: dict[str, Page], routes: Container[str]) -> list[Page]:
    """Make a page for the diagrams that no other page shows, if there are any."""
    shown = {
        os.path.splitext(links.resolve(page.name, link.target, pages).name)[0]
        for page in pages.values()
        for link in page.links
        if link.image
    }
    sections = [
        md.section(md.escape(path.stem), f"![](<../canvas/{md.escape(path.name)}>)")
        for path in sorted(folder.glob("canvas/*.svg"))
        if f"canvas/{path.stem}" not in shown and not path.is_symlink()
    ]
    name = "diagrams"
    while name in routes:
        name = f"more-{name}"
    text = md.page("More diagrams", *sections)
    return [reader.read_page(name, text.encode())] if sections else []


def _navigation(
    manifest: Manifest, pages: dict[str, Page], extras: list[str], folder: Path
) -> dict[str, list[Entry]]:
    """Written pages lead. An introduction is part of its page, and has no entry."""

    def tree(components: Iterable[Component]) -> Iterator[Entry]:
        for part in components:
            if part.page in pages:
                yield Entry(md.printable(naming.label(part)), part.page, tuple(tree(part.parts)))
            else:
                yield from tree(part.parts)

    intros = (name for name in pages if name.endswith(written.INTRO))
    texts = {f"wiki/{name}.md": reader.encode(pages[name].text) for name in intros}
    components = list(tree(written.renamed(manifest.components, texts)))
    placed = {INDEX, *(page for entry in components for page in entry.walk())}
    rest = pages.keys() - placed - {name + written.INTRO for name in pages}
    ours = {name for name in rest if f"wiki/{name}.md" in manifest.generated or name in extras}
    groups = {"": [Entry("Overview", INDEX)]}
    for name in written.in_order(rest - ours, read_or_empty(folder / OUTLINE)):
        heading = md.printable(name.rpartition("/")[0]) or "Pages"
        groups.setdefault(heading, []).append(Entry(_title(pages[name]), name))
    for name in sorted(ours, key=lambda name: (name in extras, name)):
        heading = "Reference" if rest - ours else ""
        groups.setdefault(heading, []).append(Entry(_title(pages[name]), name))
    groups.setdefault("Components", []).extend(components)
    return {heading: entries for heading, entries in groups.items() if entries}
