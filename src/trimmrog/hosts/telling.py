"""Putting notes from a map into a brief: each once, within its size, and marked if stale."""

from __future__ import annotations

import os
import sys

from trimmrog.hosts.places import content_of
from trimmrog.shards.brief_store import MAX_BRIEF_CHARS, MAX_LINE_CHARS, fitted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from trimmrog.graph.glance import Glance
    from trimmrog.hosts.conversations import Memory
    from trimmrog.hosts.notes import Note, Notes
    from trimmrog.hosts.places import Tree
    from trimmrog.hosts.visit import Visit

MAX_NOTES = 6
BORROWED = "from the main checkout's map; this worktree's own is being made"
BEHIND = "stale: git has changed this worktree since; a refresh is under way"
UPDATING = "stale: an update of the map has not finished"
UNWATCHED = "as of the last `trimmrog analyze`; no daemon is watching"
_DOUBTED = " doubted"
_OPTIONAL = "typing_extensions"


def notes_on(glance: Glance) -> Notes:
    return load_notes()(glance)


def load_notes() -> type[Notes]:
    """Loads msgspec without a module that it can do without, and that takes half of that time."""
    is_hidden = sys.modules.setdefault(_OPTIONAL, None) is None  # type: ignore[arg-type]
    try:
        from trimmrog.hosts.notes import Notes
    finally:
        if is_hidden:
            del sys.modules[_OPTIONAL]
    return Notes


def provenance(tree: Tree) -> list[str]:
    return [BORROWED] if tree.is_borrowing else [BEHIND] if tree.is_behind else []


def key(tree: Tree, subject: str) -> str:
    """Under which a conversation remembers that it was told of something."""
    return f"{tree.root} {subject}"


def tell(
    visit: Visit,
    memory: Memory,
    tree: Tree,
    heading: str,
    notes: Iterable[Note],
    ending: Sequence[str] = (),
) -> str:
    """A brief of the notes that the conversation lacks, or "" if there are none."""
    glance = tree.store.glance()
    warnings = provenance(tree) or [UPDATING] * glance.is_updating
    edited = [tree.relative(change[0]) for change in memory.changes]
    unseen = _changed(tree, glance, edited)
    lines: list[str] = []
    told: dict[str, str] = {}
    changed: list[str] = []
    room = MAX_BRIEF_CHARS - sum(len(line) + 1 for line in ending)
    for note in notes:
        subject, fresh = key(tree, note.subject), str(note.uses)
        if subject in told or memory.briefed.get(subject) == fresh:
            continue
        behind = _changed(tree, glance, note.files) + unseen
        version = fresh + _DOUBTED * bool(warnings or behind)
        if memory.briefed.get(subject) == version:
            continue
        gaps = [gap for path in note.files[:1] for gap in _gaps(tree, path) if gap not in lines]
        own = [fitted(line, MAX_LINE_CHARS) for line in (*note.lines, *gaps)]
        room -= sum(len(line) + 1 for line in own)
        if told and (room < 0 or len(told) == MAX_NOTES):
            lines.append("… more left out: trimmrog callers NAME")
            break
        lines += own
        changed += behind
        told[subject] = version
    if not told:
        return ""
    if changed:
        warnings = [*warnings, fitted(f"stale: {changed[0]} has changed since", MAX_LINE_CHARS)]
        tree.notify(list(dict.fromkeys(changed)))
    elif not (warnings or tree.has_daemon):
        warnings = [UNWATCHED]
    text = "\n".join((heading + visit.whereabouts(tree), *warnings, *lines, *ending))
    if not visit.event.space.take(text):
        return ""
    memory.briefed.update(told)
    return text


def _changed(tree: Tree, glance: Glance, paths: list[str]) -> list[str]:
    """Those source files that differ from what the map saw."""
    known = {path: seen for path in dict.fromkeys(paths) if (seen := glance.content(path))}
    return [p for p, seen in known.items() if content_of(os.path.join(tree.root, p)) != seen]


def _gaps(tree: Tree, path: str) -> list[str]:
    brief = tree.store.brief(path)
    return brief.gaps() if brief else []
