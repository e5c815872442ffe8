"""Claude Code."""

from __future__ import annotations

import os
import re

from trimmrog.hosts.install import instructions
from trimmrog.hosts.install.hook_file import CONVERSATION_EVENTS, HookFile
from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.site import Site
from trimmrog.hosts.install.skill import Skill

_TOOLS = "Read|Edit|Write|MultiEdit|NotebookEdit|Bash"
_HOOKS = HookFile(
    "claude",
    ".claude/settings.local.json",
    {"PostToolUse": _TOOLS, "PostToolUseFailure": _TOOLS, **CONVERSATION_EVENTS},
    personal=True,
)
_RULE = ".claude/rules/trimmrog.md"
_OWN_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT = re.compile(rb"(?:^|\s|\xef\xbb\xbf)@(?:\./)?AGENTS\.md\b")
_CODE = re.compile(rb"(`+).*?\1", re.DOTALL)
"""An import written as code is only text."""


def _instruct(site: Site) -> None:
    with site.attempt("Claude Code lacks trimmrog's instructions: "):
        if _reads_agents_file(site):
            instructions.remove(site, _RULE)
        else:
            path = site.locate(_RULE)
            site.hide(path)
            site.write_block(path, instructions.BLOCK, instructions.LINES)


def _unwire(site: Site) -> None:
    with site.attempt():
        instructions.remove(site, _RULE)
    _HOOKS.unwire(site)


def _reads_agents_file(site: Site) -> bool:
    """Claude Code passes over AGENTS.md where it has instructions of its own."""
    agents = site.existing(instructions.FILE)
    if agents is None:
        return False
    own = site.existing("CLAUDE.md")
    if own and (own == agents or _IMPORT.search(_CODE.sub(b"", own.read_bytes()))):
        return True
    places = [site.root / name for name in _OWN_INSTRUCTIONS]
    places += [folder / "CLAUDE.md" for folder in site.root.parents]
    return not any(map(os.path.exists, places))


HOST = Host(
    "claude",
    "Claude Code",
    ".claude",
    "CLAUDE_CONFIG_DIR",
    _HOOKS.wire,
    _unwire,
    _HOOKS.program,
    Skill(".claude/skills"),
    instruct=_instruct,
)
