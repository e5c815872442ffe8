"""Questions that the daemon answers: exactly as without it, never staler, and never in the way."""

import marshal
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from daemon_support import daemon, eventually, is_idle, kill
from support import Repo
from trimmrog.daemon import control, door
from trimmrog.graph.index import fresh_graph
from trimmrog.graph.index.kept import Declined, KeptGraph
from trimmrog.graph.queries import kept_texts
from trimmrog.graph.queries.mentions import searching
from trimmrog.repo import answer_client, sources
from trimmrog.repo.settings import Settings, load_settings
from trimmrog.system import locks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the socket")

CALLER = "import lib\ndef {}():\n    lib.used()\n"
FILES = {
    "lib.py": "def used(): ...\ndef twin(): ...\n",
    "one.py": CALLER.format("first"),
    "deep/é.py": CALLER.format("twin"),
    "README.md": "Call `lib.used()`.\n",
}
QUESTIONS = [
    ("callers", "used"),
    ("callers", "used", "--json"),
    ("callers", "twin"),
    ("callers", "missing", "--json"),
    ("callers", "used", "--wrong"),
    ("callees", "first"),
    ("find", "use"),
    ("find", "--kind", "file"),
    ("show", "é.py"),
    ("show", "../lib.py", "--json"),
    ("show", os.fsdecode(b"\xff.py")),
]


