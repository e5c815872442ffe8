"""Is the knowledge folder there, whole and current?"""

from __future__ import annotations

import os
from collections.abc import Iterator

from trimmrog.cli.checks.finding import Finding, failure, note, ok
from trimmrog.cli.checks.subject import Subject
from trimmrog.knowledge.folder import find, followed, history
from trimmrog.librarian.builtin import JOURNALS
from trimmrog.text import counted

INIT = "Run `trimmrog init`."
REFLECT = "Run `trimmrog reflect`."
REFLECT_NOW = "Run `trimmrog reflect now`."


def check(subject: Subject) -> Iterator[Finding]:
    root, settings = subject.root, subject.settings
    folder = find(root, settings)
    if folder is None:
        yield failure(f"{settings.knowledge_root} has no folder for this repository.", INIT)
        return
    if copies := [path.name for path in folder.copies()]:
        yield note(f"{folder.path} is in use, and not the copies beside it", paths=copies)
    if (folder.path / ".git").exists():
        history.require_at_rest(folder.path)
    manifest = folder.manifest()
    branch, tip = followed(root, settings, manifest.branch)
    if not os.access(folder.path, os.W_OK):
        yield failure(f"{folder.path} is not writable.", "Give yourself write permission there.")
    elif not (folder.path / ".git").exists():
        yield failure(f"{folder.path} has lost its git history.", REFLECT)
    elif gone := [name for name in manifest.generated if not os.path.lexists(folder.path / name)]:
        lacking = counted(len(gone), "generated file")
        yield failure(f"{folder.path} lacks {lacking}", REFLECT_NOW, gone)
    elif damaged := [journal.name for journal in JOURNALS if journal.is_damaged(folder.path)]:
        yield failure(f"{folder.path} has a damaged record of its last cycle", REFLECT, damaged)
    elif folder.mapped() != tip:
        yield note(f"{folder.path} does not describe the tip of {branch or 'HEAD'} yet.", REFLECT)
    else:
        yield ok(f"{folder.path} describes {branch or 'HEAD'} at {tip[:7]}.")
