"""The record of where each shard was put, so that a refresh need not read them."""

from __future__ import annotations

import os
from pathlib import Path

import msgspec

from trimmrog.repo import STATE_FOLDER
from trimmrog.shards.layouts import Kind
from trimmrog.system import files

_FILE = f"{STATE_FOLDER}/shards.ledger"
_VERSION = 1


class Placed(msgspec.Struct, array_like=True, frozen=True, gc=False):
    path: str
    stamp: str


class Ledger(msgspec.Struct):
    version: int = _VERSION
    written_as: str = msgspec.field(default="", name="edition")
    """The layout and text format that every shard is in. Empty while that is being changed."""
    shards: dict[tuple[str, Kind], Placed] = {}


_kept: dict[tuple[Path, str], Ledger] = {}


def has_ledger(root: Path) -> bool:
    """Were shards ever written in this working tree?"""
    return os.path.lexists(root / _FILE)


def load_ledger(root: Path) -> Ledger:
    """Return the ledger, or an empty one if it is lost or damaged."""
    try:
        ledger = msgspec.msgpack.decode(files.read_regular(root / _FILE) or b"", type=Ledger)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return Ledger()
    return ledger if ledger.version == _VERSION else Ledger()


def save_ledger(root: Path, ledger: Ledger) -> None:
    drafts = os.fspath(root / STATE_FOLDER / "drafts")
    files.replace(os.fspath(root / _FILE), msgspec.msgpack.encode(ledger), drafts=drafts)


def keep_ledger(root: Path, ledger: Ledger) -> None:
    """Hold on to a ledger, so that a daemon need not read it for every save."""
    _kept.clear()
    _kept[root, files.stamp(root / _FILE)] = ledger


def take_ledger(root: Path) -> Ledger:
    """The ledger that was kept, unless another process has written one since."""
    return _kept.pop((root, files.stamp(root / _FILE)), None) or load_ledger(root)
