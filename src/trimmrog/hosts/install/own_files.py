"""Whole files of trimmrog's. A checksum in each tells our copy from one that the user edited."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from trimmrog.errors import TrimmrogError
from trimmrog.hosts.install.installer import Installer

_NOTICE = "Written by `trimmrog init`, which leaves an edited copy alone. Checksum: "


@dataclass(frozen=True)
class OwnFile:
    name: str
    comment: str
    """How a comment is written there, with `{}` for its text."""
    line: int = 0
    """How many lines must come before the checksum."""

    def write(self, installer: Installer, body: str) -> None:
        path = installer.locate(self.name)
        present = installer.read(path)
        if present is not None and not self._is_untouched(present):
            raise TrimmrogError(
                f"{self.name} is not as trimmrog wrote it, so it was left alone."
                " Delete it for a new copy."
            )
        text = self._with_checksum(body)
        if present is None or _plain(present) != text:
            installer.write(path, text)

    def is_outdated(self, installer: Installer, body: str) -> bool:
        """Is there a copy, which no one has edited, of another text than this?"""
        present = installer.read(installer.locate(self.name)) or ""
        return self._is_untouched(present) and _plain(present) != self._with_checksum(body)

    def remove(self, installer: Installer) -> None:
        path = installer.existing(self.name)
        if path is None or _NOTICE.encode() not in path.read_bytes():
            return
        if not self._is_untouched(installer.read(path) or ""):
            raise TrimmrogError(
                f"{self.name} was edited, so it was kept. Delete it, then try again."
            )
        installer.write(path, None)

    def _with_checksum(self, body: str) -> str:
        lines = body.split("\n")
        checksum = hashlib.sha256(body.encode()).hexdigest()[:12]
        lines.insert(self.line, self.comment.format(_NOTICE + checksum))
        return "\n".join(lines)

    def _is_untouched(self, text: str) -> bool:
        """Is this a copy as some version of trimmrog wrote it?"""
        lines = _plain(text).split("\n")
        del lines[self.line : self.line + 1]
        return _plain(text) == self._with_checksum("\n".join(lines))


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
