"""Where a lesson may write."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read.store import FOLDER


def temp_folders() -> list[Path]:
    return [Path(os.path.realpath(folder)) for folder in (tempfile.gettempdir(), "/tmp")]


def resolve(root: str, given: str) -> Path:
    """The real path of a target. Raises TrimmrogError if no lesson may write there."""
    if not given.strip() or not given.isprintable():
        raise TrimmrogError(f"The target {given!r} is blank or has control characters. Rename it.")
    spelled = Path(root, os.path.expanduser(given))
    path = Path(os.path.realpath(spelled))
    if ".git" in map(str.lower, (*Path(given).parts, *path.parts)) or any(
        map(_is_git_folder, path.parents)
    ):
        raise TrimmrogError(f"The target {given} is in git's own folder. Choose another path.")
    if f"/{FOLDER}/" in f"{path}/".lower():
        raise TrimmrogError(f"The target {given} is in a store of lessons. Choose another path.")
    if not path.is_relative_to(root):
        _check_temporary(root, given, spelled, path)
    if given.endswith("/") or (os.path.lexists(path) and not path.is_file()):
        raise TrimmrogError(f"The target {given} is not a plain file. Name a file.")
    return path


def _is_git_folder(folder: Path) -> bool:
    """A bare repository, or one made with --separate-git-dir, has any name."""
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))


def _check_temporary(root: str, given: str, spelled: Path, path: Path) -> None:
    temp = next((folder for folder in temp_folders() if folder in path.parents), None)
    # A path that seems to be the project's must be so, even if the project is in the temp folder.
    if temp is None or spelled.is_relative_to(root):
        leads = "" if spelled == path else f" (it leads to {path})"
        raise TrimmrogError(
            f"The target {given} is outside the project{leads}. Give a path inside it, or an "
            "absolute one in the temp folder; `trimmrog lessons apply ID --to PATH` moves a target."
        )
    for part in (path, *path.parents[: path.parents.index(temp)]):
        if os.path.lexists(part) and part.lstat().st_uid != os.geteuid():
            raise TrimmrogError(f"{part} belongs to another user. Choose another target.")


def portable(root: str, given: str) -> str:
    """A target as it is stored: from the project's top if it is in the project."""
    path = resolve(root, given)
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
