"""Copilot CLI. Given Claude Code's names for events, it sends payloads in that shape."""

from __future__ import annotations

from trimmrog.hosts.borrowers import HOOK_FILES
from trimmrog.hosts.install.hook_file import CONVERSATION_EVENTS, HookFile
from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.skill import Skill

_TOOLS = "Read|Edit|Write|Bash|Grep"
_EVENTS = {"PostToolUse": _TOOLS, "PostToolUseFailure": _TOOLS, **CONVERSATION_EVENTS}
_HOOKS = HookFile("copilot", HOOK_FILES["copilot"], _EVENTS, personal=True, flat=True)

HOST = Host(
    "copilot",
    "Copilot CLI",
    ".copilot",
    "COPILOT_HOME",
    _HOOKS.wire,
    _HOOKS.unwire,
    _HOOKS.program,
    Skill(".github/skills"),
    note="It skips the hooks until you trust this folder.",
)
