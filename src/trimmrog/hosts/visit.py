"""What a handler is given."""

from __future__ import annotations

import os

from trimmrog.hosts.conversations import Conversation
from trimmrog.hosts.event import Event
from trimmrog.hosts.places import Tree, Trees
from trimmrog.text import printable


class Visit:
    """One event in a mapped repository."""

    def __init__(self, event: Event, home: Tree, trees: Trees) -> None:
        self.event = event
        self.home = home
        """The tree that keeps the conversation's memory: as a rule, that of the working folder."""
        self.trees = trees
        self.conversation = Conversation(home.root, event.conversation)

    def shown(self, path: str) -> str:
        """A path as the agent should see it: from the home tree's root, if it is inside."""
        return printable(self.home.relative(path))

    def whereabouts(self, tree: Tree) -> str:
        """Words for a heading, if the paths below it do not start at the working folder."""
        if os.path.normpath(self.event.cwd) == tree.root:
            return ""
        return f" (paths start at {printable(tree.root)})"
