"""Questions trust a child's look at the tree, but only as far as it can be trusted."""

import os
import time

import pytest

from support import Repo
from trimmrog.graph.index.scan import suspects
from trimmrog.graph.index.schema import Row
from trimmrog.repo.sources import SETTLED_AFTER_NS

CALLER = "import lib\ndef {}():\n    lib.used()\n"
FILES = {
    "lib.py": "def used(): ...\n",
    "one.py": CALLER.format("first"),
    "vendor/v.py": CALLER.format("vendored"),
}


def edited_keeping_size_and_time(repo):
    before = (repo.root / "one.py").stat()
    repo.write({"one.py": CALLER.format("other")})
    os.utime(repo.root / "one.py", ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "none": (lambda repo: None, ["first"]),
    "edited": (edited_keeping_size_and_time, ["other"]),
    "added": (lambda repo: repo.write({"new/two.py": CALLER.format("new")}), ["new", "first"]),
    "deleted": (lambda repo: repo.write({"one.py": None}), []),
    "excluded": (lambda repo: repo.write({".trimmrog.toml": "exclude = ['one.py']"}), []),
    "included": (
        lambda repo: repo.write({".trimmrog.toml": "exclude = ['!vendor/']"}),
        ["first", "vendored"],
    ),
}


def callers(repo, *args):
    lines = repo.run("callers", "used", *args).stdout.splitlines()
    return [line.split()[1] for line in lines if line.startswith("←")]


@pytest.fixture(scope="module")
def settled(tmp_path_factory):
    """A repository for each change, whose files are old enough for their stamps to count."""
    repos = {name: Repo(tmp_path_factory.mktemp(name) / "project") for name in (*CHANGES, "far")}
    for repo in repos.values():
        repo.commit(FILES)
    time.sleep(SETTLED_AFTER_NS / 1e9)
    return repos


@pytest.mark.parametrize("name", CHANGES)
def test_a_question_sees_every_kind_of_change(settled, name):
    repo, (change, expected) = settled[name], CHANGES[name]
    assert callers(repo) == ["first"]
    change(repo)
    assert callers(repo) == expected


def test_a_look_at_another_repository_is_not_used(settled, repo):
    far = settled["far"]
    repo.commit(FILES)
    assert callers(repo, "--repo", far.root) == ["first"]
    far.write({"two.py": CALLER.format("second")})
    assert callers(repo, f"--repo={far.root}") == ["first", "second"]


def test_only_files_with_another_stamp_or_none_are_suspects():
    known = {"same.py": Row("1", "a"), "other.py": Row("1", "b"), "young.py": Row("", "c")}
    stamps = {"same.py": "1", "other.py": "2", "young.py": "", "new.py": "3"}
    assert suspects(stamps, known) == ["other.py", "young.py", "new.py"]


def test_a_file_indexed_after_the_look_is_not_taken_for_gone():
    assert suspects({"old.py": "1"}, {"old.py": Row("1", "a"), "late.py": Row("2", "b")}) is None
