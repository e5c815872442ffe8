"""From the steps of schemas and migrations to the tables that they leave."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from trimmrog.graph.application import Field, Model, Place
from trimmrog.graph.facts.language import folder_of
from trimmrog.graph.frameworks.claims import GAP, Change, Mapped, model_key

Tables = dict[str, Model]
"""By their `model_key`."""

_INSIDE = re.compile(
    r"(?:^|/)(?:src|internal|pkg|db|data|database|store|storage|sql|schemas?|\w*migrat\w+|drizzle"
    r"|supabase|resources)/",
    re.IGNORECASE,
)
"""The folders that lie inside an application, and so tell where its root is."""
_DIALECT = re.compile(
    r"(?<![a-z])(?:mysql|maria(?:db)?|postgres(?:ql)?|pg(?:sql)?|sqlite3?|h2|hsql(?:db)?|derby"
    r"|mssql|sqlserver|oracle|db2|cockroach(?:db)?|clickhouse)(?![a-z])"
)
_VERSION = re.compile(r"v?(\d+(?:[._-]\d+)*)")
_NUMBER = re.compile(r"\d+")


def by_application(changes: Iterable[Change]) -> dict[str, Tables]:
    """By the root folder of each. A table that several dialects have is told by the fullest."""
    histories: dict[str, dict[str, list[Change]]] = defaultdict(lambda: defaultdict(list))
    for change in sorted(changes, key=lambda each: _order(each.at)):
        root = _root(change.at.path)
        histories[root][_dialect(change.at.path[len(root) :])].append(change)
    found: dict[str, Tables] = {}
    for root, dialects in sorted(histories.items()):
        shared = dialects.pop("", [])
        ends = [
            _last([*shared, *own]) for own in [dialects[name] for name in sorted(dialects)] or [[]]
        ]
        found[root] = {}
        for tables in sorted(ends, key=lambda each: -sum(len(t.fields) for t in each.values())):
            found[root] = tables | found[root]
    return found


def _root(path: str) -> str:
    inside = _INSIDE.search(path)
    return path[: inside.start()] if inside else folder_of(_DIALECT.split(path)[0])


def _dialect(path: str) -> str:
    """A migration may well have such a word in its title: `0007_enable_pg_trgm.sql`."""
    for part in path.lower().split("/"):
        suffixes = part.partition(".")[2] if _VERSION.match(part) else part
        if found := _DIALECT.search(suffixes):
            return found[0]
    return ""


def _order(at: Place) -> tuple[list[tuple[bool, list[int], str]], int]:
    """Numbers sort as numbers. What has none comes first, but for Flyway's repeated `R__` files."""
    parts = []
    for part in at.path.lower().split("/"):
        version = found[1] if (found := _VERSION.match(part)) else ""
        padded = _NUMBER.sub(lambda number: number[0].zfill(20), part)
        parts.append((part.startswith("r__"), [*map(int, _NUMBER.findall(version))], padded))
    return parts, at.line


def _last(changes: Sequence[Change]) -> Tables:
    """A whole schema is the end of the migrations that create its tables, or else their start."""
    changes = sorted(changes, key=lambda each: _order(each.at))
    whole = _applied([change for change in changes if change.is_snapshot], {})
    steps = [change for change in changes if not change.is_snapshot]
    made = {model_key(step.table) for step in steps if step.action in ("create", "ensure")}
    return _applied(steps, whole) if made.isdisjoint(whole) else whole


def _applied(changes: Iterable[Change], tables: Tables) -> Tables:
    idle = set()
    for change in changes:
        key, at = model_key(change.table), change.at
        statement = at.path, at.key.partition(".")[0]
        if change.action == "ensure" and key in tables and at.key:
            idle.add(statement)
        if statement in idle:
            continue
        if change.action == "create" or (change.action == "ensure" and key not in tables):
            is_symbol = at.key.partition("#")[0] == change.table
            tables[key] = Model(
                change.table, change.table, replace(at, line=0) if is_symbol else at
            )
        if table := tables.pop(key, None):
            table = _changed(table, change)
            if change.action != "drop table":
                tables[model_key(table.table)] = table
        if change.action == "rename table":
            tables = {key: _following(table, change) for key, table in tables.items()}
    return tables


def _following(table: Model, renaming: Change) -> Model:
    """Its keys go with a table that is renamed, unless that is only set aside to be rebuilt."""
    old, new = model_key(renaming.table), renaming.new_name
    if re.search("old|te?mp|ba(?:k|ckup)", new.lower().replace(renaming.table.lower(), "")):
        return table
    moved = [replace(r, to=new) if model_key(r.to) == old else r for r in table.relations]
    return replace(table, relations=tuple(moved))


def _changed(table: Model, change: Change) -> Model:
    names, new = {field.name.lower() for field in change.fields}, change.new_name
    if change.action == "rename table":
        return replace(table, name=new, table=new)
    if change.action == "rename":
        fields = [replace(f, name=new) if f.name.lower() in names else f for f in table.fields]
        if new and GAP not in new and new.lower() not in {f.name.lower() for f in fields}:
            fields.append(Field(new, "", change.at))  # The branches of an `if` are both applied.
        keys = [replace(r, field=new) if r.field.lower() in names else r for r in table.relations]
    elif change.action == "drop":
        fields = [field for field in table.fields if field.name.lower() not in names]
        keys = [each for each in table.relations if each.field.lower() not in names]
    else:
        return extended(table, change)
    return replace(table, fields=tuple(fields), relations=tuple(keys))


def extended(model: Model, more: Model | Mapped | Change) -> Model:
    known = {field.name for field in model.fields}
    fields = {field.name: field for field in more.fields if field.name not in known}
    relations = tuple(dict.fromkeys(model.relations + more.relations))
    return replace(model, fields=(*model.fields, *fields.values()), relations=relations)
