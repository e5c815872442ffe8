"""From a host's messages or transcript to steps. What is not understood is skipped."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from trimmrog.lessons.capture.records import (
    Record,
    blocks,
    edited,
    plain_output,
    record,
    records_in,
    text_of,
    typed,
)
from trimmrog.lessons.capture.rollouts import from_codex
from trimmrog.lessons.capture.steps import Step

MAX_TRANSCRIPT_BYTES = 64_000_000
"""Only this much of a transcript's end is read. Earlier stops have seen the rest."""

_NOT_TYPED = ("isMeta", "isCompactSummary", "isSidechain")
_REFUSAL = r"(?s)\AThe user doesn't want to proceed.*?the user said:\s*(.*?)(?:\n\nNote: .*)?\Z"
# A call that was refused, blocked or interrupted is an error too, but has no such line.
_EXIT_STATUS = r"\AExit code (?!13[07]\b|143\b)\d+|Command exited with code \d+\s*\Z"


def from_file(path: str, root: str, cwd: str) -> list[Step]:
    """Read a transcript of any host. Its first telling record says whose it is."""
    records = transcript(path)
    for first in records:
        if "payload" in first:
            return from_codex(chain([first], records), root, cwd)
        if first.get("type") == "message":
            return from_pi([first, *records], root, cwd)
        if first.get("type") in ("user", "assistant"):
            return from_claude(chain([first], records), root, cwd)
    return []


def from_pi(entries: object, root: str, cwd: str) -> list[Step]:
    """Read the bare messages of `agent_end`, or the wrapped entries of a branch."""
    steps = []
    calls = {}
    stopped = False
    for entry in records_in(entries):
        message = record(entry.get("message", entry))
        role, content = message.get("role"), message.get("content")
        if entry.get("type") == "compaction":
            steps.append(Step("compaction"))
        elif role == "user":
            steps.append(Step("prompt", text=typed(content), failed=stopped))
        elif role == "assistant":
            stopped = message.get("stopReason") == "aborted"
            calls.update({str(b.get("id")): b for b in blocks(content, "toolCall")})
        elif role == "toolResult" and (call := calls.pop(str(message.get("toolCallId")), None)):
            mark = f"{call.get('id')} {message.get('timestamp')}"
            result = Step("command", mark, "", text_of(content), bool(message.get("isError")), cwd)
            steps += _called(call.get("name"), record(call.get("arguments")), result, root)
    return steps


def from_claude(records: Iterable[Record], root: str, cwd: str) -> list[Step]:
    steps = []
    calls: dict[str, tuple[Record, str]] = {}
    stopped = False
    for entry in records:
        content = record(entry.get("message")).get("content")
        if entry.get("subtype") == "compact_boundary":
            steps.append(Step("compaction"))
        elif entry.get("type") == "assistant":
            folder = text_of(entry.get("cwd")) or cwd
            calls.update({str(b.get("id")): (b, folder) for b in blocks(content, "tool_use")})
        elif (queued := record(entry.get("attachment"))).get("type") == "queued_command":
            steps += [Step("prompt", text=said) for said in [typed(queued.get("prompt"))] if said]
        elif entry.get("type") == "user":
            said = "" if any(map(entry.get, _NOT_TYPED)) else typed(content)
            if said.startswith("[Request interrupted"):
                said, stopped = said.partition("]")[2].strip(), True
            if said:
                steps.append(Step("prompt", text=said, failed=stopped))
                stopped = False
            for block in blocks(content, "tool_result"):
                call, folder = calls.pop(str(block.get("tool_use_id")), ({}, ""))
                mark = f"{call.get('id')} {entry.get('timestamp')}"
                output, failed = text_of(block.get("content")), bool(block.get("is_error"))
                if failed and (refusal := re.match(_REFUSAL, output)):
                    steps.append(Step("prompt", text=refusal[1], failed=True))
                result = Step("command", mark, "", output, failed, folder)
                steps += _called(call.get("name"), record(call.get("input")), result, root)
    return steps


def transcript(path: str) -> Iterator[Record]:
    with open(path, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - MAX_TRANSCRIPT_BYTES, 0))
        for line in file:
            with suppress(ValueError, RecursionError):
                yield record(json.loads(line))


def _called(tool: object, arguments: Record, result: Step, root: str) -> list[Step]:
    name = str(tool).lower()
    if name == "bash" and not arguments.get("run_in_background"):
        output, statuses = re.subn(_EXIT_STATUS, "", plain_output(result.output))
        has_ended = statuses if result.failed else not output.startswith("Command running in back")
        command = text_of(arguments.get("command"))
        return [result._replace(text=command, output=output)] if command and has_ended else []
    file = text_of(arguments.get("file_path", arguments.get("path"))).removeprefix("@")
    if name not in ("edit", "multiedit", "write") or result.failed:
        return []
    changes = tuple(
        (
            text_of(edit.get("oldText", edit.get("old_string"))),
            text_of(edit.get("newText", edit.get("new_string", edit.get("content")))),
        )
        for edit in records_in(arguments.get("edits")) or [arguments]
    )
    return edited(file, changes, result, root)
