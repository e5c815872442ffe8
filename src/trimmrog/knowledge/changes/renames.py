"""Which symbols of a diff were renamed or moved, told as between two commits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from trimmrog.graph.queries.edits import FileEdit, Version
from trimmrog.graph.tokens import short_hash
from trimmrog.knowledge.changes.structure import Shape, by_name
from trimmrog.knowledge.changes.symbols import SymbolDiff


class Origin(NamedTuple):
    path: str
    name: str


def origins(edits: Sequence[FileEdit]) -> dict[Origin, Origin]:
    """For each symbol that has another name or file now, what it was."""
    if not any(symbol.status == "removed" for edit in edits for symbol in edit.symbols):
        return {}
    texts: dict[str, bytes] = {}

    def shape(version: Version) -> Shape:
        texts[blob := short_hash([version.data.decode("latin-1")])] = version.data
        return Shape(blob, by_name(s for s in version.outline.symbols if s.kind != "test"))

    old = {e.change.old_path: shape(e.before) for e in edits if e.change.old_path}
    new = {e.change.path: shape(e.after) for e in edits if e.change.status != "deleted"}
    return {
        Origin(each.path, each.name): Origin(each.old_path or each.path, each.old_name or each.name)
        for each in SymbolDiff(old, new, texts.__getitem__).symbols()
        if each.action in ("renamed", "moved")
    }
