"""Whether there is anything to tell the agent, judged from where it last stood."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimmrog.graph import languages
from trimmrog.graph.languages import sniffing
from trimmrog.knowledge import folder as folders
from trimmrog.knowledge.changes import structure
from trimmrog.knowledge.changes.compare import between, compare
from trimmrog.knowledge.changes.records import Changes, DependencyChange
from trimmrog.knowledge.folder import Folder, history
from trimmrog.knowledge.folder.manifest import Pins
from trimmrog.knowledge.folder.state import StateFile
from trimmrog.repo import git
from trimmrog.repo.settings import Settings
from trimmrog.system.files import read_regular, write_if_changed

_NOTES = ".git/trimmrog-agent-notes"
MAX_NOTES_CHARS = 20_000


class _Place(Struct, frozen=True):
    """What the agent was last done with. It outlives the bookmark and rewritten history."""

    structure: bytes
    stale: frozenset[str]


_PLACE = StateFile(".git/trimmrog-agent-place", _Place)


@dataclass(frozen=True)
class News:
    is_first: bool
    since: str | None
    """The commit to take a diff from, if git still has it."""
    changes: Changes | None
    """None if nothing is left to compare with."""
    has_stale: bool

    @property
    def wakes(self) -> bool:
        return self.changes is None or self.has_stale or self.is_structural

    @property
    def is_structural(self) -> bool:
        return self.changes is not None and _is_structural(self.changes)


def is_behind(folder: Folder) -> bool:
    """Say whether the agent has yet to consider what the built-in librarian has mapped."""
    place = _PLACE.read(folder.path)
    if place is None or folder.last_processed() != folder.mapped() or open_notes(folder):
        return True
    return bool(_stale(folder.manifest().pins, history.uncommitted(folder.path)) - place.stale)


def open_notes(folder: Folder, new: str = "") -> str:
    """The notes that no clean run has dealt with. A new one is kept with them from here on."""
    notes = (read_regular(folder.path / _NOTES) or b"").decode(errors="replace")
    if new and new not in notes.split("\n\n"):
        notes = f"{notes[-MAX_NOTES_CHARS:]}\n\n{new}".lstrip()
        write_if_changed(folder.path / _NOTES, notes.encode(errors="replace"))
    return notes


def has_stale(folder: Folder) -> bool:
    return bool(_stale(folder.manifest().pins, ()))


def news(root: Path, settings: Settings, folder: Folder, tip: str) -> News:
    """Call it after the built-in librarian has mapped `tip`."""
    place, manifest = _PLACE.read(folder.path), folder.manifest()
    if place is None:
        return News(True, None, None, False)
    newly_stale = bool(_stale(manifest.pins, history.uncommitted(folder.path)) - place.stale)
    before = structure.load(place.structure)
    now = structure.load(read_regular(folder.path / folders.STRUCTURE) or b"")
    marks = filter(None, (folder.last_processed(), before.commit if before else None))
    since = next(filter(None, (git.commit_id(root, mark) for mark in marks)), None)
    changes = None
    if before and now and since in (None, before.commit):
        changes = compare(root, before, now)
    elif since:  # The bookmark was set by hand, or moved on while no agent was set.
        changes = between(root, since, tip, settings.exclude, manifest.components)
    return News(False, since, changes, newly_stale)


def caught_up(folder: Folder, tip: str, pins: Pins) -> dict[str, bytes]:
    """The files that record that the agent is done with `tip`."""
    mapped = read_regular(folder.path / folders.STRUCTURE) or b""
    place = _Place(mapped, _stale(pins, history.uncommitted(folder.path)))
    bookmark = f"{tip}\n".encode()
    return {_PLACE.name: _PLACE.dump(place), _NOTES: b"", folders.LAST_PROCESSED: bookmark}


def _stale(pins: Pins, uncommitted: Collection[str]) -> frozenset[str]:
    """Name each stale citation, but for those in pages that a person is still working on."""
    return frozenset(
        ascii((name, pin.passage, pin.symbol, pin.approved or pin.code.digest))
        for name in pins
        if name not in uncommitted
        for pin in pins[name]
        if pin.approved or pin.gone
    )


def _is_structural(changes: Changes) -> bool:
    outside = tuple(change for change in changes.packages if not _is_standard(change))
    return bool(replace(changes, packages=outside))


def _is_standard(change: DependencyChange) -> bool:
    name = languages.language_name(change.path)
    # A script's path does not tell its language.
    names = [name] if name else map(languages.language_name, sniffing.INTERPRETERS)
    return any(languages.load(name).is_standard(change.target) for name in names if name)
