"""Finding the repository that a command is about."""

from __future__ import annotations

import os
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.repo import git


def find_root(path: Path) -> Path:
    """Return the real path of the working tree that holds a file or folder."""
    try:
        path = Path(os.path.realpath(path))
    except FileNotFoundError as error:
        raise TrimmrogError("The current folder was deleted. Go to one that exists.") from error
    if not path.exists():
        raise TrimmrogError(f"{path} does not exist. Name a folder of a git repository.")
    folder = path if path.is_dir() else path.parent
    _refuse_home(folder, folder)
    try:
        root = Path(git.text(folder, "rev-parse", "--show-toplevel"))
    except git.GitError as error:
        if "not a git repository" in str(error):
            raise TrimmrogError(
                f"{folder} is not in a git repository."
                " Go to your project's folder, or run `git init` here first."
            ) from error
        if "must be run in a work tree" in str(error):
            raise TrimmrogError(
                f"{folder} is a bare repository or a .git folder, with no files to map."
                " Go to a checkout."
            ) from error
        raise
    _refuse_home(root, folder)
    return root


def _refuse_home(root: Path, start: Path) -> None:
    if root != Path(os.path.realpath(Path.home())):
        return
    if root == start:
        cause = f"{root} is your home folder"
    else:
        cause = f"The git repository around {start} is your home folder"
    raise TrimmrogError(f"{cause}, which trimmrog does not map. Go to a project's own repository.")


def git_path(root: Path, name: str) -> Path:
    """Return where git keeps one of its own files, such as `info/exclude`."""
    return root / git.text(root, "rev-parse", "--git-path", name)


def main_root(root: Path) -> Path:
    """Return one path that stands for all worktrees of a repository: as a rule, the first."""
    if (root / ".git").is_dir():
        return root
    own, common = (
        (root / git.text(root, "rev-parse", option)).resolve()
        for option in ("--git-dir", "--git-common-dir")
    )
    if own == common:
        return root
    return common.parent if common.name == ".git" else common
