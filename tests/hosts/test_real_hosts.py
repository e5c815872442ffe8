"""The real pi, Claude Code and Codex in a repo set up by `init`. Only the model is scripted."""

import pytest

from agent_support import AGENTS, DONE, trimmrog
from daemon_support import eventually, is_idle
from trimmrog.daemon import control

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
WARNING = "trimmrog: your edit changed what other files call"
SNAPSHOT = "# trimmrog snapshot of project"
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


def test_an_edit_reaches_the_daemon_and_its_call_sites_reach_the_model(agent, repo, auth):
    changed = "def audit():\n    return authenticate(1, 2)\n\n\ndef authenticate(user, password):"

    def shards_have_it():
        eventually(lambda: "audit" in repo.read("shop/auth.py.calls") and is_idle(repo), repo)

    # A real model takes seconds to reply, in which the daemon catches up.
    next_tool = agent.shell("true") | {"before": shards_have_it}
    agent.play(agent.read(auth), agent.edit(auth, SIGNATURE, changed), next_tool)
    agent.play(agent.shell("true"), DONE)
    assert "hint:" not in repo.read(".trimmrog/log")
    agent.run(repo.root, "Ask for a password.")

    # The watcher sees the edit too. Only a hook's datagram leaves this line.
    assert "hint: shop/auth.py" in repo.read(".trimmrog/log")
    assert "audit → authenticate" in repo.read("shop/auth.py.calls")
    _, before_edit, _, after_next_hook, last = agent.requests()
    assert WARNING not in before_edit
    assert CALL_SITE in after_next_hook.partition(WARNING)[2]
    assert last.count(WARNING) == 1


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
