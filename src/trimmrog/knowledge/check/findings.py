"""What `check` reports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "citation",
    "symbol",
    "value",
    "moved",
    "stale",
    "gone",
    "path",
    "link",
    "anchor",
    "image",
    "frontmatter",
    "unreadable",
    "script",
    "box",
    "arrow",
    "component",
]


@dataclass(frozen=True, order=True)
class Finding:
    page: str
    """The page or script, as a path from the knowledge folder."""
    line: int
    kind: Kind
    message: str
    fix: str
    subject: str = ""
    """What it is about, with no line of the page in it."""

    @property
    def identity(self) -> str:
        """Stays the same when the text around it is edited."""
        return f"{self.page}|{self.kind}|{self.subject}"

    def __str__(self) -> str:
        return f"{self.page}:{self.line}: {self.kind}: {self.message} {self.fix}"


def new_findings(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """Those that were not there before. A second copy of an old falsehood is new."""
    old = Counter(finding.identity for finding in before)
    new = []
    for finding in after:
        old[finding.identity] -= 1
        if old[finding.identity] < 0:
            new.append(finding)
    return new
