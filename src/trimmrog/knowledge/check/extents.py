"""The code that a box of a diagram stands for."""

from __future__ import annotations

import posixpath

from trimmrog.graph.model import display_name
from trimmrog.knowledge.check.versions import Versions

Extent = frozenset[tuple[str, str]]
"""Files, each with a symbol's name or "" for all of it. An outside box has none."""


def extent_of(code: str, versions: Versions) -> Extent:
    path, _, symbol = code.partition("::")
    path = posixpath.normpath(path)
    if symbol:
        names = {found.name for found in versions.graph.symbols(path).values()}
        meant = {symbol} & names or {name for name in names if name.endswith(f".{symbol}")}
        return frozenset((path, name) for name in meant)
    if path in versions.files:
        return frozenset({(path, "")})
    prefix = "" if path == "." else f"{path}/"
    return frozenset((file, "") for file in versions.files if file.startswith(prefix))


def holds(extent: Extent, path: str, key: str) -> bool:
    parts = display_name(key).split(".")
    return any((path, ".".join(parts[:size])) in extent for size in range(len(parts) + 1))
