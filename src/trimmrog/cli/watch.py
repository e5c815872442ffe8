"""`trimmrog watch`."""

from __future__ import annotations

import os
import signal
import sys
import time
from pathlib import Path

import click

from trimmrog.cli.common import path_argument, say
from trimmrog.daemon.status import current_version
from trimmrog.repo import daemon_client
from trimmrog.repo.discover import find_root
from trimmrog.system import processes

INSTALL_SETTLES_SECONDS = 2
"""An installer is given this long to finish before the new version is started."""


@click.command("watch")
@path_argument
@click.option("--background", is_flag=True, hidden=True)
def command(path: Path, background: bool) -> None:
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
