"""From each host's JSON to an `Event`, and from an answer back to the host's JSON."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from trimmrog.hosts import borrowers, excerpts, holding
from trimmrog.hosts.event import Event
from trimmrog.hosts.places import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trimmrog.hosts.event import Channel, Kind

    Fields = dict[str, object]

# No two hosts give one name two meanings, so the payload alone says what happened.
_EVENTS: dict[str, tuple[Kind, Channel]] = {
    # Claude Code, Codex and Copilot CLI
    "SessionStart": ("start", "context"),
    "UserPromptSubmit": ("prompt", "context"),
    "PreToolUse": ("other", "none"),
    "PostToolUse": ("tool", "context"),
    "PostToolUseFailure": ("tool", "context"),
    "Stop": ("stop", "another turn"),
    "PreCompact": ("compacting", "none"),
    "PostCompact": ("compacted", "none"),
    "SessionEnd": ("other", "none"),
    # pi
    "session_start": ("start", "none"),
    "before_agent_start": ("prompt", "context"),
    "tool_call": ("other", "none"),
    "tool_result": ("tool", "context"),
    "agent_end": ("stop", "none"),
    "session_before_compact": ("compacting", "none"),
    "session_compact": ("compacted", "none"),
    "session_compact_in_run": ("compacted", "context"),
    "session_tree": ("cleared", "none"),
    # Cursor
    "sessionStart": ("start", "context"),
    "beforeSubmitPrompt": ("prompt", "context"),
    "postToolUse": ("tool", "context"),
    "postToolUseFailure": ("tool", "none"),
    "afterFileEdit": ("tool", "none"),
    "stop": ("stop", "another turn"),
    "preCompact": ("compacted", "none"),
    # Gemini CLI
    "BeforeAgent": ("prompt", "context"),
    "AfterTool": ("tool", "context"),
    "AfterAgent": ("stop", "another turn"),
    "PreCompress": ("compacted", "none"),
    # OpenCode
    "chat.message": ("prompt", "context"),
    "tool.execute.after": ("tool", "context"),
    "session.compacted": ("compacted", "none"),
}
_ANSWER_KEYS = {
    "sessionStart": "additional_context",
    "postToolUse": "additional_context",
    "stop": "followup_message",
}
_UNREAD_TRANSCRIPTS = ("copilot", "cursor", "gemini")
"""Capture does not know their formats."""
_START_SOURCES: dict[str, Kind] = {"compact": "compacted", "clear": "cleared"}
_LOOP_TOOL = "ralph_start"
"""It begins a loop whose task the model wrote, so no prompt of the user's tells of it."""
_READ_TOOLS = ("read", "read_file")
_EDIT_TOOLS = ("edit", "write", "multiedit", "notebookedit", "write_file", "replace", "delete")
_SEARCH_TOOLS = ("grep", "rg", "grep_search", "search_file_content")
_SHELL_TOOLS = ("bash", "shell", "exec_command", "run_shell_command")
_SCRIPT_TOOL = "codemode"
TAIL_BYTES = 1_000_000
"""The message that made the running calls lies within this much of a transcript's end."""


def parse(data: bytes, command: str, repo: str | None = None, host: str = "") -> Event:
    """Read what `command` got on stdin. Raises ValueError for anything but a known event."""
    if not data.strip() and command == "hook":
        raise ValueError("no event on stdin")
    try:
        fields = json.loads(data) if data.strip() else {}
    except RecursionError:
        raise ValueError("the event is nested too deeply") from None
    if not isinstance(fields, dict):
        raise ValueError("the event is not a JSON object")
    name = _text(fields, "hook_event_name", "type")
    sender = borrowers.sender(fields) if host == borrowers.LENDER else host
    kind, channel = _meaning(name, command, fields, sender)
    cwd = resolve(repo or _text(fields, "cwd") or _workspace(fields) or ".", ".")
    if sender != host and borrowers.has_own_hooks(sender, cwd):
        return Event("other", "none", cwd, name)
    event = Event(kind, channel, cwd, name)
    event.fields = fields
    event.host = sender
    event.is_held = kind == "prompt" and sender in holding.HOSTS
    event.transcript = _text(fields, "transcript_path")
    session = _text(fields, "session_id", "conversation_id") or event.transcript
    if session or name:
        # A subagent shares its parent's session, but not its context.
        event.conversation = f"{session}/{_text(fields, 'agent_id')}"
    if sender in _UNREAD_TRANSCRIPTS:
        event.transcript = ""
    event.prompt = _typed(_text(fields, "prompt"))
    if name == "tool_call" and fields.get("toolName") == _LOOP_TOOL:
        given = fields.get("input")
        event.kind, event.channel = "prompt", "context"
        event.prompt = _text(given, "taskContent") if isinstance(given, dict) else ""
    event.failed = _has_failed(name, fields)
    if name in ("tool_call", "tool_result") and _is_scripts_call(fields, event.transcript):
        event.channel = "none"
    if kind == "tool":
        _add_files(event, fields)
    return event


def edited_by_hand(file: str) -> Event:
    event = Event("tool", "none", os.getcwd())
    event.edits.append(resolve(file, event.cwd))
    return event


