"""The librarian's own files in the knowledge folder. One that is damaged counts as absent."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from trimmrog.system.files import read_regular

T = TypeVar("T")


@dataclass(frozen=True)
class StateFile(Generic[T]):
    name: str
    kind: type[T]
    decode: Callable[[bytes], object] = msgspec.msgpack.decode

    def exists(self, folder: Path) -> bool:
        return (folder / self.name).exists()

    def read(self, folder: Path) -> T | None:
        try:
            return msgspec.convert(self.decode(read_regular(folder / self.name) or b""), self.kind)
        except (msgspec.DecodeError, ValueError, TypeError, RecursionError):
            return None

    def is_damaged(self, folder: Path) -> bool:
        return self.exists(folder) and self.read(folder) is None

    def remove(self, folder: Path) -> None:
        (folder / self.name).unlink(missing_ok=True)
