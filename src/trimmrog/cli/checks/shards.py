"""Checks of the shards: that they are kept current, and stay out of packages and commits."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

from trimmrog.cli.checks.common import Finding, Subject, failure, note, ok
from trimmrog.daemon.status import current_version, read_status
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.languages import language_name
from trimmrog.hosts import guests
from trimmrog.repo import STATE_FOLDER, daemon_client
from trimmrog.repo.sources import WorkTree
from trimmrog.shards import render
from trimmrog.shards.layouts import CLASSIC_WARNING, KINDS, shard_bytes, shard_path
from trimmrog.shards.ledger import has_ledger
from trimmrog.shards.packaging import packaging_hazards
from trimmrog.system.files import read_or_empty
from trimmrog.text import counted

LOG = f"{STATE_FOLDER}/{daemon_client.LOG}"
RESTART = "Run `trimmrog stop`, then `trimmrog start`."
GRACE_SECONDS = 1.5
"""What a running daemon is given to catch up with an edit that was just made."""
ANALYZE = "Run `trimmrog analyze`."


def daemon(subject: Subject) -> Iterator[Finding]:
    """Is a daemon of this version keeping the shards up to date?"""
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


def shards(subject: Subject) -> Iterator[Finding]:
    """Does the index match the sources, and do the shards match the index?"""
    found = _compare(subject)
    if found.fix == ANALYZE and daemon_client.is_running(str(subject.root)):
        time.sleep(GRACE_SECONDS)
        subject.look_again()
        status = read_status(subject.root)
        if status and status.state in ("starting", "updating"):
            found = note("The daemon is updating them now.", "Run this again when it is done.")
        elif (found := _compare(subject)).fix:
            fix = f"{found.fix} If edits are still missed, restart the daemon. {RESTART}"
            found = Finding(found.level, found.message, fix, found.paths)
    yield found


def _compare(subject: Subject) -> Finding:
    if subject.state_is_tracked:
        fix = f"Run `git rm -rf {STATE_FOLDER}`, then `trimmrog init`."
        return failure(f"git tracks {STATE_FOLDER}, so what it holds cannot be trusted.", fix)
    if subject.state.is_symlink():
        return failure(f"{STATE_FOLDER} is a symlink.", "Remove it, then run `trimmrog init`.")
    if guests.main_of(str(subject.root)) and not has_ledger(subject.root):
        message = "This worktree has none. An agent's hooks keep its graph and briefs without them."
        return note(message, "`trimmrog analyze` writes them.")
    if not subject.state.exists():
        return failure("This repository is not mapped.", "Run `trimmrog init`.")
    if (index := subject.index) is None:
        return failure("The index is missing, damaged or from another version.", ANALYZE)
    graph = index.graph
    if edited := index.differences(WorkTree(subject.root), subject.settings.exclude):
        message = f"They are stale, as {counted(len(edited), 'file')} changed"
        return failure(message, ANALYZE, edited)
    if index.has_work_left():
        return failure("They are behind the index, or an update was cut short.", ANALYZE)
    if wrong := list(_wrong_shards(subject, graph)):
        return failure(f"{counted(len(wrong), 'shard')} missing or altered", ANALYZE, wrong)
    return ok(f"All {counted(len(graph.files) * len(KINDS), 'shard')} are up to date.")


def _wrong_shards(subject: Subject, graph: Graph) -> Iterator[str]:
    root, layout = subject.root, subject.settings.layout
    for source in graph.files:
        for kind, text in render.texts(graph, source).items():
            path = shard_path(layout, source, kind)
            mirrored = root / shard_path("mirror", source, kind)
            data = shard_bytes(layout, source, path, text)
            if not (_holds(root / path, data) or _holds(mirrored, text.encode())):
                yield path


def _holds(path: Path, data: bytes) -> bool:
    return read_or_empty(path, len(data) + 1) == data


def packaging(subject: Subject) -> Iterator[Finding]:
    """Could shards end up in a package or a commit?"""
    layout = subject.settings.layout
    sources = [path for path in subject.paths if language_name(path)]
    hazards = packaging_hazards(subject.root, layout, sources)
    for hazard in hazards:
        fix = "Exclude shards in that rule, or run `trimmrog init --layout mirror`."
        yield failure(f"{hazard}.", fix)
    if layout == "classic":
        yield note(CLASSIC_WARNING)
    elif not hazards:
        yield ok("No packaging rule was found that would ship shards.")
    places = {shard_path(layout, source, kind) for source in sources for kind in KINDS}
    if seen := [path for path in subject.paths if path in places and subject.is_shard(path)]:
        fix = "Untrack them with `git rm --cached`, and run `trimmrog init` to have them ignored."
        yield failure(f"git does not ignore {counted(len(seen), 'shard')}", fix, seen)
