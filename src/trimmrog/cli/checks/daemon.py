"""Is a daemon of this version keeping the shards up to date?"""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.cli.checks.finding import Finding, failure, note, ok
from trimmrog.cli.checks.subject import Subject
from trimmrog.daemon.status import current_version, read_status
from trimmrog.hosts import guests
from trimmrog.repo import daemon_client

LOG = f"{daemon_client.STATE_FOLDER}/{daemon_client.LOG}"
RESTART = "Run `trimmrog stop`, then `trimmrog start`."


def check(subject: Subject) -> Iterator[Finding]:
    root = str(subject.root)
    if not daemon_client.is_running(root):
        if daemon_client.is_wanted(root):
            yield failure("It was started, and has died.", f"Run `trimmrog start`. See {LOG}.")
        elif guests.main_of(root):
            yield ok("This worktree needs none: an agent's hooks refresh its map.")
        else:
            yield note("It is off, so shards do not follow edits.", "Run `trimmrog start`.")
        return
    status = read_status(subject.root)
    if status is None:
        yield failure("It is running, but its status cannot be read.", RESTART)
    elif status.version != current_version():
        yield failure("It runs another version or install of trimmrog.", RESTART)
    elif status.error or status.state == "failing":
        fix = f"Remove that cause; {LOG} may say more. {RESTART}"
        yield failure(f"Its last update failed: {status.error}", fix)
    else:
        yield ok(f"It is {status.state}, as process {status.pid}.")
    if status and status.watching == "polling":
        fix = f"See {LOG} for why. On Linux, raise fs.inotify.max_user_watches and restart it."
        yield note("It polls for changes, which is slower than file events.", fix)
