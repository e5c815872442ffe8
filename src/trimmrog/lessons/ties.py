"""Finding the code that a lesson is about."""
from __future__ import annotations
from collections.abc import Iterable
def tie(root: str, text: str, files: Iterable[str] = (), symbols: Iterable[str] = ()) -> tuple[list[str], list[str]]:
    return list(files), list(symbols)
