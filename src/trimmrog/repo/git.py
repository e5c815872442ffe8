"""The only module that runs git."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from trimmrog.errors import TrimmrogError

MIN_VERSION = (2, 32)
"""The first to honour GIT_CONFIG_GLOBAL, which keeps a user's settings from the knowledge."""

_DROPPED_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        # Git exports these to its hooks, where they would aim our commands at the wrong repository.
        *("ALTERNATE_OBJECT_DIRECTORIES", "COMMON_DIR", "DIR", "GRAFT_FILE", "IMPLICIT_WORK_TREE"),
        *("INDEX_FILE", "NAMESPACE", "OBJECT_DIRECTORY", "PREFIX", "SHALLOW_FILE", "WORK_TREE"),
        # These change what a command matches or prints.
        *("DIFF_OPTS", "EXTERNAL_DIFF", "FLUSH", "GLOB_PATHSPECS", "ICASE_PATHSPECS"),
        *("LITERAL_PATHSPECS", "NOGLOB_PATHSPECS"),
    )
)
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    # A partial clone fetches what it lacks. Older gits know only the second way to forbid that.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}
_SETTINGS = {
    "color.diff": "never",
    "color.grep": "never",
    "color.status": "never",
    "color.ui": "never",
    "core.abbrev": "auto",
    "core.fsmonitor": "",  # It may name a program. Before git 2.36, so would "false".
    "core.quotePath": "false",
    "diff.algorithm": "default",
    "diff.autoRefreshIndex": "true",
    "diff.context": "3",
    "diff.dstPrefix": "b/",
    "diff.ignoreSubmodules": "untracked",
    "diff.interHunkContext": "0",
    "diff.mnemonicPrefix": "false",
    "diff.noPrefix": "false",
    "diff.orderFile": os.devnull,
    "diff.relative": "false",
    "diff.renameLimit": "1000",
    "diff.renames": "true",
    "diff.srcPrefix": "a/",
    "diff.submodule": "short",
    "diff.suppressBlankEmpty": "false",
    "grep.fullName": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.follow": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "status.showUntrackedFiles": "normal",
    "submodule.recurse": "false",
}
"""Every setting that changes what our commands do or print, with the value that we count on."""
_GIT = ("git", *(word for pair in _SETTINGS.items() for word in ("-c", "=".join(pair))))
STATUS_WITH_IGNORED = (
    *("status", "--porcelain", "-z", "-uall", "--ignored=matching", "--no-renames"),
    "--ignore-submodules=all",
)
"""Unlike ls-files, this lists ignored files without entering ignored folders."""
_HALF_DONE = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
}


class GitError(TrimmrogError):
    """Git ended with a failure."""


class NotDownloaded(GitError):
    """A partial clone lacks something that is needed."""

    @classmethod
    def of(cls, what: str, commit: str = "COMMIT") -> NotDownloaded:
        return cls(
            f"This partial clone lacks {what}, and trimmrog downloads nothing."
            f" Have git fetch it, as `git archive {commit} >/dev/null` does, then try again."
        )


@cache
def _require_version() -> None:
    try:
        said = subprocess.run(["git", "version"], capture_output=True).stdout.decode("latin-1")
    except FileNotFoundError as error:
        raise TrimmrogError("git is not on PATH. Install git, then try again.") from error
    found = re.search(r"(\d+)\.(\d+)", said)
    if found and (int(found[1]), int(found[2])) < MIN_VERSION:
        needed = ".".join(map(str, MIN_VERSION))
        raise TrimmrogError(f"trimmrog needs git {needed} or newer, not {found[0]}. Upgrade git.")


