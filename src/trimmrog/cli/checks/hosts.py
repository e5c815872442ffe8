"""Checks of what coding agents get from trimmrog."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from trimmrog.cli.checks.common import Finding, Subject, failure, note, ok
from trimmrog.hosts import guests
from trimmrog.hosts.compaction import SNAPSHOT
from trimmrog.hosts.install import HOSTS, inspect, pi
from trimmrog.hosts.install.installer import Installer, PlainInstaller
from trimmrog.hosts.instruction_files import AGENTS, has_block, host_sees_block
from trimmrog.repo import STATE_FOLDER
from trimmrog.shards.brief_store import is_ours
from trimmrog.system.files import read_regular


def hooks(subject: Subject) -> Iterator[Finding]:
    """Are the coding agents on this machine wired to trimmrog?"""
    root = str(subject.root)
    statuses = [status for status in inspect(subject.root) if status.wired or status.problem]
    if not statuses:
        fix = f"`trimmrog init --host {'|'.join(HOSTS)}` wires one."
        yield note("No coding agent was found.", fix)
    for status in statuses:
        title = HOSTS[status.name].title
        yield failure(status.problem, status.fix) if status.problem else ok(f"{title} is wired.")
        if status.note:
            yield note(f"{title}: {status.note}")
        if has_block(root) and not host_sees_block(status.name, root):
            yield note(
                f"{title} does not read as far as trimmrog's block in {AGENTS}, or reads another"
                " file in its place. It gets the instructions only through its hooks.",
                HOSTS[status.name].lacking_instructions,
            )
    is_pi_wired = any(status.wired and status.name == pi.HOST.name for status in statuses)
    if is_pi_wired and (old := pi.outdated(Installer(subject.root, dry_run=True))):
        yield note(old, "Run `trimmrog init --host pi`.")
    if is_pi_wired and pi.lacks_subfolders(Installer(subject.root, dry_run=True)):
        yield note("pi gets no hooks if started in a subfolder.", "Run `trimmrog init --host pi`.")
    if old := pi.outdated(PlainInstaller(pi.user_folder()), for_user=True):
        yield note(old, "Run `trimmrog lessons install --user`.")
    if any(status.wired for status in statuses) and not is_ours(root) and not guests.main_of(root):
        message = "The hooks stay silent, as no briefs were made in this copy of the repository."
        yield failure(message, "Run `trimmrog analyze`.")


def snapshot(subject: Subject) -> Iterator[Finding]:
    """Can a snapshot be saved before an agent's context is compacted?"""
    path, shown = subject.state / SNAPSHOT, f"{STATE_FOLDER}/{SNAPSHOT}"
    if subject.state.is_dir() and not os.access(subject.state, os.W_OK):
        yield failure(f"{shown} cannot be written.", f"Make {STATE_FOLDER}/ writable.")
    elif (start := read_regular(path, 1)) is None:
        yield note("None was taken yet.", "A compaction takes one, as does `trimmrog snapshot`.")
    elif not start:
        yield failure(f"{shown} is empty.", "Run `trimmrog snapshot`.")
    else:
        taken = time.strftime("%Y-%m-%d %H:%M", time.localtime(path.stat().st_mtime))
        yield ok(f"{shown} was taken at {taken}.")
