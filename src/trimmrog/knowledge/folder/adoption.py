"""Taking over a knowledge folder that the original tool made.

Every step can be repeated. The caller writes the manifest last, so a killed adoption starts again.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from trimmrog.knowledge.folder import history, manifest
from trimmrog.knowledge.folder.paths import numbered
from trimmrog.repo import git
from trimmrog.system.files import DRAFT_SUFFIX, read_regular, write_if_changed

OLD_ROOT = "Documents/personal/trimmrog/knowledge"
"""The original's default knowledge root, from the home folder."""
ARCHIVE = "canvas/original"
_SCRIPTS = "canvas/scripts"
_PAGES = ".git/trimmrog-adopted"
_KEPT_FOLDERS = ("wiki", "canvas", "agents", ".agents")
_LITTER = frozenset({".git", "__pycache__", "node_modules", ".DS_Store"})
_CITED = re.compile(rb"`([\w./-]+\.\w+):\d+")


def is_original(folder: Path, root: Path, bookmark: str | None) -> bool:
    """Say whether the original tool made this folder, and not for a namesake of `root`."""
    if os.path.lexists(folder / manifest.FILE_NAME) or os.path.isfile(folder / ".git"):
        return False
    is_laid_out = os.path.isdir(folder / "agents/pi-reflect") or (
        bookmark is not None and os.path.isdir(folder / "wiki")
    )
    if not is_laid_out:
        return False
    if bookmark and git.commit_id(root, bookmark):
        return True
    # History may have been rewritten since, so the pages decide.
    texts = (read_regular(folder / name) or b"" for name in _pages(folder))
    cited = {path.decode() for text in texts for path in _CITED.findall(text)}
    return not cited or any(os.path.exists(root / path) for path in cited)


def adopt(folder: Path, ignored: str) -> None:
    """Set the old canvas aside and commit all that is there. `ignored` is our .gitignore."""
    history.create(folder)
    history.require_at_rest(folder)
    # The folder's own .gitignore is kept, and does not know all our state files.
    exclude = folder / ".git/info/exclude"
    if ignored.encode() not in (old := read_regular(exclude) or b""):
        write_if_changed(exclude, old + b"\n" + ignored.encode())
    write_if_changed(folder / _PAGES, b"\0".join(map(os.fsencode, _pages(folder))))

    gone = []
    if not (folder / "canvas").is_symlink():
        _set_canvas_aside(folder)
        moved = _files(folder, f"{ARCHIVE}/scripts")
        gone = [name.replace(ARCHIVE, "canvas", 1) for name in moved]
    names = [name for top in _KEPT_FOLDERS for name in _files(folder, top)]
    names += [name for name in ("AGENTS.md", ".gitignore") if (folder / name).is_file()]
    staged = history.staged(folder).items()
    only_staged = {name for name, data in staged if not _holds(folder / name, data)}
    names = [name for name in (*names, *gone) if name not in only_staged]
    history.commit(folder, names, "adopt the original trimmrog's folder", {})


def adopted_pages(folder: Path) -> set[str]:
    """The pages that came with the folder. One of them may stand in a generated page's place."""
    return {os.fsdecode(name) for name in (read_regular(folder / _PAGES) or b"").split(b"\0")}


def is_archived(folder: Path, name: str, data: bytes) -> bool:
    """Say whether `data` is an old export that is safe in the archive, and so may be redrawn."""
    place, _, file = name.rpartition("/")
    return place == "canvas" and _holds(folder / ARCHIVE / file, data)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


def _set_canvas_aside(folder: Path) -> None:
    """Move the scripts, which are not ours to read. Copy the exports, since pages show them."""
    archive = folder / ARCHIVE
    for path in sorted((folder / "canvas").glob("*")):
        is_export = path.is_file() and not path.is_symlink() and path.name not in _LITTER
        if is_export and not os.path.lexists(archive / path.name):
            write_if_changed(archive / path.name, path.read_bytes())
    if os.path.lexists(folder / _SCRIPTS):
        archive.mkdir(exist_ok=True)
        free = next(archive / n for n in numbered("scripts") if not os.path.lexists(archive / n))
        (folder / _SCRIPTS).rename(free)


def _pages(folder: Path) -> list[str]:
    names = _files(folder, "wiki")
    return [n for n in names if n.lower().endswith(".md") and not (folder / n).is_symlink()]


def _files(folder: Path, top: str) -> Iterator[str]:
    if (folder / top).is_symlink():
        return
    for place, folders, files in os.walk(folder / top):
        folders[:] = sorted(set(folders) - _LITTER)
        for name in sorted(set(files) - _LITTER):
            if not name.endswith(DRAFT_SUFFIX):
                yield Path(place, name).relative_to(folder).as_posix()
