"""The text of a snapshot: where the work stands, for an agent whose context was compacted."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from trimmrog.hosts.visit import Visit
from trimmrog.repo import git
from trimmrog.shards.brief_store import fitted, wiki_page
from trimmrog.text import counted, printable

RECENT_COMMITS = 5
MAX_FILES = 25
MAP_ROWS = 10
MAX_LINE_CHARS = 200
MAX_SECTION_CHARS = 2000
"""Keeps a snapshot and a report of breakages together under Claude Code's 10,000 characters."""


def uncommitted(root: str) -> dict[str, str]:
    """The files in hand of someone whose reads and edits no hook has seen."""
    records = git.records(Path(root), "status", "--porcelain", "-z", "--no-renames", "-uall")
    return {os.path.join(root, record[3:]): "edited" for record in reversed(records)}


def compose(visit: Visit, in_hand: Mapping[str, str]) -> str:
    root = Path(visit.home.root)
    lines = [
        f"# trimmrog snapshot of {root.name}, {time.strftime('%Y-%m-%d %H:%M')}",
        f"Branch: {git.current_branch(root) or '(detached HEAD)'}",
    ]
    commits = _commits(root)
    lines += _section("Recent commits", commits, len(commits))
    latest_first = list(in_hand)[::-1]
    paths = sorted(latest_first, key=lambda path: in_hand[path] != "edited")
    files = [_file(visit, path, in_hand[path]) for path in paths[:MAX_FILES]]
    lines += _section("Files in hand", files, len(paths))
    folders = _map(visit.home.store.users())
    lines += _section("Project map", folders[:MAP_ROWS], len(folders))
    lines += ["", "Ask the map: `trimmrog show FILE`, `callers SYMBOL`, `impact FILE`."]
    lines = [_fitted(line) for line in lines]
    if index := wiki_page(visit.home.root, None):
        lines.append(f"Wiki: {printable(index)}")
    return "\n".join(lines)


def _commits(root: Path) -> list[str]:
    if git.commit_id(root) is None:
        return []
    options = ("-z", "--no-show-signature", f"-{RECENT_COMMITS}", "--format=%h %s")
    return git.records(root, "log", *options)


def _file(visit: Visit, path: str, how: str) -> str:
    line = f"{visit.shown(path)}: {how if os.path.lexists(path) else 'gone'}"
    tree = visit.trees.mapped(path)
    if tree and (brief := tree.store.brief(tree.relative(path))):
        line += f", risk {brief.risk} (reached by {counted(brief.reach, 'file')})"
    return line


def _map(users: Mapping[str, int]) -> list[str]:
    """Folders, the most depended on first. One that outweighs all the others is opened."""

    def weight(paths: list[str]) -> int:
        return sum(1 + users[path] for path in paths)

    groups = _split("", list(users))
    half = weight(list(users)) / 2
    opened = {""}
    while heavy := [f for f in groups if f not in opened and weight(groups[f]) > half]:
        opened.add(heavy[0])
        groups.update(_split(heavy[0], groups.pop(heavy[0])))
    rows = []
    for folder, paths in sorted(groups.items(), key=lambda item: (-weight(item[1]), item[0])):
        hub = min(paths, key=lambda path: (-users[path], path))
        central = f"; most depended on: {hub.removeprefix(folder)}" if users[hub] else ""
        rows.append(f"{folder or './'} ({counted(len(paths), 'file')}{central})")
    return rows


def _split(folder: str, paths: list[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[path[: path.find("/", len(folder)) + 1] or folder].append(path)
    return groups


def _section(title: str, entries: Sequence[str], total: int) -> list[str]:
    lines = []
    room = MAX_SECTION_CHARS
    for entry in entries:
        line = _fitted(f"- {entry}")
        room -= len(line) + 1
        if room < 0:
            break
        lines.append(line)
    if len(lines) < total:
        lines.append(f"- … and {total - len(lines):,} more")
    return ["", f"## {title}", *(lines or ["(none)"])]


def _fitted(line: str) -> str:
    return fitted(line, MAX_LINE_CHARS)
