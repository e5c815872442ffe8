"""Where a project records why: in its commit messages, and in its documents and release notes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.repo import git, history
from trimmrog.system.redact import redact
from trimmrog.text import clipped

MAX_COMMITS_READ = 60
MAX_COMMIT_FILES = 10
MAX_MESSAGE_CHARS = 600
MAX_LINE_CHARS = 300

_CHORE = re.compile(
    r"(?i)\b(?:bump|chore|deps|lint\w*|ruff|mypy|format\w*|typos?|upgrade|pre-commit|merge"
    r"|release notes)\b"
)
_TRAILER = re.compile(r"\w+(?:-\w+)+: ")
_DOCUMENTS = ("*.md", "*.rst", "*.adoc", "*releasenotes/*")


def messages(
    root: Path,
    revisions: str,
    paths: Sequence[str] = (),
    words: Sequence[str] = (),
    count: int = MAX_COMMITS_READ,
) -> list[str]:
    """Of the latest commits to these paths that hold all these words, those with a body first.

    Chores are left out, and so is a sweep that merely touched the paths.
    """
    options = ["-z", "--no-merges", "--no-show-signature", f"-{count}", "--format=%H %s%n%b"]
    options += ["-i", "-F", "--all-match", *(f"--grep={word}" for word in words)]
    literal = [f":(top,literal){path}" for path in paths]
    try:
        said = git.run(root, "log", *options, revisions, "--", *literal)
        commits = [each.partition(" ") for each in said.decode(errors="replace").split("\0")[:-1]]
        changed = history.changed_by(root, [commit for commit, _, _ in commits]) if paths else {}
    except TrimmrogError:  # A partial clone may lack what is needed.
        return []
    found = []
    for commit, _, message in commits:
        subject, *body = f"{commit[:7]} {message}".splitlines()
        prose = [line for line in body if line.strip() and not _TRAILER.match(line)]
        text = " ".join(" ".join([f"{subject}:" if prose else subject, *prose]).split())
        if not _CHORE.search(subject) and len(changed.get(commit, ())) <= MAX_COMMIT_FILES:
            found.append((not prose, clipped(redact(text), MAX_MESSAGE_CHARS)))
    return [text for _, text in sorted(found, key=lambda pair: pair[0])]


def documented(root: Path, commit: str, words: Sequence[str], *, needs_all: bool) -> list[str]:
    """The lines of documents that hold these words, each after its place."""
    joint = ["--and"] * needs_all
    patterns = [part for word in words for part in (*joint, f"-e{word}")][len(joint) :]
    try:
        args = ("grep", "--no-color", "-niwFI", *patterns, commit, "--", *_DOCUMENTS)
        rows = git.run(root, *args).decode(errors="replace").splitlines() if words else []
    except TrimmrogError:  # As when nothing is found.
        return []
    return [clipped(row.removeprefix(f"{commit}:"), MAX_LINE_CHARS) for row in rows]
