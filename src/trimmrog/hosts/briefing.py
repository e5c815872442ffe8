"""Telling a conversation about the map: how to use it, and the brief of each file it reads."""

from __future__ import annotations

import os
import sqlite3

from trimmrog.hosts import excerpts, telling
from trimmrog.hosts.conversations import Memory
from trimmrog.hosts.event import GAP
from trimmrog.hosts.places import Tree, content_of
from trimmrog.hosts.visit import Visit
from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import Brief, wiki_page
from trimmrog.text import listed, printable

MAX_BRIEFS_PER_EVENT = 3
STALE = "stale: the file has changed since this was worked out; a refresh is under way"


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
    """Attach to a read the brief of the file, or of the lines that were read."""
    if visit.event.channel == "none" or not visit.event.reads:
        return ""
    texts: list[str] = []
    with visit.conversation as memory:
        for path in visit.event.reads:
            tree = visit.trees.mapped(path)
            brief = tree.store.brief(tree.relative(path)) if tree else None
            if tree and brief and brief.text and (text := _brief(visit, memory, tree, path, brief)):
                texts.append(text)
            if len(texts) == MAX_BRIEFS_PER_EVENT:
                break
    return GAP.join(texts)


def _brief(visit: Visit, memory: Memory, tree: Tree, path: str, brief: Brief) -> str:
    whole = excerpts.all_lines(path)
    spans = sorted(filter(None, visit.event.lines.get(path, [whole])), key=lambda span: span.start)
    if not spans or not (content := content_of(path)):
        return ""
    # In a file that has changed, the map's lines are no longer those that were read.
    if whole in spans or content != brief.content:
        return _of_file(visit, memory, tree, path, brief, content)
    try:
        is_current = tree.store.glance().content(tree.relative(path)) == content
    except (OSError, sqlite3.Error) as error:
        daemon_client.log(tree.root, f"hook: cannot read the index: {error}")
        is_current = False
    if not is_current:
        return _of_file(visit, memory, tree, path, brief, content)
    return _of_lines(visit, memory, tree, tree.relative(path), brief, spans)


def _of_file(
    visit: Visit, memory: Memory, tree: Tree, path: str, brief: Brief, content: str
) -> str:
    """Once for each version of the file."""
    current = f"{content} {brief.content}"
    version = f"{current} behind" if tree.is_behind else current
    if memory.briefed.get(path) in (current, version):
        return ""
    name = tree.relative(path)
    lines = [f"trimmrog brief of {printable(name)}{visit.whereabouts(tree)}"]
    lines += telling.provenance(tree)
    if content != brief.content:
        lines.append(STALE)
        tree.notify([path])
    body = [*brief.text.split("\n"), *_wiki(tree, name)]
    if path not in memory.briefed:  # Part of it may have come with some lines, or for a name.
        told = brief.summary() + _wiki(tree, name) if _summary(tree, name) in memory.briefed else []
        for symbol, line in brief.symbols().items():
            told += [line] if telling.key(tree, f"{name}:{symbol}") in memory.briefed else []
        body = [line for line in body if line not in told]
    if not body or not visit.event.space.take(text := "\n".join(lines + body)):
        return ""
    memory.briefed[_summary(tree, name)] = ""
    memory.briefed.pop(path, None)
    memory.briefed[path] = version
    return text


def _of_lines(
    visit: Visit, memory: Memory, tree: Tree, name: str, brief: Brief, spans: list[range]
) -> str:
    """Once for each symbol. What holds for the whole file comes with the first."""
    notes = telling.notes_on(tree.store.glance()).of_lines(name, spans)
    if os.path.join(tree.root, name) in memory.briefed:
        told = {f"{name}:{symbol}" for symbol in brief.symbols()}
        notes = (note for note in notes if note.subject not in told)
    numbers = listed([f"{span[0]}-{span[-1]}" for span in dict.fromkeys(spans)])
    heading = f"trimmrog brief of {printable(name)}, lines {numbers}"
    subject = _summary(tree, name)
    ending = [] if subject in memory.briefed else [*brief.summary(), *_wiki(tree, name)]
    if text := telling.tell(visit, memory, tree, heading, notes, ending):
        memory.briefed[subject] = ""
    return text


def _summary(tree: Tree, name: str) -> str:
    return telling.key(tree, f"{name} summary")


def _wiki(tree: Tree, name: str) -> list[str]:
    return [f"wiki: {printable(page)}"] if (page := wiki_page(tree.root, name)) else []


def forget(visit: Visit) -> str:
    """The context no longer holds the instructions and briefs, so they may be given again."""
    with visit.conversation as memory:
        memory.briefed.clear()
        memory.is_instructed = False
    return ""
