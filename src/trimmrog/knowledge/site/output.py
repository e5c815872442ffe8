"""Writing a site into a folder that may hold other people's files."""

from __future__ import annotations

import json
import os
import posixpath
import stat
from collections.abc import Mapping
from contextlib import suppress
from importlib import resources
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec
import pygments

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.folder.generated_files import digest
from trimmrog.knowledge.folder.paths import has_plain_way, is_plain_name
from trimmrog.system.files import (
    clear_drafts,
    read_or_empty,
    read_regular,
    replace,
    write_if_changed,
)
from trimmrog.text import listed

LEDGER = ".trimmrog-site.json"

Files = Mapping[str, bytes | None]
"""By path. None stands for a file that `Earlier.has`, and that stays as it is."""


class Written(NamedTuple):
    written: int
    removed: int
    kept: list[str]
    """Obsolete files that stay, because someone edited them."""


def write(folder: Path, files: Files) -> Written:
    """Make the folder hold `files`. Only bytes that an earlier call wrote are replaced or removed.

    If anything else is in the way, nothing is written.
    """
    try:
        return _write(folder, files)
    except OSError as error:
        raise TrimmrogError(
            f"Cannot write the site to {error.filename or folder}: {error.strerror}."
            " Mend that, or name another folder."
        ) from error


def maker() -> str:
    """Names the code that makes pages. What other code made cannot be kept."""
    modules = (m for m in resources.files(__package__).iterdir() if m.is_file())
    code = b"".join(module.read_bytes() for module in sorted(modules, key=lambda m: m.name))
    return digest(pygments.__version__.encode() + code)


class Earlier:
    """What `write` last put into a folder, or into the part of it that is `under` a prefix."""

    def __init__(self, folder: Path, under: str = "") -> None:
        self._start = f"{folder}/{under}"
        ours = _read_ledger(folder) if read_or_empty(folder / LEDGER, 1) else {}
        # A file with several digests was being replaced when a run was killed.
        self._digests = {
            name.removeprefix(under): digests[0]
            for name, digests in ours.items()
            if name.startswith(under) and len(digests) == 1
        }

    def has(self, name: str) -> bool:
        with suppress(OSError):
            status = os.lstat(self._start + name)
            return name in self._digests and stat.S_ISREG(status.st_mode) and status.st_size > 0
        return False

    def read(self, name: str) -> bytes:
        """Empty if it is gone or was edited."""
        data = read_or_empty(self._start + name)
        return data if digest(data) == self._digests.get(name) else b""


def _write(folder: Path, given: Files) -> Written:
    ours = _read_ledger(folder)
    files = {name: data for name, data in given.items() if data is not None}
    staying = {name: ours.pop(name) for name in given if name not in files and name in ours}
    wanted = {name: digest(data) for name, data in files.items()}
    every = {*ours, *files}
    one_in_each = {posixpath.dirname(name): name for name in every}
    plain = {place for place, name in one_in_each.items() if has_plain_way(folder, name)}
    present = {
        name: _present(folder / name) if posixpath.dirname(name) in plain else "" for name in every
    }
    changed = [name for name in files if present[name] != wanted[name]]
    if foreign := [name for name in changed if present[name] not in (None, *ours.get(name, ()))]:
        raise TrimmrogError(
            f"{folder} holds files that trimmrog did not write, or that were edited since:"
            f" {listed(sorted(foreign))}. Move them away, or use an empty folder."
            " Nothing was written."
        )
    # Old and new are both on record meanwhile, so that the next run can finish a killed one.
    _write_ledger(
        folder, staying | ours | {name: [*ours.get(name, ()), wanted[name]] for name in changed}
    )
    for place in plain:
        clear_drafts(folder / place)
    for name in changed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        replace(os.fspath(folder / name), files[name])
    obsolete = sorted(name for name in ours if name not in files and present[name] is not None)
    kept = [name for name in obsolete if present[name] not in ours[name]]
    for name in set(obsolete).difference(kept):
        (folder / name).unlink()
        with suppress(OSError):  # Stops at the first folder that is not empty.
            for parent in PurePosixPath(name).parents[:-1]:
                (folder / parent).rmdir()
    _write_ledger(
        folder,
        staying | {name: [wanted[name]] for name in files if name in ours or name in changed},
    )
    return Written(len(changed), len(obsolete) - len(kept), kept)


def _present(path: Path) -> str | None:
    """Return a file's digest, None if its place is free, or "" if something else blocks it."""
    if not os.path.lexists(path):
        return None
    return digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else ""


def _read_ledger(folder: Path) -> dict[str, list[str]]:
    try:
        ours = msgspec.convert(
            json.loads(read_regular(folder / LEDGER) or b"{}"), dict[str, list[str]]
        )
        for name, digests in ours.items():
            if not is_plain_name(name):
                raise ValueError(f"{name!r} is no file of a site")
            if not all(digests):
                raise ValueError(f"{name!r} has an empty hash")
    except (ValueError, RecursionError) as error:
        raise TrimmrogError(
            f"{folder / LEDGER} is damaged ({error}), so trimmrog cannot tell which files are its"
            " own. Remove it with the old site, or use an empty folder."
        ) from error
    return ours


def _write_ledger(folder: Path, ours: Mapping[str, list[str]]) -> None:
    write_if_changed(folder / LEDGER, json.dumps(ours, indent=1, sort_keys=True).encode() + b"\n")