def reply(event: Event, text: str) -> str:
    """What to print so that `text` reaches the model."""
    if not text:
        return ""
    if event.channel == "plain":
        return f"{text}\n"
    if key := _ANSWER_KEYS.get(event.name):
        return json.dumps({key: text}) + "\n"
    if event.channel == "another turn":
        return json.dumps({"decision": "block", "reason": text}) + "\n"
    context = {"hookEventName": event.name, "additionalContext": text}
    # Copilot CLI reads only the top level of an answer.
    is_copilot = (event.host or borrowers.sender(event.fields)) == "copilot"
    for_copilot = {"additionalContext": text} if is_copilot else {}
    return json.dumps({"hookSpecificOutput": context, **for_copilot}) + "\n"


def _typed(prompt: str) -> str:
    """A prompt without what hooks said, which some hosts hand back as if the user had typed it."""
    if prompt.startswith("<hook_context>"):
        prompt = prompt.partition("</hook_context>")[2].lstrip()
    return "" if prompt.startswith("trimmrog: your edit") else prompt


def _has_failed(name: str, fields: Fields) -> bool:
    if name == "AfterTool" and isinstance(response := fields.get("tool_response"), dict):
        return bool(response.get("error"))
    return name.lower() == "posttoolusefailure" or fields.get("isError") is True


def _meaning(name: str, command: str, fields: Fields, host: str) -> tuple[Kind, Channel]:
    if not name and command == "snapshot":
        return "compacting", "none" if fields else "plain"
    if not name and command == "restore":
        return "compacted", "plain"
    if not name and "tool_input" in fields:
        return "tool", "none"
    if name not in _EVENTS:
        raise ValueError(f"unknown event {name!r}")
    kind, channel = _EVENTS[name]
    if kind == "start":
        kind = _START_SOURCES.get(_text(fields, "source"), kind)
    if name == "PreCompact" and host == "copilot":  # No event follows the compaction.
        kind = "compacted"
    if name == "PreCompress" and fields.get("trigger") != "manual":  # It comes before every turn.
        kind = "other"
    if name == "beforeSubmitPrompt" and host not in holding.HOSTS:  # No one would hand it on.
        channel = "none"
    if name == "stop" and fields.get("status") != "completed":  # Aborted by the user, or an error.
        channel = "none"
    if fields.get("stop_hook_active"):  # The agent has been held back once already.
        channel = "none"
    return kind, channel


def _add_files(event: Event, fields: Fields) -> None:
    tool = _text(fields, "tool_name", "toolName").lower()
    given = fields.get("tool_input", fields.get("input", fields))
    arguments: Fields = given if isinstance(given, dict) else {"command": given}
    file = _text(arguments, "file_path", "filePath", "notebook_path", "absolute_path", "path")
    if event.name == "tool_result" and not os.path.lexists(os.path.join(event.cwd, file)):
        file = file.removeprefix("@")  # As pi's own tools did before 1.11.
    if tool == "edit" and not file:  # Copilot CLI reports its patches under this name.
        tool = "apply_patch"
    if tool in _SHELL_TOOLS or tool == "apply_patch":
        from trimmrog.hosts import shell

        command = _text(arguments, "command", "cmd", "patchText", "input")
        folder = _text(arguments, "workdir", "dir_path", "working_directory", "cwd")
        cwd = resolve(folder or ".", event.cwd)
        if tool == "apply_patch":
            event.edits = shell.patched_files(command, cwd)
        else:
            took = fields.get("duration_ms", fields.get("duration"))
            seconds = took / 1000 if isinstance(took, int | float) else 0
            shell.add_effects(event, command, cwd, seconds)
    elif tool in _SEARCH_TOOLS:
        from trimmrog.hosts.searches import names_in

        several = arguments.get("paths")
        one = file or _text(arguments, "dir_path", "paths") or "."
        places = several if isinstance(several, list) and several else [one]
        paths = [resolve(str(place), event.cwd) for place in places]
        event.searches = [(name, paths) for name in names_in(_text(arguments, "pattern"))]
    elif file and not event.failed:
        if tool in _READ_TOOLS:
            event.reads.append(path := resolve(file, event.cwd))
            event.lines[path] = excerpts.of_tool(path, arguments)
        elif tool in _EDIT_TOOLS or not tool:
            event.edits.append(resolve(file, event.cwd))


def _workspace(fields: Fields) -> str:
    roots = fields.get("workspace_roots")
    return str(roots[0]) if isinstance(roots, list) and roots else ""


def _text(fields: Fields, *names: str) -> str:
    """The first of these fields that holds text."""
    return next((value for n in names if isinstance(value := fields.get(n), str) and value), "")


def _is_scripts_call(fields: Fields, transcript: str) -> bool:
    """Did one of pi's scripts make this tool call, and not the model?

    A script gets the result as data, and may write it to a file, so nothing may be added to it.
    """
    if "parentToolCallId" in fields:
        return bool(fields["parentToolCallId"])
    # The extension of trimmrog 0.1.0 does not pass that field on.
    return _SCRIPT_TOOL in _running_tools(transcript)


def _running_tools(transcript: str) -> list[str]:
    """The tools that the model's last message called."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        with open(os.open(transcript, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
            lines = file.read(TAIL_BYTES).split(b"\n")
        for line in reversed(lines):
            if b'"role":"assistant"' in line:
                blocks = json.loads(line)["message"]["content"]
                return [block["name"] for block in blocks if block["type"] == "toolCall"]
    return []
