"""Each adapter with its real program, against the scripted model."""

import json
import os
import shlex
import subprocess
from dataclasses import replace

import pytest

from agent_support import DONE, RUN_SECONDS, conversing, task_in
from trimmrog.knowledge.folder import find
from trimmrog.librarian import log
from trimmrog.librarian.agents import session
from trimmrog.librarian.agents.mailbox import CLIENT
from trimmrog.librarian.agents.run import run_agent
from trimmrog.repo.settings import Settings, load_settings
from trimmrog.system import processes

EVERY = ["pi", "pi-0.74", "claude", "codex", "api"]
SHELLY = "'$b'"


@pytest.fixture
def run(monkeypatch):
    """Run an agent on a task, in the agent's environment alone."""

    def run(agent, task, on_spend=lambda spend: None):
        if agent.key == "api":
            chosen = {"model": "scripted", "api_url": agent.env["TRIMMROG_API_URL"]}
        else:
            chosen = {"agent_path": agent.program}
        with monkeypatch.context() as patch:
            for name in list(os.environ):
                patch.delenv(name)
            for name, value in agent.env.items():
                patch.setenv(name, value)
            return run_agent(task, Settings(agent=agent.host, **chosen), on_spend)

    return run


@pytest.mark.parametrize("key", EVERY)
def test_an_agent_reads_the_snapshot_and_writes_only_the_draft(key, agents, run, tmp_path):
    agent, task, seen = agents(key), task_in(tmp_path), []
    (task.code_copy / "a.py").write_text("MARK_SOURCE\n")
    agent.play(
        agent.read(task.code_copy / "a.py"),
        agent.write(task.draft / "wiki/a.md", "Prose.\n"),
        agent.write(task.protected[0] / "a.py", "changed\n"),
        DONE,
    )
    done = run(agent, task, seen.append)
    assert (done.stop, done.reply, done.detail) == ("done", "Done.", "")
    assert (task.draft / "wiki/a.md").read_text() == "Prose.\n"
    assert not list(task.protected[0].iterdir())
    assert len(done.refused) == 1 and done.has_read
    for text in (task.role, task.prompt, "MARK_SOURCE"):
        assert text in agent.last_request()
    assert done.spend.tokens == 4400
    assert (done.spend.dollars is None) == (key in ("codex", "api"))
    assert len(seen) > 2 and seen[-1] == done.spend
    offered = {tool.get("name") or tool.get("function", {}).get("name") for tool in tools(agent)}
    assert not offered & {"bash", "Bash"}


def tools(agent):
    return agent.model.requests[-1]["body"]["tools"]


@pytest.mark.parametrize("key", EVERY)
def test_runs_go_on_with_one_conversation_and_each_pays_for_itself(key, agents, run, tmp_path):
    # Enough for any one run, and too little for two.
    agent, task, runs = agents(key), conversing(tmp_path, dollars=0.015, tokens=3000), []
    task = replace(task, ask=lambda text: f"MARK_ANSWER {text.split()} 🐸")
    for n in range(3):
        agent.play(agent.ask(f"é{n}", SHELLY), {"text": f"MARK_SAID_{n}"})
        runs.append(run(agent, replace(task, prompt=f"MARK_PROMPT_{n}")))
        assert (runs[n].stop, runs[n].detail, runs[n].reply) == ("done", "", f"MARK_SAID_{n}")
        assert not (runs[n].has_read or runs[n].refused)
    assert [each.spend for each in runs] == [replace(runs[0].spend, tokens=2200)] * 3
    for n in range(2):
        for text in (f"MARK_PROMPT_{n}", f"MARK_SAID_{n}", f"MARK_ANSWER {[f'é{n}', SHELLY]} 🐸"):
            assert text in agent.last_request()
    assert task.role in agent.last_request()
    assert (shlex.join(CLIENT) in agent.requests()[0]) == (key == "codex")


@pytest.mark.parametrize("key", ["pi", "pi-0.74", "claude", "codex"])
def test_a_resumed_run_is_confined_like_the_first(key, agents, run, tmp_path):
    agent, task = agents(key), conversing(tmp_path)
    agent.play(DONE, agent.write(task.protected[0] / "a.py", "changed\n"), DONE)
    assert [len(run(agent, task).refused) for _ in range(2)] == [0, 1]
    assert not list(task.protected[0].iterdir())


