"""Running a real daemon in tests."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager

from trimmrog.daemon import control
from trimmrog.daemon.status import read_status
from trimmrog.repo import daemon_client

PATIENCE_SECONDS = 60


def eventually(condition, repo=None):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, (
            daemon_client.read(str(repo.root), daemon_client.LOG) if repo else ""
        )
        time.sleep(0.02)


def is_idle(repo):
    status = read_status(repo.root)
    return bool(status) and status.state == "idle" and status.pid == control.running_pid(repo.root)


def await_refreshes(root):
    """Wait until no detached `analyze` of a hook's is left, be it starting, waiting or running."""
    listing = ["ps", "-A", "-ww", "-o", "args="]
    eventually(lambda: f"--refresh {root}\n" not in subprocess.check_output(listing, text=True))


def kill(repo):
    os.kill(control.running_pid(repo.root), signal.SIGKILL)
    eventually(lambda: not daemon_client.is_running(str(repo.root)))


@contextmanager
def daemon(repo):
    try:
        repo.run("start")
        eventually(lambda: is_idle(repo), repo)
        yield
    finally:
        control.stop(repo.root)
