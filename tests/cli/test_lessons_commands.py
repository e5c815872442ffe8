import json
import subprocess
import sys

import pytest

from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.saving import save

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
    id = save(Store(repo.root), fields, unreviewed=True).lesson.id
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
    assert "trimmrog.lessons.read.store" in done.stderr
    assert "textual" not in done.stderr and "trimmrog.graph" not in done.stderr


def test_a_merge_keeps_the_last_replaced_texts(repo):
    repo.run(*CAPTURE, "A")
    assert "replaced" not in repo.run(*CAPTURE, "A").stdout
    store = Store(repo.root)
    for number in range(6):
        id = save(store, {"type": "knowledge", "title": "A", "content": f"v{number}"}).lesson.id
    assert "replaced earlier text" in repo.run(*CAPTURE, "a").stdout
    assert [old["body"] for old in store.get(id).replaced] == ["v5", "v4", "v3", "v2", "v1"]
    assert "  v5" in repo.run("lessons", "show", id).stdout


def test_show_follows_the_code(repo):
    code = "def verify(token):\n    return token.expiry > 0\n"
    repo.commit({"old.py": code, "other.py": "x = 1\n"})
    repo.run("analyze")
    repo.run(*CAPTURE, "A", "--file", "old.py")
    for files, told in (
        ({"old.py": None, "new.py": code}, "new.py (was old.py)"),
        ({"new.py": None}, "Code that is gone: old.py"),
    ):
        repo.commit(files)
        repo.run("analyze")
        assert told in repo.run("lessons", "show", "ref_").stdout


def test_errors_name_flags_and_applying_twice_is_fine(repo):
    plan = ("lessons", "materialize", *CAPTURE[2:], "A", "--target-type", "user_script")
    plan += ("--target-path", "run")
    assert "--file-content is missing" in repo.run(*plan, status=1).stderr
    assert "fileContent is missing" in repo.run(*plan, "--stdin", stdin="{}", status=1).stderr
    repo.run(*plan, "--file-content", "make", "--mode", "execute")
    assert "run already has this content" in repo.run("lessons", "apply", "ref_").stdout


def test_common_words_and_a_limit(repo):
    repo.run(*CAPTURE, "A")
    repo.run(*CAPTURE, "B")
    assert "Common words are ignored" in repo.run("lessons", "search", "the", "and").stdout
    assert "No lesson matches" in repo.run("lessons", "search", "zebra").stdout
    assert len(answer(repo, "recent", "--limit", "1")) == 1
