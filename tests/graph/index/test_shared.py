"""A new clone starts from a copy in the user's cache, and ends exactly as a cold build does."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support import Repo
from trimmrog.graph.glance import Glance
from trimmrog.graph.index import MIN_SHARED_FILES, Index, graph_at, shared
from trimmrog.repo.settings import load_settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.shards.layouts import KINDS
from trimmrog.shards.writer import refresh_shards
from trimmrog.system import locks, workers

COUNT = MIN_SHARED_FILES + 10


def project(name="step"):
    text = "import part{1}\n\ndef {2}{0}():\n    part{1}.{2}{1}()\n"
    return {f"part{n}.py": text.format(n, n // 2, name) for n in range(COUNT)}


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    monkeypatch.setattr(workers, "MAX_WORKERS", 1)


@pytest.fixture
def clone(repo, tmp_path_factory):
    repo.commit(project())

    def make():
        other = Repo(tmp_path_factory.mktemp("clone") / "elsewhere")
        other.git("pull", "-q", repo.root, "main")
        return other

    return make


def build(repo, is_shared=True):
    """Map a repository, and return how many files had to be resolved."""
    settings = load_settings(repo.root)
    with Index(state_folder(repo.root), is_shared=is_shared) as index, index.locked():
        done = index.update(WorkTree(repo.root), settings.exclude)
        refresh_shards(repo.root, index, settings)
    return len(done.resolved)


def mapped(repo):
    paths = (path for kind in KINDS for path in repo.root.rglob(f"*.{kind}*"))
    found = {str(path.relative_to(repo.root)): path.read_bytes() for path in paths}
    with closing(sqlite3.connect(repo.root / ".trimmrog/briefs.db")) as db:
        return found, sorted(line for line in db.iterdump() if "part" in line)


CHANGES = {
    "none": ({}, 0),
    "edited": ({"part7.py": "def renamed(): ...\n"}, 3),
    "added and removed": ({"part9.py": None, "new.py": "import part3\npart3.step3()\n"}, 3),
    "excluded": ({".trimmrog.toml": "exclude = ['part8.py']"}, 2),
    "layout": ({".trimmrog.toml": "layout = 'classic'"}, 0),
}


@pytest.mark.parametrize(
    ("name", "is_first_changed"), [*((name, False) for name in CHANGES), ("excluded", True)]
)
def test_a_second_clone_resolves_what_differs_and_equals_a_cold_build(
    clone, name, is_first_changed
):
    change, most = CHANGES[name]
    first, second, cold = clone(), clone(), clone()
    for each in [first] if is_first_changed else [second, cold]:
        each.write(change)
    assert build(first) >= COUNT - 1
    assert build(second) <= most + 1
    assert build(cold, is_shared=False) >= COUNT - 1
    assert mapped(second) == mapped(cold)
    assert len(shared.copies()) == 1


def test_commands_share_between_a_checkout_and_its_worktree(repo, tmp_path):
    repo.commit(project())
    repo.run("analyze")
    (copy,) = shared.copies()
    os.utime(copy.path, (1, 1))
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert "step14" in repo.run("callers", "step7", "--repo", tmp_path / "linked").stdout
    assert shared.copies()[0].used > 1


def test_a_clone_that_has_moved_on_leaves_a_newer_copy(clone, repo):
    build(clone())
    repo.commit({f"part{n}.py": "" for n in range(COUNT - 60, COUNT)})
    assert 60 <= build(clone()) < COUNT
    assert build(clone()) == 0


def test_an_index_that_came_with_the_clone_is_not_passed_on(clone):
    first, carrier = clone(), clone()
    build(first, is_shared=False)
    for kept in ("*.db", "facts.db"):
        shutil.rmtree(carrier.root / ".trimmrog", ignore_errors=True)
        for file in (first.root / ".trimmrog").glob(kept):
            shutil.copy(file, state_folder(carrier.root))
        build(carrier)
        assert shared.copies() == []


def test_facts_that_a_commits_index_added_meanwhile_are_not_passed_on(clone):
    first = clone()
    with Index(state_folder(first.root), is_shared=True) as index, index.locked():
        with graph_at(first.root, (), "HEAD"):
            pass
        index.update(WorkTree(first.root))
    assert shared.copies() == []


def test_hooks_see_nothing_of_a_copy_until_it_is_updated(clone):
    build(clone())
    second = clone()

    def content():
        with closing(sqlite3.connect(second.root / ".trimmrog/tree.db")) as db:
            return Glance(db).content("part1.py")

    with Index(state_folder(second.root), is_shared=True) as index, index.locked():
        assert len(index.graph.files) == COUNT
    assert not content()
    second.write({"part2.py": None})
    with Index(state_folder(second.root)) as index, index.locked():
        index.update(WorkTree(second.root), only=["part1.py"])
        assert "part2.py" not in index.graph.files
    assert content()


def flip(path):
    path.write_bytes(path.read_bytes().replace(b"step14", b"stop14"))


DAMAGE = {
    "index": lambda copy: flip(copy / "tree.db"),
    "facts": lambda copy: flip(copy / "facts.db"),
    "cut short": lambda copy: os.truncate(copy / "tree.db", 10_000),
    "missing": lambda copy: (copy / "tree.db").unlink(),
    "description": lambda copy: (copy / "about.json").write_bytes(b"\xff"),
    "other install": lambda copy: (copy / "about.json").write_text(
        json.dumps(json.loads((copy / "about.json").read_text()) | {"maker": "1"})
    ),
    "open to others": lambda copy: copy.parent.chmod(0o777),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_copy_that_cannot_be_trusted_is_not_used(clone, name):
    first, second = clone(), clone()
    build(first)
    DAMAGE[name](shared.copies()[0].path)
    assert build(second) == COUNT
    assert mapped(second) == mapped(first)


def test_the_copies_used_longest_ago_make_way(tmp_path, monkeypatch):
    def built(name):
        repo = Repo(tmp_path / os.urandom(4).hex())
        repo.commit(project(name))
        return build(repo)

    built("a")
    monkeypatch.setattr(shared, "MEGABYTE", shared.copies()[0].size // 2)
    monkeypatch.setenv("TRIMMROG_CACHE_MEGABYTES", "5")
    assert [built(name) for name in "bacab"] == [COUNT, 0, COUNT, 0, COUNT]
    assert len(shared.copies()) == 2
    for copy in shared.copies():
        os.utime(copy.path, (1, 1))
    built("d")
    assert len(shared.copies()) == 1


def test_no_room_or_a_small_project_leaves_the_cache_alone(clone, tmp_path, monkeypatch):
    small = Repo(tmp_path / "small")
    small.commit({"one.py": ""})
    build(small)
    with monkeypatch.context() as patch:
        patch.setenv("TRIMMROG_CACHE_MEGABYTES", "0")
        build(clone())
    assert not shared.folder().exists()
    build(clone())
    monkeypatch.setenv("TRIMMROG_CACHE_MEGABYTES", "0")
    assert build(clone()) == COUNT


def test_a_cache_that_is_held_or_cannot_be_made_stops_no_build(clone, home):
    (home / ".cache").write_text("")
    assert build(clone()) == COUNT
    (home / ".cache").unlink()
    shared.folder().mkdir(0o700, parents=True)
    with locks.locked(shared.folder() / "lock"):
        assert build(clone()) == COUNT
    assert shared.copies() == []


@pytest.mark.parametrize("checksums", [1, 2])
def test_a_kill_while_a_copy_is_stored_or_fetched_harms_nothing(clone, checksums):
    code = f"""if 1:
        import os
        from trimmrog.cli.entry import main
        from trimmrog.graph.index import shared
        calls = iter([shared._checksum] * {checksums - 1} + [lambda _: os.kill(os.getpid(), 9)])
        shared._checksum = lambda path: next(calls)(path)
        main()"""
    storing, whole, fetching = clone(), clone(), clone()
    assert subprocess.run([sys.executable, "-c", code, "analyze", storing.root]).returncode == -9
    assert (shared.copies(), build(whole)) == ([], COUNT)
    assert len(list(shared.folder().iterdir())) == 2  # The lock, and one copy.
    assert subprocess.run([sys.executable, "-c", code, "analyze", fetching.root]).returncode == -9
    for killed in (storing, fetching):
        build(killed)
        assert mapped(killed) == mapped(whole)


def test_clones_that_are_mapped_at_once_leave_one_copy(clone):
    clones = [clone() for _ in range(3)]
    line = [sys.executable, "-m", "trimmrog", "analyze"]
    running = [subprocess.Popen([*line, each.root]) for each in clones]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert len(shared.copies()) == 1
    last = clone()
    assert build(last) == 0
    assert all(mapped(each) == mapped(last) for each in clones)


def test_doctor_names_the_cache_and_uninstall_removes_this_repositorys_part(clone, tmp_path):
    other = Repo(tmp_path / "other")
    other.commit(project("other"))
    build(other)
    (theirs,) = shared.copies()
    build(clone())
    second = clone()
    build(second)
    line = [sys.executable, "-m", "trimmrog", "doctor"]
    said = subprocess.run(line, cwd=second.root, capture_output=True, text=True).stdout
    assert f"{shared.folder()} holds" in said
    assert str(shared.folder()) in second.run("uninstall", "--dry-run").stdout
    assert len(shared.copies()) == 2
    second.run("uninstall")
    assert shared.copies() == [theirs]
