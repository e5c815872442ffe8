"""Having the hosts' wiring looked after: at the start, and when worktrees come or go."""

from __future__ import annotations

import subprocess
from pathlib import Path

from trimmrog.repo import daemon_client, worktrees
from trimmrog.system import files, processes


class Tender:
    """Is asked every few seconds. The work is a process of its own, so the daemon stays small."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # A worktree that came and went between two looks has left its lines in the exclude file.
        self._signs = [root / worktrees.FOLDER, root / ".git/info/exclude"]
        self._stamps: list[str] = []
        self._process: subprocess.Popen[bytes] | None = None

    def tick(self) -> None:
        if self._process and self._process.poll() is None:
            return
        if (stamps := [files.stamp(path) for path in self._signs]) != self._stamps:
            self._stamps, null = stamps, subprocess.DEVNULL
            command = processes.command("hook", "--tend", str(self._root))
            try:
                self._process = subprocess.Popen(command, stdin=null, stdout=null, stderr=null)
            except OSError as error:
                daemon_client.log(str(self._root), f"cannot wire the worktrees: {error}")

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