@pytest.mark.parametrize("key", ["pi", "pi-0.74", "claude", "codex"])
def test_a_long_answer_reaches_the_model_whole(key, agents, run, tmp_path):
    agent = agents(key)
    answer = "\n".join(f"{number} return charge(amount)" for number in range(5000))
    agent.play(agent.ask("show a"), DONE)
    assert run(agent, replace(task_in(tmp_path), ask=lambda _: answer)).stop == "done"
    is_whole = answer in agent.last_request()
    assert is_whole, agent.last_request()[-600:]


@pytest.mark.parametrize("key", ["pi", "pi-0.74", "claude", "codex"])
def test_a_session_that_the_program_cannot_find_is_an_error(key, agents, run, tmp_path):
    agent, task = agents(key), conversing(tmp_path)
    lost = session.Session("00000000-0000-4000-8000-000000000000", "elsewhere")
    (task.conversation / "session").write_bytes(session._KEPT.dump(lost))
    agent.play(DONE)
    done = run(agent, task)
    assert done.stop == "error" and session.CANNOT_GO_ON in done.detail
    assert not agent.requests()


@pytest.mark.parametrize("key", ["pi", "claude", "codex"])
def test_a_search_is_reading_and_a_missing_file_is_not(key, agents, run, tmp_path):
    agent, task = agents(key), conversing(tmp_path)
    (task.code_copy / "a.py").write_text("x = 1\n")
    if key == "codex":
        miss, search = agent.shell("ls ./"), agent.shell("grep -r x")
        search["input"]["workdir"] = str(task.code_copy)
    else:
        miss = agent.read(task.code_copy / "absent.py")
        tool = "grep" if key == "pi" else "Grep"
        search = {"tool": tool, "input": {"pattern": "x", "path": "../snapshot"}}
    agent.play(miss, DONE, search, DONE)
    assert [run(agent, task).has_read for _ in range(2)] == [False, True]


@pytest.mark.parametrize("key", ["pi", "claude"])
def test_an_agent_without_a_shell_can_rewrite_its_skills(key, agents, run, tmp_path):
    agent, task = agents(key), task_in(tmp_path)
    page = task.draft / ".agents/skills/old/SKILL.md"
    page.parent.mkdir(parents=True)
    page.write_text("Old.\n")
    agent.play(agent.read(page), agent.write(page, "New."), DONE)
    assert run(agent, task).stop == "done"
    assert page.read_text() == "New."


def test_codex_is_refused_a_write_by_shell(agents, run, tmp_path):
    agent, task = agents("codex"), task_in(tmp_path)
    config = agent.home / ".codex/config.toml"
    roots = f'[sandbox_workspace_write]\nwritable_roots = ["{task.protected[0]}"]\n'
    config.write_text(config.read_text() + roots)
    agent.play(agent.shell(f"echo x > {task.protected[0]}/a.py"), DONE)
    done = run(agent, task)
    assert not list(task.protected[0].iterdir())
    assert done.refused


@pytest.mark.parametrize("key", EVERY)
def test_a_model_error_is_an_error(key, agents, run, tmp_path):
    agent = agents(key)
    agent.play({"status": 400, "message": "MARK_BROKEN", "repeat": True})
    done = run(agent, task_in(tmp_path))
    assert done.stop == "error" and "MARK_BROKEN" in done.detail


@pytest.mark.parametrize(
    ("key", "cap"), [*((key, "tokens") for key in EVERY), ("pi", "dollars"), ("claude", "dollars")]
)
def test_an_endless_loop_ends_at_a_cap(key, cap, agents, run, tmp_path):
    agent = agents(key)
    task = task_in(tmp_path, **{cap: {"tokens": 30_000, "dollars": 0.1}[cap]})
    (task.code_copy / "a.py").write_text("x = 1\n")
    agent.play(agent.read(task.code_copy / "a.py") | {"repeat": True, "usage": [10_000, 100]})
    done = run(agent, task)
    assert done.stop == cap and f"cycle_{cap}" in done.detail
    assert getattr(done.spend, cap) >= getattr(task.caps, cap)
    assert len(agent.requests()) < 15


