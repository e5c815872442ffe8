"""What `check` knows reaches the site and its commands."""

import json
import re

import pytest

from site_support import SHOP
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import load_settings

PAGE = "---\ntitle: Notes\n---\n\nIt calls `refund` `shop/pay.py:1`.\n\nSee `shop/pay.py:5`.\n"
REFUND = "def refund(order):\n    return -order.total\n\n\n"
KEPT = "def neighbour():\n    return 1\n"


def cycle(repo):
    return run_cycle(repo.root, load_settings(repo.root)).folder


@pytest.fixture
def folder(repo):
    repo.commit(SHOP | {"shop/pay.py": REFUND + KEPT})
    folder = cycle(repo)
    (folder / "wiki/notes.md").write_text(PAGE)
    return cycle(repo)


@pytest.mark.parametrize(
    ("flags", "page"),
    [((), "notes/index.html"), (("--starlight",), "src/content/docs/notes/index.md")],
)
def test_gone_code_is_said_to_be_gone_and_not_shown(repo, folder, tmp_path, flags, page):
    (folder / "wiki/notes.md").write_text(PAGE.partition("\nSee")[0])
    repo.commit({"shop/pay.py": KEPT})
    out = tmp_path / "out"
    repo.run("publish", str(out), *flags)
    assert "order.total" in (out / page).read_text()
    cycle(repo)
    repo.run("publish", str(out), *flags)
    html = (out / page).read_text()
    assert "The code that shop/pay.py:1 cited is gone." in html
    assert "neighbour" not in html


def test_both_commands_count_the_open_findings(repo, folder, tmp_path):
    commands = [("open", "--no-browser"), ("publish", str(tmp_path / "out"))]
    for command in commands:
        assert "trimmrog check" not in repo.run(*command).stderr
    (folder / "wiki/notes.md").write_text(PAGE + "\nAlso `shop/no.py:1` and `shop/pay.py:99`.\n")
    assert len(json.loads(repo.run("check", "--json", status=1).stdout)["findings"]) == 2
    for command in commands:
        assert "2 open findings. Run `trimmrog check`" in repo.run(*command).stderr


def test_a_stale_mark_shows_the_diff_since_the_passage_was_confirmed(repo, folder, tmp_path):
    def change(files):
        repo.commit(files)
        cycle(repo)
        repo.run("publish", str(tmp_path / "out"))
        html = (tmp_path / "out/notes/index.html").read_text()
        return html, re.findall(r'class="row (removed|added)"[^>]*>\s*(.*)', html)

    change({"shop/pay.py": REFUND.replace("total", "net") + KEPT})
    change({"shop/pay.py": None, "shop/money.py": REFUND.replace("total", "net") + KEPT})
    html, diff = change({"shop/money.py": "import os\n" + REFUND.replace("total", "gross") + KEPT})
    assert diff == [("removed", "return -order.total"), ("added", "return -order.gross")]
    repo.run(*re.search("<code>trimmrog (check.*?)</code>", html)[1].split())
    _, diff = change({"shop/money.py": REFUND.replace("total", "paid") + KEPT})
    assert diff == [("removed", "return -order.gross"), ("added", "return -order.paid")]
