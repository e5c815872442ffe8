"""Faults of the machine and of the repository: a right result or a clear message, nothing lost."""

import json
import os
import resource
import signal
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from fault_support import add_caller, contents, has_caller, limit, obey_modes, refused, run, works
from hook_support import PROJECT

CAPTURE = ("lessons", "capture", "--type", "knowledge", "--content", "Check it.", "--title")
DECADE_SECONDS = 10 * 365 * 86400


@pytest.fixture
def root(repo):
    repo.commit(PROJECT)
    works(repo.root, "analyze")
    return repo.root


def reflect(root, **how):
    return Path(json.loads(works(root, "reflect", "--json", **how))["folder"])


@pytest.mark.parametrize("room_bytes", [0, 40_000])
def test_a_full_disk_under_the_index(repo, root, room_bytes):
    add_caller(repo)
    before = contents(root)
    full = limit(resource.RLIMIT_FSIZE, room_bytes)
    assert "disk has room" in refused(root, "analyze", before=full)
    assert contents(root) == before
    works(root, "analyze")
    assert has_caller(root)


def test_a_full_disk_under_what_people_wrote(root, home):
    works(root, *CAPTURE, "Kept")
    works(root, "config", "layout", "mirror")
    before = contents(root), contents(home)
    full = limit(resource.RLIMIT_FSIZE, 10)
    assert str(root / ".pi") in refused(root, *CAPTURE, "Lost", before=full)
    assert "config.toml" in refused(root, "config", "layout", "beside", before=full)
    assert (contents(root), contents(home)) == before


def test_a_full_disk_during_a_cycle(repo, root):
    folder = reflect(root)
    (folder / "wiki/mine.md").write_text(mine := "---\ntitle: Mine\n---\n\nWords.\n")
    add_caller(repo)
    assert "room" in refused(root, "reflect", before=limit(resource.RLIMIT_FSIZE, 100))
    reflect(root)
    assert (folder / "wiki/mine.md").read_text() == mine
    assert b"late.py" in b"".join(contents(folder / "wiki").values())


@contextmanager
def read_only(folder):
    folder.chmod(0o555)
    try:
        yield
    finally:
        folder.chmod(0o755)


def test_a_read_only_source_folder_gets_its_shards_in_the_mirror(repo, root):
    add_caller(repo)
    with read_only(root / "src"):
        done = run(root, "analyze", before=obey_modes)
    assert done.returncode == 0 and "src/auth.py.calls: permission denied" in done.stderr
    assert has_caller(root / ".trimmrog/shards")
    works(root, "analyze")
    assert has_caller(root)


def test_a_read_only_state_folder(repo, root):
    add_caller(repo)
    before = contents(root)
    with read_only(root / ".trimmrog"):
        assert "is read-only for you" in refused(root, "analyze", before=obey_modes)
    assert contents(root) == before
    works(root, "analyze")
    assert has_caller(root)