def _start(cwd: Path, args: tuple[str, ...], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    _require_version()
    inherited = {k: v for k, v in os.environ.items() if k not in _DROPPED_VARIABLES}
    return subprocess.Popen(
        [*_GIT, "-C", os.fspath(cwd), *args],
        env={**inherited, **_VARIABLES, **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def run(
    cwd: Path,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    accept: tuple[int, ...] = (0,),
) -> bytes:
    """Return git's output. Raises GitError unless its exit status is in `accept`."""
    with _start(cwd, args, env or {}) as process:
        return _finish(process, cwd, args[0], stdin, accept)


def _finish(
    process: subprocess.Popen[bytes], cwd: Path, name: str, stdin: bytes, accept: tuple[int, ...]
) -> bytes:
    output, complaint = process.communicate(stdin)
    if process.returncode not in accept:
        reason = complaint.decode(errors="replace").strip() or f"exit status {process.returncode}"
        if "promisor remote" in reason or "lazy fetching disabled" in reason:
            raise NotDownloaded.of(f"part of a commit that `git {name}` needs")
        raise GitError(f"git {name} failed in {cwd}: {reason}")
    return output


def text(cwd: Path, *args: str) -> str:
    """Return git's output without its last newline."""
    return os.fsdecode(run(cwd, *args)).removesuffix("\n")


def records(cwd: Path, *args: str) -> list[str]:
    """Return the records of a command that was given `-z`."""
    with records_later(cwd, *args) as wait:
        return wait()


@contextmanager
def records_later(cwd: Path, *args: str) -> Iterator[Callable[[], list[str]]]:
    """Start git, and yield a function that waits for its records."""
    with run_later(cwd, *args) as wait:
        yield lambda: os.fsdecode(wait()).split("\0")[:-1]


@contextmanager
def run_later(
    cwd: Path, *args: str, accept: tuple[int, ...] = (0,)
) -> Iterator[Callable[[], bytes]]:
    """Likewise for its output."""
    with _start(cwd, args, {}) as process:
        try:
            yield lambda: _finish(process, cwd, args[0], b"", accept)
        finally:
            process.kill()  # Does nothing once the output was waited for.


def commit_id(cwd: Path, revision: str = "HEAD") -> str | None:
    """Return the full id of the commit that `revision` names, if it names one."""
    args = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return run(cwd, *args, accept=(0, 1, 128)).decode().strip() or None


def current_branch(cwd: Path) -> str | None:
    """Return the checked-out branch, or None when HEAD is detached."""
    name = os.fsdecode(run(cwd, "symbolic-ref", "--quiet", "HEAD", accept=(0, 1))).strip()
    return name.removeprefix("refs/heads/") or None


def under_way(git_folder: Path) -> str | None:
    """Name the command that has stopped half-way in a working tree, and waits for a person."""
    return next((name for sign, name in _HALF_DONE.items() if (git_folder / sign).exists()), None)


def changed_paths(cwd: Path, *command: str) -> list[tuple[str, str, str]]:
    """What a diff command finds: each file's status letter, old path and new path."""
    name, *rest = command
    try:
        found = records(cwd, name, "--name-status", "-z", "--find-renames", *rest)
    except NotDownloaded:  # Files that moved unchanged are known by their ids alone.
        found = records(cwd, name, "--name-status", "-z", "--find-renames=100%", *rest)
    fields = iter(found)
    return [
        (code[0], old := next(fields), next(fields) if code[0] == "R" else old) for code in fields
    ]


def blob_sizes(cwd: Path, commit: str, blobs: Collection[str], *within: str) -> dict[str, int]:
    """The sizes of a commit's blobs, but for those that a partial clone lacks.

    With pathspecs that they all lie `within`, the rest of the commit is not looked through.
    """
    options = ("--objects", "--no-walk", "--quiet", "--missing=print")
    listed = text(cwd, "rev-list", *options, f"{commit}^{{tree}}", "--", *within)
    missing = {line[1:] for line in listed.split()}
    present = [blob for blob in blobs if blob not in missing]
    asked = "".join(f"{blob}\n" for blob in present).encode()
    sizes = run(cwd, "cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=asked)
    return dict(zip(present, map(int, sizes.split()), strict=True))


class BlobReader:
    """Reads many blobs through one git process."""

    def __init__(self, cwd: Path) -> None:
        self._cwd = cwd
        self._process = _start(cwd, ("cat-file", "--batch"), {})

    def read(self, blob: str) -> bytes:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if len(header) != 3:
            self.close()  # In a partial clone, git has given up for good.
            self._process = _start(self._cwd, ("cat-file", "--batch"), {})
            raise GitError(f"git has no object {blob}. Run `git fsck` to check the repository.")
        return replies.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        # Closing the pipe is not enough: a forked worker may hold a copy of it.
        self._process.kill()
        self._process.communicate()
