"""Keeping a conversation's snapshot across a compaction."""

from __future__ import annotations

import time

from trimmrog.hosts.visit import Visit
from trimmrog.repo import STATE_FOLDER, daemon_client

SNAPSHOT = "snapshot.md"
SAME_COMPACTION_SECONDS = 10
"""`hook` and `restore` may both be called for one compaction. Only the first one answers."""


def note_files(visit: Visit) -> str:
    event = visit.event
    files = [(path, "read") for path in event.reads] + [(path, "edited") for path in event.edits]
    if files := [(path, how) for path, how in files if visit.trees.mapped(path)]:
        with visit.conversation as memory:
            for path, how in files:
                was_edited = memory.in_hand.pop(path, None) == "edited"
                memory.in_hand[path] = "edited" if was_edited else how
    return ""


def save(visit: Visit) -> str:
    text = _take(visit)
    with visit.conversation as memory:
        memory.snapshot, memory.restored_at = text, 0.0
    return ""


def mark_due(visit: Visit) -> str:
    with visit.conversation as memory:
        if abs(time.time() - memory.restored_at) > SAME_COMPACTION_SECONDS:
            memory.is_restore_due = True
    return ""


def restore(visit: Visit) -> str:
    """Hand a due snapshot back with the first event that can carry it."""
    if visit.event.channel not in ("context", "plain"):
        return ""
    with visit.conversation as memory:
        if not memory.is_restore_due:
            return ""
        saved = memory.snapshot
    saved = saved or _take(visit)  # The host may not have announced the compaction.
    with visit.conversation as memory:
        if not memory.is_restore_due:  # A hook beside this one was faster.
            return ""
        if text := visit.event.space.take_or_cut(saved):
            memory.is_restore_due, memory.restored_at = False, time.time()
        memory.snapshot = "" if text else saved
    return text


def by_hand(visit: Visit) -> str:
    """Serve `snapshot` or `restore` for a person, who has no conversation."""
    if visit.event.kind == "compacted":
        return daemon_client.read(visit.home.root, SNAPSHOT).rstrip() or _take(visit)
    _take(visit)
    return f"Wrote {STATE_FOLDER}/{SNAPSHOT}" if visit.event.channel == "plain" else ""


def _take(visit: Visit) -> str:
    from trimmrog.hosts import snapshot_text  # It runs git, which no other hook has time for.
    from trimmrog.system.files import replace

    if visit.event.conversation:
        with visit.conversation as memory:
            in_hand = memory.in_hand
    else:
        in_hand = snapshot_text.uncommitted(visit.home.root)
    text = snapshot_text.compose(visit, in_hand)
    replace(daemon_client.state_path(visit.home.root, SNAPSHOT), f"{text}\n".encode())
    return text
