"""The real coding agents in a repo set up by `init`. Only the model is scripted."""

import json
import re
from pathlib import Path

import pytest

from agent_support import AGENTS, DONE, trimmrog
from daemon_support import await_refreshes, eventually, is_idle
from support import Repo
from trimmrog.daemon import control
from trimmrog.hosts import refreshing
from trimmrog.hosts.event import MAX_ANSWER_BYTES
from trimmrog.lessons.read.store import Store
from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import BriefStore
from trimmrog.system.locks import locked
from wiring_support import CLAUDE, CODEX, PI

PROJECT = {
    "shop/auth.py": """
        def authenticate(user):
            return bool(user)
    """,
    "shop/login.py": """
        from shop.auth import authenticate


        def sign_in(user):
            return authenticate(user)
    """,
    "README.md": "A shop.\n",
    "CLAUDE.md": "Prices are kept in cents.\n",
}
SIGNATURE = "def authenticate(user):"
CALL_SITE = "shop/login.py:5"
BRIEF = "trimmrog brief of shop/auth.py"
WARNING = "trimmrog: your edit has left code broken"
REMINDER = "trimmrog: your edits leave code broken"
SNAPSHOT = "# trimmrog snapshot of project"
ASKED, TIED = "MARK_ASKED", "MARK_TIED"
NEARLY_FULL = {"usage": [99_000, 100]}
PI_IS_FULL = {"usage": [199_000, 100]}


@pytest.fixture(params=AGENTS)
def agent(request, agents, repo):
    agent = agents(request.param)
    repo.commit(PROJECT, message="Open the shop")
    try:
        trimmrog(agent, repo, "init", "--host", agent.host)
        eventually(lambda: is_idle(repo), repo)
        yield agent
    finally:
        control.stop(repo.root)


@pytest.fixture
def auth(repo):
    return repo.root / "shop/auth.py"


def test_the_instructions_and_one_brief_reach_the_model(agent, repo, auth):
    agent.play(agent.read(auth), agent.shell("cat shop/auth.py"), agent.read(auth), DONE)
    agent.run(repo.root, "Explain signing in.")

    first, second, *_ = requests = agent.requests()
    assert [request.count(BRIEF) for request in requests] == [0, 1, 1, 1]
    assert CALL_SITE not in first
    assert CALL_SITE in second
    assert "return bool(user)" in second

    block = trimmrog(agent, repo, "skill").splitlines()
    instructions = [line for line in block if line and not line.startswith("<!--")]
    assert len(instructions) > 3
    assert [line for line in instructions if first.count(line) != 1] == []
    if agent.host == "claude":
        assert "Prices are kept in cents." in first


def test_a_name_some_lines_and_a_search_are_each_briefed_once(agent, repo):
    source = "def price(): ...\n\n\ndef tax(): ...\n\n\ndef ship(): ...\n\n\ndef pack(): ...\n"
    repo.write({"till.py": source, "use.py": "from till import *\nprice(tax(ship(pack())))\n"})
    trimmrog(agent, repo, "analyze")
    eventually(lambda: is_idle(repo), repo)
    read, search = agent.shell("sed -n 4,5p till.py"), agent.shell("grep -rn ship .")
    options = []
    if agent.host != "codex":  # It has only the shell.
        read = agent.read(repo.root / "till.py")
        read["input"] |= {"offset": 4, "limit": 2}
        tool = {"claude": "Grep", "pi": "grep"}[agent.host]
        search = {"tool": tool, "input": {"pattern": "ship"}}
        options = ["--tools", "Read,Bash,Grep" if agent.host == "claude" else "read,bash,grep"]
    again = agent.shell("head -8 till.py; git grep --untracked -e price -e ship")
    agent.play(read, search, again, DONE)
    agent.run(repo.root, "Who calls `price`?", *options)
    notes = ["price (till.py:1): 1 call", "tax (till.py:4): 1 call", "ship (till.py:7): 1 call"]
    counts = [[request.count(note) for note in notes] for request in agent.requests()]
    assert counts == [[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1]]
    assert "pack (till.py" not in agent.last_request()


LONG = "A rule of this project.\n" * 1500


