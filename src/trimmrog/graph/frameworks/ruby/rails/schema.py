"""`db/schema.rb`, or where there is none, the migrations."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.facts import Kind, static_name
from trimmrog.graph.facts.language import folder_of
from trimmrog.graph.frameworks.claims import Change, Claim
from trimmrog.graph.frameworks.inflection import plural, singular
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.ruby.dsl import Statement, statements
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_NO_COLUMNS = r"\w*(index|constraint|foreign_key)\w*|change\w*"
_ON_A_TABLE = {
    # What a migration's method is called inside the block of a table.
    "add_column": "column",
    "add_reference": "references",
    "add_belongs_to": "references",
    "add_timestamps": "timestamps",
    "remove_column": "remove_one",
    "remove_columns": "remove",
    "remove_reference": "remove_references",
    "remove_belongs_to": "remove_references",
    "remove_timestamps": "remove_timestamps",
    "rename_column": "rename",
}

rules = Rules()


@rules.file(r"db/(?!queue_|cache_|cable_)\w*schema\.rb")
def _schema(use: Use) -> list[Claim]:
    return _steps(use, use.file, is_snapshot=True)


@rules.file(r"db/migrate/[^/]*\.rb")
def _migration(use: Use) -> Iterator[Claim]:
    if use.project.exists(f"{folder_of(folder_of(use.path))}/schema.rb"):
        return
    file = use.where.scope.file
    for key in (key for key, facts in file.facts.items() if facts.kind is Kind.CLASS):
        for slot in Own(file.scope(key), use.where).slots:
            for method in (
                slot.functions if slot.name in ("change", "up", static_name("up")) else ()
            ):
                yield from _steps(use, method, is_snapshot=False)


def _steps(use: Use, holder: Own | None, is_snapshot: bool) -> list[Claim]:
    return use.each(statements(holder), partial(_step, use, is_snapshot))


def _step(use: Use, is_snapshot: bool, call: Statement) -> Iterator[Claim]:
    word, (table, *more) = call.word, call.words or [""]
    change = partial(Change, table=table, at=call.at, is_snapshot=is_snapshot)
    if not table or not call.is_bare:
        if word not in ("down", "revert"):
            yield from _steps(use, call.block, is_snapshot)
    elif word in ("create_table", "change_table"):
        if word == "create_table":
            key = call.option("primary_key")
            has_key = call.option("id").text != "false" and len(key.items) < 2
            yield change("create", fields=(Field(key.literal or "id"),) * has_key)
        for each in statements(call.block):
            if each.owner.word == "<0>" and not each.fits(_NO_COLUMNS):
                yield _column(each, each.word, each.words, change("add", at=each.at))
    elif word in _ON_A_TABLE:
        yield _column(call, _ON_A_TABLE[word], more, change("add"))
    elif word == "drop_table":
        yield change("drop table")
    elif word == "rename_table" and more:
        yield change("rename table", new_name=more[0])
    elif word == "add_foreign_key" and more:
        column = call.option("column").literal or f"{singular(more[0])}_id"
        yield change("add", relations=(Relation(more[0], column),))


def _column(call: Statement, word: str, names: list[str], on: Change) -> Change:
    change = partial(Change, table=on.table, at=on.at, is_snapshot=on.is_snapshot)
    kind = word.removeprefix("remove_")
    columns, relations = dict.fromkeys(names, word), list[Relation]()
    if word == "rename" and len(names) == 2:
        return change("rename", fields=(Field(names[0]),), new_name=names[1])
    if kind in ("column", "one"):
        columns = dict.fromkeys(names[:1], "".join(names[1:2]))
    elif kind == "timestamps":
        columns = {"created_at": "datetime", "updated_at": "datetime"}
    elif kind in ("references", "belongs_to"):
        columns = {f"{name}_id": call.option("type").literal or "bigint" for name in names}
        if call.option("polymorphic"):
            columns |= {f"{name}_type": "string" for name in names}
        else:
            other = call.option("foreign_key").get("to_table").literal
            relations = [Relation(other or plural(name), f"{name}_id") for name in names]
    fields = tuple([Field(name, type_, on.at) for name, type_ in columns.items()])
    if word.startswith("remove"):
        return change("drop", fields=fields)
    return change("add", fields=fields, relations=tuple(relations))
