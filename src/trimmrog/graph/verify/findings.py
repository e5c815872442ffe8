"""What `verify` tells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from trimmrog.graph.application import Entry

Kind = Literal["gone", "call", "implementer", "unread"]
LIKELY = "it is only likely that this line meant it"


class Finding(NamedTuple):
    """A line that a change has broken, or may have."""

    file: str
    line: int
    kind: Kind
    symbol: str
    """The symbol, file, route or template that the line rests on."""
    reason: str
    """One line that can stand alone."""
    causes: tuple[str, ...]
    """The changed files that broke it."""
    doubt: str = ""
    """Why it may work all the same. With any, it is only a note."""
    signature: str = ""
    """What a call does not fit, as it is written now."""

    @property
    def verdict(self) -> str:
        return self.reason + (self.doubt and f", but {self.doubt}")

    @property
    def told(self) -> str:
        return f"{self.file}:{self.line}: {self.verdict}"


class Report(NamedTuple):
    """The findings are in the order of files and lines."""

    broken: list[Finding]
    notes: list[Finding]
    lost: Sequence[Entry] = ()
    """The entries that were removed or renamed, as they were."""
