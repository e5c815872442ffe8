"""Codex."""

from __future__ import annotations

from trimmrog.hosts.install.hook_file import CONVERSATION_EVENTS, HookFile
from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.skill import Skill

_EVENTS = {"PostToolUse": "Bash|apply_patch", **CONVERSATION_EVENTS}
_HOOKS = HookFile("codex", ".codex/hooks.json", _EVENTS, personal=False)

HOST = Host(
    "codex",
    "Codex",
    ".codex",
    "CODEX_HOME",
    _HOOKS.wire,
    _HOOKS.unwire,
    _HOOKS.program,
    Skill(".codex/skills"),
    note="It skips the hooks until you trust this project and approve them with /hooks.",
    in_worktree="main",
)
