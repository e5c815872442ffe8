"""Codex. It reads and writes through a shell, in a sandbox of its own, and names no price."""

from __future__ import annotations

import os
import re
import tomllib
from pathlib import Path

import tomlkit

from trimmrog.librarian.agents.stream import Event, Reader
from trimmrog.librarian.task import Spend, Task
from trimmrog.repo.errors import TrimmrogError

INSTALL = "npm install -g @openai/codex"

CHARACTERS_PER_TOKEN = 4
OWN_PROMPT_TOKENS = 5000
"""Roughly what Codex's instructions and tool descriptions add to each request."""

# Given on the command line, these outrank whatever the user has allowed for their own work.
_OVERRIDES = (
    'approval_policy="never"',
    "sandbox_workspace_write.writable_roots=[]",
    "sandbox_workspace_write.exclude_slash_tmp=true",
    "sandbox_workspace_write.network_access=false",
    "project_root_markers=[]",
    "notify=[]",
    'web_search="disabled"',
    *(
        f"features.{name}=false"
        for name in ("hooks", "plugins", "apps", "multi_agent", "browser_use", "computer_use")
    ),
)
# A line that ends so is an error message, where source code that was printed would go on.
_DENIED = re.compile(r"^.*: (?:read-only file system|operation not permitted)$", re.I | re.M)
_DENIED_PYTHON = re.compile(r"^\w+Error: \[Errno (?:30|1)\] .*", re.M)
_REJECTED_PATCH = "patch rejected"


def arguments(task: Task, model: str | None) -> list[str]:
    role = f"developer_instructions={tomlkit.string(task.role).as_string()}"
    return [
        *("exec", "--json", "--ephemeral", "--skip-git-repo-check"),
        # A rule that allows a command runs it outside the sandbox.
        *("--sandbox", "workspace-write", "--ignore-rules"),
        *(part for value in (*_OVERRIDES, _servers_off(), role) for part in ("-c", value)),
        *(("--model", model) if model else ()),
        "-",
    ]


def _servers_off() -> str:
    """MCP servers run outside the sandbox. Tables are merged, so each is turned off by name."""
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    try:
        names = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("mcp_servers", {})
    except FileNotFoundError:
        names = {}
    except ValueError as error:
        raise TrimmrogError(f"{path} is not valid TOML: {error}. Mend it.") from error
    entries = (f"{tomlkit.string(name).as_string()}={{enabled=false}}" for name in names)
    return f"mcp_servers={{{','.join(entries)}}}"


def reader(task: Task) -> Reader:
    return CodexReader(len(task.role) + len(task.prompt))


class CodexReader(Reader):
    """Tokens are reported only at the end, so until then they are estimated.

    Each step is taken as one request that sends the whole conversation again.
    """

    def __init__(self, prompt_characters: int) -> None:
        super().__init__()
        self._conversation_tokens = OWN_PROMPT_TOKENS + prompt_characters // CHARACTERS_PER_TOKEN

    def take(self, event: Event) -> None:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
                self.reply = text
            case {"type": "item.completed", "item": {"type": "command_execution"} as item}:
                output = item["aggregated_output"]
                self._step(item["command"] + output)
                self.refused += _DENIED.findall(output) + _DENIED_PYTHON.findall(output)
            case {"type": "item.completed", "item": {"type": "file_change", "changes": changes}}:
                self._step("")
                self.written += [change["path"] for change in changes]
            case {"type": "turn.completed", "usage": usage}:
                self.spend = Spend(None, usage["input_tokens"] + usage["output_tokens"])
                self.stop = "done"
            case {"type": "turn.failed", "error": {"message": message}}:
                self.stop, self.error = "error", message

    def complaint(self, line: str) -> None:
        # A patch that the sandbox turns down leaves no event.
        if _REJECTED_PATCH in line:
            self._step("")
            self.refused.append(line[line.index(_REJECTED_PATCH) :])

    def _step(self, text: str) -> None:
        if self.stop is None:
            self.spend += Spend(None, self._conversation_tokens)
            self._conversation_tokens += len(text) // CHARACTERS_PER_TOKEN
