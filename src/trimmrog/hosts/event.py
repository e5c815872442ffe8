"""One record for whatever any host reports.

The modules that answer hooks load on every tool call, so they do without `typing`, `dataclasses`
and `pathlib`, which would cost more than all their work.
"""

from __future__ import annotations

from trimmrog.hosts.room import Room

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Kind = Literal["start", "prompt", "tool", "stop", "compacting", "compacted", "cleared", "other"]
    Channel = Literal["context", "another turn", "plain", "none"]


class Event:
    def __init__(self, kind: Kind, channel: Channel, cwd: str, name: str = "") -> None:
        self.kind = kind
        self.channel = channel
        """How an answer can reach the model."""
        self.cwd = cwd
        self.name = name
        """The host's own name for it."""
        self.host = ""
        """Empty if the hook's command does not name it."""
        self.conversation = ""
        """Empty when a person or an editor is calling."""
        self.transcript = ""
        self.prompt = ""
        self.failed = False
        self.fields: dict[str, object] = {}
        """The payload as the host sent it."""
        self.room = Room()
        """What its answer can still hold."""
        self.reads: list[str] = []
        """Absolute paths without symlinks, as are `edits`."""
        self.edits: list[str] = []
        """Files written or deleted, and folders deleted."""
