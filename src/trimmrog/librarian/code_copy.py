"""What the agent reads of the code: a commit's files, and a bounded diff."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from trimmrog.graph.index.graph import Graph
from trimmrog.knowledge.components.survey import survey
from trimmrog.repo import git
from trimmrog.repo.sources import Commit

MAX_FILE_BYTES = 2 * 1024 * 1024
MAX_DIFF_CHARS = 60_000
MAX_FILE_DIFF_CHARS = 15_000
MAX_DIFF_FILES = 80
INERT_SUFFIX = ".inert"

# An agent's program loads these as instructions, hooks or settings, or lets them hide files.
_LIVE_NAMES = frozenset(
    {"agents.md", "agents.override.md", "claude.md", "claude.local.md", ".mcp.json"}
    | {".agents", ".claude", ".codex", ".pi", ".git", ".gitignore", ".ignore", ".rgignore"}
)
_LOCK_FILES = (".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".map")


class Diff(NamedTuple):
    text: str
    left_out: list[str]


def export(source: Commit, target: Path) -> None:
    """Write the plain files of a commit. Symlinks are left out."""
    target.mkdir()
    for path in source.paths():
        entry = source.entry(path)
        if entry and not entry.symlink and _stays_inside(path):
            if entry.size > MAX_FILE_BYTES:
                data = f"Left out: this file has over {MAX_FILE_BYTES:,} bytes.\n".encode()
            elif source.has_bytes(path):
                data = source.read(path)
            else:
                data = b"Left out: this partial clone has not downloaded this file.\n"
            _put(target, path, data)


def _stays_inside(path: str) -> bool:
    """A forged tree can hold any name."""
    return not {"", ".", ".."} & set(path.split("/"))


def _put(target: Path, path: str, data: bytes) -> None:
    parts = [part + INERT_SUFFIX * (part.lower() in _LIVE_NAMES) for part in path.split("/")]
    file = target.joinpath(*parts)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444), "wb") as opened:
            opened.write(data)
    except (FileExistsError, NotADirectoryError):
        pass  # Two names differ only in letter case.


def diff(root: Path, since: str, tip: str, graph: Graph) -> Diff:
    """The product's code comes first, so that it is the last to be left out."""
    plain = ("diff", "--no-ext-diff", "--no-textconv", "--no-renames", since, tip)
    roles, unread = survey(graph).roles, graph.skipped()
    changed = git.records(root, *plain, "--name-only", "-z", "--")
    changed.sort(key=lambda path: (roles.get(path) != "code", roles.get(path) == "tests"))
    texts: list[str] = []
    left_out, room = [], MAX_DIFF_CHARS
    for number, path in enumerate(changed):
        if (
            roles.get(path) == "generated"
            or unread.get(path) == "minified"
            or path.endswith(_LOCK_FILES)
        ):
            left_out.append(f"{path} (generated)")
        elif number >= MAX_DIFF_FILES:
            left_out.append(f"{path} (too many files)")
        else:
            args = (
                *plain,
                "--ignore-all-space",
                "--irreversible-delete",
                "--",
                f":(top,literal){path}",
            )
            try:
                text = git.run(root, *args).decode(errors="replace")
            except git.NotDownloaded:
                left_out.append(f"{path} (not downloaded)")
                continue
            if len(text) > min(room, MAX_FILE_DIFF_CHARS):
                left_out.append(f"{path} (too long)")
            else:
                texts.append(text)
                room -= len(text)
    return Diff("".join(texts), left_out)
