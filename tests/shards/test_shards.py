import ast
import os
import random
import shutil
import subprocess
import sys

import pytest

from trimmrog.graph.index import Index, fresh_graph
from trimmrog.repo.settings import LAYOUTS, Settings
from trimmrog.repo.state import state_folder
from trimmrog.shards import render
from trimmrog.shards.layouts import MARK, as_comments, is_marked
from trimmrog.shards.writer import refresh_shards

PROJECT = {
    "auth.py": "import hashlib\n\ndef check(word):\n    return hashlib.md5(word)\n",
    "app/login.py": "from auth import check\n\ndef login():\n    check('a')\n",
    "tests/test_login.py": "from app.login import login\n\ndef test_it():\n    login()\n",
}


def refresh(repo, layout="beside", thorough=True):
    with Index(state_folder(repo.root)) as index, index.locked():
        return refresh_shards(repo.root, index, Settings(layout=layout), thorough=thorough)


def shards(repo):
    found = (path for path in repo.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    texts = {str(path.relative_to(repo.root)): path.read_bytes() for path in found}
    return {name: data for name, data in texts.items() if is_marked(data)}


def body(repo, name):
    return repo.read(name).splitlines()[1:]


def untracked(repo):
    return repo.git("status", "--porcelain", "-uall").splitlines()


def test_the_three_shards(repo):
    repo.commit(PROJECT)
    refresh(repo)
    assert body(repo, "app/login.py.calls") == [
        "[callers]",
        "login ← test_it (tests/test_login.py:4)",
        "[callees]",
        "login → check (auth.py:3)",
    ]
    assert body(repo, "auth.py.deps") == [
        "[imports]",
        "hashlib (external)",
        "[imported-by]",
        "app/login.py",
    ]
    assert body(repo, "auth.py.impact") == [
        "risk: low  direct: 1  transitive: 2",
        "[affects]",
        "app/login.py",
        "tests/ (1 file, indirectly)",
        "[tests]",
        "tests/test_login.py",
    ]


def test_inheritance_dispatch_and_references_are_marked(repo):
    base = "class Base:\n    def run(self): ...\ndef go(job: Base):\n    job.run()\n"
    child = "from base import Base, go\nclass Job(Base):\n    def run(self):\n        print(go)\n"
    repo.commit({"base.py": base, "job.py": child})
    refresh(repo)
    assert {
        "Job.run ← go (base.py:4) [via Base.run]",
        "Job.run → go (base.py:3) [reference] [+1]",
        "Job inherits Base (base.py:1)",
        "Job.run overrides Base.run (base.py:2)",
    } <= set(body(repo, "job.py.calls"))
    assert "Base inherited-by Job (job.py:2)" in body(repo, "base.py.calls")


def test_what_is_unknown_is_said(repo):
    twin = "class Shop:\n    def frobnicate(self): ...\n"
    user = "def use(thing):\n    thing.frobnicate()\n"
    repo.commit({"a.py": twin, "b.py": twin, "c.py": user, "d.py": "def ok(): ...\ndef (:\n"})
    refresh(repo)
    for name in ("a.py.calls", "a.py.impact"):
        assert "frobnicate ← ? (1 unresolved call of this name)" in body(repo, name)
    assert "use → ? frobnicate (line 2)" in body(repo, "c.py.calls")
    assert "did not parse" in repo.read("d.py.deps")


def test_a_long_list_stops_and_names_the_command_for_the_rest(repo):
    repo.commit({"my file.py": "def f(): ...\n" + "f()\n" * 805})
    refresh(repo)
    lines = body(repo, "my file.py.calls")
    assert lines[801] == "… 5 more left out: trimmrog show --all 'my file.py'"
    with fresh_graph(repo.root, Settings()) as graph:
        assert render.texts(graph, "my file.py", limit=None)["calls"].count("←") == 805


@pytest.mark.parametrize("layout", LAYOUTS)
def test_shards_stay_out_of_git_and_are_written_once(repo, layout):
    repo.commit({**PROJECT, "[odd] *\n\x1b.PY": "from auth import check\ncheck(1)\n"})
    assert refresh(repo, layout).written == len(shards(repo)) == 12
    assert untracked(repo) == []
    assert not any(b"\x1b" in data for data in shards(repo).values())
    assert refresh(repo, layout).written == 0


@pytest.mark.parametrize("lose_state", [False, True])
def test_old_layouts_and_orphans_are_swept(repo, lose_state):
    repo.commit(PROJECT)
    refresh(repo)
    repo.commit({"app/login.py": None, "tests/test_login.py": None})
    names = {
        "classic": "auth.{}.py",
        "mirror": ".trimmrog/shards/auth.py.{}",
        "beside": "auth.py.{}",
    }
    for layout, name in names.items():
        for path in (repo.root / ".trimmrog").iterdir() if lose_state else ():
            if path.is_file():
                path.unlink()
        refresh(repo, layout, thorough=False)
        assert set(shards(repo)) == {name.format(kind) for kind in ("calls", "deps", "impact")}
        assert untracked(repo) == []


def test_deleted_and_damaged_shards_come_back(repo):
    repo.commit(PROJECT)
    refresh(repo)
    good = shards(repo)
    cut = good["auth.py.impact"][:-9]
    repo.write({"auth.py.calls": None, "auth.py.deps": b"", "auth.py.impact": cut})
    assert refresh(repo).written == 3
    assert shards(repo) == good


def test_what_is_not_ours_is_never_touched(repo, home):
    mention = f"Shards say {MARK}.\n"
    sample = f"# {MARK}\nsample\n"
    repo.commit({**PROJECT, "auth.py.impact": sample, "gone.py.calls": sample})
    repo.write({"auth.py.calls": mention, "notes.py.deps": mention, "Dockerfile.deps": "FROM x"})
    (repo.root / "auth.py.deps").symlink_to(home / "outside")
    report = refresh(repo)
    assert set(report.displaced) == {"auth.py.calls", "auth.py.deps", "auth.py.impact"}
    assert "check ← login" in repo.read(".trimmrog/shards/auth.py.calls")
    assert untracked(repo) == ["?? Dockerfile.deps"]
    refresh(repo, "mirror")
    assert repo.read("auth.py.calls") == repo.read("notes.py.deps") == mention
    assert repo.read("auth.py.impact") == repo.read("gone.py.calls") == sample
    assert (repo.root / "auth.py.deps").is_symlink() and not (home / "outside").exists()


def test_nothing_is_removed_through_a_folder_that_became_a_symlink(repo, home):
    repo.commit(PROJECT)
    refresh(repo)
    shutil.move(repo.root / "app", home / "app")
    (repo.root / "app").symlink_to(home / "app")
    refresh(repo)
    assert len(os.listdir(home / "app")) == 4


def test_classic_neither_hides_nor_overwrites_a_users_file(repo):
    repo.commit({"api.py": "def get(): ...\n"})
    repo.write({"api.calls.py": "import api\n"})
    refresh(repo, "classic")
    repo.write({"later.deps.py": "", "api.deps.py": "import api\n"})
    refresh(repo, "classic")
    assert untracked(repo) == ["?? api.calls.py", "?? api.deps.py", "?? later.deps.py"]
    assert repo.read("api.calls.py") == repo.read("api.deps.py") == "import api\n"
    assert "direct: 2" in repo.read("api.impact.py")
    assert ast.parse(repo.read("api.impact.py")).body == []


def test_classic_go_shards_are_left_out_of_the_build():
    text = as_comments("a.go", f"# {MARK}\n[callers]\n")
    assert text == f"//go:build ignore\n\npackage ignore\n\n// {MARK}\n// [callers]\n"
    assert is_marked(text.encode())


@pytest.mark.parametrize("folder", ["public", "web/static/js", "app/src/main/resources"])
def test_served_folders_get_no_siblings(repo, folder):
    repo.commit({f"{folder}/a.py": "", "statics/b.py": ""})
    refresh(repo)
    assert os.listdir(repo.root / folder) == ["a.py"]
    assert {f".trimmrog/shards/{folder}/a.py.calls", "statics/b.py.calls"} <= set(shards(repo))


def test_a_name_too_long_for_a_shard_stops_no_other(repo):
    repo.commit({"x" * 252 + ".py": "", "z.py": ""})
    report = refresh(repo)
    assert (len(report.failed), report.written, report.displaced) == (3, 3, {})


def test_worktrees_do_not_uncover_each_others_shards(repo, tmp_path):
    repo.commit(PROJECT)
    repo.git("worktree", "add", "-q", str(tmp_path / "second"))
    refresh(repo, "classic")
    repo.run("analyze", tmp_path / "second")
    assert untracked(repo) == []
    assert repo.git("-C", str(tmp_path / "second"), "status", "--porcelain") == ""


KILLED_BEFORE_A_RENAME = """
import os
from trimmrog.cli.entry import main
replace = os.replace
os.replace = lambda a, b: os._exit(9) if str(b).endswith("auth.py.deps") else replace(a, b)
main()
"""


def test_a_kill_leaves_nothing_among_the_sources_and_is_made_good(repo):
    repo.commit(PROJECT)
    command = [sys.executable, "-c", KILLED_BEFORE_A_RENAME, "analyze"]
    assert subprocess.run(command, cwd=repo.root).returncode == 9
    assert untracked(repo) == []
    repo.write({"app/login.py": None})
    refresh(repo, thorough=False)
    assert len(shards(repo)) == 6
    assert os.listdir(repo.root / ".trimmrog/drafts") == []


def test_incremental_shards_equal_cold_ones(repo):
    chance = random.Random(7)

    def module(number):
        a, b = chance.sample(range(6), 2)
        return "\n" * chance.randrange(3) + (
            f"from m{a} import f{a}\nimport m{b}\n"
            f"class C{number}(m{b}.C{b}):\n    def run(self): f{a}()\n"
            f"def f{number}(x):\n    C{number}().run()\n    x.{chance.choice(['run', 'f1'])}()\n"
        )

    repo.commit({f"m{number}.py": module(number) for number in range(6)})
    for _ in range(10):
        refresh(repo, thorough=False)
        number = chance.randrange(6)
        gone = chance.random() < 0.3 and (repo.root / f"m{number}.py").exists()
        repo.write({f"m{number}.py": None if gone else module(number)})
        with fresh_graph(repo.root, Settings()):  # A query in between must not eat the change.
            pass
        refresh(repo, thorough=False)
        shutil.rmtree(repo.root / ".trimmrog")
        cold = refresh(repo)
        assert (cold.written, cold.removed) == (0, 0)


@pytest.mark.parametrize(
    ("folder", "beside"),
    [
        ("res/raw", False),
        ("android/res/raw-de", False),
        ("app/src/paid/res/raw", False),
        ("lib/res-night/xml", False),
        ("server/res", True),
        ("res/handlers", True),
        ("features/raw", True),
    ],
)
def test_android_resources_get_no_shards_wherever_they_lie(repo, folder, beside):
    repo.commit({f"{folder}/page.js": "function f() {}\n"})
    refresh(repo)
    assert (repo.root / folder / "page.js.calls").exists() == beside
    assert len(shards(repo)) == 3
