"""Linked worktrees in which nobody ran `init`."""

import fcntl
import json
import shutil
from contextlib import closing

import pytest
from click.testing import CliRunner

from daemon_support import await_refreshes, daemon, eventually
from hook_support import AUTH, PROJECT, Chat
from support import Repo
from trimmrog.cli.main import cli
from trimmrog.hosts import refreshing
from trimmrog.hosts.telling import BEHIND, BORROWED
from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import BriefStore
from trimmrog.system.files import DRAFT_SUFFIX
from wiring_support import ALL, PI, tree

WITH_TOKEN = AUTH.replace("(user)", "(user, token)")


@pytest.fixture
def add(repo, tmp_path):
    """Adds a worktree to a committed project."""
    repo.commit(PROJECT)
    added = []

    def add(name="side"):
        side = Repo.__new__(Repo)
        side.root = tmp_path / name
        repo.git("worktree", "add", "-q", str(side.root))
        added.append(side.root)
        return side

    yield add
    for root in added:
        await_refreshes(root)


def started(side):
    chat = Chat(side)
    chat.fire("SessionStart")
    await_refreshes(side.root)
    return chat


def shards(root):
    kinds = (".calls", ".deps", ".impact")
    return {p.relative_to(root): p.read_text() for p in root.rglob("*") if p.suffix in kinds}


def briefs(root):
    with closing(BriefStore(str(root))) as store:
        return {path: vars(store.brief(path)) for path in store.users()}


def doctor(side):
    done = CliRunner().invoke(cli, ["doctor", "--repo", side.root])
    return " ".join(done.output.split())


def test_the_first_read_gets_a_brief_and_an_edit_before_the_first_map_a_warning(repo, add):
    repo.run("analyze")
    side = add()
    chat = Chat(side)
    assert f"{BORROWED}\nrisk: low  direct: 2" in chat.read("src/auth.py")
    await_refreshes(side.root)
    assert BORROWED not in Chat(side, "two").read("src/auth.py")

    early = add("early")
    early.write({"src/auth.py": WITH_TOKEN})
    chat = Chat(early)
    chat.edited("src/auth.py")
    await_refreshes(early.root)
    assert "now: def login(user, token)\n  ← src/app.py:5" in chat.fire("Stop")
    assert not daemon_client.is_running(str(early.root))
    assert early.git("status", "--porcelain") == " M src/auth.py\n"


def test_its_map_equals_a_cold_build_though_it_starts_from_the_main_one(repo, add, tmp_path):
    side = add()
    repo.write({"src/extra.py": "from auth import login\nlogin(1)\n", "src/app.py": None})
    repo.run("analyze")
    side.commit({"src/own.py": "from auth import login\nlogin(2)\n"})
    chat = started(side)
    side.commit({"src/test_auth.py": None})
    chat.prompt()
    await_refreshes(side.root)
    repo.git("clone", "-q", "-b", "side", ".", str(tmp_path / "cold"))
    repo.run("analyze", tmp_path / "cold")
    assert briefs(side.root) == briefs(tmp_path / "cold") != {}
    assert shards(side.root) == {}
    assert "keep its graph and briefs without them" in doctor(side)
    side.run("analyze")
    assert shards(side.root) == shards(tmp_path / "cold") != {}


def test_it_follows_git_and_a_persons_edits_with_no_daemon(repo, add):
    repo.run("analyze")
    side = add()
    chat = started(side)
    repo.commit({"src/merged.py": "from auth import login\nlogin(1)\n"})
    side.git("merge", "-q", "main")
    chat.tool("Bash", command="git merge main")
    await_refreshes(side.root)
    assert "src/merged.py:2" in chat.read("src/auth.py")

    began = refreshing.last_began(str(side.root))
    chat.tool("Bash", command="ls")
    await_refreshes(side.root)
    assert refreshing.last_began(str(side.root)) == began

    side.run("analyze")
    side.write({"src/typed.py": "from auth import login\nlogin(1)\n"})
    chat.prompt()
    await_refreshes(side.root)
    assert "src/typed.py:2" in side.read("src/auth.py.calls")


