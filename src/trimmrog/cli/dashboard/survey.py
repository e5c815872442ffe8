"""Gathering the facts about a repository."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from trimmrog.daemon.status import read_status
from trimmrog.errors import TrimmrogError
from trimmrog.knowledge import folder as folders
from trimmrog.knowledge.folder import manifest
from trimmrog.librarian import breakers, log, planning, running
from trimmrog.repo import daemon_client, git
from trimmrog.repo.settings import Settings, load_settings
from trimmrog.system import files

SHOWN_ROWS = 20
ASK_GIT_EVERY_SECONDS = 30
"""Sooner, if one of the files below has changed."""
_REPOSITORY_SIGNS = (".git", ".git/logs/HEAD")
_KNOWLEDGE_SIGNS = (".git", log.FILE_NAME, manifest.FILE_NAME, folders.LAST_PROCESSED)


@dataclass(frozen=True)
class Commit:
    id: str
    time: int
    subject: str


@dataclass(frozen=True)
class Knowledge:
    """The facts that take a process or a long file to learn."""

    branch: str | None = None
    tip: str = ""
    behind: int | None = None
    """Commits that the generated files lack; None if there is nothing to count from."""
    agent_behind: int | None = None
    runs: list[log.Row] = field(default_factory=list)
    """Newest first, as are the commits."""
    commits: list[Commit] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    outline: planning.Progress | None = None


@dataclass
class Overview:
    name: str
    root: Path
    folder: Path | None
    gone: bool = False
    daemon: str = "off"
    """Off, dead, or the state that it reports."""
    daemon_error: str = ""
    shards_updated: float | None = None
    agent: str = "none"
    continues: bool = False
    cycle: running.Progress | None = None
    killed: log.Row | None = None
    spent: float = 0.0
    """The dollars that count against the hourly cap."""
    cap: float = 0.0
    unpriced_tokens: int = 0
    violations_in_a_row: int = 0
    failures_in_a_row: int = 0
    breakers: breakers.Verdict = field(default_factory=lambda: breakers.Verdict(True))
    knowledge: Knowledge = field(default_factory=Knowledge)
    problems: list[str] = field(default_factory=list)


class Survey:
    """Looks at one repository, or at all under the knowledge root, as often as it is asked."""

    def __init__(self, root: Path | None) -> None:
        self.root = root
        self._found: folders.Folder | None = None
        self._known: dict[Path, tuple[object, Knowledge]] = {}

    def look(self, now: float) -> list[Overview]:
        if self.root is None:
            owners = folders.owners(load_settings(None).knowledge_root)
            return [self._overview(p.name, Path(owner.path), p, now) for p, owner in owners]
        if self._found is None or not self._found.path.exists():
            self._found = folders.find(self.root, load_settings(self.root))
        folder = self._found.path if self._found else None
        return [self._overview(self.root.name, self.root, folder, now)]

    def _overview(self, name: str, root: Path, folder: Path | None, now: float) -> Overview:
        # A bare repository has no .git.
        gone = not any(os.path.exists(root / sign) for sign in (".git", "objects"))
        view, settings = Overview(name, root, folder, gone), Settings()
        with _noting(view.problems):
            settings = load_settings(None if gone else root)
        view.agent, view.cap = settings.agent, settings.hourly_dollars
        view.continues = settings.continue_outline
        _add_daemon(view)
        if folder is None:
            return view
        signs = [root / n for n in _REPOSITORY_SIGNS] + [folder / n for n in _KNOWLEDGE_SIGNS]
        key = (settings, time.monotonic() // ASK_GIT_EVERY_SECONDS, *map(files.stamp, signs))
        if folder not in self._known or self._known[folder][0] != key:
            self._known[folder] = key, _knowledge(None if gone else root, folder, settings)
        view.knowledge = self._known[folder][1]
        view.cycle, view.killed = running.current(folder), running.killed(folder)
        _add_limits(view, folder, settings, now)
        return view


def _add_daemon(view: Overview) -> None:
    if not daemon_client.is_running(str(view.root)):
        view.daemon = "dead" if daemon_client.is_wanted(str(view.root)) else "off"
    elif status := read_status(view.root):
        view.daemon, view.daemon_error = status.state, status.error
        view.shards_updated = status.updated or None
    else:
        view.daemon = "starting"


def _add_limits(view: Overview, folder: Path, settings: Settings, now: float) -> None:
    try:
        state = breakers.read_state(folder, now)
    except breakers.DamagedError as error:
        view.breakers = breakers.Verdict(False, str(error), "damaged")
        return
    view.breakers = breakers.judge(state, settings, view.knowledge.tip, now)
    view.spent = state.spent(now)
    view.unpriced_tokens = sum(c.tokens for c in state.last_hour(now) if not c.priced)
    view.violations_in_a_row = state.violations_in_a_row
    view.failures_in_a_row = state.failures_in_a_row


def _knowledge(root: Path | None, path: Path, settings: Settings) -> Knowledge:
    folder = folders.Folder(path)
    problems: list[str] = []
    branch, tip, behind, agent_behind, runs, commits = None, "", None, None, [], []
    with _noting(problems):
        runs = log.recent(path, SHOWN_ROWS)[::-1]
    with _noting(problems):
        commits = _commits(path)
    if root:
        with _noting(problems):
            branch, tip = folders.followed(root, settings, folder.manifest().branch)
            behind = _distance(root, folder.mapped(), tip)
            agent_behind = _distance(root, folder.last_processed(), tip)
    outline = planning.progress_in(path, ())
    return Knowledge(branch, tip, behind, agent_behind, runs, commits, problems, outline)


def _commits(folder: Path) -> list[Commit]:
    options = ("-z", f"-{SHOWN_ROWS}", "--no-show-signature", "--format=%H %ct %s")
    # Named outright, or a folder without its .git would fall back on a repository around it.
    data = git.run(folder, "--git-dir=.git", "log", *options, "--ignore-missing", "HEAD", "--")
    records = (line.split(" ", 2) for line in data.decode(errors="replace").split("\0") if line)
    return [Commit(name, int(when), subject) for name, when, subject in records]


def _distance(root: Path, commit: str | None, tip: str) -> int | None:
    if commit and tip.startswith(commit):
        return 0
    if not commit or not git.commit_id(root, commit):
        return None
    # A branch that was moved back has no new commits, yet is not what was described.
    return int(git.text(root, "rev-list", "--count", f"{commit}..{tip}", "--")) or None


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    """What cannot be read is said, and does not hide the rest."""
    try:
        yield
    except (TrimmrogError, OSError) as error:
        problems.append(str(error))
