"""The librarian that needs no model: it writes the wiki and the canvas from the graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trimmrog.graph.index import Index
from trimmrog.knowledge import folder as folders
from trimmrog.knowledge import markdown as md
from trimmrog.knowledge.about import read_metadata
from trimmrog.knowledge.atlas import Atlas
from trimmrog.knowledge.components import find_components
from trimmrog.knowledge.diagrams import plan_diagrams
from trimmrog.knowledge.edition import Edition
from trimmrog.knowledge.manifest import Component, Manifest
from trimmrog.knowledge.pictures import add_canvas, export_path
from trimmrog.knowledge.survey import survey
from trimmrog.knowledge.wiki import write_pages
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import Commit
from trimmrog.repo.state import state_folder
from trimmrog.shards.briefs import record_pages

MAX_NAMES_IN_SUBJECT = 2


@dataclass(frozen=True)
class CycleResult:
    folder: Path
    commit: str | None
    """The new commit of the knowledge folder; None if nothing changed."""
    pages: int
    components: int
    """Those of the top level."""
    pictures: list[Path]
    """The PNG files, the overview first."""
    warnings: list[str] = field(default_factory=list)
    """What was left as it was, and why. To be shown to the user."""


def run_cycle(root: Path, settings: Settings) -> CycleResult:
    """Bring the knowledge folder up to the tip of the followed branch, creating it if need be."""
    folder = folders.find_or_create(root, settings)
    with folder.locked():
        previous = folder.manifest()
        branch, tip = folders.followed(root, settings, previous.branch)
        owner = folders.identify(root, tip)
        edition = Edition(folder.path, previous)
        edition.add(".gitignore", folders.GITIGNORE.encode())
        with (
            Commit(root, tip) as source,
            Index(state_folder(root), "commit") as index,
            index.locked(),
        ):
            index.update(source, settings.exclude)
            found = survey(index.graph)
            components = find_components(found, previous.components)
            atlas = Atlas(index.graph, source, found, components)
            about = read_metadata(source)
            title = about.name or owner.name
            canvas = add_canvas(edition, plan_diagrams(atlas, title))
            pages = write_pages(atlas, title, about, canvas.drawn)
        for page, text in pages.items():
            edition.add(f"wiki/{page}.md", text.encode())
        updated = Manifest(owner, branch, components=components)
        subject = _subject(previous.components, components, folder.last_processed(), tip)
        commit, kept = edition.publish(updated, subject)
        homes = {path: lineage[-1].page for path, lineage in atlas.homes.items()}
        record_pages(root, folder.path / "wiki", homes)
        folder.mark_processed(tip)
    warnings = [*about.problems, *canvas.problems]
    warnings += [
        f"{folder.path / name} was edited, so it is no longer kept up to date."
        " Delete it to have it generated again."
        for name in kept
        if name != ".gitignore"
    ]
    pictures = [folder.path / export_path(name, "png") for name in canvas.drawn]
    return CycleResult(folder.path, commit, len(pages), len(components), pictures, warnings)


def _subject(
    before: Sequence[Component], after: Sequence[Component], last: str | None, tip: str
) -> str:
    at = f"at {tip[:7]}"
    if last is None:
        return f"map {md.counted(len(after), 'component')} {at}"
    old, new = ({p.page: p.name for top in tops for p in top.walk()} for tops in (before, after))
    changes = [
        f"{verb} {md.listed(names, MAX_NAMES_IN_SUBJECT)}"
        for verb, these, those in (("add", new, old), ("remove", old, new))
        if (names := [md.printable(name) for page, name in these.items() if page not in those])
    ]
    return f"{'; '.join(changes) or 'update the map'} {at}"
