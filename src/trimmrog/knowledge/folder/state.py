"""The librarian's own files in the knowledge folder. One that is damaged counts as absent."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from trimmrog.system.files import read_regular, write_if_changed

T = TypeVar("T")


@dataclass(frozen=True)
class StateFile(Generic[T]):
    name: str
    kind: type[T]
    as_json: bool = False
    """Unlike msgpack, JSON can hold file names that are not UTF-8."""

    def exists(self, folder: Path) -> bool:
        return (folder / self.name).exists()

    def read(self, folder: Path) -> T | None:
        decode = json.loads if self.as_json else msgspec.msgpack.decode
        try:
            return msgspec.convert(decode(read_regular(folder / self.name) or b""), self.kind)
        except (msgspec.DecodeError, ValueError, TypeError, RecursionError):
            return None

    def dump(self, value: T) -> bytes:
        return json.dumps(value).encode() if self.as_json else msgspec.msgpack.encode(value)

    def write(self, folder: Path, value: T) -> None:
        write_if_changed(folder / self.name, self.dump(value))

    def is_damaged(self, folder: Path) -> bool:
        return self.exists(folder) and self.read(folder) is None

    def remove(self, folder: Path) -> None:
        (folder / self.name).unlink(missing_ok=True)
