"""Gemini CLI."""

from __future__ import annotations

from trimmrog.hosts.install.hook_file import HookFile
from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.skill import Skill
from trimmrog.hosts.instruction_files import GEMINI_SETTINGS

_EVENTS = {
    "AfterTool": "^(read_file|write_file|replace|run_shell_command|grep_search)$",
    "BeforeAgent": "",
    "SessionStart": "",
    "PreCompress": "manual",  # "auto" fires before every turn, whether or not it compresses.
    "AfterAgent": "",
}
_HOOKS = HookFile(
    "gemini", GEMINI_SETTINGS, _EVENTS, personal=False, has_comments=True, ticks_per_second=1000
)

HOST = Host(
    "gemini",
    "Gemini CLI",
    ".gemini",
    "GEMINI_CLI_HOME",
    _HOOKS.wire,
    _HOOKS.unwire,
    _HOOKS.program,
    Skill(".gemini/skills"),
    note="It runs the hooks once you trust this folder, and only if started in the top folder.",
    lacking_instructions="Add the line `@AGENTS.md` to GEMINI.md.",
)
