"""Attaching a file's brief to a read, once for each version of the file."""

from __future__ import annotations

from trimmrog.hosts.places import content_of
from trimmrog.hosts.room import GAP
from trimmrog.hosts.visit import Visit
from trimmrog.shards.brief_store import wiki_page
from trimmrog.text import printable

MAX_BRIEFS_PER_EVENT = 3
BORROWED = "from the main checkout's map; this worktree's own is being made"
STALE = "stale: the file has changed since this was worked out; a refresh is under way"
BEHIND = "stale: git has changed this worktree since; a refresh is under way"


def attach(visit: Visit) -> str:
    if visit.event.channel == "none" or not visit.event.reads:
        return ""
    texts: list[str] = []
    with visit.conversation as memory:
        for path in visit.event.reads:
            tree = visit.trees.mapped(path)
            if not tree or not (brief := tree.store.brief(tree.relative(path))):
                continue
            content = content_of(path)
            current = f"{content} {brief.content}"
            version = f"{current} behind" if tree.is_behind else current
            if not content or memory.briefed.get(path) in (current, version):
                continue
            name = tree.relative(path)
            lines = [f"trimmrog brief of {printable(name)}{visit.whereabouts(tree)}"]
            if tree.is_borrowing:
                lines.append(BORROWED)
            elif tree.is_behind:
                lines.append(BEHIND)
            if content != brief.content:
                lines.append(STALE)
                tree.notify([path])
            lines.append(brief.text)
            if page := wiki_page(tree.root, name):
                lines.append(f"wiki: {printable(page)}")
            if not visit.event.room.take(text := "\n".join(lines)):
                break
            memory.briefed.pop(path, None)
            memory.briefed[path] = version
            texts.append(text)
            if len(texts) == MAX_BRIEFS_PER_EVENT:
                break
    return GAP.join(texts)


def forget(visit: Visit) -> str:
    """The context no longer holds the briefs, so they may be given again."""
    with visit.conversation as memory:
        memory.briefed.clear()
    return ""
