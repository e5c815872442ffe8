"""Payloads of Gemini CLI, Copilot CLI, OpenCode and Cursor.

Cursor's follow its documentation, as the program was not run. The others are shaped as recorded.
"""

import json

import pytest

from hook_support import AUTH, PROJECT
from trimmrog.hosts import payloads, refreshing
from trimmrog.hosts.instruction_files import host_sees_block
from trimmrog.system.locks import locked

BRIEF = "trimmrog brief of src/auth.py"
PROMPT = "Help with rotating the webhook secret."
PATCH = "*** Begin Patch\n*** Update File: src/auth.py\n@@\n-a\n+b\n*** End Patch"


def set_up(repo, *hosts):
    repo.commit(PROJECT)
    lesson = ("--title", "Rotating the webhook secret", "--content", "Rotate it twice. MARK")
    repo.run("lessons", "capture", "--type", "process", *lesson)
    repo.run("init", "--no-daemon", *(f"--host={host}" for host in hosts))


def as_cursor(repo, hooks):
    """Returns a function that sends an event to each of these hooks, and lists the answers."""
    common = {"conversation_id": "one", "cursor_version": "3.0", "cwd": ""}

    def fire(name, **fields):
        event = {**common, "workspace_roots": [str(repo.root)], "hook_event_name": name, **fields}
        runs = [repo.run("hook", "--host", h, stdin=json.dumps(event)) for h in hooks]
        return [json.loads(done.stdout) for done in runs if done.stdout]

    return fire


@pytest.mark.parametrize("hooks", [["cursor"], ["claude"], ["claude", "cursor"]], ids="+".join)
def test_cursor_gets_a_brief_a_lesson_and_a_broken_use_once(repo, hooks):
    set_up(repo, *hooks)
    fire, auth = as_cursor(repo, hooks), {"file_path": str(repo.root / "src/auth.py")}
    assert fire("sessionStart") == []
    assert fire("beforeSubmitPrompt", prompt=PROMPT) == []
    assert fire("beforeSubmitPrompt", prompt="Go on") == []
    [answer] = fire("postToolUse", tool_name="Read", tool_input=auth)
    assert [answer["additional_context"].count(text) for text in ("MARK", BRIEF)] == [1, 1]
    assert fire("postToolUse", tool_name="Read", tool_input=auth) == []

    with locked(repo.root / ".trimmrog" / refreshing.WAITING):
        repo.write({"src/auth.py": AUTH.replace("(user)", "(user, key)")})
        assert fire("postToolUse", tool_name="Write", tool_input=auth) == []
        repo.run("analyze")
    shell = {"tool_name": "Shell", "tool_input": {"command": "true"}}
    [answer] = fire("postToolUse", **shell)
    assert "src/app.py:5" in answer["additional_context"]
    assert fire("postToolUse", **shell) == []
    assert fire("stop", status="aborted", loop_count=0) == []
    [answer] = fire("stop", status="completed", loop_count=0)
    assert "src/app.py:5" in answer["followup_message"]
    assert fire("stop", status="completed", loop_count=1) == []


@pytest.mark.parametrize(("host", "mark"), [("cursor", "cursor_version"), ("copilot", "timestamp")])
def test_claude_codes_hook_stands_back_where_the_host_has_its_own(repo, host, mark):
    set_up(repo, "claude")
    event = {"hook_event_name": "Stop", "cwd": str(repo.root / "src")}

    def kind(hook, **fields):
        return payloads.parse(json.dumps(event | fields).encode(), "hook", host=hook).kind

    assert kind("claude", **{mark: "1"}) == "stop"
    repo.run("init", "--no-daemon", "--skip-analyze", "--host", host)
    assert kind("claude", **{mark: "1"}) == "other"
    assert kind("claude") == kind(host, **{mark: "1"}) == "stop"


