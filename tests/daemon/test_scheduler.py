import subprocess

import pytest

from daemon_support import daemon, eventually
from trimmrog.daemon.scheduler import Scheduler
from trimmrog.knowledge.folder import find
from trimmrog.repo.settings import Settings, load_settings


class Timeline:
    """A scheduler on a scripted clock, whose cycles are counted and not run."""

    def __init__(self, repo):
        self.now = 0
        self.cycles = 0
        self.scheduler = Scheduler(repo.root, print, lambda: self.now)
        self.scheduler._begin = self.count

    def count(self):
        self.cycles += 1

    def wait(self, seconds):
        """Returns how many cycles began meanwhile."""
        self.cycles = 0
        for step in (0, seconds):
            self.now += step
            self.scheduler.tick(Settings(branch="main"))
        return self.cycles


@pytest.fixture
def timeline(repo):
    repo.commit({"a.py": "one\n"})
    timeline = Timeline(repo)
    assert timeline.wait(120) == 1  # It catches up with what happened before it started.
    return timeline


def test_a_cycle_waits_until_the_branch_has_rested(repo, timeline):
    repo.commit()
    assert timeline.wait(119) == 0
    repo.git("commit", "--amend", "--allow-empty", "-m", "Amended")
    repo.git("pack-refs", "--all")
    assert timeline.wait(119) == 0
    assert timeline.wait(1) == 1
    assert timeline.wait(1000) == 0
    repo.git("reset", "--hard", "HEAD~")
    assert timeline.wait(120) == 1


def test_fetches_tags_gc_and_other_branches_start_none(repo, timeline):
    repo.git("tag", "v1")
    repo.git("switch", "-c", "other")
    repo.commit({"b.py": ""})
    repo.git("fetch", ".", "other:refs/remotes/origin/main")
    repo.git("gc")
    assert timeline.wait(1000) == 0


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("merge other", "merge --abort"),
        ("rebase other", "rebase --abort"),
        ("bisect start", "bisect reset"),
    ],
)
def test_none_starts_during_an_unfinished_operation(repo, timeline, begin, end):
    repo.git("switch", "-c", "other")
    repo.commit({"a.py": "theirs\n"})
    repo.git("switch", "main")
    repo.commit({"a.py": "ours\n"})
    try:
        repo.git(*begin.split())
    except subprocess.CalledProcessError as error:
        assert "CONFLICT" in error.stdout
    assert timeline.wait(1000) == 0
    repo.git(*end.split())
    assert timeline.wait(120) == 1


def test_a_commit_leads_to_a_knowledge_commit_with_no_command_typed(repo):
    repo.commit({"a.py": "def first(): ...\n", "b.py": "import a\na.first()\n"})
    repo.run("init", "--no-daemon", "--no-hooks")
    repo.run("config", "quiet_seconds", "0")
    folder = find(repo.root, load_settings(repo.root))
    with daemon(repo):
        repo.commit({"a.py": "def second(): ...\n", "b.py": "import a\na.second()\n"})
        eventually(lambda: "second" in repo.git("-C", folder.path, "log", "-1"), repo)