@pytest.mark.parametrize(
    ("key", "files"),
    [
        ("codex", {"AGENTS.override.md": "Mine.\n"}),
        ("codex", {"AGENTS.md": LONG}),
        ("pi", {"AGENTS.override.md": "Mine.\n"}),
        ("claude", {"../.claude/CLAUDE.md": "Mine.\n"}),
        ("claude", {"../CLAUDE.local.md": "Mine.\n"}),
    ],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
@pytest.mark.parametrize("written", ["before init", "after init"])
def test_the_instructions_arrive_once_though_a_file_hides_them(agents, repo, key, files, written):
    agent = agents(key)
    repo.commit({"a.py": ""})
    if written == "before init" or "AGENTS.md" in files:
        repo.write(files)
    trimmrog(agent, repo, "init", "--no-daemon", "--host", key)
    if "AGENTS.md" not in files:
        repo.write(files)
    agent.play(agent.shell("true"), DONE)
    agent.run(repo.root, "Go.")
    assert [request.count("## Code map (trimmrog)") for request in agent.requests()] == [1, 1]


SCRIPT = """
const text = await tools.read({path: "shop/auth.py"});
const said = await tools.edit({
  path: "shop/auth.py", edits: [{oldText: "(user):", newText: "(user, password):"}]});
const shell = await tools.bash({command: "cat shop/login.py"});
await tools.write({path: "copy.txt", content: text + said + shell.output + shell.exit_code});
await tools.write({path: "shop/login.py", content: await tools.read({path: "shop/login.py"})});
await tools.bash({command: "trimmrog analyze"});
await tools.write({path: "late.txt", content: await tools.read({path: "shop/auth.py"})});
"""


def run_script(agent, repo, *further_steps):
    agent.play({"tool": "codemode", "input": {"code": SCRIPT}}, *further_steps, DONE)
    agent.run(repo.root, "Ask for a password.", "--tools", "+codemode")
    names = ("shop/auth.py", "shop/login.py", "copy.txt", "late.txt")
    return {name: (repo.root / name).read_bytes() for name in names}


@pytest.mark.parametrize("agent", ["pi"], indirect=True)
@pytest.mark.parametrize("extension", ["current", "0.1.0"])
def test_a_pi_script_writes_the_same_bytes_as_without_trimmrog(
    agent, repo, auth, tmp_path, extension
):
    plain = Repo(tmp_path / "plain")
    plain.commit(PROJECT)
    expected = run_script(agent, plain)
    assert b"password" in expected["late.txt"]
    if extension != "current":
        repo.write({".pi/extensions/trimmrog.ts": released_extension()})
    assert run_script(agent, repo, agent.read(auth)) == expected
    *_, after_script, after_read = agent.requests()
    assert (after_script.count(BRIEF), after_read.count(BRIEF)) == (0, 1)
    assert (after_script if extension == "current" else after_read).count(WARNING) == 1


def released_extension():
    stored = json.loads((Path(__file__).parents[1] / "released/0.1.0/stored.json").read_text())
    text = "\n".join(stored["files"]["shop/.pi/extensions/trimmrog.ts"])
    return re.sub(r"(const PROGRAM: string\[\] = ).*", r'\1["trimmrog"];', text).encode()


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_codex_script_gets_the_file_and_the_model_the_brief(agent, repo):
    script = """
        const { output } = await tools.exec_command({cmd: "cat shop/auth.py", login: false});
        text(`<${output}>`);
    """
    agent.play({"tool": "exec", "input": script}, DONE)
    agent.run(repo.root, "Explain signing in.", "--enable", "code_mode")
    assert f"<{repo.read('shop/auth.py')}>" in agent.last_request()
    assert agent.last_request().count(BRIEF) == 1


@pytest.mark.parametrize(
    ("agent", "read"),
    [("pi", "@shop/auth.py"), ("pi-0.74", "shop/auth.py")],
    indirect=["agent"],
)
def test_the_brief_is_of_the_file_that_pi_reads_for_a_path_with_an_at(agent, repo, read):
    repo.write({read: "def marked(): ...\n"})
    trimmrog(agent, repo, "analyze")
    agent.play(agent.read("@shop/auth.py"), DONE)
    agent.run(repo.root, "Explain it.")
    assert "def marked" in agent.last_request()
    assert f"trimmrog brief of {read}\n" in agent.last_request()


@pytest.mark.parametrize("agent", ["codex", "claude"], indirect=True)
def test_the_longest_answer_arrives_whole(agent, repo):
    text = "界" * (MAX_ANSWER_BYTES // 3) if agent.host == "codex" else "x" * MAX_ANSWER_BYTES
    context = {"hookEventName": "SessionStart", "additionalContext": text}
    hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': context})}'"}
    name = {"codex": CODEX, "claude": CLAUDE}[agent.host]
    repo.write({name: json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}})})
    agent.play(DONE)
    agent.run(repo.root, "Go.")
    assert text in agent.last_request()


