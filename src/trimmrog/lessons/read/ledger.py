"""What only this working tree knows: the lessons saved in it, and the captures rejected.

The file's first line names its folder's inode, so a copy that came with a clone counts for nothing.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trimmrog.lessons.read.page import Row

NAME = "ledger"


def digest(value: object) -> str:
    import hashlib
    import json

    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def saved(row: Row) -> str:
    """The entry for a row. It covers the target, which a pull could change under the same id."""
    return f"saved {row['id']!a} {digest(row['target']) if 'target' in row else '-'}"


def rejected(key: str) -> str:
    return f"rejected {key!a}"


def _identity(folder: str) -> str:
    return f"folder {os.lstat(folder).st_ino}"


def read(folder: str) -> set[str]:
    try:
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with open(os.open(os.path.join(folder, NAME), flags), "rb") as file:
            first, *entries = (file.read() or b"").decode(errors="replace").split("\n")
        return set(entries) - {""} if first == _identity(folder) else set()
    except OSError:
        return set()


def dump(folder: str, entries: set[str]) -> bytes:
    return "\n".join([_identity(folder), *sorted(entries), ""]).encode()
