"""What a daemon says of itself, in `.trimmrog/status`."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import msgspec

from trimmrog.repo import daemon_client
from trimmrog.system import files

FORMAT = 1


class Status(msgspec.Struct):
    pid: int
    version: str
    state: Literal["starting", "updating", "idle", "failing"] = "starting"
    watching: Literal["events", "polling"] = "events"
    error: str = ""
    updated: float = 0.0
    """When the shards were last brought up to date, in seconds since the epoch."""
    format: int = FORMAT


def current_version() -> str:
    """Names this install. Any upgrade changes it, even one that keeps the version number."""
    return files.stamp(Path(__file__).parent.with_name("__init__.py"))


def read_status(root: Path) -> Status | None:
    """The status that a daemon last wrote. It may have died since."""
    try:
        return msgspec.json.decode(daemon_client.read(str(root), daemon_client.STATUS), type=Status)
    except msgspec.DecodeError:
        return None


def write_status(root: Path, status: Status) -> None:
    files.replace(
        daemon_client.state_path(str(root), daemon_client.STATUS), msgspec.json.encode(status)
    )