def teach(repo):
    """Save one lesson that the prompt calls up, and one that reading the file does."""
    for title, content, *tie in (
        ("Rotating the webhook secret", f"Rotate the webhook secret twice. {ASKED}"),
        ("Guests are falsy", f"An empty name is a guest. {TIED}", "--file", "shop/auth.py"),
    ):
        repo.run(
            "lessons", "capture", "--type", "process", "--title", title, "--content", content, *tie
        )


@pytest.mark.parametrize(
    ("key", "wired", "folder"),
    [
        ("claude", "claude copilot", ""),
        ("codex", "codex", ""),
        ("pi", "pi", "shop"),
        ("pi-0.74", "pi", "shop"),
        ("gemini", "gemini", ""),
        ("opencode", "opencode claude", "shop"),
        ("copilot", "copilot claude", "shop"),
    ],
)
def test_a_brief_a_lesson_and_a_broken_use_reach_the_model_once(
    agents, repo, auth, key, wired, folder
):
    agent = agents(key)
    repo.commit(PROJECT)
    teach(repo)
    trimmrog(agent, repo, "init", "--no-daemon", *(f"--host={name}" for name in wired.split()))
    caught_up = agent.shell("true") | {"before": lambda: repo.run("analyze")}
    edit = agent.edit(auth, SIGNATURE, "def authenticate(user, key):")
    agent.play(agent.read(auth), agent.read(auth), edit, caught_up, agent.shell("pwd"))
    agent.play(*ending(agent))
    with locked(repo.root / ".trimmrog" / refreshing.WAITING):  # The map waits for `caught_up`.
        agent.run(repo.root / folder, "Help with rotating the webhook secret.")
    first, second, *_, last = agent.requests()
    texts = ("## Code map (trimmrog)", ASKED, TIED, BRIEF, WARNING, REMINDER)
    assert [first.count(text) for text in texts] == [1, 1, 0, 0, 0, 0]
    assert [second.count(text) for text in texts] == [1, 1, 1, 1, 0, 0]
    # Claude Code itself quotes the one answer of a `Stop` hook in two messages.
    reminders = 2 if key == "claude" else len(ending(agent)) - 1
    assert [last.count(text) for text in texts] == [1, 1, 1, 1, 1, reminders]
    assert CALL_SITE in last.partition(WARNING)[2]
    skills = first.count("Use before unfamiliar work, when an error resists")
    # Codex lists skills by name alone, and pi has only the tools in a subfolder.
    assert skills == (agent.host not in ("codex", "pi"))


def test_copilot_gets_briefs_and_warnings_through_claude_codes_hooks(agents, repo, auth):
    agent = agents("copilot")
    repo.commit(PROJECT)
    trimmrog(agent, repo, "init", "--no-daemon", "--host", "claude")
    caught_up = DONE | {"before": lambda: repo.run("analyze")}
    with locked(repo.root / ".trimmrog" / refreshing.WAITING):  # So that only `Stop` can tell.
        agent.play(agent.read(auth), agent.edit(auth, "(user):", "(user, key):"), caught_up, DONE)
        agent.run(repo.root, "Ask for a key.")
    assert [request.count(BRIEF) for request in agent.requests()] == [0, 1, 1, 1]
    assert [request.count(REMINDER) for request in agent.requests()] == [0, 0, 0, 1]