def test_a_brief_from_before_gits_work_says_so_and_is_given_again(repo, add):
    repo.run("analyze")
    side = add()
    chat = started(side)
    repo.commit({"src/merged.py": "from auth import login\nlogin(1)\n"})
    side.git("rebase", "-q", "main")
    assert BEHIND in chat.read("src/auth.py")
    await_refreshes(side.root)
    assert "src/merged.py:2" in chat.read("src/auth.py")


def test_a_query_before_the_first_hook_does_not_keep_it_unmapped(repo, add):
    repo.run("analyze")
    side = add()
    side.run("callers", "login")
    assert "risk: low" in started(side).read("src/auth.py")


@pytest.mark.parametrize("case", ["main unmapped", "uninstalled", "copied", "state tracked"])
def test_where_a_worktree_is_left_alone(repo, add, tmp_path, case):
    side = add()
    if case != "main unmapped":
        repo.run("analyze")
    if case == "uninstalled":
        started(side)
        side.run("uninstall")
    elif case == "copied":
        side.root = shutil.copytree(side.root, tmp_path / "copy")
    elif case == "state tracked":
        side.commit({".trimmrog/.gitignore": "log\n"})
    before = {path: state for path, state in tree(side.root).items() if path.name != "log"}
    assert started(side).read("src/auth.py") == ""
    assert {path: state for path, state in tree(side.root).items() if path.name != "log"} == before


def test_the_daemon_wires_a_new_worktree_and_forgets_a_removed_one(repo, add):
    repo.run("init", "--no-daemon", *ALL)
    exclude = repo.read(".git/info/exclude")
    with daemon(repo):
        for name in ("first", "second"):
            side = add(name)
            eventually((side.root / ".codex/skills/trimmrog-lessons/SKILL.md").exists, repo)
            assert side.read(PI) == repo.read(PI)
            started(side)
            repo.git("worktree", "remove", str(side.root))  # git refuses unless it is clean.
            eventually(lambda: repo.read(".git/info/exclude") == exclude, repo)
            assert not side.root.exists()


def test_a_daemon_started_in_a_worktree_ends_with_it(repo, add):
    side = add()
    with daemon(side), open(side.root / ".trimmrog" / daemon_client.LOCK) as lock:
        repo.git("worktree", "remove", str(side.root))
        fcntl.flock(lock, fcntl.LOCK_EX)
    assert not side.root.exists()


def test_uninstall_undoes_the_worktrees_but_changes_no_tracked_file_there(repo, add):
    before = tree(repo.root)
    repo.run("init", "--no-daemon", *ALL)
    side, gone = add(), add("gone")
    side.commit({"AGENTS.md": repo.read("AGENTS.md")})
    untouched = tree(side.root)
    repo.run("init", "--no-daemon", *ALL)
    started(side), started(gone)
    side.run("analyze"), gone.run("analyze")
    repo.git("worktree", "remove", str(gone.root))
    (side.root / f"src/.{'0' * 12}{DRAFT_SUFFIX}").write_text("left by a killed run")
    wired = tree(side.root)
    planned = json.loads(repo.run("uninstall", "--dry-run", "--json").stdout)
    assert tree(side.root) == wired
    assert planned["changes"][str(side.root / PI)] == "removed"
    repo.run("uninstall")
    assert (tree(repo.root), tree(side.root)) == (before, untouched)


def test_doctor_says_whose_hooks_each_host_runs_in_a_worktree(repo, add):
    repo.run("init", "--no-daemon", "--host", "claude")
    side = add()
    assert "Claude Code is wired" in doctor(side)
    said = side.run("init", "--no-daemon", "--host", "codex")
    fix = f"Run `trimmrog init --host codex` in {repo.root}."
    assert "Codex is wired" not in said.stdout + doctor(side)
    assert fix in said.stderr and fix in doctor(side)

    repo.run("init", "--no-daemon", "--host", "codex")
    assert "Codex is wired" in doctor(side)
    late = add("late")
    assert "Codex runs no hooks in a worktree that has no .codex folder" in doctor(late)
    repo.run("init", "--no-daemon", "--host", "codex")
    assert "Codex is wired" in doctor(late)


def test_uninstall_names_a_worktree_that_keeps_a_map_of_its_own(repo, add):
    repo.run("analyze")
    side = add()
    side.run("entries")
    assert f"{side.root} keeps its map" in repo.run("uninstall").stderr
