"""The entries, guards, models, columns and settings of a commit, and how they have changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import Record
from trimmrog.graph.queries.ways import served, title
from trimmrog.knowledge.changes.records import ApplicationChange, PartAction, PartKind

_UNKNOWN = "unknown (handler not found)"


class Part(Record, frozen=True):
    kind: PartKind
    name: str
    value: str
    """An entry's guards, a model's table, a column's type or a setting's defaults."""
    path: str
    line: int
    owner: str = ""
    """The entry or model that speaks for it when both come or go."""
    is_partial: bool = False
    """They are the guards of an entry whose handler was not found, and may have more."""


def parts_of(graph: Graph) -> tuple[Part, ...]:
    found = []
    for entry in served(graph):
        name, guards = title(entry), ", ".join(sorted({guard.name for guard in entry.guards}))
        found.append(Part("entry", name, "", entry.file, entry.line))
        found.append(Part("guards", name, guards, entry.file, entry.line, name, not entry.handler))
    for model in graph.models():
        path, line = model.at.path, graph.line_of(model.at)
        found.append(Part("model", model.name, model.table, path, line))
        for each in model.fields:
            at = (each.place.path, graph.line_of(each.place)) if each.place else (path, line)
            found.append(Part("column", f"{model.name}.{each.name}", each.type, *at, model.name))
    for read in (each for each in graph.settings() if not graph.files[each.at.path].test):
        found.append(Part("setting", read.name, read.default or "", read.at.path, read.at.line))
    return tuple(found)


def differences(old: Sequence[Part], new: Sequence[Part]) -> Iterator[ApplicationChange]:
    before, after = _by_name(old), _by_name(new)
    lone = {name for kind, name in before.keys() ^ after.keys() if kind in ("entry", "model")}
    for key in after | before:
        was, now = before.get(key, []), after.get(key, [])
        first, values = (now or was)[0], (_values(was), _values(now))
        if first.owner not in lone and (not was or not now or values[0] != values[1]):
            partial = [any(part.is_partial for part in side) for side in (was, now)]
            if partial == [True, False] and _guards(was) <= _guards(now):
                continue  # The handler may have had the others all along.
            if partial == [False, True]:
                values = values[0], f"{values[1]}, {_UNKNOWN}".removeprefix(", ")
            action: PartAction = "changed" if was and now else "added" if now else "removed"
            yield ApplicationChange(action, *key, first.path, first.line, *values)


def _by_name(parts: Sequence[Part]) -> dict[tuple[PartKind, str], list[Part]]:
    found = defaultdict(list)
    for part in parts:
        found[part.kind, part.name].append(part)
    return dict(found)


def _guards(parts: Sequence[Part]) -> set[str]:
    return {name for part in parts for name in part.value.split(", ") if name}


def _values(parts: Sequence[Part]) -> str:
    return " or ".join(sorted({part.value for part in parts} - {""}))
