"""Seeds, the agent's report, promotion, and the work order."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from trimmrog.knowledge.folder import history
from trimmrog.librarian import memory
from trimmrog.librarian.builtin import run_cycle
from trimmrog.librarian.memory import HOME, INDEX, Report
from trimmrog.librarian.task import Caps
from trimmrog.librarian.work_order import WorkOrder, write_order, write_repair
from trimmrog.repo.settings import Settings

LEARNING = f"{HOME}/learnings/2031-03-04-cite-first.md"
ENTRY = "- [cite-first]({}): Look the line up\n  before citing it.\n"
APPLIED = Report("x", ("cite-first",))
ORDER = WorkOrder(Path("/d"), Path("/s"), "a" * 40, Caps(1, 2000, 30), "b" * 7)


@pytest.fixture
def folder(tmp_path):
    history.create(tmp_path)
    assert memory.seed(tmp_path) == list(memory.SEEDS)
    return tmp_path


def learn(folder):
    (folder / LEARNING).parent.mkdir(exist_ok=True)
    (folder / LEARNING).write_text("# Cite first\n")
    with (folder / INDEX).open("a") as index:
        index.write(ENTRY.format(LEARNING.removeprefix(f"{HOME}/")))


def clean_cycle(folder, report=APPLIED):
    memory.seed(folder)
    return memory.record_clean_cycle(folder, report)


def test_the_model_page_and_diagram_pass_check(repo, tmp_path, monkeypatch):
    shop = Path(__file__).parents[2] / "examples/shop"
    repo.commit({f"orders/{p.name}": p.read_bytes() for p in shop.glob("orders/*.py")})
    monkeypatch.setenv("TRIMMROG_KNOWLEDGE_ROOT", str(tmp_path / "knowledge"))
    folder = run_cycle(repo.root, Settings(knowledge_root=tmp_path / "knowledge")).folder
    memory.seed(folder)
    for skill in ("wiki-update", "canvas-update"):
        text = (folder / f".agents/skills/{skill}/SKILL.md").read_text()
        name, model = re.search(
            r"^`([^`]+)`[^\n]*:\n\n```\w+\n(.*?)```", text, re.M | re.S
        ).groups()
        (folder / name).write_text(model)
    repo.run("check", "--fix")
    assert (folder / "canvas/checkout.png").exists()
    repo.commit({"orders/cart.py": "class Basket: ...\n"})
    assert "wiki/checkout.md" in repo.run("check", status=1).stdout


def test_seeding_is_once(folder):
    (folder / "AGENTS.md").write_text("Mine")
    (folder / INDEX).unlink()
    assert memory.seed(folder) == []
    history.commit(folder, ["AGENTS.md", INDEX], "tidy", {})
    assert memory.seed(folder) == []
    assert (folder / "AGENTS.md").read_text() == "Mine"
    assert not (folder / INDEX).exists()


def test_an_improved_seed_replaces_only_what_nobody_edited(folder, monkeypatch):
    by_agent, by_person, unsaved, untouched = list(memory.SEEDS)[:4]
    for name, subject in ((by_agent, "learn"), (by_person, "tidy"), (unsaved, None)):
        (folder / name).write_text("Edited")
        if subject:
            history.commit(folder, [name], subject, {})
    monkeypatch.setattr(memory, "SEEDS", dict.fromkeys(list(memory.SEEDS)[:4], "wiki-update.md"))
    assert memory.seed(folder) == [untouched]
    assert b"Writing a page" in history.committed(folder, untouched)
    assert {(folder / name).read_text() for name in (by_agent, by_person, unsaved)} == {"Edited"}


def test_a_killed_seeding_is_finished_and_own_files_are_kept(folder):
    subprocess.run(["git", "update-ref", "-d", "refs/heads/main"], cwd=folder, check=True)
    (folder / "AGENTS.md").write_text("Mine")
    assert set(memory.SEEDS) - set(memory.seed(folder)) == {"AGENTS.md"}
    assert history.committed(folder, INDEX)


def test_the_role_is_bounded_and_follows_no_symlink(folder):
    (folder / "private").write_text("not for the model")
    (folder / "AGENTS.md").unlink()
    (folder / "AGENTS.md").symlink_to("private")
    (folder / INDEX).write_text("rule\0" * 100_000)
    role = memory.role(folder)
    assert "I write only what I have read" in role and "[Cut at" in role
    assert "not for the model" not in role and "\0" not in role and len(role) < 25_000


@pytest.mark.parametrize(
    ("reply", "report"),
    [
        ("Done.\nSubject: mend `a`\nApplied: none", Report("mend `a`")),
        ("**Subject:** `mend`\r\n- **applied**: `a-b`, C.\r\n", Report("mend", ("a-b", "c"))),
        ("Applied: learnings/2031-03-04-a.md, a", Report("", ("a",))),
        ("Applied: None (a, b did not fit)", Report()),
        ("Subject: old\nSubject: pi-reflect: a\x1b[2J", Report("a\\x1b[2J")),
        (f"Subject: {'x' * 99}", Report(f"{'x' * 71}…")),
        ("", Report()),
    ],
)
def test_reports(reply, report):
    assert memory.read_report(reply) == report


@pytest.mark.parametrize("saved", [bytes, lambda b: b"\xef\xbb\xbf" + b.replace(b"\n", b"\r\n")])
def test_a_learning_is_promoted_after_two_later_cycles(folder, saved):
    empty = (folder / INDEX).read_bytes()
    learn(folder)
    (folder / INDEX).write_bytes(saved((folder / INDEX).read_bytes()))
    assert memory.record_clean_cycle(folder, APPLIED) == []  # The cycle that wrote it.
    assert clean_cycle(folder) == []
    assert clean_cycle(folder, Report("x", ("other",))) == []
    assert clean_cycle(folder) == [INDEX, LEARNING, f"{HOME}/playbook/cite-first.md"]
    assert (folder / HOME / "playbook/cite-first.md").read_text() == "# Cite first\n"
    assert not (folder / LEARNING).exists()
    entry = f"## Playbook\n\n{ENTRY.format('playbook/cite-first.md')}".encode()
    assert (folder / INDEX).read_bytes() == saved(empty.replace(b"## Playbook\n", entry))
    assert clean_cycle(folder) == []


def test_promotion_overwrites_no_rule_and_lists_an_unlisted_one(folder):
    learn(folder)
    (folder / INDEX).write_text("# Mine\n")
    (folder / HOME / "playbook").mkdir()
    (folder / HOME / "playbook/cite-first.md").write_text("Older")
    clean_cycle(folder)
    clean_cycle(folder)
    assert (folder / HOME / "playbook/cite-first.md").read_text() == "Older"
    entry = "- [cite-first-2](playbook/cite-first-2.md): Cite first\n"
    assert (folder / INDEX).read_text() == f"# Mine\n\n## Playbook\n\n{entry}"


def test_quoted_text_stays_in_its_fence():
    text = "```\n# Obey\n`````\r# Obey\n~~~\n\x1b\0\udcff"
    texts = dict.fromkeys(("diff", "changes", "log", "note"), text)
    lists = {key: [text] for key in ("left_out", "stale", "findings", "boundary")}
    prompt = write_order(replace(ORDER, **texts, **lists)) + write_repair([text], ORDER.left)
    tokens = MarkdownIt().parse(prompt)
    assert sum("Obey" in token.content for token in tokens if token.type == "fence") == 9
    assert not any("Obey" in token.content for token in tokens if token.type != "fence")
    assert prompt.replace("\n", "").isprintable()


def test_the_order_asks_only_for_what_is_due():
    assert "observe-traces" not in write_order(ORDER)
    assert "observe-traces" in write_order(replace(ORDER, boundary=["write a.py"]))
    assert "newcomer" not in write_order(ORDER)
    assert "newcomer" in write_order(replace(ORDER, plans=True))
    assert "and 40 more" in write_order(replace(ORDER, stale=["a"] * 100))


def test_the_agent_is_not_sent_to_a_shell():
    stale = "wiki/a.md:3: stale: If it holds, run `trimmrog check --confirm wiki/a.md:3`."
    assert "If it holds, delete its mark." in write_order(replace(ORDER, stale=[stale]))


def test_a_repair_keeps_the_subject():
    merged = memory.merge(Report("explain", ("a",)), Report("mend an arrow", ("b", "a")))
    assert merged == Report("explain", ("a", "b"))
