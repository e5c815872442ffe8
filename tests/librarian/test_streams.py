"""The readers on recorded output, and the runner on small programs that stand in for an agent."""

import json
import os
import shlex
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from agent_support import conversing, task_in
from trimmrog.librarian.agents import process
from trimmrog.librarian.agents.mailbox import CLIENT
from trimmrog.librarian.agents.run import PROGRAMS, found_agents, readiness, run_agent
from trimmrog.repo.settings import Settings

STREAMS = Path(__file__).with_name("streams")


def read(name, task, lines=slice(None)):
    reader = PROGRAMS[name.partition("-")[0]].reader(task)
    noise = [b"a notice", b"[]", b"\xff", b'{"type": "result"}', b"null"]
    for line in noise + (STREAMS / f"{name}.jsonl").read_bytes().strip().split(b"\n")[lines]:
        reader.feed(line)
    return reader


@pytest.mark.parametrize(
    ("name", "dollars", "tokens", "reply"),
    [
        ("pi-ok", 0.0225, 5500, "Done."),
        ("pi-ok-0.74", 0.0225, 5500, "Done."),
        ("claude-ok", 0.072, 13200, "Really done."),
        ("codex-ok", None, 5500, "Done."),
    ],
)
def test_a_finished_run(name, dollars, tokens, reply, tmp_path):
    reader = read(name, task_in(tmp_path))
    assert (reader.stop, reader.reply, reader.spend.tokens) == ("done", reply, tokens)
    assert reader.spend.dollars == pytest.approx(dollars)
    assert reader.written[-1].endswith("notes.md")


@pytest.mark.parametrize(
    ("name", "stop"),
    [
        ("pi-model-error", "error"),
        ("pi-retry-then-ok", "done"),
        ("claude-api-error", "error"),
        ("claude-max-turns", "error"),
        ("claude-max-budget", "dollars"),
        ("codex-model-error", "error"),
    ],
)
def test_the_stream_decides_how_a_run_ended(name, stop, tmp_path):
    reader = read(name, task_in(tmp_path))
    assert reader.stop == stop
    assert bool(reader.error) == (stop == "error")


@pytest.mark.parametrize("name", ["pi-ok", "claude-ok", "codex-ok"])
def test_a_stream_that_breaks_off_is_not_done_but_has_spent(name, tmp_path):
    reader = read(name, task_in(tmp_path), slice(10))
    assert reader.stop is None and reader.spend.tokens > 0


@pytest.mark.parametrize(("command", "paths"), [("touch /r/a; true", ["/r/a"]), ("cat x.md", [])])
def test_codex_quoting_a_refusal_is_no_refusal(command, paths, tmp_path):
    output = "touch: cannot touch '/r/a': Read-only file system\n"
    item = {"type": "command_execution", "command": command, "aggregated_output": output}
    reader = PROGRAMS["codex"].reader(task_in(tmp_path))
    reader.take({"type": "item.completed", "item": item})
    assert reader.written == paths


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def run_as_pi(path, task):
    settings = Settings(agent="pi", agent_path=path, allow_unconfined=True)
    return run_agent(task, settings, lambda spend: None)


def test_exit_status_zero_is_no_success(tmp_path):
    fake = program(tmp_path / "pi", 'echo "cycle=$TRIMMROG_IN_CYCLE $(cat)" >&2')
    run = run_as_pi(fake, task_in(tmp_path))
    assert run.stop == "error" and "cycle=1 MARK_PROMPT" in run.detail


def test_an_overlong_line_is_dropped_and_the_next_is_read(tmp_path):
    flood = f"head -c {process.MAX_LINE_BYTES * 2} /dev/zero; echo"
    fake = program(tmp_path / "pi", f"{flood}; cat '{STREAMS}/pi-ok.jsonl'")
    assert run_as_pi(fake, task_in(tmp_path)).stop == "done"


ID = "00000000-0000-4000-8000-000000000000"
SAVE = f'mkdir -p sessions; echo \'{{"said": "MARK_PROMPT"}}\' > sessions/{ID}.jsonl'


def saving(path, script, session=ID):
    """A pi that lists the config folder that it finds, and runs `script` there."""
    header = json.dumps({"type": "session", "id": session})
    listing = 'cd "$PI_CODING_AGENT_DIR"; find . -type f > "$OLDPWD/found"'
    events = f"echo '{header}'; grep message_end '{STREAMS}/pi-ok.jsonl'"
    return program(path, f"{listing}; {script}; {events}")


