import json
import time
from pathlib import Path

import pytest

from hook_support import recorded
from trimmrog.lessons.capture import transcripts
from trimmrog.lessons.capture.detectors import branch_summary, detect
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.writer import reject

SAMPLE = Path(__file__).parents[2] / "samples" / "capture" / "claude-transcript.jsonl"
ERROR = "collected 1 item\nE   RuntimeError: no application context\n1 failed"
TOKEN = "ghp_" + "q7Zk2Lm9Xw4Rt8Vb3Nc6" + "Hd1Jf5Gs0Pa2Ye7U"


def fails(command="pytest -q", output=ERROR):
    return "bash", {"command": command}, output, True


def passes(command="pytest -q", output="1 passed"):
    return "bash", {"command": command}, output, False


def edit(path="src/auth.py", old="return check(user)", new="return verify(user)"):
    return "edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}, "Done", False


FIX = [fails(), edit(), passes()]


def pi(calls):
    messages = [{"role": "user", "content": [{"type": "text", "text": "Tidy the login"}]}]
    for n, (name, arguments, output, failed) in enumerate(calls):
        call = {"type": "toolCall", "id": f"c{n}", "name": name, "arguments": arguments}
        text = output + "\n\nCommand exited with code 1" * failed
        result = {"toolCallId": f"c{n}", "isError": failed, "timestamp": n}
        messages += [
            {"role": "assistant", "content": [call]},
            {"role": "toolResult", "content": [{"type": "text", "text": text}], **result},
        ]
    return messages


def claude(calls):
    records = [{"type": "user", "message": {"content": "Tidy the login"}}]
    for n, (name, given, output, failed) in enumerate(calls):
        if name == "edit":
            old, new = given["edits"][0].values()
            given = {"file_path": given["path"], "old_string": old, "new_string": new}
        call = {"type": "tool_use", "id": f"c{n}", "name": name.title(), "input": given}
        result = {"type": "tool_result", "tool_use_id": f"c{n}", "is_error": failed}
        result["content"] = "Exit code 1\n" * failed + output
        records += [
            {"type": "assistant", "message": {"content": [call]}},
            {"type": "user", "timestamp": n, "message": {"content": [result]}},
        ]
    return records


def codex(calls):
    prompt = {"type": "input_text", "text": "Tidy the login"}
    items = [(0, {"type": "message", "role": "user", "content": [prompt]})]
    for n, (name, given, output, failed) in enumerate(calls):
        command = given.get("command")
        if name == "edit":
            old, new = given["edits"][0].values()
            patch = f"*** Begin Patch\n*** Update File: {given['path']}\n@@\n-{old}\n+{new}"
            command = f"apply_patch <<'E'\n{patch}\n*** End Patch\nE"
        call = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
        output = f"Wall time: 1 seconds\nProcess exited with code {failed:d}\nOutput:\n{output}"
        items += [
            (n, {"type": "function_call", "call_id": f"c{n}", **call}),
            (n, {"type": "function_call_output", "call_id": f"c{n}", "output": output}),
        ]
    return [{"type": "response_item", "timestamp": n, "payload": item} for n, item in items]


def found(*calls, compacting=False):
    """What the hosts' records of these calls give, which must be the same."""
    steps = transcripts.from_pi(pi(calls), "/repo", "/repo")
    findings = detect(steps, "/repo", compacting=compacting)
    steps = transcripts.from_claude(claude(calls), "/repo", "/repo")
    assert detect(steps, "/repo", compacting=compacting) == findings
    steps = transcripts.from_codex(codex(calls), "/repo", "/repo")
    assert detect(steps, "/repo", compacting=compacting) == findings
    return findings


def hook(repo, name, **fields):
    event = {"hook_event_name": name, "cwd": str(repo.root), "session_id": "s", "wait": True}
    repo.run("hook", stdin=json.dumps(event | fields))
    return Store(repo.root).load()


def test_a_fix_names_the_command_the_error_the_change_and_the_file():
    [fix] = found(fails(), edit("/repo/src/auth.py"), passes())
    assert fix.title == "Fix for `pytest -q`: RuntimeError: no application context"
    assert fix.text == (
        "`pytest -q` failed with: RuntimeError: no application context\n"
        "It passed after changing src/auth.py:\n\n"
        "    src/auth.py:\n    - return check(user)\n    + return verify(user)"
    )
    assert fix.files == ["src/auth.py"]


