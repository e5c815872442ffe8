"""`trimmrog reflect`: when it runs, whose place it moves, and what it does to people's pages."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.check import revision
from trimmrog.knowledge.folder import STRUCTURE, Folder, history, state
from trimmrog.librarian.builtin import is_due, run_cycle, run_locked
from trimmrog.repo.settings import Settings, load_settings

ORDERS = "def save(order):\n    return order\n"
PAGE = '---\ntitle: "Mine"\n---\n\nOrders go to `save` `orders.py:{}`.\n'


@pytest.fixture
def folder(repo):
    repo.commit({"orders.py": ORDERS})
    return cycle(repo).folder


def cycle(repo, **settings):
    return run_cycle(repo.root, Settings(**settings))


def git(folder, *args):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def page(repo, folder):
    """A person's committed page, and a commit that moves the line it cites."""
    (folder / "wiki/mine.md").write_text(PAGE.format(1))
    git(folder, "add", "wiki/mine.md")
    git(folder, "commit", "-qm", "Mine")
    cycle(repo)
    repo.commit({"orders.py": f"\n\n\n{ORDERS}".encode()})
    return folder / "wiki/mine.md"


def test_reflect_runs_when_the_branch_moved_or_when_told_to(repo, folder):
    def reflect(*words):
        return json.loads(repo.run("reflect", *words, "--json").stdout)

    assert reflect()["ran"] is False
    assert (reflect("now")["ran"], reflect("now", "a", "note")["commit"]) == (True, None)
    tip = repo.commit({"orders.py": f"{ORDERS}def load(): pass\n"})
    assert reflect()["changes"]["summary"] == "add load"
    assert git(folder, "log", "-1", "--format=%s") == f"pi-reflect: add load at {tip[:7]}\n"
    assert "Expected `now`" in repo.run("reflect", "later", status=2).stderr


def test_an_agents_bookmark_stays_behind(repo, folder):
    held, first = Folder(folder), repo.git("rev-parse", "HEAD").strip()
    for name in ("one", "two"):
        tip = repo.commit({f"{name}.py": f"def {name}(): pass\n"})
        with held.locked():
            result = run_locked(repo.root, Settings(), held, move_bookmark=False)
        assert [symbol.name for symbol in result.changes.symbols] == [name]
    assert (held.last_processed(), held.mapped()) == (first, tip)
    assert not is_due(repo.root, Settings(), held)


@pytest.mark.parametrize(
    ("pruned", "damaged", "subject"),
    [(True, False, "add load"), (False, True, "add load"), (True, True, "update the map")],
)
def test_rewritten_history_and_lost_state(repo, folder, pruned, damaged, subject):
    repo.commit({"notes.txt": "A commit that is then amended.\n"})
    cycle(repo)
    repo.write({"orders.py": f"{ORDERS}def load(): pass\n"})
    repo.git("commit", "-qa", "--amend", "-m", "Again")
    if pruned:
        repo.git("reflog", "expire", "--expire=now", "--all")
        repo.git("gc", "-q", "--prune=now")
    if damaged:
        (folder / STRUCTURE).write_bytes(b"\xc1")
    assert cycle(repo).subject.startswith(f"{subject} at ")


def test_a_moved_citation_lands_in_the_cycles_commit(repo, folder, page):
    cycle(repo)
    assert page.read_text() == PAGE.format(4)
    assert {"wiki/mine.md", "manifest.json"} < set(git(folder, "show", "--name-only").split())
    assert git(folder, "status", "--short") == ""
    repo.commit({"orders.py": f"\n\n\n{ORDERS}".replace("(order)", "(order, at)").encode()})
    assert cycle(repo).stale == 1
    assert "stale" in git(folder, "show", "HEAD:wiki/mine.md")


def test_a_page_with_uncommitted_edits_is_revised_but_not_committed(repo, folder, page):
    page.write_text(PAGE.format(1) + "\nA draft.\n")
    cycle(repo)
    assert page.read_text() == PAGE.format(4) + "\nA draft.\n"
    assert git(folder, "show", "HEAD:wiki/mine.md") == PAGE.format(1)


@pytest.mark.parametrize(("module", "step"), [(history, "commit"), (revision, "revise")])
def test_an_edit_made_meanwhile_is_kept_and_not_committed(
    repo, folder, page, monkeypatch, module, step
):
    def edit_first(*args):
        page.write_text(page.read_text() + "\nMeanwhile.\n")
        return real(*args)

    real = getattr(module, step)
    monkeypatch.setattr(module, step, edit_first)
    cycle(repo)
    assert page.read_text() == PAGE.format(4) + "\nMeanwhile.\n"
    assert "Meanwhile" not in git(folder, "show", "HEAD:wiki/mine.md")


@pytest.mark.parametrize("writes", range(4))
def test_an_interrupted_revision_is_finished(repo, folder, page, monkeypatch, writes):
    def write_then_stop(*args):
        real(*args)
        if next(left) == 0:
            raise KeyboardInterrupt

    real, left = revision.write_if_changed, iter(range(writes, -1, -1))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(revision, "write_if_changed", write_then_stop)
        patch.setattr(state, "write_if_changed", write_then_stop)  # That of the journal.
        cycle(repo)
    cycle(repo)
    assert page.read_text() == PAGE.format(4)
    assert git(folder, "status", "--short") == ""


@pytest.fixture
def server():
    class Canvas(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.asked.append((self.command, self.path, json.loads(body or "null")))
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(b'{"success": true}')

        do_POST = do_DELETE = answer

    with HTTPServer(("127.0.0.1", 0), Canvas) as server:
        server.asked, server.status = [], 200
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_overview_is_pushed_once_and_only_after_a_snapshot(repo, folder, server, monkeypatch):
    # Through a proxy, the server would be asked for whole URLs and not for these routes.
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    server.status = 500
    assert "status 500" in cycle(repo, canvas_server=server.url).warnings[0]
    server.status = 200
    for _ in range(2):
        assert cycle(repo, canvas_server=server.url).warnings == []
    assert [request[:2] for request in server.asked] == [
        ("POST", "/api/snapshots"),
        ("POST", "/api/snapshots"),
        ("DELETE", "/api/elements/clear"),
        ("POST", "/api/elements/batch"),
    ]
    scene = json.loads((folder / "canvas/overview.excalidraw").read_text())
    sent = server.asked[-1][2]["elements"]
    assert [element["id"] for element in sent] == [element["id"] for element in scene["elements"]]


def test_only_the_user_names_a_canvas_server(repo):
    for value in ("localhost:3000", "file:///x", "http://a:b@localhost", "http://localhost:x"):
        with pytest.raises(TrimmrogError, match="must be a URL"):
            load_settings(repo.root, canvas_server=value)
    repo.write({".trimmrog.toml": 'canvas_server = "http://localhost:3000"'})
    with pytest.raises(TrimmrogError, match="may not set canvas_server"):
        load_settings(repo.root)


def test_a_citation_follows_a_renamed_file(repo, folder, page):
    repo.git("mv", "orders.py", "ledger.py")
    repo.commit()
    assert cycle(repo).subject.count("move save") == 1
    assert page.read_text() == PAGE.format(4).replace("orders.py", "ledger.py")
