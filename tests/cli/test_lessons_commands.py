import json
import subprocess
import sys

import pytest

from trimmrog.lessons.store import Store

CAPTURE = ("lessons", "capture", "--type", "knowledge", "--content", "Check expiry.", "--title")


def answer(repo, *args):
    return json.loads(repo.run("lessons", *args, "--json").stdout)


def test_capture_then_find(repo):
    repo.write({"src/auth.py": "def verify(): ...\n"})
    options = ("--importance", "HIGH", "--tags", "Auth, web", "--file", "auth.py")
    repo.run(*CAPTURE, "Tokens \x1b[31m", *options, "--evidence", "An outage", cwd="src")
    repo.run(*CAPTURE, "Cookies")
    (found,) = answer(repo, "search", "expiry", "--tags", "auth")
    assert (found["tags"], found["files"]) == (["auth", "web"], ["src/auth.py"])
    shown = repo.run("lessons", "show", found["id"][-6:]).stdout
    assert shown.startswith("📝 🟠") and "An outage" in shown and "\x1b" not in shown
    assert [lesson["title"] for lesson in answer(repo, "recent", "1")] == ["Cookies"]
    assert answer(repo, "stats")["byImportance"] == {
        "critical": 0,
        "high": 1,
        "medium": 1,
        "low": 0,
    }
    assert "fits 2 lessons" in repo.run("lessons", "show", "ref_", status=1).stderr
    repo.commit({"src/main.py": "print(1)\n"})
    repo.run("analyze")
    repo.commit({"src/auth.py": None})
    repo.run("analyze")
    assert "Code that is gone: src/auth.py" in repo.run("lessons", "recent").stdout


def test_accept_and_reject(repo):
    fields = {"type": "process", "title": "A", "content": "B"}
    id = Store(repo.root).save(fields, unreviewed=True).lesson.id
    assert not answer(repo, "accept", id, "--materialize")["unreviewed"]
    repo.run("lessons", "reject", id)
    assert Store(repo.root).load() == []


def test_damage_is_reported(repo):
    repo.write({".pi/reflect/index.jsonl": "{oops\n"})
    assert "line 1 is not valid JSON" in repo.run("lessons", "recent").stderr


@pytest.mark.parametrize(
    ("args", "stdin", "message"),
    [
        (["--stdin"], "[]", "one JSON object"),
        (["--stdin"], '{"review": 1}', "'review' is not a field"),
        (["--file", "absent.py"], "", "absent.py is not a file"),
    ],
)
def test_bad_input_saves_nothing(repo, args, stdin, message):
    assert message in repo.run(*CAPTURE, "A", *args, stdin=stdin, status=1).stderr
    assert not (repo.root / ".pi").exists()


def test_searching_loads_neither_the_panel_nor_the_graph(repo):
    command = [sys.executable, "-P", "-X", "importtime", "-m", "trimmrog", "lessons", "search", "a"]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
    assert "trimmrog.lessons.store" in done.stderr
    assert "textual" not in done.stderr and "trimmrog.graph" not in done.stderr
