"""The librarian that needs no model: it writes the wiki and the canvas from the graph."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from trimmrog.errors import TrimmrogError
from trimmrog.graph.index import COMMIT, opened
from trimmrog.knowledge import folder as folders
from trimmrog.knowledge.canvas.pictures import add_canvas, export_path
from trimmrog.knowledge.changes import records, structure
from trimmrog.knowledge.changes.compare import compare, structure_at
from trimmrog.knowledge.changes.records import Changes
from trimmrog.knowledge.changes.structure import Structure
from trimmrog.knowledge.check import revision
from trimmrog.knowledge.check.follow import follow
from trimmrog.knowledge.components import find_components
from trimmrog.knowledge.folder import Folder, adoption, generated_files, history
from trimmrog.knowledge.folder.generated_files import GeneratedFiles, digest
from trimmrog.knowledge.folder.manifest import Manifest
from trimmrog.knowledge.markdown.outline import OUTLINE
from trimmrog.knowledge.markdown.pages import MAX_PAGE_BYTES, page_files
from trimmrog.knowledge.wiki import hot_spots
from trimmrog.knowledge.wiki.about import read_metadata
from trimmrog.knowledge.wiki.blocks import INDEX
from trimmrog.knowledge.wiki.data_model import model_diagrams
from trimmrog.knowledge.wiki.diagrams import plan_diagrams
from trimmrog.knowledge.wiki.flow_page import flow_diagrams
from trimmrog.knowledge.wiki.flows import find_flows
from trimmrog.knowledge.wiki.generate import write_pages
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.written import introduced, renamed, with_written
from trimmrog.librarian import landing, log, running
from trimmrog.librarian.lessons import notes_by_page
from trimmrog.repo import git
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import Commit
from trimmrog.shards.briefs import record_pages
from trimmrog.system.files import read_regular, write_if_changed
from trimmrog.system.workers import heavy_work
from trimmrog.text import counted

NAME = "built-in"
JOURNALS = (landing.JOURNAL, revision.JOURNAL, generated_files.JOURNAL)
"""One that is there shows that a cycle was killed, or failed, while it was writing."""


@dataclass(frozen=True)
class CycleResult:
    folder: Path
    tip: str
    """The commit that the knowledge now describes."""
    commit: str | None
    """The new commit of the knowledge folder; None if nothing changed."""
    subject: str | None
    changes: Changes | None
    """Since the last cycle. None if there was none, or nothing is left of what it saw."""
    pages: int
    components: int
    """Those of the top level."""
    pictures: list[Path]
    """The PNG files, the overview first."""
    stale: int = 0
    """How many citations in people's pages were newly marked."""
    warnings: list[str] = field(default_factory=list)
    """What was left as it was, and why. To be shown to the user."""
    revised: list[str] = field(default_factory=list)
    """The written pages and scripts in which citations were moved or marked."""


def run_cycle(root: Path, settings: Settings) -> CycleResult:
    """Bring the knowledge folder up to the tip of the followed branch, creating it if need be."""
    folder = folders.find_or_create(root, settings)
    with folder.locked():
        running.recover(folder.path)
        started, since = time.time(), folder.mapped()
        done = run_locked(root, settings, folder, move_bookmark=settings.agent == "none")
        if done.commit or done.tip != since:  # A repeated `init` leaves no trace.
            span, seconds = commit_range(since, done.tip), time.time() - started
            commit = (done.commit or "")[:7]
            row = log.Row(started, "init", span, NAME, 0, 0, seconds, "done", (), commit)
            log.append(folder.path, row)
        return done


def commit_range(since: str | None, tip: str) -> str:
    return f"{since[:7]}..{tip[:7]}" if since else tip[:7]


def is_due(root: Path, settings: Settings, folder: Folder) -> bool:
    """Say whether the followed branch has moved, or the last cycle did not end."""
    _, tip = folders.followed(root, settings, folder.manifest().branch)
    return folder.mapped() != tip or any(journal.exists(folder.path) for journal in JOURNALS)


