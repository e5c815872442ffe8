"""Whole files of trimmrog's. A checksum in each tells our copy from one that the user edited."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from trimmrog.errors import TrimmrogError
from trimmrog.hosts.install.site import Site

_SEAL = "Written by `trimmrog init`, which leaves an edited copy alone. Checksum: "


@dataclass(frozen=True)
class SealedFile:
    name: str
    comment: str
    """How a comment is written there, with `{}` for its text."""
    line: int = 0
    """How many lines must come before the seal."""

    def write(self, site: Site, body: str) -> None:
        path = site.locate(self.name)
        present = site.read(path)
        if present is not None and not self._is_untouched(present):
            raise TrimmrogError(
                f"{self.name} is not as trimmrog wrote it, so it was left alone."
                " Delete it for a new copy."
            )
        text = self._sealed(body)
        if present is None or _plain(present) != text:
            site.write(path, text)

    def is_outdated(self, site: Site, body: str) -> bool:
        """Is there a copy, which no one has edited, of another text than this?"""
        present = site.read(site.locate(self.name)) or ""
        return self._is_untouched(present) and _plain(present) != self._sealed(body)

    def remove(self, site: Site) -> None:
        path = site.existing(self.name)
        if path is None or _SEAL.encode() not in path.read_bytes():
            return
        if not self._is_untouched(site.read(path) or ""):
            raise TrimmrogError(
                f"{self.name} was edited, so it was kept. Delete it, then try again."
            )
        site.write(path, None)

    def _sealed(self, body: str) -> str:
        lines = body.split("\n")
        checksum = hashlib.sha256(body.encode()).hexdigest()[:12]
        lines.insert(self.line, self.comment.format(_SEAL + checksum))
        return "\n".join(lines)

    def _is_untouched(self, text: str) -> bool:
        """Is this a copy as some version of trimmrog wrote it?"""
        lines = _plain(text).split("\n")
        del lines[self.line : self.line + 1]
        return _plain(text) == self._sealed("\n".join(lines))


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
