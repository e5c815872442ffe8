"""Codex. It reads and writes through a shell, in a sandbox of its own, and names no price."""

from __future__ import annotations

import re
import shlex

import tomlkit

from trimmrog.librarian.agents import mailbox
from trimmrog.librarian.agents.stream import Event, Reader, text_in, tokens_in
from trimmrog.librarian.task import Spend, Task

INSTALL = "npm install -g @openai/codex"
# The events leave out the tokens of each reply, and the commands that the sandbox stopped.
ENVIRONMENT = {"RUST_LOG": "error,codex_otel.trace_safe=info,codex_sandboxing::violation=warn"}
SESSIONS = "sessions"

LINE_CHARACTERS = 500
CHARACTERS_PER_TOKEN = 4
OWN_PROMPT_TOKENS = 5000
"""Roughly what Codex's instructions and tool descriptions add to each request."""
ANSWER_TOKENS = 50_000
"""Codex cuts the middle out of a longer output. Its own limit is too low for several `show`s."""

# Given on the command line, these outrank whatever the user has allowed for their own work.
_OVERRIDES = (
    'approval_policy="never"',
    "sandbox_workspace_write.writable_roots=[]",
    "sandbox_workspace_write.exclude_slash_tmp=true",
    "sandbox_workspace_write.network_access=false",
    "project_root_markers=[]",
    "notify=[]",
    f"tool_output_token_limit={ANSWER_TOKENS}",
    'web_search="disabled"',
    *(
        f"features.{name}=false"
        for name in ("hooks", "plugins", "apps", "multi_agent", "browser_use", "computer_use")
    ),
)
_LOGGED_TOKENS = re.compile(r"response\.completed input_token_count=(\d+) output_token_count=(\d+)")
_LOGGED_REFUSAL = re.compile(
    r"sandbox violation: resource=filesystem .*"
    r"reason=(?:read_only_file_system|operation_not_permitted)(?: path=(.*))?"
    r"|error=patch rejected: writing outside"
)
_PATH = re.compile(r"""(?<=['"])[./][^'"]+|[^\s'";]*/[^\s'";]+""")
_WORKDIR = re.compile(r"""\bworkdir"?\s*:\s*["']([^"']+)""")
_DENIED = re.compile(
    r"([^\s'\u2018]+)['\u2019]?: (?:Read-only file system|Operation not permitted)$"
)
# A resumed session keeps its first role text, so this names nothing that is one run's own.
_ASKING = f"""\
The tool `ask` is this command, with each question as one argument. Run it with \
max_output_tokens {ANSWER_TOKENS}, and wait until it ends.

{shlex.join(mailbox.CLIENT)} 'callers NAME' 'check'"""


def arguments(task: Task, model: str | None, session: str | None) -> list[str]:
    text = tomlkit.string(f"{task.role}\n\n{_ASKING}")
    role = f"developer_instructions={text.as_string()}"
    return [
        *("exec", "--json", "--skip-git-repo-check"),
        # A rule that allows a command runs it outside the sandbox.
        *("--sandbox", "workspace-write", "--ignore-rules"),
        *(part for value in (*_OVERRIDES, role) for part in ("-c", value)),
        *(("--model", model) if model else ()),
        *(("resume", session) if session else ()),
        "-",
    ]


def reader(task: Task) -> Reader:
    return CodexReader(len(task.role) + len(task.prompt))


class CodexReader(Reader):
    """The log is no promised format. If it gives no tokens, they are estimated until the end,
    with each step taken as one request that sends the whole conversation again."""

    def __init__(self, prompt_characters: int) -> None:
        super().__init__()
        self._logged_tokens = 0
        self._conversation_tokens = OWN_PROMPT_TOKENS + prompt_characters // CHARACTERS_PER_TOKEN

    def take(self, event: Event) -> None:
        match event:
            case {"type": "thread.started", "thread_id": str(session)}:
                self.session = session
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                self.reply = text
            case {"type": "item.completed", "item": {"type": "command_execution"} as item}:
                output = item["aggregated_output"]
                self._step(item["command"] + output)
                self.mentioned += _PATH.findall(item["command"])
                # A refusal that the exit status hid. Unless the command names the path, the
                # line is more likely from a file that was printed.
                for line in output.split("\n"):
                    denied = _DENIED.search(line[-LINE_CHARACTERS:])
                    if denied and denied[1] in item["command"]:
                        self.written.append(denied[1])
            case {"type": "item.completed", "item": {"type": "file_change", "changes": changes}}:
                self._step("")
                self.written += filter(None, (text_in(change["path"]) for change in changes))
            case {"type": "turn.completed", "usage": usage}:
                tokens = tokens_in(usage["input_tokens"]) + tokens_in(usage["output_tokens"])
                self.spend = Spend(None, tokens or self.spend.tokens)
                self.stop = "done"
            case {"type": "turn.failed", "error": {"message": message}}:
                self.stop, self.error = "error", text_in(message)

    def keeps(self, record: Event) -> bool:
        match record:
            case {"payload": {"type": "token_count"}} | {"type": "token_usage_record"}:
                return False
            # The events do not say in which folder a command was run.
            case {"payload": {"arguments": str(call)} | {"input": str(call)}}:
                self.mentioned += _WORKDIR.findall(call)
        return True

    def complaint(self, line: str) -> None:
        if tokens := _LOGGED_TOKENS.search(line):
            self._logged_tokens += int(tokens[1]) + int(tokens[2])
            if self.stop != "done":
                self.spend = Spend(None, self._logged_tokens)
        elif refusal := _LOGGED_REFUSAL.search(line):
            self.refused.append(f"write to {refusal[1] or 'a path outside the draft'}")
        elif "codex_otel" not in line:
            super().complaint(line)

    def _step(self, text: str) -> None:
        if self.stop is None and not self._logged_tokens:
            self.spend += Spend(None, self._conversation_tokens)
            self._conversation_tokens += len(text) // CHARACTERS_PER_TOKEN
