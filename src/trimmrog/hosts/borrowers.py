"""Hosts that run Claude Code's hooks beside their own. Only one of the two may answer."""

from __future__ import annotations

import os

from trimmrog.hosts.places import root_of
from trimmrog.shards.brief_store import read_file

LENDER = "claude"
HOOK_FILES = {"copilot": ".github/hooks/trimmrog.json", "cursor": ".cursor/hooks.json"}
_TELLTALE_FIELDS = {"cursor_version": "cursor", "timestamp": "copilot"}


def sender(fields: dict[str, object]) -> str:
    """The host that sent this payload to a hook of Claude Code's."""
    return next((host for field, host in _TELLTALE_FIELDS.items() if field in fields), LENDER)


def has_own_hooks(host: str, cwd: str) -> bool:
    try:
        path = os.path.realpath(os.path.join(root_of(cwd) or cwd, HOOK_FILES[host]))
        return f"trimmrog hook --host {host} ".encode() in read_file(path)
    except OSError:
        return False
