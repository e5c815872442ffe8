"""Lessons in the real Claude Code and Codex. Only the model is scripted."""

import json

import pytest

from agent_support import DONE, trimmrog
from daemon_support import eventually
from trimmrog.daemon import control

PROJECT = {
    "shop/prices.py": """
        def total(cents):
            return sum(cents)
    """,
    "check.sh": """
        grep -q 'sum(map(round, cents))' shop/prices.py && exit
        echo "LedgerError: fractions are refused in shop/prices.py"
        exit 1
    """,
}
ERROR = "fractions are refused"


@pytest.mark.parametrize("set_up", [("init",), ("lessons", "install")], ids=" ".join)
def test_a_fix_becomes_a_lesson_that_returns_when_it_matters(agents, repo, request, set_up):
    agent = agents("claude")
    repo.commit(PROJECT)
    request.addfinalizer(lambda: control.stop(repo.root))
    trimmrog(agent, repo, *set_up, "--host", "claude")
    prices, check = repo.root / "shop/prices.py", agent.shell("sh check.sh")

    def converse(prompt, *steps):
        agent.play(*steps, DONE)
        agent.run(repo.root, prompt)
        return agent.last_request()

    def queue():
        return json.loads(trimmrog(agent, repo, "lessons", "review", "--json"))

    fix = agent.edit(prices, "sum(cents)", "sum(map(round, cents))")
    converse("Make the check pass", check, agent.read(prices), fix, check)
    eventually(queue, repo)  # Capturing is detached, so that the host never waits for it.
    [lesson] = queue()
    assert ERROR in lesson["title"] and "shop/prices.py" in lesson["files"]
    trimmrog(agent, repo, "lessons", "accept", lesson["id"])

    assert ERROR in converse("Why do I get a LedgerError?")
    assert ERROR not in converse("Translate the welcome banner into French")
    assert ERROR in converse("Have a look around", agent.read(prices))
    assert ERROR not in agent.requests()[-2]
    assert queue() == []


@pytest.mark.parametrize("key", ["claude", "codex", "pi"])
def test_the_host_lists_the_skill(agents, repo, key):
    agent = agents(key)
    repo.commit(PROJECT)
    trimmrog(agent, repo, "lessons", "install", "--host", key)
    agent.play(DONE)
    agent.run(repo.root, "Hello")
    assert "trimmrog-lessons" in agent.last_request()


@pytest.mark.parametrize("key", ["claude", "codex", "pi"])
def test_a_correction_is_captured_and_reaches_the_model_only_once_accepted(agents, repo, key):
    agent = agents(key)
    repo.commit({**PROJECT, "AGENTS.md": "Never use tabs.\n"})
    trimmrog(agent, repo, "lessons", "install", "--host", key)
    rule = "No! Never call requests.get directly. Remember that"

    def converse(prompt, *steps):
        agent.play(*steps, DONE)
        agent.run(repo.root, prompt)
        return agent.last_request()

    def queue():
        return json.loads(trimmrog(agent, repo, "lessons", "review", "--json"))

    prices, check = repo.root / "shop/prices.py", agent.shell("sh check.sh")
    fix = agent.edit(prices, "    return sum(cents)", "    return sum(map(round, cents))")
    converse(rule, check, agent.read(prices), fix, check)
    eventually(lambda: len(queue()) == 2, repo)
    said, fixed = queue()
    assert said["body"] == rule and ERROR in fixed["title"]
    assert rule not in converse("Call requests.get for the rates")
    trimmrog(agent, repo, "lessons", "accept", said["id"])
    assert rule in converse("Call requests.get for the rates")
