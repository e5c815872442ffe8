"""Telling a conversation which call sites its own edits may have broken."""

from __future__ import annotations

import os
import time

from trimmrog.hosts.conversations import Memory
from trimmrog.hosts.places import Tree, content_of
from trimmrog.hosts.visit import Visit
from trimmrog.shards.brief_store import Notice
from trimmrog.text import counted

CATCH_UP_WAIT_SECONDS = 0.025
CATCH_UP_POLL_SECONDS = 0.005
MAX_REPORT_CHARS = 3000
FORMATTER_SECONDS = 2
"""A formatter may rewrite a file so soon after an edit that the map never sees the edit's bytes."""


def note_edits(visit: Visit) -> str:
    """Remember the bytes that each edit left. A breakage names the bytes that caused it."""
    edits = [(p, content_of(p), time.time()) for p in visit.event.edits if visit.trees.mapped(p)]
    if edits:
        with visit.conversation as memory:
            versions = {edit[:2] for edit in edits}
            memory.edits = [e for e in memory.edits if (e[0], e[1]) not in versions] + edits
        deadline = time.monotonic() + CATCH_UP_WAIT_SECONDS
        for path, content, _ in edits:
            while time.monotonic() < deadline and _is_worth_a_wait(visit, path, content):
                time.sleep(CATCH_UP_POLL_SECONDS)
    return ""


def _is_worth_a_wait(visit: Visit, path: str, content: str) -> bool:
    tree = visit.trees.mapped(path)
    if not tree or not tree.has_daemon or visit.event.channel == "none":
        return False
    brief = tree.store.brief(tree.relative(path))
    return bool(brief and brief.called and brief.content != content)


def tell(visit: Visit) -> str:
    if visit.event.channel == "none":
        return ""
    with visit.conversation as memory:
        paths = {edit[0] for edit in memory.edits}
        trees = {tree.root: tree for path in paths if (tree := visit.trees.mapped(path))}
        for _, tree in sorted(trees.items()):
            if tree.is_borrowing:
                continue
            told = set(memory.told)
            notices = [n for n in tree.store.notices() if n.name not in told]
            if notices := [n for n in notices if _is_own(visit, memory, tree, n)]:
                if text := visit.event.space.take_or_cut(_report(notices, visit.whereabouts(tree))):
                    memory.told += [notice.name for notice in notices]
                return text
    return ""


def _is_own(visit: Visit, memory: Memory, tree: Tree, notice: Notice) -> bool:
    file = os.path.join(tree.root, notice.path)
    if _left(memory, file, notice.content):
        return True
    just_edited = any(
        path == file and 0 < notice.at - at < FORMATTER_SECONDS for path, _, at in memory.edits
    )
    return just_edited and not any(
        _left(other, file, notice.content) for other in visit.conversation.others()
    )


def _left(memory: Memory, file: str, content: str) -> bool:
    """Did an edit leave the file with these bytes, or delete it along with its folder?"""
    return any(
        left == content and (path == file or (not content and file.startswith(f"{path}/")))
        for path, left, _ in memory.edits
    )


def _report(notices: list[Notice], whereabouts: str) -> str:
    lines = [f"trimmrog: your edit changed what other files call. Check these sites{whereabouts}:"]
    room = MAX_REPORT_CHARS
    for number, notice in enumerate(notices):
        room -= len(notice.text) + 1
        if room < 0 and number:
            lines.append(f"… and {counted(len(notices) - number, 'more symbol')} with callers")
            break
        lines.append(notice.text)
    return "\n".join(lines)
