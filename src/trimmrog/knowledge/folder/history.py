"""The knowledge folder's own git repository."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.repo import git

AUTHOR = "pi-reflect"
_ADDRESS = "pi-reflect@trimmrog.invalid"
_BUSY_MARK = ".git/trimmrog-committing"
_OWN_INDEX = ".git/trimmrog-index"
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


def _git(folder: Path, *args: str, stdin: bytes = b"", index: Path | None = None) -> bytes:
    config = {**_CONFIG, "safe.directory": os.fspath(folder)}
    env = {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_CONFIG_COUNT": str(len(config)),
        # Without its .git, the folder must not fall back on a repository around it.
        "GIT_CEILING_DIRECTORIES": os.fspath(folder.parent),
    }
    if index:
        env["GIT_INDEX_FILE"] = os.fspath(index)
    for number, (key, value) in enumerate(config.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": AUTHOR, f"GIT_{role}_EMAIL": _ADDRESS, f"GIT_{role}_DATE": ""}
    return git.run(folder, *args, stdin=stdin, env=env)


def create(folder: Path) -> None:
    _git(folder, "init", "--quiet", "--template=", "--initial-branch=main")


def require_at_rest(folder: Path) -> None:
    """Raise while a person is at work with git, where a commit would be lost or get in the way."""
    if command := git.under_way(folder / ".git"):
        cause, fix = f"A git {command} is under way in {folder}", "Finish or abort it"
    elif _git(folder, "ls-files", "--unmerged"):
        cause, fix = f"{folder} has unresolved conflicts", "Resolve them"
    elif not _git(folder, "branch", "--show-current").strip():
        cause, fix = f"{folder} is on no branch", "Go back to one with `git switch`"
    else:
        return
    raise TrimmrogError(f"{cause}, so the librarian leaves it alone. {fix}, then try again.")


def committed(folder: Path, name: str) -> bytes | None:
    """Return a file as the last commit holds it."""
    try:
        return _git(folder, "cat-file", "blob", f"HEAD:{name}")
    except git.GitError:
        return None


def ever_committed(folder: Path, names: Iterable[str]) -> set[str]:
    """Return those of `names` that any commit has held, deleted since or not."""
    paths = (f":(literal){name}" for name in names)
    options = ("--all", "--full-history", "--no-renames", "--format=", "--name-only", "-z")
    return {os.fsdecode(n) for n in _git(folder, "log", *options, "--", *paths).split(b"\0") if n}


def staged(folder: Path) -> dict[str, bytes]:
    """The versions that are staged and not committed. They may exist nowhere else."""
    return {
        os.fsdecode(name): _git(folder, "cat-file", "blob", blob.decode())
        for name, (mode, blob) in _staged_entries(folder).items()
        if mode.startswith((b"10", b"12"))  # A file or symlink: neither deleted nor a repository.
    }


def _staged_entries(folder: Path) -> dict[bytes, tuple[bytes, bytes]]:
    raw = _git(folder, "diff", "--cached", "--raw", "--no-abbrev", "--no-renames", "-z")
    fields = raw.split(b"\0")
    pairs = zip(map(bytes.split, fields[::2]), fields[1::2], strict=False)
    return {name: (header[1], header[3]) for header, name in pairs}


def is_untouched(folder: Path, name: str, data: bytes) -> bool:
    """Say whether `data` is what the last commit holds, with no other version staged."""
    return os.fsencode(name) not in _staged_entries(folder) and committed(folder, name) == data


def uncommitted(folder: Path) -> set[str]:
    """The files that differ from the last commit, be they staged, untracked or ignored."""
    args = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
    return {os.fsdecode(record[3:]) for record in _git(folder, *args).split(b"\0")[:-1]}


def is_last_author(folder: Path, name: str) -> bool:
    """Say whether a librarian, and no person, last committed a file."""
    author = _git(folder, "log", "-1", "--format=%ae", "--", f":(literal){name}")
    return author.decode(errors="replace").strip() == _ADDRESS


def last_subject(folder: Path, name: str) -> str:
    """That of the last commit to a file."""
    subject = _git(folder, "log", "-1", "--format=%s", "--", f":(literal){name}")
    return subject.decode(errors="replace").strip()


def commit(
    folder: Path, names: Iterable[str], subject: str, exact: Mapping[str, bytes], body: str = ""
) -> str | None:
    """Commit `names` as they are on disk, and `exact` with these bytes whatever is on disk by now.

    All other files stay as they are, staged or not. Returns the new commit, or None if the files
    equal the last one. Hold the folder's lock.
    """
    require_at_rest(folder)
    mark = folder / _BUSY_MARK
    if mark.exists():
        # A commit of ours was killed, so git's locks are not those of a person at work.
        for lock in (*folder.glob(".git/*.lock"), *folder.glob(".git/refs/heads/**/*.lock")):
            lock.unlink(missing_ok=True)
    mark.touch()
    try:
        ours = {os.fsencode(name) for name in names}
        _git(folder, "update-index", "--add", "--remove", "-z", "--stdin", stdin=_listed(ours))
        for name, data in exact.items():
            blob = _git(folder, "hash-object", "-w", "--stdin", stdin=data).decode().strip()
            mode = _git(folder, "ls-files", "-s", "--", f":(literal){name}")[:6].decode()
            _git(folder, "update-index", "--add", "--cacheinfo", mode or "100644", blob, name)
            ours.add(os.fsencode(name))
        changed = _staged_entries(folder)
        entries = [b"%b %b\t%b" % (*changed[name], name) for name in ours & changed.keys()]
        return (
            _commit_entries(folder, entries, f"{AUTHOR}: {subject}\n\n{body}") if entries else None
        )
    finally:
        mark.unlink()


def _commit_entries(folder: Path, entries: list[bytes], message: str) -> str:
    """Use an index of our own, so that nothing a person staged or saves meanwhile comes along."""
    index = folder / _OWN_INDEX
    try:
        head = _git(folder, "rev-list", "-1", "--ignore-missing", "HEAD", "--").decode().strip()
        _git(folder, "read-tree", head or "--empty", index=index)
        _git(folder, "update-index", "-z", "--index-info", stdin=_listed(entries), index=index)
        _git(folder, "commit", "--quiet", "--file=-", stdin=message.encode(), index=index)
    finally:
        index.unlink(missing_ok=True)
    return _git(folder, "rev-parse", "HEAD").decode().strip()


def _listed(names: Iterable[bytes]) -> bytes:
    return b"".join(name + b"\0" for name in sorted(names))
