"""Run a command, and end all that it started once it exits or its owner is gone.

    python -I keeper.py LIFELINE COMMAND...

LIFELINE is the reading end of a pipe. The system closes the other end however the owner dies,
`kill -9` included. This file is run as a script and needs only the standard library.
"""

from __future__ import annotations

import ctypes
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

POLL_SECONDS = 0.05
SWEEP_SECONDS = 5
"""How long to go on ending processes; one that is stuck in the kernel never goes."""
_PR_SET_CHILD_SUBREAPER = 36


def _parents() -> dict[int, int]:
    """The parent of every process."""
    if sys.platform != "linux":
        with subprocess.Popen(["/bin/ps", "-axo", "pid=,ppid="], stdout=subprocess.PIPE) as ps:
            rows = [line.split() for line in ps.communicate()[0].splitlines()]
        return {int(pid): int(parent) for pid, parent in rows if int(pid) != ps.pid}
    parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError):
            status = Path("/proc", name, "stat").read_bytes()
            parents[int(name)] = int(status.rpartition(b")")[2].split()[1])
    return parents


def _descendants() -> set[int]:
    parents = _parents()
    found: set[int] = set()
    generation = {os.getpid()}
    while generation := {pid for pid, parent in parents.items() if parent in generation} - found:
        found |= generation
    return found


def _sweep(group: int) -> None:
    deadline = time.monotonic() + SWEEP_SECONDS
    # Listed first: without a subreaper, an orphan can no longer be traced to us.
    living = _descendants()
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    while living and time.monotonic() < deadline:
        for pid in living:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(POLL_SECONDS)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        living = _descendants()


def main(lifeline: int, command: list[str]) -> int:
    if sys.platform == "linux":
        # Orphans become our children, even those that left for a session of their own.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    try:
        child = subprocess.Popen(command, process_group=0)
    except OSError as error:
        print(f"cannot start {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    try:
        while (status := child.poll()) is None:
            if select.select([lifeline], [], [], POLL_SECONDS)[0]:
                return 1
        return status if status >= 0 else 128 - status
    finally:
        _sweep(child.pid)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
