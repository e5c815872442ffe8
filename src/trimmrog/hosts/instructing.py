"""Giving a conversation the instructions for the map, where no file of its host does."""

from __future__ import annotations

from trimmrog.hosts.visit import Visit


def give(visit: Visit) -> str:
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
        memory.is_instructed = event.room.take(text)
        return text if memory.is_instructed else ""


def forget(visit: Visit) -> str:
    with visit.conversation as memory:
        memory.is_instructed = False
    return ""
