"""Starting other processes. Hooks import this, so it needs only modules that load at once."""

import os
import sys


def command(*args: str) -> list[str]:
    """The command line that runs this trimmrog. `-P` keeps the repo's own modules off its path."""
    return [sys.executable, "-P", "-m", "trimmrog", *args]


def detach(line: list[str], env: dict[str, str] | None = None) -> int:
    """Run a program in a session of its own, holding none of our pipes. Returns its process id."""
    null = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in range(3)]
    return os.posix_spawn(line[0], line, env or os.environ, file_actions=null, setsid=True)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def can_fork() -> bool:
    """Forking is quick, but safe only with one thread, and not at all on macOS."""
    threading = sys.modules.get("threading")
    return sys.platform == "linux" and (threading is None or threading.active_count() == 1)
