"""`trimmrog start`, `stop` and `watch`."""

from __future__ import annotations

import os
import signal
import sys
import time
from pathlib import Path

import click

from trimmrog.cli.common import conclude, json_option, path_argument, repo_option, say
from trimmrog.daemon import control
from trimmrog.daemon.status import current_version
from trimmrog.repo import daemon_client
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import load_settings
from trimmrog.system import processes

INSTALL_SETTLES_SECONDS = 2
"""An installer is given this long to finish before the new version is started."""


@click.command()
@repo_option
@json_option
def start(repo: Path, as_json: bool) -> None:
    """Start the daemon that keeps the shards live. Safe to run again."""
    root = find_root(repo)
    load_settings(root)  # A bad setting is better reported here than in the log.
    pid = control.start(root)
    line = f"The daemon is watching {root} as process {pid}."
    conclude(as_json, {"root": root, "pid": pid}, line)


@click.command()
@repo_option
@json_option
def stop(repo: Path, as_json: bool) -> None:
    """Stop the daemon. Hooks leave it stopped until `start` or `init`."""
    root = find_root(repo)
    stopped = control.stop(root)
    line = "Stopped the daemon." if stopped else "No daemon was running."
    conclude(as_json, {"root": root, "stopped": stopped}, line)


@click.command()
@path_argument
@click.option("--background", is_flag=True, hidden=True)
def watch(path: Path, background: bool) -> None:
    """Keep the shards live, in the foreground. `start` does so in the background."""
    from trimmrog.daemon.loop import Daemon

    root = find_root(path)
    os.chdir("/")  # So that the repository's disk can be unmounted.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: sys.exit(0))
    try:
        reason = Daemon(root, None if background else say).run()
    except Exception as error:
        daemon_client.log(str(root), f"the daemon ended: {error}")
        raise
    if reason == "upgraded":
        time.sleep(INSTALL_SETTLES_SECONDS)
        if current_version() and (not background or daemon_client.is_wanted(str(root))):
            flags = ["--background"] if background else []
            os.execv(sys.executable, processes.command("watch", *flags, str(root)))
