"""From pi's messages and Claude Code's transcript to steps. What is not understood is skipped."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from trimmrog.lessons.capture.steps import Step

MAX_TRANSCRIPT_BYTES = 64_000_000
"""Only this much of a transcript's end is read. Earlier stops have seen the rest."""

Record = dict[str, Any]
_ESCAPES = r"\x1b\[[0-9;?]{0,40}[A-Za-z]"
# A call that was refused, blocked or interrupted is an error too, but has no such line.
_EXIT_STATUS = r"\AExit code (?!13[07]\b|143\b)\d+|Command exited with code \d+\s*\Z"


def from_pi(entries: object, root: str, cwd: str) -> list[Step]:
    """Read the bare messages of `agent_end`, or the wrapped entries of a branch."""
    steps = []
    calls = {}
    for entry in _records(entries):
        message = _record(entry.get("message", entry))
        role, content = message.get("role"), message.get("content")
        if entry.get("type") == "compaction":
            steps.append(Step("compaction"))
        elif role == "user":
            steps.append(Step("prompt", text=_text(content)))
        elif role == "assistant":
            calls.update({str(b.get("id")): b for b in _blocks(content, "toolCall")})
        elif role == "toolResult" and (call := calls.pop(str(message.get("toolCallId")), None)):
            mark = f"{call.get('id')} {message.get('timestamp')}"
            result = Step("command", mark, "", _text(content), bool(message.get("isError")), cwd)
            steps += _called(call.get("name"), _record(call.get("arguments")), result, root)
    return steps


def from_claude(records: Iterable[Record], root: str, cwd: str) -> list[Step]:
    steps = []
    calls: dict[str, tuple[Record, str]] = {}
    for record in records:
        content = _record(record.get("message")).get("content")
        if record.get("subtype") == "compact_boundary":
            steps.append(Step("compaction"))
        elif record.get("type") == "assistant":
            folder = _text(record.get("cwd")) or cwd
            calls.update({str(b.get("id")): (b, folder) for b in _blocks(content, "tool_use")})
        elif record.get("type") == "user":
            if _is_typed(record, _text(content)):
                steps.append(Step("prompt", text=_text(content)))
            for block in _blocks(content, "tool_result"):
                call, folder = calls.pop(str(block.get("tool_use_id")), ({}, ""))
                mark = f"{call.get('id')} {record.get('timestamp')}"
                output, failed = _text(block.get("content")), bool(block.get("is_error"))
                result = Step("command", mark, "", output, failed, folder)
                steps += _called(call.get("name"), _record(call.get("input")), result, root)
    return steps


def transcript(path: str) -> Iterator[Record]:
    with open(path, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - MAX_TRANSCRIPT_BYTES, 0))
        for line in file:
            with suppress(ValueError, RecursionError):
                yield _record(json.loads(line))


def _is_typed(record: Record, text: str) -> bool:
    is_hosts = record.get("isMeta") or record.get("isCompactSummary") or record.get("isSidechain")
    return bool(text) and not is_hosts and not text.startswith(("<", "[Request interrupted"))


def _called(tool: object, arguments: Record, result: Step, root: str) -> list[Step]:
    name = str(tool).lower()
    if name == "bash" and not arguments.get("run_in_background"):
        output, statuses = re.subn(_EXIT_STATUS, "", re.sub(_ESCAPES, "", result.output))
        has_ended = statuses if result.failed else not output.startswith("Command running in back")
        command = _text(arguments.get("command"))
        return [result._replace(text=command, output=output)] if command and has_ended else []
    file = _text(arguments.get("file_path", arguments.get("path"))).removeprefix("@")
    if name not in ("edit", "multiedit", "write") or result.failed or not file or "\0" in file:
        return []
    changes = tuple(
        (
            _text(edit.get("oldText", edit.get("old_string"))),
            _text(edit.get("newText", edit.get("new_string", edit.get("content")))),
        )
        for edit in _records(arguments.get("edits")) or [arguments]
    )
    path = os.path.realpath(os.path.join(result.folder, os.path.expanduser(file)))
    return [Step("edit", result.mark, path=path.removeprefix(f"{root}/"), changes=changes)]


def _record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def _records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _blocks(content: object, kind: str) -> list[Record]:
    return [block for block in _records(content) if block.get("type") == kind]


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(_text(block.get("text")) for block in _blocks(content, "text"))
