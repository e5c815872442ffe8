"""From Codex's transcript, which it calls a rollout, to steps."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress

from trimmrog.lessons.capture.records import Record, edited, plain_output, record, text_of, typed
from trimmrog.lessons.capture.steps import Step

_SHELLS = ("exec_command", "shell", "shell_command")
_STATUS = r"(?m)^(?:Process exited with code|Exit code:) (\d+)$"
_INTERRUPTED = (130, 137, 143)
_PATCHED_FILE = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$"


def from_codex(records: Iterable[Record], root: str, cwd: str) -> list[Step]:
    steps: list[Step] = []
    calls: dict[str, Record] = {}
    running: dict[str, Record] = {}
    stopped = False
    for entry in records:
        item = record(entry.get("payload"))
        kind = item.get("type")
        if entry.get("type") in ("session_meta", "turn_context"):
            if "subagent" in record(item.get("source")):  # Its prompts are another agent's.
                return []
            cwd = text_of(item.get("cwd")) or cwd
        elif entry.get("type") == "compacted":
            steps.append(Step("compaction"))
        elif kind == "turn_aborted":
            stopped = True
        elif kind == "user_message" or (kind == "message" and item.get("role") == "user"):
            said = typed(item.get("content", item.get("message")))
            said = said.rpartition("## My request for Codex:")[2].strip()  # An editor's preface.
            # Older versions record a prompt twice: as an item, and as an event.
            is_new = not steps or steps[-1].text != said
            if said and is_new and not said.startswith("# AGENTS.md instructions"):
                steps.append(Step("prompt", text=said, failed=stopped))
                stopped = False
        elif kind in ("function_call", "custom_tool_call"):
            given = _object(item.get("arguments")) or {"input": item.get("input")}
            calls[str(item.get("call_id"))] = {**given, "tool": item.get("name")}
        elif kind in ("function_call_output", "custom_tool_call_output"):
            call = calls.pop(str(item.get("call_id")), {})
            call = running.pop(str(call.get("session_id")), call)
            status, output = _outcome(text_of(item.get("output")))
            output = call.get("so far", "") + output
            mark = f"{item.get('call_id')} {entry.get('timestamp')}"
            folder = os.path.join(cwd, text_of(call.get("workdir")))
            if job := re.search(
                r"(?m)^Process running with session ID (\d+)", text_of(item.get("output"))
            ):
                running[job[1]] = {**call, "so far": output}
            elif status is not None and status not in _INTERRUPTED:
                result = Step("command", mark, "", plain_output(output), status != 0, folder)
                steps += _called(call, result, root)
    return steps


def _object(text: object) -> Record:
    with suppress(ValueError, RecursionError):
        return record(json.loads(text_of(text)))
    return {}


def _outcome(text: str) -> tuple[int | None, str]:
    """The exit status, if the call ran to its end, and what it printed."""
    if isinstance(status := record(_object(text).get("metadata")).get("exit_code"), int):
        return status, text_of(_object(text).get("output"))
    head, _, output = text.partition("Output:\n")
    if found := re.search(_STATUS, head):
        return int(found[1]), output
    return 0 if "Success. Updated the following files" in text else None, output


def _called(call: Record, result: Step, root: str) -> Iterator[Step]:
    given = call.get("cmd") or call.get("command") or call.get("input")
    if isinstance(given, list):
        words = [*map(str, given)]
        is_script = len(words) > 1 and words[-2] in ("-c", "-lc", "apply_patch")
        given = words[-1] if is_script else shlex.join(words)
    command = text_of(given)
    if "*** Begin Patch" not in command:
        if command and call.get("tool") in _SHELLS:
            yield result._replace(text=command)
    elif not result.failed:
        parts = re.split(_PATCHED_FILE, command)[1:]
        for file, patch in zip(parts[::2], parts[1::2], strict=True):
            hunks = [hunk.split("\n") for hunk in patch.split("\n@@")]
            changes = tuple((_side(hunk, "-"), _side(hunk, "+")) for hunk in hunks if any(hunk))
            yield from edited(file.strip(), changes, result, root)


def _side(hunk: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in hunk if line.startswith(sign))
