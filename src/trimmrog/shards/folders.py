"""The folders that shards were put in, recorded in git's folder so as to outlive `.trimmrog/`.

Git lists no file of an ignored folder, and a shard found by searching there may be a build's copy.
This record says which of those folders hold shards of our own writing.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from trimmrog.repo.discover import git_path
from trimmrog.shards.layouts import MIRROR, has_shard_name
from trimmrog.system.files import NotRegularError, read_or_empty, write_if_changed


@cache
def record_path(root: Path) -> Path:
    return git_path(root, "trimmrog-shard-folders")


def folders_of(shards: Iterable[str]) -> set[str]:
    return {path.rpartition("/")[0] for path in shards if not path.startswith(MIRROR)} - {""}


def recorded(root: Path) -> set[str]:
    names = os.fsdecode(read_or_empty(record_path(root))).split("\0")
    return {name for name in names if {"", ".", ".."}.isdisjoint(name.split("/"))}


def record(root: Path, folders: set[str]) -> None:
    # The ledger serves alone where a sandbox keeps git's folder read-only.
    with suppress(OSError, NotRegularError):
        if folders:
            write_if_changed(record_path(root), os.fsencode("\0".join(sorted(folders))))
        else:
            record_path(root).unlink()


def lookalikes_in(root: Path, folders: Iterable[str]) -> Iterator[str]:
    for folder in folders:
        with suppress(OSError):
            yield from (f"{folder}/{x}" for x in os.listdir(root / folder) if has_shard_name(x))
