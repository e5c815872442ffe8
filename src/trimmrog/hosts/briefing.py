"""Telling a conversation about the map: how to use it, and the brief of each file it reads."""

from __future__ import annotations

from trimmrog.hosts.event import GAP
from trimmrog.hosts.places import content_of
from trimmrog.hosts.visit import Visit
from trimmrog.shards.brief_store import wiki_page
from trimmrog.text import printable

MAX_BRIEFS_PER_EVENT = 3
BORROWED = "from the main checkout's map; this worktree's own is being made"
STALE = "stale: the file has changed since this was worked out; a refresh is under way"
BEHIND = "stale: git has changed this worktree since; a refresh is under way"


def instruct(visit: Visit) -> str:
    """Give the instructions for the map, where no file of the host does."""
    event = visit.event
    if event.channel != "context" or not event.host:
        return ""
    with visit.conversation as memory:
        if memory.is_instructed:
            return ""
        from trimmrog.hosts.instruction_files import LINES, has_block, host_sees_block

        # Whoever took the block out of AGENTS.md does not want it back by another way.
        is_wanted = any(map(has_block, filter(None, (visit.home.root, visit.home.main))))
        is_missed = is_wanted and not host_sees_block(event.host, visit.home.root)
        text = "\n".join(LINES) if is_missed else ""
        memory.is_instructed = event.space.take(text)
        return text if memory.is_instructed else ""


def attach(visit: Visit) -> str:
    """Attach a file's brief to a read, once for each version of the file."""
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
            if not visit.event.space.take(text := "\n".join(lines)):
                break
            memory.briefed.pop(path, None)
            memory.briefed[path] = version
            texts.append(text)
            if len(texts) == MAX_BRIEFS_PER_EVENT:
                break
    return GAP.join(texts)


def forget(visit: Visit) -> str:
    """The context no longer holds the instructions and briefs, so they may be given again."""
    with visit.conversation as memory:
        memory.briefed.clear()
        memory.is_instructed = False
    return ""