@heavy_work()
def run_locked(
    root: Path, settings: Settings, folder: Folder, *, move_bookmark: bool = True
) -> CycleResult:
    """Run a cycle for a caller that holds the folder's lock.

    Where an agent runs next, `last_processed_commit` is its place: pass `move_bookmark=False`.
    """
    warnings = _take_up(folder)
    previous = folder.manifest()
    branch, tip = folders.followed(root, settings, previous.branch)
    owner = folders.identify(root, tip)
    last = folder.seen()
    seen = git.commit_id(root, last) if last else None
    files = GeneratedFiles(folder.path, previous)
    files.add(".gitignore", folders.GITIGNORE.encode())
    with Commit(root, tip) as source, opened(root, COMMIT) as index:
        before = structure.load(read_regular(folder.path / folders.STRUCTURE) or b"")
        if before is None and seen and previous.components:
            with Commit(root, seen) as earlier:
                before = structure_at(index, earlier, settings.exclude)[0]
            before = replace(before, components=previous.components)
        now, found = structure_at(index, source, settings.exclude)
        now = replace(now, components=find_components(found, previous.components))
        profiles = Profiles(index.graph, source, found, renamed(now.components, _written(files)))
        about = read_metadata(source)
        title = about.name or owner.name
        # People's scripts hold citations too, so they are revised before they are drawn.
        standing = replace(previous, generated=files.standing())
        followed, revised = revision.revise(
            folder, previous, partial(follow, folder.path, source, index.graph, standing, seen)
        )
        flows = find_flows(profiles, about)
        diagrams = model_diagrams(profiles) | flow_diagrams(profiles, flows)
        canvas = add_canvas(files, plan_diagrams(profiles, title) | diagrams)
        often = hot_spots.often_changed(root, tip, profiles)
        homes = {path: lineage[-1].page for path, lineage in profiles.homes.items()}
        notes, unread = {}, []
        try:
            notes = notes_by_page(root, homes)
        except (TrimmrogError, OSError) as error:
            unread.append(f"The wiki lists no lessons: {error}")
        pages = write_pages(profiles, title, about, canvas.drawn, often, notes, flows)
    written = _written(files)
    pages = {page: introduced(page, text, written) for page, text in pages.items()}
    pages[INDEX] = with_written(pages[INDEX], written)
    pages = hot_spots.settled(pages, _present_pages(files, pages))
    for page, text in pages.items():
        files.add(f"wiki/{page}.md", text.encode())

    changes = None if before is None else compare(root, before, now)
    subject = _subject(previous, now, changes, len(followed.stale))
    updated = Manifest(owner, branch, components=now.components, pins=followed.pins)
    body = records.as_text(changes) if changes else ""
    commit, kept = files.publish(updated, subject, revised, body)
    for journal in JOURNALS:
        journal.remove(folder.path)
    record_pages(root, folder.path / "wiki", homes)
    write_if_changed(folder.path / folders.STRUCTURE, structure.dump(now))
    if move_bookmark:
        folder.mark_processed(tip)
    folder.mark_mapped(tip)

    expected = {".gitignore", *adoption.adopted_pages(folder.path)}
    warnings += [
        *dict.fromkeys((*about.problems, *profiles.files.problems.values())),
        *canvas.problems,
        *unread,
    ]
    warnings += [
        f"{folder.path / name} was edited, so it is no longer kept up to date."
        f" {'Unstage and delete' if name in files.staged else 'Delete'} it to have it"
        " generated again."
        for name in kept
        if name in files.staged or (name not in expected and not _is_agents(folder, name))
    ]
    if settings.canvas_server and "overview" in canvas.drawn:
        warnings += _share(folder, settings.canvas_server, tip)
    return CycleResult(
        folder.path,
        tip,
        commit,
        subject if commit else None,
        changes,
        len(pages),
        len(now.components),
        [folder.path / export_path(name, "png") for name in canvas.drawn],
        len(followed.stale),
        warnings,
        sorted(followed.texts),
    )


def _take_up(folder: Folder) -> list[str]:
    """Finish what a killed cycle began. Returns warnings."""
    history.require_at_rest(folder.path)
    warnings = [
        f"{folder.path / journal.name} was damaged, so an interrupted cycle was not finished."
        " `git status` in that folder shows what it left, and `trimmrog check` what is amiss."
        for journal in JOURNALS
        if journal.is_damaged(folder.path)
    ]
    if last := folder.mark_in_use():
        warnings.append(f"The knowledge is kept in {folder.path} now. It was last in {last}.")
    landing.recover(folder.path)
    revision.recover(folder)
    return warnings


def _is_agents(folder: Folder, name: str) -> bool:
    """The agent has taken a generated file over, and keeps it current."""
    data = history.committed(folder.path, name)
    is_there = data is not None and landing.holds(folder.path, name, data)
    return is_there and history.is_last_author(folder.path, name)


def _present_pages(files: GeneratedFiles, pages: Iterable[str]) -> dict[str, str]:
    """The generated pages on disk that nobody has edited."""
    names = {page: f"wiki/{page}.md" for page in pages}
    return {
        page: (read_regular(files.folder / name) or b"").decode(errors="replace")
        for page, name in names.items()
        if not files.is_edited(name)
    }


def _written(files: GeneratedFiles) -> dict[str, bytes]:
    """The pages that people and the agent keep, and the outline."""
    paths = {p.relative_to(files.folder).as_posix(): p for p in page_files(files.folder).values()}
    if (plan := files.folder / OUTLINE).is_file() and not plan.is_symlink():
        paths[OUTLINE] = plan
    return {
        name: read_regular(path, MAX_PAGE_BYTES) or b""
        for name, path in paths.items()
        if files.is_edited(name)
    }


def _subject(previous: Manifest, now: Structure, changes: Changes | None, stale: int) -> str:
    if changes:
        said = records.summary(changes)
    elif not previous.generated:
        said = f"map {counted(len(now.components), 'component')}"
    else:
        said = f"mark {counted(stale, 'citation')} stale" if stale else "update the map"
    return f"{said} at {now.commit[:7]}"


def _share(folder: Folder, server: str, tip: str) -> list[str]:
    """Send the overview unless this server has been sent it already. Returns warnings."""
    from trimmrog.knowledge.canvas.server import push

    scene = read_regular(folder.path / export_path("overview", "excalidraw")) or b""
    receipt = f"{server} {digest(scene)}\n".encode()
    if read_regular(folder.path / folders.PUSHED) != receipt:
        try:
            push(server, scene, tip)
        except TrimmrogError as error:
            return [str(error)]
        write_if_changed(folder.path / folders.PUSHED, receipt)
    return []