@pytest.mark.parametrize(
    "calls",
    [
        [fails(), passes()],
        [fails(), passes("ls src"), passes("git status"), passes("mkdir scratch"), passes()],
        [fails(), edit(), passes("pytest -q -k other")],
        [fails(), edit(), fails(), passes()],
        [fails(), edit("NOTES.md"), edit("/elsewhere/x.py"), passes()],
        [fails(output="TimeoutError: timed out"), edit(), passes()],
        [fails("grep -r verify src", ""), edit(), passes("grep -r verify src")],
        [fails("cd a && make"), edit(), passes("cd b && make")],
        [fails(), edit(), passes("pytest -q | tail -5", ERROR)],
        [fails(), fails("pip install x", "ERROR: no x"), passes()],
        [fails(), edit(), *[passes("ls")] * 30, passes()],
        [edit(old=f"a{n}", new=f"b{n}") for n in range(8)],
        [fails("tsc", "a.ts(1,2): error TS2345: No.")] * 4,
        [fails(), edit(old="return sum(cnets)", new="return sum(cents)"), passes()],
        [fails(), passes("sed -i 's/recieve/receive/' a.py"), passes()],
        [fails(), edit(old="import os", new=""), passes()],
        [fails(), edit("tests/test_a.py", "assert total == 3", "assert total"), passes()],
        [fails(output="E   assert 2 == 3"), edit(), passes()],
        [fails(output="NameError: name 'check' is not defined"), edit(), passes()],
        [fails(output="Mapper.java:[22,16] cannot be applied"), edit(), passes()],
        [fails(output="QueryError: Unable to find an element by id"), edit(), passes()],
        [fails(output="map.go:4:2: ineffectual assignment"), edit("configmap.go"), passes()],
        [fails(output="NameError: no x"), edit(), passes("GPU=4 pytest -q")],
        [fails("ruff check", "F401 unused"), passes("ruff check --fix"), passes("ruff check")],
        [fails(output="ImportError: No module named 'x'"), passes("pip install x"), passes()],
        [fails("ruff check", "a.py:1:1: F401 `os` imported but unused"), edit()] * 3,
    ],
)
def test_no_lesson(calls):
    assert found(*calls) == []


@pytest.mark.parametrize(
    ("calls", "told"),
    [
        ([fails(), passes("uv pip install pyyaml"), passes()], "$ uv pip install pyyaml"),
        ([fails(), passes("npm ci && pytest -q")], "$ npm ci"),
        ([fails(), passes("sed -i 's/a;/b c/' src/auth.py"), passes()], "$ sed -i 's/a;/b c/' src"),
        ([fails(), passes("cat > a.py <<'E'\nx = 1; y\nE\npytest -q")], "$ cat > a.py"),
        ([fails(), passes("python - <<E\nopen('a.py', 'w').write(s)\nE"), passes()], "$ python"),
        ([fails("./go.sh", "denied"), passes("chmod +x go.sh"), passes("./go.sh")], "$ chmod"),
        ([passes("pytest -q 2>&1 | tail", ERROR), edit(), passes("cd /repo && pytest -q")], "+ "),
        ([fails(), edit(new="guess()"), fails(), edit(), passes()], "were not enough"),
        ([fails(output="E   assert 2 == 3"), passes("make codegen"), passes()], "$ make codegen"),
        ([fails(output="ImportError: no x"), edit("setup.cfg", "a", "path = src"), passes()], "+ "),
    ],
)
def test_other_fixes(calls, told):
    [fix] = found(*calls)
    assert told in fix.text


def test_rework_repeated_errors_and_file_operations():
    [rework] = found(*(edit(old=f"x = {n}", new=f"x = {n + 1}") for n in range(4)))
    assert rework.title == "src/auth.py took several tries: Tidy the login"
    assert "+ x = 4" in rework.text
    check = fails("mypy .", "/repo/a.py:3: error: Bad argument  [arg-type]")
    [repeated] = found(check, edit("a.py"), check, edit("b.py"), check)
    assert repeated.title.startswith("arg-type kept coming back: a.py:3: error: Bad argument")
    calls = [*(edit(f"f{n}.py") for n in range(4)), passes("git mv a.py b.py")]
    assert found(*calls) == []
    [operations] = found(*calls, compacting=True)
    assert "edited f3.py\n    $ git mv a.py b.py" in operations.text


