"""Keeping an answer that its own event cannot carry, until one comes that can."""

from __future__ import annotations

from trimmrog.hosts.conversations import Conversation
from trimmrog.hosts.event import Event
from trimmrog.hosts.places import Trees

HOSTS = ("cursor",)
"""Those that take no answer to a prompt."""


def hold(event: Event, trees: Trees, text: str) -> str:
    if text:
        with _conversation(event, trees) as memory:
            memory.held = text
    return ""


def release(event: Event, trees: Trees) -> str:
    """Call it before anything else takes space in the answer."""
    if event.host not in HOSTS or event.channel != "context":
        return ""
    with _conversation(event, trees) as memory:
        text, memory.held = memory.held, ""
    return event.space.take_or_cut(text)


def _conversation(event: Event, trees: Trees) -> Conversation:
    tree = trees.mapped(event.cwd)
    return Conversation(tree.root if tree else None, event.conversation)