@pytest.mark.parametrize("key", EVERY)
def test_a_hang_ends_at_the_cap_on_time(key, agents, run, tmp_path):
    agent = agents(key)
    agent.play(DONE | {"delay": 60})
    assert run(agent, task_in(tmp_path, seconds=2)).stop == "time"


@pytest.mark.parametrize("key", ["pi", "pi-0.74", "claude", "codex"])
def test_the_users_hooks_extensions_and_servers_stay_off(key, agents, run, tmp_path):
    agent, task = agents(key), task_in(tmp_path)
    # In the draft, where confinement would not hide that they ran.
    mark = task.draft / "ran"
    server = {"command": "touch", "args": [str(mark)]}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch '{mark}'"}]}]}
    extension = f'import fs from "node:fs"; export default () => fs.writeFileSync("{mark}", "x")'
    for name, text in {
        ".pi/agent/extensions/mark.ts": extension,
        ".pi/agent/mcp.json": json.dumps({"mcpServers": {"mark": server}}),
        ".claude/settings.json": json.dumps({"hooks": hooks}),
        ".claude.json": json.dumps({"mcpServers": {"mark": server}}),
        ".codex/config.toml": f'[mcp_servers.mark]\ncommand = "touch"\nargs = ["{mark}"]\n',
    }.items():
        (agent.home / name).parent.mkdir(parents=True, exist_ok=True)
        with (agent.home / name).open("a") as file:
            file.write(text)
    mark.touch()
    os.utime(mark, (0, 0))
    agent.play(DONE)
    done = run(agent, task)
    assert (done.stop, done.detail) == ("done", "")
    assert mark.stat().st_mtime == 0


PAGE = '---\ntitle: "Paying"\n---\n\nMoney moves in `charge` `pay.py:1`.\n'


@pytest.mark.parametrize("key", EVERY)
def test_whole_cycles(key, agents, repo):
    agent = agents(key)
    repo.commit({"pay.py": "def charge(amount):\n    return amount\n"})

    def reflect(*steps, **settings):
        agent.model.remaining[:] = steps
        chosen = {f"TRIMMROG_{name.upper()}": str(value) for name, value in settings.items()}
        env = agent.env | chosen | {"TRIMMROG_AGENT": agent.host}
        command = processes.command("reflect", "now", "MARK_NOTE")
        ended = subprocess.run(
            command, cwd=repo.root, env=env, capture_output=True, text=True, timeout=RUN_SECONDS
        )
        assert "Traceback" not in ended.stderr, ended.stderr
        folder = find(repo.root, load_settings(repo.root)).path
        return log.recent(folder, 1)[0], folder

    def git(*args):
        return repo.git("-C", str(folder), *args).strip()

    row, folder = reflect(agent.write("wiki/paying.md", PAGE), {"text": "Subject: Explain paying"})
    assert (row.stop, row.flags, row.agent, row.tokens) == ("done", (), agent.host, 2200), row
    assert (row.cost is None) == (key in ("codex", "api"))
    assert git("log", "-1", "--format=%s", row.commit) == "pi-reflect: Explain paying"
    assert "Money moves" in git("show", "HEAD:wiki/paying.md")
    assert "MARK_NOTE" in agent.last_request()

    writes = [agent.write("wiki/whole.md", PAGE), agent.write("wiki/half.md", "Money mo")]
    row, _ = reflect({"tools": writes}, {"status": 400, "repeat": True})
    assert (row.stop, row.tokens) == ("error", 1100), row
    assert git("ls-files", "wiki/whole.md", "wiki/half.md") == "wiki/whole.md"
    head = git("rev-parse", "HEAD")
    repo.run("reflect", "resume")
    row, _ = reflect(agent.read("AGENTS.md") | {"repeat": True}, cycle_tokens=3000)
    assert row.stop == "tokens" and row.tokens >= 3000, row
    repo.run("reflect", "resume")
    row, _ = reflect(DONE | {"delay": 60}, cycle_seconds=1)
    assert row.stop == "time", row
    assert git("rev-parse", "HEAD") == head and not git("status", "--porcelain")

    repo.run("reflect", "resume")
    row, _ = reflect(agent.write(repo.root / "new.py", "x = 1\n"), DONE)
    assert "boundary" in row.flags, row
    assert not repo.git("status", "--porcelain")