def test_only_the_session_reaches_the_next_run(tmp_path):
    planted = "mkdir extensions; touch extensions/a.ts SYSTEM.md sessions/other.jsonl"
    fake, task, found = saving(tmp_path / "pi", f"{SAVE}; {planted}"), conversing(tmp_path), []
    for _ in range(2):
        assert run_as_pi(fake, task).stop == "done"
        found.append(set((task.draft / "found").read_text().split()))
    assert found[1] - found[0] == {f"./sessions/{ID}.jsonl"}


@pytest.mark.parametrize(
    "script",
    [
        "true",
        f"{SAVE}; echo '{{}}' > sessions/{ID}.jsonl",
        f"{SAVE}; mv sessions other; ln -s other sessions",
        f"{SAVE}; mv sessions/* other; ln -s ../other sessions/{ID}.jsonl",
        f"mkdir sessions; mkfifo sessions/{ID}.jsonl",
    ],
    ids=["none", "emptied", "linked folder", "linked file", "pipe"],
)
def test_without_a_session_no_repair_starts(script, tmp_path):
    task = conversing(tmp_path)
    assert run_as_pi(saving(tmp_path / "pi", script), task).stop == "done"
    run = run_as_pi(program(tmp_path / "pi", "touch ran"), task)
    assert run.stop == "error" and "cannot go on" in run.detail
    assert not (task.draft / "ran").exists()


def test_a_program_that_begins_anew_is_ended(tmp_path):
    task = conversing(tmp_path)
    run_as_pi(saving(tmp_path / "pi", SAVE), task)
    run = run_as_pi(saving(tmp_path / "pi", SAVE, ID.replace("0", "1")), task)
    assert (run.stop, run.spend.tokens) == ("error", 0) and "cannot go on" in run.detail


def test_time_spent_answering_is_the_runs_time(tmp_path, monkeypatch):
    clock, asked = time.monotonic, []

    def slow(text):
        asked.append(text)
        monkeypatch.setattr(time, "monotonic", lambda: clock() + task.caps.seconds)
        return "Late."

    task = replace(task_in(tmp_path), ask=slow)
    fake = program(tmp_path / "pi", f"for n in 1 2; do {shlex.join(CLIENT)} $n; done")
    assert (run_as_pi(fake, task).stop, asked) == ("time", ["1"])


def test_a_spent_budget_starts_nothing(tmp_path):
    task = task_in(tmp_path, dollars=0)
    assert run_as_pi(program(tmp_path / "pi", "touch ran"), task).stop == "dollars"
    assert not (task.draft / "ran").exists()


@pytest.mark.parametrize("entry", ["{watched}", "watched", "{link}"])
def test_a_program_that_the_repository_could_carry_is_not_run(entry, tmp_path, monkeypatch):
    task = task_in(tmp_path)
    fake = program(task.protected[0] / "pi", "touch ran")
    (tmp_path / "link").mkdir()
    (tmp_path / "link/pi").symlink_to(fake)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", entry.format(watched=fake.parent, link=tmp_path / "link"))
    run = run_as_pi(None, task)
    assert run.stop == "missing" and "is not run" in run.detail
    assert found_agents(task.protected) == []


def test_programs_are_found_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(program(tmp_path / "bin/codex", "exit 1").parent))
    assert found_agents() == ["codex"]
    assert readiness(Settings(agent="codex")) == ""
    assert "npm install" in readiness(Settings(agent="claude"))
    assert "not a program" in readiness(Settings(agent="pi", agent_path=tmp_path))


OWNER = """
import json, pathlib, sys
from agent_support import task_in
from trimmrog.librarian.agents import pi, process
task = task_in(pathlib.Path(sys.argv[1]))
process.follow(json.loads(sys.argv[2]), {}, task, pi.PiReader(), print)
"""
STRAY = """
import os, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork() == 0:
    os.setsid()
    with open(sys.argv[1], "w") as pipe:
        print(os.getpid(), file=pipe, flush=True)
        time.sleep(60)
    os._exit(0)
time.sleep(60)
"""


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_no_process_outlives_a_killed_trimmrog(end, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    command = json.dumps([sys.executable, "-c", STRAY, str(pipe)])
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "-c", OWNER, tmp_path, command], env=env) as owner:
        stray = int(pipe.open().readline())
        getattr(owner, end)()
    with pytest.raises(ProcessLookupError):
        for _ in range(200):
            os.kill(stray, 0)
            time.sleep(0.1)
