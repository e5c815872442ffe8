"""The knowledge folder's own git repository."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from trimmrog.repo import git

AUTHOR = "pi-reflect"
_ADDRESS = "pi-reflect@trimmrog.invalid"
_BUSY_MARK = ".git/trimmrog-committing"
# Set on the command line's level, so they also beat what a person sets in the folder itself.
_CONFIG = {
    "commit.gpgSign": "false",
    "core.attributesFile": os.devnull,
    "core.autocrlf": "false",
    "core.excludesFile": os.devnull,
    "core.hooksPath": os.devnull,
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
}


def _git(folder: Path, *args: str, stdin: bytes = b"") -> bytes:
    config = {**_CONFIG, "safe.directory": os.fspath(folder)}
    env = {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_CONFIG_COUNT": str(len(config)),
        # Without its .git, the folder must not fall back on a repository around it.
        "GIT_CEILING_DIRECTORIES": os.fspath(folder.parent),
    }
    for number, (key, value) in enumerate(config.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": AUTHOR, f"GIT_{role}_EMAIL": _ADDRESS, f"GIT_{role}_DATE": ""}
    return git.run(folder, *args, stdin=stdin, env=env)


def create(folder: Path) -> None:
    _git(folder, "init", "--quiet", "--template=", "--initial-branch=main")


def committed(folder: Path, name: str) -> bytes | None:
    """Return a file as the last commit holds it."""
    try:
        return _git(folder, "cat-file", "blob", f"HEAD:{name}")
    except git.GitError:
        return None


def commit(folder: Path, names: Iterable[str], subject: str) -> str | None:
    """Commit these files as they are on disk, and leave all others as they are, staged or not.

    Returns the new commit, or None if the files equal the last one. Hold the folder's lock.
    """
    mark = folder / _BUSY_MARK
    if mark.exists():
        # A commit of ours was killed, so git's locks are not those of a person at work.
        for lock in (*folder.glob(".git/*.lock"), *folder.glob(".git/refs/heads/**/*.lock")):
            lock.unlink(missing_ok=True)
    mark.touch()
    try:
        ours = {os.fsencode(name) for name in names}
        _git(folder, "update-index", "--add", "--remove", "-z", "--stdin", stdin=_listed(ours))
        staged = _git(folder, "diff", "--cached", "--name-only", "--no-renames", "-z")
        changed = [b":(literal)" + name for name in ours.intersection(staged.split(b"\0"))]
        if not changed:
            return None
        only = ("--only", "--pathspec-from-file=-", "--pathspec-file-nul")
        message = f"{AUTHOR}: {subject}"
        _git(folder, "commit", "--quiet", "-m", message, *only, stdin=_listed(changed))
        return _git(folder, "rev-parse", "HEAD").decode().strip()
    finally:
        mark.unlink()


def _listed(names: Iterable[bytes]) -> bytes:
    return b"".join(name + b"\0" for name in sorted(names))
