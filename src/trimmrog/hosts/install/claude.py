"""Claude Code."""

from __future__ import annotations

from trimmrog.hosts.borrowers import HOOK_FILES
from trimmrog.hosts.install import instructions
from trimmrog.hosts.install.hook_file import CONVERSATION_EVENTS, HookFile
from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.installer import Installer
from trimmrog.hosts.install.skill import Skill
from trimmrog.hosts.instruction_files import AGENTS, CLAUDE_RULE, LINES, claude_reads_agents_file

_TOOLS = "Read|Edit|Write|MultiEdit|NotebookEdit|Bash|Grep"
_HOOKS = HookFile(
    "claude",
    ".claude/settings.local.json",
    {"PostToolUse": _TOOLS, "PostToolUseFailure": _TOOLS, **CONVERSATION_EVENTS},
    personal=True,
)


def _instruct(installer: Installer) -> None:
    with installer.attempt("Claude Code lacks trimmrog's instructions: "):
        # Copilot CLI would load both the rule and AGENTS.md. Without the rule, a hook instructs.
        is_doubled = installer.existing(HOOK_FILES["copilot"]) is not None
        root = str(installer.root)
        if installer.existing(AGENTS) and (is_doubled or claude_reads_agents_file(root)):
            instructions.remove(installer, CLAUDE_RULE)
        else:
            path = installer.locate(CLAUDE_RULE)
            installer.hide(path)
            installer.write_block(path, instructions.BLOCK, LINES)


def _unwire(installer: Installer) -> None:
    with installer.attempt():
        instructions.remove(installer, CLAUDE_RULE)
    _HOOKS.unwire(installer)


HOST = Host(
    "claude",
    "Claude Code",
    ".claude",
    "CLAUDE_CONFIG_DIR",
    _HOOKS.wire,
    _unwire,
    _HOOKS.program,
    Skill(".claude/skills"),
    in_worktree="both",
    instruct=_instruct,
)
