"""What the original Go program of this name left behind. It is listed, and never deleted."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from trimmrog.cli.checks.common import Finding, Subject, note
from trimmrog.graph.languages import has_usual_suffix
from trimmrog.knowledge.folder.adoption import OLD_ROOT
from trimmrog.knowledge.folder.manifest import FILE_NAME
from trimmrog.repo import STATE_FOLDER
from trimmrog.repo.discover import main_root
from trimmrog.shards.layouts import KINDS, shard_path
from trimmrog.system.files import read_or_empty
from trimmrog.text import counted

OLD_SETTINGS = ".claude/settings.json"
MAX_READ_BYTES = 1_000_000
_HOOK = re.compile(r'"command"\s*:\s*"(?:[^"\\]|\\.)*?trimmrog\S* (?:hook|snapshot|restore)\b')
# The original's markers are not documented, so any comment that could open a block counts.
_OUR_MARKER = re.compile(r"trimmrog: (?:begin|end)\b")
_MARKER = re.compile(
    r"^\s*(?:#|<!--)(?=.*\b(?:trimmrog|gitnexus)\b).*(?:\b(?:begin|start|managed)\b|>>>).*",
    re.IGNORECASE | re.MULTILINE,
)


def check(subject: Subject) -> Iterator[Finding]:
    root = subject.root
    if os.path.lexists(root / ".gitnexus"):
        yield note(".gitnexus/ is not used by trimmrog.", "Delete it, unless you use GitNexus.")
    if subject.state.is_dir() and not os.path.lexists(subject.state / ".ignore"):
        yield note(f"{STATE_FOLDER}/ was not made by this trimmrog.", "Delete it before `init`.")
    if shards := list(_old_shards(subject)):
        message = f"{counted(len(shards), 'file')} named like the original's shards"
        yield note(message, "They are not kept up to date. Look at them, then delete them.", shards)
    if _HOOK.search(_text(root / OLD_SETTINGS)):
        fix = "They still work. Remove them once `trimmrog init` has added its own."
        yield note(f"{OLD_SETTINGS} has hooks that call trimmrog.", fix)
    names = (".gitignore", "AGENTS.md", "CLAUDE.md")
    if blocks := [name for name in names if _has_old_block(_text(root / name))]:
        fix = "Remove it by hand. Keep the block between `trimmrog: begin` and `trimmrog: end`."
        yield note("There seems to be a block of the original's in", fix, blocks)
    for base in dict.fromkeys([Path.home() / OLD_ROOT, subject.settings.knowledge_root]):
        folder = base / main_root(root).name
        if os.path.isdir(folder / "wiki") and not os.path.lexists(folder / FILE_NAME):
            message = f"{folder} has no {FILE_NAME}, like the original's knowledge folders."
            fix = "`trimmrog init` adopts it, unless the repository has a knowledge folder by now."
            yield note(message, fix)


def _old_shards(subject: Subject) -> Iterator[str]:
    for source in filter(has_usual_suffix, subject.paths):
        places = (shard_path("classic", source, kind) for kind in KINDS)
        there = [p for p in places if os.path.isfile(subject.root / p) and not subject.is_shard(p)]
        if len(there) > 1:  # A lone `api.calls.ts` is more likely the user's.
            yield from there


def _has_old_block(text: str) -> bool:
    return any(not _OUR_MARKER.search(line) for line in _MARKER.findall(text))


def _text(path: Path) -> str:
    return read_or_empty(path, MAX_READ_BYTES).decode("utf-8-sig", errors="replace")
