"""Carrying a program's record of the conversation from one run's config folder to the next.

That one file is all that is carried, so nothing else that a run left there is ever loaded.
"""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.folder.state import StateFile
from trimmrog.librarian.agents.stream import Reader
from trimmrog.librarian.task import Task
from trimmrog.system.files import read_or_empty

MAX_SESSION_BYTES = 100_000_000
CANNOT_GO_ON = (
    "It cannot go on with its conversation, so it was not asked to repair its work."
    " Check that the program is up to date and saves its sessions."
)
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Session(Struct, frozen=True):
    id: str = ""
    """Empty if the run left nothing to go on from."""
    path: str = ""
    """From the config folder."""
    records: tuple[bytes, ...] = ()


_KEPT = StateFile("session", Session)


def earlier(task: Task) -> Session | None:
    """What the run must go on from, or None if it is the conversation's first."""
    if not (task.conversation and (task.conversation / _KEPT.name).exists()):
        return None
    session = _KEPT.read(task.conversation)
    if not (session and session.id):
        raise TrimmrogError(CANNOT_GO_ON)
    return session


def restore(session: Session, config: Path) -> None:
    file = config / session.path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"".join(record + b"\n" for record in session.records))


def keep(task: Task, reader: Reader, config: Path, folder: str) -> None:
    """Keep the ended run's session, which its program wrote below `folder` in `config`."""
    if not task.conversation:
        return
    session = Session()
    if file := _file(config / folder, reader.session):
        data = read_or_empty(file, MAX_SESSION_BYTES + 1)
        opening = json.dumps(task.prompt.partition("\n")[0], ensure_ascii=False)[1:-1]
        if len(data) <= MAX_SESSION_BYTES and opening.encode(errors="replace") in data:
            records = tuple(line for line in data.split(b"\n") if _is_kept(line, reader))
            session = Session(reader.session, str(file.relative_to(config)), records)
    (task.conversation / _KEPT.name).write_bytes(_KEPT.dump(session))


def _file(folder: Path, session: str) -> Path | None:
    if folder.is_symlink() or not _ID.fullmatch(session):
        return None
    below = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return next((file for file in below if file.name.endswith(f"{session}.jsonl")), None)


def _is_kept(line: bytes, reader: Reader) -> bool:
    with suppress(ValueError, RecursionError):
        return reader.keeps(json.loads(line))
    return False