@pytest.mark.parametrize("damage", ["cut", "junk"])
def test_every_state_file_damaged_at_once(repo, root, damage):
    reflect(root)
    add_caller(repo)
    for file in filter(Path.is_file, (root / ".trimmrog").rglob("*")):
        data = file.read_bytes()
        file.write_bytes(data[: len(data) // 2] if damage == "cut" else b"\xff\0{[" * 99)
    works(root, "analyze")
    assert has_caller(root)
    assert b"late.py" in b"".join(contents(reflect(root) / "wiki").values())
    assert not repo.git("status", "--porcelain", ".trimmrog")


@pytest.mark.parametrize("name", ["tree.db", "briefs.db"])
def test_a_wrong_byte_inside_a_sound_database(repo, root, name):
    file = root / ".trimmrog" / name
    file.write_bytes(file.read_bytes().replace(b"auth.py", b"aut\xff.py"))
    add_caller(repo)
    works(root, "analyze")
    assert has_caller(root)


@pytest.mark.parametrize("jump", [DECADE_SECONDS, -DECADE_SECONDS])
def test_a_clock_that_jumps_hides_no_edit(repo, root, jump):
    clock = (
        "import time; now = time.time_ns\n"
        f"time.time_ns = lambda: now() + {jump} * 10**9; time.time = lambda: time.time_ns() / 1e9"
    )
    works(root, "analyze", prelude=clock)
    app = root / "src/app.py"
    was = app.stat()
    app.write_text(app.read_text().replace("main", "boot"))
    os.utime(app, ns=(was.st_atime_ns, was.st_mtime_ns))
    works(root, "analyze", prelude=clock)
    assert "← boot (src/app.py:5)" in repo.read("src/auth.py.calls")


def test_a_moved_repository_keeps_its_map_wiki_and_lessons(repo, root):
    works(root, *CAPTURE, "Kept")
    (reflect(root) / "wiki/mine.md").write_text("---\ntitle: Mine\n---\n")
    repo.root = root.rename(root.with_name("new place"))
    add_caller(repo)
    works(repo.root, "analyze")
    assert has_caller(repo.root)
    assert (reflect(repo.root) / "wiki/mine.md").exists()
    assert "Kept" in works(repo.root, "lessons", "recent")
    assert not root.exists()


def test_a_shallow_clone(repo, tmp_path):
    repo.commit(PROJECT)
    add_caller(repo)
    clone = tmp_path / "shallow"
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(clone))
    works(clone, "init", "--no-daemon", "--no-hooks")
    assert has_caller(clone)
    works(clone, "check")
    assert "HEAD~1" in refused(clone, "changes", "HEAD~1")


def test_symlink_loops(repo):
    repo.write(PROJECT)
    links = {"a.py": "b.py", "b.py": "a.py", "src/up": "..", "go.mod": "go.mod", "self": "self"}
    for name, target in links.items():
        (repo.root / name).symlink_to(target)
    add_caller(repo)
    assert "2 symlink" in works(repo.root, "init", "--no-daemon", "--no-hooks")
    assert has_caller(repo.root)
    assert "a.py" in refused(repo.root, "show", "a.py")
    assert "self" in refused(repo.root, "analyze", "self")


def test_odd_file_names(repo):
    names = ["a b.py", "line\nbreak.py", "-rf.py", "--help/x.py", "é*[x].py", ":(top)x.py"]
    call = "from auth import login\nlogin(1)\n"
    repo.write({"auth.py": PROJECT["src/auth.py"], **dict.fromkeys(names, call)})
    try:
        repo.write({os.fsdecode(b"caf\xe9.py"): call})
        note = "1 misnamed"
    except OSError:  # APFS holds only UTF-8 names.
        note = ""
    repo.commit()
    assert note in works(repo.root, "init", "--no-daemon", "--no-hooks")
    callers = json.loads(works(repo.root, "callers", "login", "--json"))["callers"]
    assert {caller["file"] for caller in callers} == set(names)
    assert all("login" in repo.read(f"{name}.calls") for name in names)
    assert "\nbreak.py" not in repo.read("auth.py.calls")
    assert "login" in works(repo.root, "show", "--", "-rf.py")
    works(repo.root, "check")


@pytest.mark.parametrize("link", [".trimmrog", ".trimmrog/tree.db", ".pi", "AGENTS.md"])
def test_a_clone_with_a_symlink_where_we_write(repo, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").write_text("Mine")
    (repo.root / link).parent.mkdir(exist_ok=True)
    (repo.root / link).symlink_to(outside / "file" if Path(link).suffix else outside)
    repo.commit(PROJECT)
    if link == ".pi":
        assert "is a symlink" in refused(repo.root, *CAPTURE, "No")
    if link.startswith(".trimmrog"):
        assert "git rm -rf .trimmrog" in refused(repo.root, "init", "--no-daemon")
    else:
        run(repo.root, "init", "--no-daemon", "--host", "pi")
        assert "← main" in repo.read("src/auth.py.calls")
    assert contents(outside) == {"file": b"Mine"}


def test_an_interrupted_first_index_resumes_from_what_it_had_parsed(repo, tmp_path):
    total, fatal = 70, 50
    call = "from m00 import f0\ndef f{}():\n    f0()\n"
    repo.commit({f"m{number:02}.py": call.format(number) for number in range(total)})
    log = tmp_path / "parsed"
    spy = (
        "import os; from trimmrog.graph.index import parsing; parse = parsing._parse\n"
        "def spy(path, *rest):\n"
        f"    with open({str(log)!r}, 'a') as log: print(path, file=log)\n"
        "    if path == {!r}: os.kill(os.getpid(), 9)\n"
        "    return parse(path, *rest)\n"
        "parsing._parse = spy"
    )
    killed = run(repo.root, "analyze", prelude=spy.format(f"m{fatal}.py"))
    assert killed.returncode == -signal.SIGKILL
    with closing(sqlite3.connect(repo.root / ".trimmrog/facts.db")) as db:
        (kept,) = db.execute("SELECT count(*) FROM facts").fetchone()
    log.unlink()
    works(repo.root, "analyze", prelude=spy.format(""))
    assert kept > fatal / 2 and len(log.read_text().split()) == total - kept
    resumed = contents(repo.root)
    repo.git("clean", "-qfdx")
    works(repo.root, "analyze")
    assert contents(repo.root) == resumed
