"""What the modules that find settings share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import GAP, Setting
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term


def setting(
    at: Place,
    name: Term | str,
    default: Term = ABSENT,
    kind: Literal["environment", "config"] = "environment",
) -> Iterator[Setting]:
    """A read, at the line that gives its name. A name or a default counts if all of it is known."""
    text, via = (name, None) if isinstance(name, str) else name.spelled(as_url=False)
    if text and GAP not in text:
        given = default.text if default else GAP
        yield Setting(kind, text, via or at, None if GAP in given else given)
