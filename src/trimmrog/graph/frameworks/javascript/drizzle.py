"""Drizzle. Most of its queries name a table's constant, and so need no rule."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.frameworks.claims import Claim, Mapped
from trimmrog.graph.frameworks.javascript import code, entities
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import DATA_MARK, display_name

CORE = r"drizzle-orm/\w+-core"
_DIALECTS = ("pg", "mysql", "sqlite", "singlestore", "mssql", "cockroach")
_TABLES = "|".join(f"{dialect}Table|{dialect}TableCreator" for dialect in _DIALECTS)

rules = Rules()


@rules.file()
def _file(use: Use) -> list[Claim]:
    """A creator of tables goes by any name, and in files that import nothing of Drizzle's."""
    return code.each_call(use, use.file, r"\w*[tT]able|findMany|findFirst", _call)


def _call(use: Use) -> Iterator[Claim]:
    call = use.call
    if call.fits(rf"{CORE}.(\w+Schema.table|{_TABLES})") and call.arg(0).literal:
        yield _table(use)
    elif call.fits(r"drizzle-orm/[\w/-]+.*.query.\w+.(findMany|findFirst)"):
        yield from entities.used(use, call.receiver.word)


def _table(use: Use) -> Mapped:
    call, at = use.call, entities.declared_at(use)
    table, columns = call.arg(0).literal, code.result(call.arg(1)).pairs
    name = display_name(at.key) if at.key.endswith(DATA_MARK) else table
    if call.word.endswith("Creator") and type(naming := call.receiver.arg(0)) is Own:
        table = code.given(naming, call.arg(0)).called().literal or table
    fields, relations = [], []
    for key, column in columns.items():
        steps = [step for step in column.chain() if step.made]
        fields.append(Field(key, steps[0].word if steps else ""))
        targets = [code.result(step.arg(0)) for step in steps if step.word == "references"]
        relations += [Relation(_owner(target), key) for target in targets]
    extras = code.result(call.arg(2))
    for extra in extras.pairs.values() if extras.is_record else extras.items:
        for key_ in [step for step in extra.chain() if step.made and step.word == "foreignKey"]:
            pairs = zip(
                *[key_.option(n).items[:1] for n in ("columns", "foreignColumns")], strict=False
            )
            for own, other in pairs:
                is_own = _owner(own) == _owner(other)
                relations.append(Relation(name if is_own else _owner(other), entities.name_of(own)))
    return Mapped(name, table, at, tuple(fields), tuple([each for each in relations if each.to]))


def _owner(column: Term) -> str:
    """The `users` of `schema.users.id`."""
    return column.written.rpartition(".")[0].rpartition(".")[2]


@rules.call("drizzle-orm(/relations)?.relations")
def _relations(use: Use) -> Iterator[Claim]:
    relations = []
    for key, each in code.result(use.call.arg(1)).pairs.items():
        for call in each.calls[:1]:
            other = entities.name_of(call.argument(0, ()))
            relations.append(Relation(other, key, each.written.endswith("many")))
    yield entities.added_to(use, entities.name_of(use.call.arg(0)), [], relations)