def ending(agent):
    """An agent that leaves code broken is held back once, if its host can be."""
    return [DONE] * (1 if agent.host in ("pi", "opencode") else 2)


def test_an_edit_reaches_the_daemon_and_its_call_sites_reach_the_model(agent, repo, auth):
    changed = "def audit():\n    return authenticate(1, 2)\n\n\ndef authenticate(user, password):"

    def shards_have_it():
        eventually(lambda: "audit" in repo.read("shop/auth.py.calls") and is_idle(repo), repo)

    # A real model takes seconds to reply, in which the daemon catches up.
    next_tool = agent.shell("true") | {"before": shards_have_it}
    agent.play(agent.read(auth), agent.edit(auth, SIGNATURE, changed), next_tool)
    agent.play(agent.shell("true"), *ending(agent))
    assert "hint:" not in repo.read(".trimmrog/log")
    agent.run(repo.root, "Ask for a password.")

    # The watcher sees the edit too. Only a hook's datagram leaves this line.
    assert "hint: shop/auth.py" in repo.read(".trimmrog/log")
    assert "audit → authenticate" in repo.read("shop/auth.py.calls")
    _, before_edit, _, after_next_hook, *_, last = agent.requests()
    assert WARNING not in before_edit
    assert CALL_SITE in after_next_hook.partition(WARNING)[2]
    assert last.count(WARNING) == 1
    assert (REMINDER in last) == (agent.host != "pi")


@pytest.mark.parametrize("place", ["../side", ".claude/worktrees/side"])
def test_a_new_worktree_gets_instructions_a_brief_and_a_warning(agent, repo, place):
    repo.git("worktree", "add", "-q", place)
    side = (repo.root / place).resolve()
    needed = {"codex": ".codex/skills", "pi": ".pi/extensions/trimmrog.ts"}.get(agent.host, "")
    eventually((side / needed).exists, repo)
    work_in_worktree(agent, repo, side, side)


@pytest.mark.parametrize("agent", ["pi"], indirect=True)
def test_pi_is_served_in_a_worktrees_subfolder_and_in_no_other_repository(agent, repo):
    repo.git("worktree", "add", "-q", "../side")
    side = (repo.root / "../side").resolve()
    eventually((side / PI).exists, repo)
    work_in_worktree(agent, repo, side, side / "shop")
    assert "reflect_capture" in agent.last_request()

    inner = Repo(repo.root / "inner")
    inner.commit({**PROJECT, PI: "throw new Error('It came with the clone');"})
    agent.play(DONE)
    agent.run(inner.root / "shop", "Go.")
    assert "reflect_capture" not in agent.last_request()


@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_so_does_a_worktree_that_claude_code_makes(agent, repo):
    side = repo.root / ".claude/worktrees/side"
    work_in_worktree(agent, repo, side, repo.root, "--worktree", "side")


def work_in_worktree(agent, repo, side, cwd, *args):
    auth = side / "shop/auth.py"
    caught_up = {"before": lambda: eventually(lambda: BriefStore(str(side)).breakages(), repo)}
    agent.play(agent.read(auth), agent.edit(auth, SIGNATURE, "def authenticate(user, key):"))
    agent.play(agent.shell("true") | caught_up, *ending(agent))
    agent.run(cwd, "Ask for a key.", *args)
    last = agent.last_request()
    assert [last.count(text) for text in ("## Code map (trimmrog)", BRIEF, WARNING)] == [1, 1, 1]
    assert CALL_SITE in last.partition(WARNING)[2]
    assert not daemon_client.is_running(str(side))
    await_refreshes(side)
    assert repo.git("-C", str(side), "status", "--porcelain") == " M shop/auth.py\n"


def test_the_snapshot_and_the_brief_come_back_after_compaction(agent, repo, auth):
    READ_COMPACT_READ[agent.host](agent, repo, auth)

    *_, after_compaction, last = requests = agent.requests()
    assert BRIEF in requests[1]
    assert SNAPSHOT not in requests[1]
    assert "Scripted summary." in after_compaction
    snapshot = repo.read(".trimmrog/snapshot.md").strip()
    assert snapshot in after_compaction
    for expected in (SNAPSHOT, "Branch: main", "Open the shop", "shop/auth.py: read, risk"):
        assert expected in snapshot
    assert last.count(SNAPSHOT) == 1
    assert last.count(BRIEF) == after_compaction.count(BRIEF) + 1


