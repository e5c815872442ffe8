"""pi, from 0.73 on. It has no caps or permissions of its own, and exits 0 after a model error."""

from __future__ import annotations

import json
from pathlib import Path

from trimmrog.librarian.agents import ask_client, mailbox
from trimmrog.librarian.agents.stream import (
    Event,
    Reader,
    dollars_in,
    text_blocks,
    text_in,
    tokens_in,
)
from trimmrog.librarian.task import Spend, Task

INSTALL = "npm install -g @earendil-works/pi-coding-agent"
ENVIRONMENT: dict[str, str] = {}
SESSIONS = "sessions"


def arguments(task: Task, model: str | None, session: str | None) -> list[str]:
    role = task.scratch / "role.md"
    role.write_text(task.role, encoding="utf-8")
    extension = task.scratch / "ask.ts"
    constants = f"const [CLIENT, TOOL] = {json.dumps([mailbox.CLIENT, ask_client.TOOL])};\n"
    extension.write_bytes(constants.encode() + Path(__file__).with_name("pi_ask.ts").read_bytes())
    skills = task.draft / ".agents/skills"
    return [
        *("--print", "--mode", "json"),
        *(("--session", session) if session else ()),
        *("--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes"),
        *("--tools", "read,grep,find,ls,write,edit,ask", "--extension", str(extension)),
        *("--append-system-prompt", str(role)),
        # Named outright, skills load without project trust, which 0.74 has no flag for.
        *(("--skill", str(skills)) if skills.is_dir() else ()),
        *(("--model", model) if model else ()),
    ]


def reader(task: Task) -> Reader:
    return PiReader()


class PiReader(Reader):
    def take(self, event: Event) -> None:
        match event:
            case {"type": "session", "id": str(session)}:
                self.session = session
            case {"type": "message_end", "message": {"role": "assistant"} as message}:
                self._answer(message)
            case {"type": "compaction_end", "result": {"usage": usage}}:
                self._count(usage)

    def _answer(self, message: Event) -> None:
        # An error is retried, so only the last answer decides.
        reason = message["stopReason"]
        self.stop = "done" if reason == "stop" else None if reason == "toolUse" else "error"
        self.error = ""
        if self.stop == "error":
            said = text_in(message.get("errorMessage"))
            self.error = said or f"its answer was cut off ({reason})"
        self._count(message["usage"])
        self.reply = text_blocks(message["content"])
        for block in message["content"]:
            match block:
                case {"name": "write" | "edit", "arguments": {"path": str(path)}}:
                    self.written.append(path.removeprefix("@"))
                case {"name": "read" | "grep", "arguments": {"path": str(path)}}:
                    self.read.append(path.removeprefix("@"))

    def _count(self, usage: Event) -> None:
        if tokens := tokens_in(usage["totalTokens"]):
            # pi reports a model that it has no price for as free.
            self.spend += Spend(dollars_in(usage.get("cost", {}).get("total")) or None, tokens)