def ask(repo, *args, cwd=".", **options):
    """What a question gives, and whether the asking process did without the commands' code."""
    line = [sys.executable, "-X", "importtime", "-m", "trimmrog", *map(str, args)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    done = subprocess.run(line, cwd=repo.root / cwd, **streams)
    errors = [line for line in done.stderr.splitlines() if not line.startswith(b"import time:")]
    return (done.returncode, done.stdout, errors), b"trimmrog.cli.main" not in done.stderr


def served(repo, *args, **options):
    """On a busy machine, the asker may well lose patience a few times."""
    results = []
    eventually(lambda: results.append(ask(repo, *args, **options)) or results[-1][1], repo)
    return results[-1][0]


def answerer(repo):
    lists = Path(f"/proc/{control.running_pid(repo.root)}/task").glob("*/children")
    children = [pid for each in lists for pid in each.read_text().split()]
    return next((int(p) for p in children if b"--answerer" in command_of(p)), None)


def command_of(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""


@pytest.fixture
def watched(repo):
    repo.commit(FILES)
    with daemon(repo):
        yield repo


def test_answers_and_errors_are_those_without_a_daemon(repo):
    repo.commit(FILES)
    alone = {question: ask(repo, *question, cwd="deep") for question in QUESTIONS}
    assert {status for (status, _, _), _ in alone.values()} == {0, 1, 2}
    assert not any(was_served for _, was_served in alone.values())
    with daemon(repo):
        for question, (expected, _) in alone.items():
            if expected[0] == 2:
                assert ask(repo, *question, cwd="deep") == (expected, False)
            else:
                assert served(repo, *question, cwd="deep") == expected


def test_a_save_just_before_the_question_is_seen_by_a_daemon_that_heard_nothing(watched):
    served(watched, "callers", "used")
    pid = control.running_pid(watched.root)
    with locks.locked(watched.root / ".trimmrog/tree.lock"):
        os.kill(pid, signal.SIGSTOP)
    try:
        watched.write({"one.py": CALLER.format("other")})
        assert b"other (one.py" in served(watched, "callers", "used")[1]
    finally:
        os.kill(pid, signal.SIGCONT)


def callers(kept):
    def work():
        with kept.fresh(kept.root, load_settings(kept.root)) as graph:
            return sorted(call.edge.source for call in graph.callers("lib.py").get("used", []))

    return kept.checked(work)


def test_a_kept_graph_sees_every_kind_of_change(repo, home, monkeypatch):
    monkeypatch.setattr(sources, "SETTLED_AFTER_NS", 0)
    repo.commit({"lib.py": FILES["lib.py"], "one.py": CALLER.format("a")})
    (repo.root / "empty").mkdir()
    (home / ".config/git").mkdir(parents=True)
    steps = [
        (lambda: repo.write({"one.py": CALLER.format("b")}), "b"),
        (lambda: repo.write({"empty/two.py": CALLER.format("c")}), "bc"),
        (lambda: repo.write({"one.py": None}), "c"),
        (lambda: repo.write({"one.py": CALLER.format("d")}), "cd"),
        (lambda: (home / ".config/git/ignore").write_text("two.py\n"), "d"),
        (lambda: repo.git("add", "--force", "empty/two.py"), "cd"),
        (lambda: repo.write({".trimmrog.toml": "exclude = ['one.py']"}), "c"),
        (lambda: repo.write({".trimmrog.toml": "exclude = ['empty']"}), "d"),
        (lambda: monkeypatch.setenv("TRIMMROG_EXCLUDE", "none") or repo.run("analyze"), "cd"),
        (lambda: (repo.root / ".trimmrog/tree.db").unlink(), "cd"),
    ]
    with closing(KeptGraph(repo.root)) as kept:
        assert callers(kept) == ["a"]
        for change, expected in steps:
            change()
            assert callers(kept) == callers(kept) == list(expected)
        monkeypatch.setattr(KeptGraph, "_update", None)  # With no change, there is no update.
        assert callers(kept) == ["c", "d"]


def mentions(*arguments, **options):
    with searching(*arguments, **options) as wait:
        return wait()


def test_kept_texts_narrow_the_search_for_mentions_and_miss_none(repo, monkeypatch):
    monkeypatch.setattr(sources, "SETTLED_AFTER_NS", 0)
    monkeypatch.setattr(kept_texts, "MAX_FILE_BYTES", 100)
    said = "Call `lib.used()`.\n"
    repo.commit({**FILES, "a[1]*.md": said, "long.md": said * 9, "other.md": "", ".env": said})
    texts = kept_texts.KeptTexts(repo.root)

    def narrow(names):
        return texts.holding(list(sources.WorkTree(repo.root).paths()), names)

    for change in ({}, {"other.md": said}, {"README.md": None, "new.md": said}, {"long.md": ""}):
        repo.write(change)
        with fresh_graph(repo.root, Settings()) as graph:
            named = [("lib.py", graph.symbols("lib.py")["used"])]
            expected = mentions(repo.root, graph, named)
            assert mentions(repo.root, graph, named, narrow=narrow) == expected != []
    assert sorted(narrow(["Call"])) == ["a[1]*.md", "new.md", "other.md"]
    assert narrow(["nowhere"]) == []
    monkeypatch.setattr(kept_texts, "MAX_KEPT_BYTES", 10)
    assert narrow(["nowhere"]) is None


@pytest.mark.parametrize("ignored", ["", "docs/", "docs/of/a/long/way/", "*.md"])
def test_a_search_narrowed_to_one_tracked_file_treats_ignoring_alike(repo, ignored):
    page = "docs/of/a/long/way/down.md"
    repo.commit({"lib.py": FILES["lib.py"], page: FILES["README.md"]})
    repo.write({".gitignore": ignored})
    with fresh_graph(repo.root, Settings()) as graph:
        named = [("lib.py", graph.symbols("lib.py")["used"])]
        expected = mentions(repo.root, graph, named)
        assert expected or ignored
        assert mentions(repo.root, graph, named, narrow=lambda _: [page]) == expected


def test_a_kept_graph_declines_another_repository_and_a_long_wait(repo, tmp_path):
    repo.commit(FILES)
    with closing(KeptGraph(repo.root)) as kept:
        assert callers(kept)
        with pytest.raises(Declined), kept.fresh(tmp_path, Settings()):
            pass
        with locks.locked(repo.root / ".trimmrog/tree.lock"), pytest.raises(Declined):
            callers(kept)


def test_a_daemon_with_other_settings_is_not_used(watched, tmp_path):
    expected = served(watched, "callers", "used")
    (tmp_path / "git").write_text(f'#!/bin/sh\nPATH="{os.environ["PATH"]}" exec git "$@"\n')
    (tmp_path / "git").chmod(0o755)
    for variables in (
        {"HOME": str(tmp_path)},
        {"XDG_CONFIG_HOME": str(tmp_path)},
        {"GIT_CONFIG_GLOBAL": os.devnull},
        {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
    ):
        assert ask(watched, "callers", "used", env=os.environ | variables) == (expected, False)
    assert not ask(watched, "find", "a", env=os.environ | {"PYTHONIOENCODING": "latin-1"})[1]
    answer, was_served = ask(
        watched, "show", "lib.py", env=os.environ | {"TRIMMROG_EXCLUDE": "one.py"}
    )
    assert (b"one.py" in answer[1], was_served) == (False, False)
    assert served(watched, "callers", "used", env=os.environ | {"GIT_EDITOR": "ed"}) == expected


def test_a_daemon_of_another_install_is_not_used(watched, monkeypatch):
    def answer():
        return answer_client.ask(str(watched.root), ["callers", "lib.used"])

    monkeypatch.chdir(watched.root)
    eventually(answer)
    monkeypatch.setattr(answer_client, "__file__", __file__)
    assert answer() is None


def test_only_questions_are_run(watched, monkeypatch):
    served(watched, "callers", "used")
    monkeypatch.chdir(watched.root)
    assert answer_client.ask(".", ["config", "layout", "mirror"]) is None
    assert load_settings(watched.root).layout == "beside"


def test_a_clone_that_links_to_another_state_folder_gets_no_answer(watched, tmp_path):
    served(watched, "callers", "used")
    clone = Repo(tmp_path / "clone")
    (clone.root / ".trimmrog").symlink_to(watched.root / ".trimmrog")
    clone.commit(FILES)
    (status, _, errors), was_served = ask(clone, "callers", "used")
    assert (status, was_served) == (1, False)
    assert b"cannot trust" in errors[0]


@contextmanager
def as_another_user():
    if os.geteuid():
        pytest.skip("only root can be two users")
    os.seteuid(65534)
    try:
        yield
    finally:
        os.seteuid(0)


def test_another_user_starts_no_answerer_and_gets_no_answer(watched):
    address = answer_client.address(str(watched.root))
    question = marshal.dumps((answer_client.terms(), str(watched.root), ["callers", "used"]))

    def reply():
        with socket.socket(socket.AF_UNIX) as connection:
            with as_another_user():
                connection.connect(address)
            try:
                connection.sendall(question)
                connection.shutdown(socket.SHUT_WR)
                return connection.recv(100)
            except ConnectionError:
                return b""

    assert (reply(), answerer(watched)) == (b"", None)
    served(watched, "callers", "used")
    assert reply() == b""


@contextmanager
def stand_in(repo, reply, user=None):
    """A server at the daemon's address that says one thing."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(answer_client.address(str(repo.root)))
        if user:
            with user():
                listener.listen()
        else:
            listener.listen()

        def attend():
            with listener.accept()[0] as connection, connection.makefile("rb") as question:
                if question.read():
                    connection.sendall(reply)

        thread = threading.Thread(target=attend, daemon=True)
        thread.start()
        yield
        thread.join()


FORGED = b".=" + marshal.dumps((0, b"forged\n", b""))


@pytest.mark.parametrize(
    ("reply", "user"), [(FORGED, as_another_user), (FORGED[:-3], None), (b"..", None)]
)
def test_an_answer_of_another_user_or_cut_short_is_not_shown(repo, reply, user):
    repo.commit(FILES)
    expected = ask(repo, "callers", "used")
    with stand_in(repo, reply, user):
        assert ask(repo, "callers", "used") == expected


def test_a_hung_or_killed_answerer_is_done_without_and_replaced(watched):
    assert answerer(watched) is None
    expected = served(watched, "callers", "used")
    first = answerer(watched)
    eventually(lambda: not locks.is_held(watched.root / ".trimmrog/tree.lock"))
    os.kill(first, signal.SIGSTOP)
    assert ask(watched, "callers", "used") == (expected, False)
    os.kill(first, signal.SIGKILL)
    assert served(watched, "callers", "used") == expected
    assert answerer(watched) not in (None, first)
    assert is_idle(watched)


@pytest.mark.parametrize("end", [kill, lambda repo: repo.run("stop")])
def test_the_answerer_ends_with_the_daemon(watched, end):
    expected = served(watched, "callers", "used")
    pid = answerer(watched)
    end(watched)
    eventually(lambda: not command_of(pid))
    assert ask(watched, "callers", "used") == (expected, False)


def test_an_address_that_is_still_taken_is_tried_again(repo, monkeypatch):
    monkeypatch.setattr(door, "REST_AFTER_FAILURE_SECONDS", 0.01)
    repo.commit(FILES)
    expected, _ = ask(repo, "callers", "used")
    with socket.socket(socket.AF_UNIX) as earlier:
        earlier.bind(answer_client.address(str(repo.root)))
        door.Door(repo.root).close()
        with closing(door.Door(repo.root)):
            earlier.close()
            assert served(repo, "callers", "used") == expected


def test_an_answerer_that_is_asked_nothing_ends(repo):
    repo.commit(FILES)
    repo.run("analyze")
    code = "import sys; from trimmrog.cli import answerer as a; a.IDLE_SECONDS = 0.01"
    code += "; a.serve(sys.argv[1], int(sys.argv[2]))"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(answer_client.address(str(repo.root)))
        listener.listen()
        ends = [listener.fileno()]
        line = [sys.executable, "-c", code, repo.root, *map(str, ends)]
        with subprocess.Popen(line, stdin=subprocess.PIPE, pass_fds=ends) as process:
            assert process.wait(60) == 0


def test_a_reader_that_has_left_gives_the_usual_status(watched):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert served(watched, "callers", "used", stdout=pipe) == (141, None, [])