@pytest.mark.parametrize(
    ("host", "tool", "compaction", "forgets"),
    [
        ("cursor", "postToolUse", {"hook_event_name": "preCompact"}, True),
        ("copilot", "PostToolUse", {"hook_event_name": "PreCompact"}, True),
        ("opencode", "tool.execute.after", {"hook_event_name": "session.compacted"}, True),
        ("gemini", "AfterTool", {"hook_event_name": "PreCompress", "trigger": "manual"}, True),
        ("gemini", "AfterTool", {"hook_event_name": "PreCompress", "trigger": "auto"}, False),
    ],
)
def test_the_snapshot_and_the_brief_follow_a_compaction(repo, host, tool, compaction, forgets):
    set_up(repo)
    read = {"hook_event_name": tool, "tool_name": "read", "tool_input": {"path": "src/auth.py"}}
    common = {"session_id": "one", "cwd": str(repo.root)}
    first, silent, last = (
        repo.run("hook", "--host", host, stdin=json.dumps(common | event)).stdout
        for event in (read, compaction, read)
    )
    assert BRIEF in first and not silent
    assert (BRIEF in last, "src/auth.py: read" in last) == (forgets, forgets)


@pytest.mark.parametrize(
    ("name", "tool", "given", "more", "is_edit"),
    [
        ("PostToolUse", "Edit", PATCH, {}, True),
        ("PostToolUse", "Edit", {"input": PATCH}, {}, True),
        ("tool.execute.after", "apply_patch", {"patchText": PATCH}, {}, True),
        ("tool.execute.after", "write", {"filePath": "src/auth.py"}, {}, True),
        ("postToolUse", "Delete", {"file_path": "src/auth.py"}, {}, True),
        ("postToolUse", "Shell", {"command": "rm auth.py", "working_directory": "src"}, {}, True),
        ("postToolUseFailure", "Write", {"file_path": "src/auth.py"}, {}, False),
        ("AfterTool", "replace", {"file_path": "src/auth.py"}, {"error": {"type": "x"}}, False),
    ],
)
def test_each_hosts_edits_are_seen(repo, name, tool, given, more, is_edit):
    fields = {"type": name, "tool_name": tool, "tool_input": given, "tool_response": more}
    event = payloads.parse(json.dumps(fields).encode(), "hook", str(repo.root))
    assert event.edits == [str(repo.root / "src/auth.py")] * is_edit


@pytest.mark.parametrize(
    ("tool", "place"),
    [
        ("Grep", {"paths": "src"}),
        ("Grep", {"paths": ["src"]}),
        ("grep", {"path": "src"}),
        ("grep_search", {"dir_path": "src"}),
    ],
)
def test_each_hosts_searches_are_seen(repo, tool, place):
    fields = {"type": "PostToolUse", "tool_name": tool, "tool_input": {"pattern": "login", **place}}
    event = payloads.parse(json.dumps(fields).encode(), "hook", str(repo.root))
    assert event.searches == [("login", [str(repo.root / "src")])]


def test_what_a_hook_said_is_not_taken_for_the_prompt():
    fields = {"type": "BeforeAgent", "prompt": "<hook_context>## Code map</hook_context>\n\nGo"}
    assert payloads.parse(json.dumps(fields).encode(), "hook").prompt == "Go"


@pytest.mark.parametrize(
    ("files", "is_seen"),
    [
        ({}, False),
        ({"GEMINI.md": "Mine\n"}, False),
        ({"GEMINI.md": "@./AGENTS.md\n"}, True),
        ({".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'}, True),
        ({".gemini/settings.json": '{"context": {"fileName": [\n"A.md",\n"AGENTS.md"]}}'}, True),
        ({".gemini/settings.json": '{"context": {\n // "fileName": "AGENTS.md"\n}}'}, False),
    ],
)
def test_gemini_reads_the_instructions_only_where_it_is_told_to(repo, files, is_seen):
    repo.write({"AGENTS.md": "<!-- trimmrog: end -->\n", **files})
    assert host_sees_block("gemini", str(repo.root)) == is_seen
