"""A whole outline, written by each real agent against the scripted model."""

import json
import subprocess

import pytest

from agent_support import RUN_SECONDS
from library_support import CODE, FALSE, TRUE
from trimmrog.knowledge.folder import find
from trimmrog.knowledge.markdown import outline
from trimmrog.knowledge.markdown.outline import OUTLINE
from trimmrog.librarian import log
from trimmrog.repo.settings import load_settings
from trimmrog.system import processes

NAMES = ("zero", "one", "two", "three")
PLAN = "\n".join(outline.section(n, n, f"Why {n}?", ["charge"], "planned") for n in NAMES)
END = {"text": "MARK_ENDED\nSubject: explain paying\nApplied: none"}
TOKENS_PER_STEP = 1100


@pytest.mark.parametrize("key", ["pi", "pi-0.74", "claude", "codex", "api"])
def test_an_outline_is_written_to_its_end_and_then_nothing_runs(key, agents, repo):
    agent = agents(key)
    repo.commit(CODE)

    def reflect():
        chosen = {"TRIMMROG_AGENT": agent.host, "TRIMMROG_CONTINUE_OUTLINE": "true"}
        command = processes.command("reflect", "--automatic", "--json")
        ended = subprocess.run(
            command, cwd=repo.root, env=agent.env | chosen, capture_output=True, timeout=RUN_SECONDS
        )
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return json.loads(ended.stdout)

    pages = {f"wiki/{name}.md": TRUE.replace("A page", name) for name in NAMES}
    first = {name: pages[name] for name in list(pages)[:2]} | {"wiki/two.md": FALSE}
    script = [
        *(agent.read(OUTLINE), agent.write(OUTLINE, PLAN), END),
        {"tools": [agent.write(name, text) for name, text in first.items()]},
        *(agent.ask("callers charge", "check"), END),
        *(agent.read("wiki/two.md"), agent.write("wiki/two.md", pages["wiki/two.md"]), END),
        *(agent.write("wiki/three.md", pages["wiki/three.md"]), END),
    ]
    agent.play(*script)
    report = reflect()
    assert report["outline"] == {"pages": 4, "written": 4, "waiting": []}, report
    assert (report["stop"], report["flags"], report["retry_at"]) == ("done", ["repair"], None)
    requests = agent.requests()
    asking, answered, repair, last = (requests[n] for n in (4, 5, 6, 9))
    for answer in ("> callers charge\ncheckout shop/cart.py:5", "> check\nwiki/two.md:5"):
        assert answer not in asking and answer in answered and answer in repair
    assert "MARK_ENDED" in repair and "# Repair" in repair
    assert repair.count("# Work order") == last.count("# Work order") == 1
    assert "MARK_ENDED" not in last

    folder = find(repo.root, load_settings(repo.root)).path
    (row,) = log.recent(folder, 9)
    assert row.tokens == TOKENS_PER_STEP * len(script) == TOKENS_PER_STEP * len(requests)
    if price := {"pi": 0.0045, "claude": 0.006}.get(agent.host):
        assert row.cost == pytest.approx(price * len(script), abs=0.001)
    assert not repo.git("status", "--porcelain")
    assert not repo.git("-C", str(folder), "status", "--porcelain")
    repo.run("check")

    assert not reflect()["ran"]
    assert len(agent.requests()) == len(script)
