"""What is particular to the agent `api`: its tools, its models and its prices."""

import sys

import pytest

from agent_support import DONE, task_in, text_of
from scripted_model import DUMMY_KEY, ScriptedModel
from trimmrog.errors import TrimmrogError
from trimmrog.librarian.agents.run import readiness, run_agent
from trimmrog.librarian.agents.tools import Tools
from trimmrog.repo.settings import Settings


@pytest.fixture(autouse=True)
def dummy_keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "OLLAMA_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, DUMMY_KEY)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)


def play(task, *steps, name="scripted"):
    with ScriptedModel(steps) as model:
        settings = Settings(agent="api", model=name, api_url=f"{model.url}/v1")
        return run_agent(task, settings, lambda spend: None), model.requests[-1]["body"]


@pytest.mark.parametrize("path", ["../watched/a", "link/a", "file", "../snapshot/a", "~/a"])
def test_no_tool_reaches_out_of_the_draft(path, tmp_path):
    task = task_in(tmp_path)
    (kept := task.protected[0] / "a").write_text("old")
    (task.draft / "link").symlink_to(kept.parent)
    (task.draft / "file").symlink_to(kept)
    tools = Tools(task)
    for tool, rest in ((tools.write, ["new"]), (tools.edit, ["old", "new"]), (tools.delete, [])):
        with pytest.raises(TrimmrogError, match="Refused"):
            tool(path, *rest)
    assert len(tools.refused) == 3 and kept.read_text() == "old"
    with pytest.raises(TrimmrogError, match="can be read"):
        tools.read("file")
    assert tools.search("old") == "Nothing."


def test_the_tools_do_their_work(tmp_path):
    task = task_in(tmp_path)
    tools = Tools(task)
    tools.write("wiki/a.md", "one\ntwo\nthree\n")
    tools.edit("wiki/a.md", "two", "Deux")
    assert tools.read("wiki/a.md", 2, 1) == "2\tDeux\n[1 more lines. Read on with a higher offset.]"
    assert tools.search("deux", glob="*.md") == "wiki/a.md:2: Deux"
    assert tools.list() == "wiki/"
    with pytest.raises(TrimmrogError, match="occurs 4 times"):
        tools.edit("wiki/a.md", "e", "x")
    tools.delete("wiki/a.md")
    assert tools.list("wiki") == "Nothing."


def test_a_failed_tool_is_told_to_the_model(tmp_path):
    missing, wrong = {"tool": "read", "input": {"path": "absent"}}, {"tool": "write", "input": {}}
    run, request = play(task_in(tmp_path), missing, wrong, DONE)
    assert run.stop == "done" and "No such file" in text_of(request)


@pytest.mark.parametrize(
    ("text", "call", "reply"),
    [
        ("Applied: none", {"path": "a.md", "content": "A"}, "Applied: none"),
        ("Applied: none", {"path": "../a.md", "content": "A"}, "Done."),
        ("Applied: none", {"path": "a.md"}, "Done."),
        ("First this.", {"path": "a.md", "content": "A"}, "Done."),
    ],
)
def test_writing_and_signing_off_at_once_spares_a_request(text, call, reply, tmp_path):
    task = task_in(tmp_path)
    calls = [{"tool": "write", "input": each} for each in (call, {"path": "b.md", "content": "B"})]
    run, _ = play(task, {"text": text, "tools": calls}, DONE)
    requests = 2 if reply == "Done." else 1
    assert (run.stop, run.reply, run.spend.tokens) == ("done", reply, 1100 * requests)
    assert (task.draft / "b.md").read_text() == "B"


def test_a_cut_off_answer_is_an_error(tmp_path):
    run, _ = play(task_in(tmp_path), DONE | {"truncated": True})
    assert (run.stop, run.spend.tokens) == ("error", 1100) and "cut off" in run.detail


def test_ollama_has_no_price(tmp_path):
    run, request = play(task_in(tmp_path), DONE, name="ollama:scripted:8b")
    assert (run.stop, run.spend.dollars, request["model"]) == ("done", None, "scripted:8b")


def test_a_priced_model_stops_at_the_cap_on_dollars(tmp_path, monkeypatch):
    with ScriptedModel([{"tool": "list", "repeat": True}]) as model:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        settings = Settings(agent="api", model="anthropic:claude-sonnet-4-6")
        run = run_agent(task_in(tmp_path, dollars=0.01), settings, lambda spend: None)
    assert (run.stop, run.spend.dollars) == ("dollars", pytest.approx(0.0135)), run.detail


def test_what_is_missing_is_named(monkeypatch):
    assert "needs a model" in readiness(Settings(agent="api"))
    assert "cannot use the model" in readiness(Settings(agent="api", model="nobody:x"))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "ANTHROPIC_API_KEY" in readiness(Settings(agent="api", model="anthropic:x"))
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    assert "scripts/install --api" in readiness(Settings(agent="api", model="x"))
