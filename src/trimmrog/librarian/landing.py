"""Putting an agent's accepted files into the knowledge folder, all of them or none.

Everything is first written to one journal, from which the next cycle finishes a killed landing.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from trimmrog.knowledge.folder import history
from trimmrog.knowledge.folder.paths import has_plain_way
from trimmrog.knowledge.folder.state import StateFile
from trimmrog.system.files import NotRegularError, read_regular, write_if_changed

Edits = dict[str, bytes | None]
"""By path from the knowledge folder. None stands for a file that is not there."""


class Landing(Struct, frozen=True):
    subject: str
    edits: Edits
    originals: Edits
    """A file that no longer holds this was saved by a person, and is left alone."""
    body: str = ""
    afterwards: dict[str, bytes] = {}
    """Untracked state, such as the bookmark, that must move if and only if the files land."""


JOURNAL = StateFile(".git/trimmrog-landing", Landing)


def land(folder: Path, landing: Landing) -> str | None:
    """Return the commit, if anything changed. Hold the folder's lock."""
    JOURNAL.write(folder, landing)
    return _finish(folder, landing)


def recover(folder: Path) -> str | None:
    """Finish a killed landing, and return its commit. Call it before reading the manifest."""
    landing = JOURNAL.read(folder)
    return _finish(folder, landing) if landing else None


def holds(folder: Path, name: str, data: bytes | None) -> bool:
    """Say whether a file is just so, with no symlink or file on the way to it."""
    try:
        return has_plain_way(folder, name) and read_regular(folder / name) == data
    except NotRegularError:
        return False


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        write_if_changed(folder / name, data)


def _finish(folder: Path, landing: Landing) -> str | None:
    history.require_at_rest(folder)
    staged = history.staged(folder)
    edits = {name: data for name, data in landing.edits.items() if staged.get(name, data) == data}
    for name, data in edits.items():
        if not holds(folder, name, landing.originals.get(name)):
            continue
        if data is None:
            (folder / name).unlink(missing_ok=True)
        else:
            write_if_changed(folder / name, data)
    ours = {name: data for name, data in edits.items() if holds(folder, name, data)}
    written = {name: data for name, data in ours.items() if data is not None}
    deleted = ours.keys() - written.keys()
    commit = history.commit(folder, deleted, landing.subject, written, landing.body)
    write_all(folder, landing.afterwards)
    JOURNAL.remove(folder)
    return commit
