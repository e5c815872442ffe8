"""Cursor."""

from __future__ import annotations

from trimmrog.hosts.borrowers import HOOK_FILES
from trimmrog.hosts.install.hook_file import HookFile
from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.skill import Skill

_EVENTS = {
    "postToolUse": "Read|Write|Delete|Shell|Grep",
    "postToolUseFailure": "Shell",
    **dict.fromkeys(("beforeSubmitPrompt", "sessionStart", "preCompact", "stop"), ""),
}
_HOOKS = HookFile("cursor", HOOK_FILES["cursor"], _EVENTS, personal=False, flat=True)

HOST = Host(
    "cursor",
    "Cursor",
    ".cursor",
    "CURSOR_CONFIG_DIR",
    _HOOKS.wire,
    _HOOKS.unwire,
    _HOOKS.program,
    Skill(".cursor/skills"),
    note="It skips the hooks until you trust this workspace.",
)
