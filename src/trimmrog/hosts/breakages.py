"""Telling a conversation which lines its own edits have left broken."""

from __future__ import annotations

import os
import time

from trimmrog.hosts.conversations import Memory
from trimmrog.hosts.places import Tree, content_of
from trimmrog.hosts.visit import Visit
from trimmrog.shards.brief_store import Breakage
from trimmrog.text import counted, printable

CATCH_UP_WAIT_SECONDS = 0.025
CATCH_UP_POLL_SECONDS = 0.005
MAX_REPORT_CHARS = 3000
SITES_PER_REASON = 8
MAX_COMPARED_FILES = 20
"""Files that a hook reads, to see that the map has caught up with them."""
FORMATTER_SECONDS = 3
"""A formatter may rewrite a file so soon after an edit that the map never sees the edit's bytes."""
HEADING = "trimmrog: your edit has left code broken. Check these sites"
STILL_HEADING = "trimmrog: your edits leave code broken. Mend these sites, or say why they stay"
REPEATED = "again "
"""Goes before the name of a breakage that has held the agent back."""


def note_edits(visit: Visit) -> str:
    """Remember the bytes that each edit left, and the time within which it was made."""
    now = time.time()
    edits = [(path, content_of(path)) for path in visit.event.edits if visit.trees.mapped(path)]
    with visit.conversation as memory:
        memory.changes += [(path, content, memory.heard_at, now) for path, content in edits]
        memory.heard_at = now
    deadline = time.monotonic() + CATCH_UP_WAIT_SECONDS
    for path, content in edits:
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
    """Tell what is new. At the end of a turn, tell all that is surely broken, but only once."""
    if visit.event.channel == "none":
        return ""
    is_last = visit.event.kind == "stop"
    with visit.conversation as memory:
        paths = {change[0] for change in memory.changes}
        trees = {tree.root: tree for path in paths if (tree := visit.trees.mapped(path))}
        for _, tree in sorted(trees.items()):
            standing = [] if tree.is_borrowing else tree.store.breakages()
            standing = [each for each in standing if each.is_sure or not is_last]
            told, mark = set(memory.told), REPEATED * is_last
            due = _own(visit, memory, tree, [b for b in standing if mark + b.name not in told])
            if not due or not _is_current(memory, tree, due):
                continue
            shown = _own(visit, memory, tree, standing) if is_last else due
            heading = (STILL_HEADING if is_last else HEADING) + visit.whereabouts(tree)
            if text := visit.event.space.take_or_cut(_report(heading, shown)):
                memory.told += sorted({m + each.name for each in due for m in ("", mark)} - told)
            return text
    return ""


def _own(visit: Visit, memory: Memory, tree: Tree, breakages: list[Breakage]) -> list[Breakage]:
    """Those of edits whose bytes this conversation left, or that nobody's did while it edited."""
    others: list[Memory] | None = None
    own = set()
    for path, content, at in {blamed for each in breakages for blamed in each.blame}:
        file = os.path.join(tree.root, path)
        if _left(memory, file, content):
            own.add((path, content, at))
        elif any(
            edited == file and began - FORMATTER_SECONDS < at < ended + FORMATTER_SECONDS
            for edited, _, began, ended in memory.changes
        ):
            others = visit.conversation.others() if others is None else others
            if not any(_left(other, file, content) for other in others):
                own.add((path, content, at))
    return [each for each in breakages if not own.isdisjoint(each.blame)]


def _left(memory: Memory, file: str, content: str) -> bool:
    """Did an edit leave the file with these bytes, or delete it along with its folder?"""
    return any(
        left == content and (path == file or (not content and file.startswith(f"{path}/")))
        for path, left, *_ in memory.changes
    )


def _is_current(memory: Memory, tree: Tree, breakages: list[Breakage]) -> bool:
    """A later edit, which the map has not seen yet, may have mended them."""
    paths = [tree.relative(change[0]) for change in memory.changes[: -MAX_COMPARED_FILES // 2 : -1]]
    paths += [path for each in breakages for path in (each.blame[0][0], each.file)]
    return all(
        brief.content == content_of(os.path.join(tree.root, path))
        for path in list(dict.fromkeys(paths))[:MAX_COMPARED_FILES]
        if (brief := tree.store.brief(path))
    )


def _report(heading: str, breakages: list[Breakage]) -> str:
    sites: dict[str, list[str]] = {}
    for each in sorted(breakages, key=lambda b: not b.is_sure):
        places = [f"  ← {printable(each.file)}:{line}" for line in each.lines]
        sites.setdefault(each.text, []).extend(places)
    lines, left_out, room = [f"{heading}:"], 0, MAX_REPORT_CHARS
    for text, places in sites.items():
        part = "\n".join([text, *places[:SITES_PER_REASON]])
        room -= len(part) + 1
        fits = room >= 0 or len(lines) == 1
        lines += [part] * fits
        left_out += len(places[SITES_PER_REASON * fits :])
    if left_out:
        lines.append(f"… and {counted(left_out, 'more site')}: trimmrog verify")
    return "\n".join(lines)