def test_a_branch_summary_is_titled_by_its_goal():
    preamble = recorded("pi", "/repo")
    summary = next(e for e in preamble if e["type"] == "session_tree")["summaryEntry"]["summary"]
    assert branch_summary(summary, "/repo") == []
    goal = "Try a token cache; dropped because entries outlive logout."
    [branch] = branch_summary(summary.replace("Scripted summary.", f"## Goal\n{goal}"), "/repo")
    assert (branch.title, branch.files) == (f"Branch left: {goal}", ["x"])


def test_the_recordings_are_read_and_their_unrelated_successes_create_nothing(repo):
    steps = transcripts.from_claude(transcripts.transcript(str(SAMPLE)), "/repo", "/repo")
    assert [s.path for s in steps if s.path] == ["src/auth.py", "notes.md"]
    assert [s.text for s in steps if s.failed] == ["ls missing.txt"]
    assert [s.text for s in steps if s.kind == "prompt"] == ["Tidy the login code", "carry on"]
    hook(repo, "PreCompact", transcript_path=str(SAMPLE))
    for event in recorded("pi", repo.root):
        if event["type"] in ("agent_end", "session_before_compact", "session_tree"):
            hook(repo, event["type"], **event)
    hook(repo, "agent_end", messages=[None, 1, {"role": "toolResult", "content": 3}])
    assert [path.name for path in repo.root.iterdir()] == [".git"]


def test_bare_messages_at_the_end_of_a_run_are_captured(repo):
    repo.write({"src/auth.py": "x = 1\n"})
    [lesson] = hook(repo, "agent_end", messages=pi(FIX))
    assert lesson.unreviewed
    assert (lesson.source, lesson.files) == ("auto-agent-end", ["src/auth.py"])


def test_no_secret_and_no_absolute_path_is_stored(repo):
    command = "DB_PASSWORD=swordfish pytest"
    calls = [
        fails(command, f"OSError: {repo.root}/a.py {'x ' * 85}{TOKEN}"),
        edit(f"{repo.root}/.env", "", "PLAIN=opensesame"),
        passes("echo OTHER=opensesame >> .env.local"),
        passes("python - <<E\nopen('.env', 'a').write('B=opensesame')\nE"),
        edit(new=f"login('{TOKEN}')"),
        passes(command),
    ]
    [lesson] = hook(repo, "agent_end", messages=pi(calls))
    assert ".env: (content not stored)" in lesson.text
    stored = "".join(p.read_text() for p in (repo.root / ".pi").rglob("*") if p.is_file())
    for secret in ("swordfish", "opensesame", "ghp_", str(repo.root)):
        assert secret not in stored


def test_nothing_is_captured_twice_even_after_a_reject(repo):
    [lesson] = hook(repo, "agent_end", messages=pi(FIX))
    branch = [{"type": "message", "message": m} for m in pi([*FIX, passes("ls")])]
    [same] = hook(repo, "session_before_compact", branchEntries=branch)
    assert same.row == lesson.row
    reject(Store(repo.root), lesson.id)
    assert hook(repo, "session_before_compact", branchEntries=branch, session_id="resumed") == []


def test_a_transcript_is_captured_by_a_detached_process(repo, tmp_path):
    path = tmp_path / "transcript.jsonl"
    path.write_text("not json\n" + "\n".join(map(json.dumps, claude(FIX))) + '\n{"cut')
    hook(repo, "Stop", transcript_path=str(path), wait=False)
    deadline = time.monotonic() + 30
    while not Store(repo.root).load() and time.monotonic() < deadline:
        time.sleep(0.05)
    [lesson] = hook(repo, "PreCompact", transcript_path=str(path))
    assert (lesson.source, lesson.occurrences) == ("auto-agent-end", 1)


def test_the_setting_turns_it_off(repo):
    repo.run("config", "capture", "false")
    assert hook(repo, "agent_end", messages=pi(FIX)) == []
    assert not (repo.root / ".pi").exists()
