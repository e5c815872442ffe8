import gc
import os
from collections import Counter
from unittest.mock import Mock

import pytest

from graph_support import graph_of
from trimmrog.graph.frameworks.reading.places import Lines
from trimmrog.graph.index import Index, recording
from trimmrog.graph.resolve.values import File
from trimmrog.repo.sources import Commit, WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.system.workers import spread

LIBRARY = "def used():\n    pass\ndef other():\n    pass\n"
FILES = {
    "lib.py": LIBRARY,
    "user.py": "import lib\nlib.used()\n",
    "hopeful.py": "import lib\nlib.later()\n",
}


def update(repo, files=None, exclude=()):
    repo.write(files or {})
    with Index(state_folder(repo.root)) as index, index.locked():
        return index.update(WorkTree(repo.root), exclude)


@pytest.mark.parametrize(
    ("edited", "resolved"),
    [
        ("\n\n" + LIBRARY, []),
        (LIBRARY.replace("pass", "x = other()", 1), ["lib.py"]),
        (LIBRARY + "def unrelated(): ...\n", ["lib.py"]),
        (LIBRARY + "def later(): ...\n", ["hopeful.py", "lib.py"]),
        (LIBRARY.replace("used", "renamed"), ["lib.py", "user.py"]),
        (LIBRARY, []),
    ],
)
def test_an_edit_resolves_only_the_files_that_it_can_affect(repo, edited, resolved):
    update(repo, FILES)
    assert update(repo, {"lib.py": edited}).resolved == resolved


def test_a_commit_is_read_without_the_working_tree(repo):
    commit = repo.commit(FILES)
    update(repo, {"lib.py": None})
    with Index(state_folder(repo.root), "commit") as index, index.locked():
        with Commit(repo.root, commit) as source:
            assert index.update(source).changed == ["lib.py"]  # The rest is the working tree's.
        assert index.graph.dependencies()["user.py"] == ("lib.py",)


def test_skipped_files_are_counted_with_their_reason(repo):
    (repo.root / "link.py").symlink_to("kept.py")
    files = {
        "kept.py": "",
        "vendor/v.py": "",
        "app/vendor/ours.py": "",
        "gen/g.py": "",
        "big.py": "x = 1\n" * 200_000,
        "packed.js": "a=1;" * 2000,
        "video.ts": b"G\0\1",
    }
    update(repo, files, ["gen/", "!app/vendor/"])
    with Index(state_folder(repo.root)) as index, index.locked():
        assert list(index.graph.files) == ["app/vendor/ours.py", "kept.py"]
        assert index.graph.skipped() == {
            "big.py": "oversized",
            "gen/g.py": "excluded",
            "link.py": "symlink",
            "packed.js": "minified",
            "vendor/v.py": "vendored",
            "video.ts": "unparsed",
        }


@pytest.mark.parametrize("name", ["tree.db", "facts.db"])
@pytest.mark.parametrize("keep", [0, 100, 5000])
def test_a_damaged_index_is_rebuilt(repo, name, keep):
    update(repo, FILES)
    path = state_folder(repo.root) / name
    path.write_bytes(path.read_bytes()[:keep])
    with graph_of(repo, {"lib.py": "\n" + LIBRARY}) as graph:
        assert [caller.path for caller in graph.callers("lib.py")["used"]] == ["user.py"]


@pytest.mark.parametrize("newline", [b"\r\n", b"\r"])
def test_bom_newlines_and_latin_1_give_the_same_edges(repo, newline):
    saved = b"\xef\xbb\xbf" + b"def f():\r\n  '''Hi.'''\r\n# caf\xe9\r\nf()\r\n"
    with graph_of(repo, {"m.py": saved.replace(b"\r\n", newline)}) as graph:
        assert [(k.line, k.target) for k in graph.outgoing("m.py")["m.py"]] == [(4, "f")]
        assert graph.symbols("m.py")["f"].doc == "Hi."


def test_syntax_past_the_nesting_limit_is_marked(repo):
    with graph_of(repo, {"m.py": "def f(): ...\nx = " + "f(\n" * 10_000 + ")\n" * 10_000}) as graph:
        assert graph.outline("m.py").partial
        assert graph.callers("m.py")["f"]


def _square_or_die(number):
    if number == 57:
        os._exit(9)
    return number * number


@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="one core runs no workers")
def test_a_worker_that_dies_costs_one_item(monkeypatch):
    monkeypatch.setattr("threading.active_count", lambda: 1)
    found = list(spread(_square_or_die, range(200), lambda number: -number))
    assert "PYTHONSAFEPATH" not in os.environ
    assert found == [-57 if number == 57 else number * number for number in range(200)]


def test_other_patterns_than_the_last_process_used_apply_to_every_file(repo):
    update(repo, FILES)
    with Index(state_folder(repo.root)) as daemon:
        update(repo, exclude=["user.py"])
        with daemon.locked():
            daemon.update(WorkTree(repo.root), only=["lib.py"])
            assert daemon.graph.dependents()["lib.py"] == ["hopeful.py", "user.py"]


def test_names_are_found_without_a_scan_after_a_first_build_that_once_failed(repo, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(recording, "replace_file", Mock(side_effect=KeyboardInterrupt))
        update(repo, FILES)
    update(repo)
    with Index(state_folder(repo.root)) as index, index.locked():
        plan = index.graph.db.run("EXPLAIN QUERY PLAN SELECT * FROM published WHERE key = ''")
        assert "published_by_key" in plan.fetchone()[-1]


def test_a_build_holds_on_to_no_file_that_no_other_needs(repo):
    """The collector is off during a build, so a circle of references would keep each file."""
    text = (
        "import os, lib\n"
        "def run(order, then):\n"
        "    then(order.pay_now(order.line_items), os.environ.get('KEY'))\n"
    )
    repo.write({"lib.py": LIBRARY} | {f"user{n}.py": text + "\n" * n for n in range(20)})
    held = Counter()

    def count(stage, done, total):
        alive = Counter(type(each) for each in gc.get_objects())
        held[stage] = alive[File] + alive[Lines]

    gc.collect()
    count("before", 0, 0)
    with Index(state_folder(repo.root)) as index, index.locked():
        index.update(WorkTree(repo.root), progress=count)
        assert len(index.graph.settings()) == 20
    assert 0 < held["Resolving"] - held["before"] < 5
    assert 0 < held["Following"] - held["before"] < 6