def compact_claude(agent, repo, auth):
    summary = {"text": "<summary>Scripted summary.</summary>"}
    agent.play(agent.read(auth), agent.shell("true"), agent.shell("true") | NEARLY_FULL, summary)
    agent.play(agent.read(auth), DONE)
    agent.run(repo.root, "Explain signing in.", "--autocompact", "100k")


def compact_codex(agent, repo, auth):
    agent.play(agent.read(auth), agent.shell("true") | NEARLY_FULL, agent.read(auth), DONE)
    agent.run(repo.root, "Explain signing in.", "-c", "model_auto_compact_token_limit=50000")


def compact_pi(agent, repo, auth):
    agent.play(agent.read(auth), DONE, agent.read(auth), DONE)
    with agent.rpc(repo.root) as pi:
        pi.prompt("Explain signing in.")
        pi.call("compact")
        pi.prompt("Go on.")
    assert not agent.model.remaining


READ_COMPACT_READ = {"claude": compact_claude, "codex": compact_codex, "pi": compact_pi}


@pytest.mark.parametrize("agent", ["pi"], indirect=True)
def test_pi_gets_the_snapshot_when_it_compacts_in_the_middle_of_a_run(agent, repo, auth):
    agent.play(agent.read(auth), agent.shell("true") | PI_IS_FULL, agent.shell("true"), DONE)
    agent.run(repo.root, "Explain signing in.")
    assert "Scripted summary." in agent.requests()[2]
    assert SNAPSHOT in agent.requests()[2]
    assert agent.last_request().count(SNAPSHOT) == 1


@pytest.mark.parametrize("agent", ["pi"], indirect=True)
def test_a_compaction_at_the_end_of_a_run_costs_pi_no_further_turn(agent, repo, auth):
    agent.play(agent.read(auth), DONE | PI_IS_FULL)
    records = agent.run(repo.root, "Explain signing in.")
    assert "compaction_end" in [record["type"] for record in records]
    assert len(agent.requests()) == 2


@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_resumed_conversations_keep_their_snapshots_apart(agent, repo, auth):
    sessions = {}
    for path in (auth, repo.root / "shop/login.py"):
        agent.play(agent.read(path), DONE)
        sessions[path.name] = agent.run(repo.root, "Explain it.")[-1]["session_id"]
    for session in sessions.values():
        agent.play({"text": "Scripted summary."})
        agent.run(repo.root, "/compact", "--resume", session)
    agent.play(DONE)
    agent.run(repo.root, "Go on.", "--resume", sessions["auth.py"])
    assert agent.last_request().count(SNAPSHOT) == 1
    assert "shop/auth.py: read" in agent.last_request()
    assert "shop/login.py: read" not in agent.last_request()


@pytest.mark.parametrize(
    ("key", "tool", "given"),
    [
        ("gemini", "invoke_agent", {"agent_name": "generalist"}),
        ("opencode", "task", {"subagent_type": "general", "description": "Look"}),
        ("copilot", "task", {"agent_type": "general-purpose", "name": "a", "description": "Look"}),
    ],
)
def test_the_users_rule_is_captured_but_no_order_to_a_subagent(agents, repo, key, tool, given):
    agent, rule, order = agents(key), "Never call requests.get directly.", "Always use tabs."
    repo.commit({"a.py": "", "a.md": "Always use spaces.\n"})
    trimmrog(agent, repo, "init", "--no-daemon", "--host", key)
    gemini_ends = {"tool": "complete_task", "input": {"result": {"response": "ok"}}}
    agent.play({"tool": tool, "input": {**given, "prompt": order}})
    agent.play(gemini_ends if key == "gemini" else DONE, DONE)
    agent.run(repo.root, f"Read @a.md first. {rule}")
    assert order in agent.requests()[1]
    eventually(lambda: Store(repo.root).load(), repo)
    assert [lesson.title for lesson in Store(repo.root).load()] == [rule]
