"""Claude Code. It reports tokens as it goes and dollars at the end, and keeps its own budget."""

from __future__ import annotations

import json

from trimmrog.librarian.agents import mailbox
from trimmrog.librarian.agents.stream import Event, Reader, dollars_in, text_in, tokens_in
from trimmrog.librarian.task import Spend, Task

INSTALL = "npm install -g @anthropic-ai/claude-code"
ENVIRONMENT: dict[str, str] = {}
SESSIONS = "projects"

_TOKEN_KINDS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)


def arguments(task: Task, model: str | None, session: str | None) -> list[str]:
    role = task.scratch / "role.md"
    role.write_text(task.role, encoding="utf-8")
    program, *rest = mailbox.CLIENT
    server = {"command": program, "args": [*rest, "--serve"], "alwaysLoad": True}
    return [
        *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
        *(("--resume", session) if session else ()),
        *("--append-system-prompt-file", str(role)),
        *("--tools", "Read,Write,Edit,Grep,Glob"),
        # In this mode an added folder can be read, and only the rule allows a write. The rule is
        # relative, because a full path would be read as a pattern.
        *("--permission-mode", "dontAsk", "--add-dir", str(task.code_copy)),
        *("--allowedTools", "Edit(./**),mcp__trimmrog__ask"),
        *("--mcp-config", json.dumps({"mcpServers": {"trimmrog": server}})),
        # The user's settings may hold the login. Any in the draft would be the agent's own work.
        *("--setting-sources", "user", "--strict-mcp-config"),
        *("--settings", json.dumps({"disableAllHooks": True, "autoMemoryEnabled": False})),
        *("--max-budget-usd", f"{task.caps.dollars:f}"),
        *(("--model", model) if model else ()),
    ]


def reader(task: Task) -> Reader:
    return ClaudeReader()


class ClaudeReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._earlier_tokens = 0
        self._message = ""
        self._usage: dict[str, int] = {}

    def take(self, event: Event) -> None:
        match event:
            case {"type": "system", "subtype": "init", "session_id": str(session)}:
                self.session = session
            case {"type": "assistant", "message": message}:
                self._count(message["id"], message["usage"])
                for block in message["content"]:
                    match block:
                        case {"name": "Write" | "Edit", "input": {"file_path": str(path)}}:
                            self.written.append(path)
                        case {"name": "Read", "input": {"file_path": str(path)}} | {
                            "name": "Grep",
                            "input": {"path": str(path)},
                        }:
                            self.read.append(path)
            case {"type": "stream_event", "event": {"type": "message_start", "message": message}}:
                self._count(message["id"], message["usage"])
            case {"type": "stream_event", "event": {"type": "message_delta", "usage": usage}}:
                self._count(self._message, usage)
            case {"type": "result"}:
                self._finish(event)

    def keeps(self, record: Event) -> bool:
        match record:
            case {"type": "cost-state"}:
                return False
        return True

    def _count(self, message: str, usage: Event) -> None:
        """One message is reported several times, with counts that grow."""
        if message != self._message:
            self._earlier_tokens += sum(self._usage.values())
            self._message, self._usage = message, {}
        for kind in _TOKEN_KINDS:
            self._usage[kind] = max(self._usage.get(kind, 0), tokens_in(usage.get(kind)))
        if tokens := self._earlier_tokens + sum(self._usage.values()):
            self.spend = Spend(None, tokens)

    def _finish(self, result: Event) -> None:
        tokens = max(
            self.spend.tokens, sum(tokens_in(result["usage"].get(k)) for k in _TOKEN_KINDS)
        )
        self.spend = Spend(dollars_in(result.get("total_cost_usd")), tokens)
        # `subtype` says "success" even after an HTTP error.
        if not result["is_error"]:
            self.stop, self.reply = "done", text_in(result.get("result"))
        elif result.get("subtype") == "error_max_budget_usd":
            self.stop = "dollars"
        else:
            self.stop = "error"
            self.error = text_in(result.get("result")) or "; ".join(result.get("errors", ()))
