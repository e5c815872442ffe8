"""Writing moved citations and stale marks into people's pages, together with the new pins.

A page and its pins only make sense together, so both are first written to a journal, from which
the next cycle finishes what a killed one began.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.check.follow import Followed
from trimmrog.knowledge.folder import Folder, history, manifest
from trimmrog.knowledge.folder.manifest import Manifest
from trimmrog.knowledge.folder.state import StateFile
from trimmrog.system.files import read_regular, write_if_changed

# How often the pages are read again because somebody saved one meanwhile.
MAX_ATTEMPTS = 3


class _Journal(Struct, frozen=True):
    originals: dict[str, bytes] = {}
    texts: dict[str, bytes] = {}
    manifest: bytes = b""
    """Empty once the pages and pins are on disk."""
    ours: dict[str, bytes] = {}
    """The texts that differ from the last commit by our changes alone."""


JOURNAL = StateFile(".git/trimmrog-revision", _Journal)


def recover(folder: Folder) -> None:
    """Finish the writes of a killed cycle. Call it before reading the manifest."""
    if (journal := _read(folder.path)).manifest:
        _apply(folder.path, journal)


def revise(
    folder: Folder, previous: Manifest, follow: Callable[[], Followed]
) -> tuple[Followed, dict[str, bytes]]:
    """Write what `follow` gives. Also returns the texts that may be committed as ours.

    A page with uncommitted edits is revised on disk, and left for its author to commit.
    """
    path = folder.path
    for _ in range(MAX_ATTEMPTS):
        followed = follow()
        if all(read_regular(path / name) == followed.originals[name] for name in followed.texts):
            break
    else:
        raise TrimmrogError(f"The pages in {path} keep changing. Try again when they are saved.")
    history.require_at_rest(path)
    ours = {n: text for n, text in _read(path).ours.items() if read_regular(path / n) == text}
    staged = history.staged(path) if ours else {}
    ours = {name: text for name, text in ours.items() if staged.get(name, text) == text}
    for name, text in followed.texts.items():
        if name in ours or history.is_untouched(path, name, followed.originals[name]):
            ours[name] = text
    if followed.texts:
        pinned = manifest.dump(replace(previous, pins=followed.pins))
        journal = _Journal(followed.originals, followed.texts, pinned, ours)
        JOURNAL.write(path, journal)
        _apply(path, journal)
    return followed, ours


def _read(folder: Path) -> _Journal:
    return JOURNAL.read(folder) or _Journal()


def _apply(folder: Path, journal: _Journal) -> None:
    for name, text in journal.texts.items():
        if read_regular(folder / name) == journal.originals.get(name, b""):
            write_if_changed(folder / name, text)
    write_if_changed(folder / manifest.FILE_NAME, journal.manifest)
    JOURNAL.write(folder, _Journal(ours=journal.ours))
