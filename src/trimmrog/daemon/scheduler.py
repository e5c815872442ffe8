"""Deciding when to start the librarian, and when to have the hosts' wiring looked after.

Each runs as a process of its own, so the daemon stays small and the shards stay live.
"""

from __future__ import annotations

import json
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, STDOUT, Popen, TimeoutExpired
from typing import IO

from trimmrog.repo import daemon_client, git, worktrees
from trimmrog.repo.discover import git_path
from trimmrog.repo.settings import Settings
from trimmrog.system import files, processes

RETRY_SECONDS = (60, 300, 1800, 7200)
"""After a cycle that could not even say when to try again."""
MAX_WAIT_SECONDS = 6 * 3600
"""However the clock jumps, a paused librarian is asked again within this time."""
END_WITHIN_SECONDS = 2


class Scheduler:
    """Starts a cycle once the followed branch has moved and settled. Is asked every few seconds."""

    def __init__(
        self, root: Path, log: Callable[[str], None], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._root = root
        self._log = log
        self._clock = clock
        self._git_folder = git_path(root, "HEAD").parent
        self._shared_folder = git_path(root, "packed-refs").parent
        self._settings: Settings | None = None
        self._branch: str | None = None
        self._stamps: list[str] = []
        self._tip: str | None = None
        self._quiet_since: float | None = None
        """Set while a cycle is owed."""
        self._not_before = 0.0
        self._failures = 0
        self._cycle: tuple[Popen[bytes], IO[bytes]] | None = None

    def tick(self, settings: Settings) -> None:
        now = self._clock()
        if settings != self._settings:
            self._branch = settings.branch or self._recorded_branch(settings)
            self._settings, self._stamps, self._tip = settings, [], None
        self._notice_move(now)
        if self._cycle:
            self._collect(now)
        elif self._quiet_since is None:
            return
        elif git.under_way(self._git_folder):
            self._quiet_since = now
        elif now >= max(self._quiet_since + settings.quiet_seconds, self._not_before):
            self._quiet_since = None
            self._begin()

    def close(self) -> None:
        """End a running cycle. The next one takes up its work."""
        if self._cycle:
            process, output = self._cycle
            _end(process)
            output.close()

    def _recorded_branch(self, settings: Settings) -> str | None:
        from trimmrog.knowledge.folder import find

        folder = find(self._root, settings)
        return (folder.manifest().branch or "HEAD") if folder else None

    def _notice_move(self, now: float) -> None:
        if self._branch is None:  # The repository has no knowledge folder, and `init` has not run.
            return
        ref = "HEAD" if self._branch == "HEAD" else f"refs/heads/{self._branch}"
        shared = [self._shared_folder / n for n in (ref, "packed-refs", "reftable/tables.list")]
        stamps = [files.stamp(path) for path in (*shared, self._git_folder / "logs/HEAD")]
        if stamps != self._stamps:
            self._stamps = stamps
            tip = git.commit_id(self._root, ref)
            if tip != self._tip:
                self._tip, self._not_before = tip, 0
                self._quiet_since = now if tip else None

    def _begin(self) -> None:
        output = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        arguments = ("reflect", "--automatic", "--json", "--repo", str(self._root))
        self._cycle = _start(*arguments, output=output), output

    def _collect(self, now: float) -> None:
        assert self._cycle
        process, output = self._cycle
        if process.poll() is None:
            return
        self._cycle = None
        with output:
            output.seek(0)
            said = output.read().decode(errors="replace")
        try:
            # Warnings come before the report, which opens on a line of its own.
            report = json.JSONDecoder().raw_decode(said, f"\n{said}".index("\n{"))[0]
        except ValueError:
            self._log(f"the librarian failed: {said.strip()[-500:]}")
            wait = RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)]
            self._failures += 1
        else:
            self._failures = 0
            if report["ran"]:
                self._log(f"the librarian ran at {report['tip'][:7]}")
            if not report.get("retry_at"):
                return
            wait = min(max(report["retry_at"] - time.time(), 1), MAX_WAIT_SECONDS)
        if self._quiet_since is None:  # Otherwise the branch has moved again meanwhile.
            self._quiet_since, self._not_before = now, now + wait


class WiringScheduler:
    """Starts `hook --tend` at first, and when worktrees come or go. Is asked every few seconds."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # A worktree that came and went between two looks has left its lines in the exclude file.
        self._signs = [root / worktrees.FOLDER, root / ".git/info/exclude"]
        self._stamps: list[str] = []
        self._process: Popen[bytes] | None = None

    def tick(self) -> None:
        if self._process and self._process.poll() is None:
            return
        if (stamps := [files.stamp(path) for path in self._signs]) != self._stamps:
            self._stamps = stamps
            try:
                self._process = _start("hook", "--tend", str(self._root))
            except OSError as error:
                daemon_client.log(str(self._root), f"cannot wire the worktrees: {error}")

    def close(self) -> None:
        if self._process:
            _end(self._process)


def _start(*arguments: str, output: IO[bytes] | int = DEVNULL) -> Popen[bytes]:
    return Popen(processes.command(*arguments), stdin=DEVNULL, stdout=output, stderr=STDOUT)


def _end(process: Popen[bytes]) -> None:
    process.terminate()
    with suppress(TimeoutExpired):
        process.wait(END_WITHIN_SECONDS)
    process.kill()
    process.wait()
