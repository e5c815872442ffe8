"""Sequelize and sequelize-typescript.

Its models are mostly loaded from a folder and handed the connection, so a call on an unknown value
counts too where its arguments leave no doubt.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.application import Field, Place, Relation
from trimmrog.graph.facts import Call, Expr, Member, last_name
from trimmrog.graph.frameworks.claims import Claim, Mapped
from trimmrog.graph.frameworks.inflection import plural, snake
from trimmrog.graph.frameworks.javascript import code, entities
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

ORM = "(sequelize|sequelize-typescript|@sequelize/core(/decorators-legacy)?)"
_MODEL = f"{ORM}(.Sequelize)?.Model"
_TYPE = re.compile(
    r"\.(STRING|TEXT|CHAR|CITEXT|(?:TINY|SMALL|BIG)INT|INTEGER|FLOAT|DOUBLE|REAL|DECIMAL|BOOLEAN"
    r"|DATE|DATEONLY|TIME|UUID|JSONB?|BLOB|ENUM|ARRAY|GEOMETRY|VIRTUAL)\b"
)
_ASSOCIATIONS = "hasOne|hasMany|belongsTo|belongsToMany"
_OWN_QUERIES = "findAll|findByPk|findAndCountAll|findOrCreate|findOrBuild|bulkCreate"
_QUERIES = f"{_OWN_QUERIES}|findOne|create|build|count|max|min|sum|update|upsert|destroy|restore"

rules = Rules()


@rules.file()
def _file(use: Use) -> Iterator[Claim]:
    yield from code.each_call(use, use.file, "define|init", _defined)
    yield from code.each_call(use, use.file, _ASSOCIATIONS, _associated)
    yield from code.each_call(use, use.file, _QUERIES, _query)


def _operands(use: Use) -> list[Expr | None]:
    """The receiver and the first argument, whose names say what a table of models does not."""
    call = use.call.made.call if use.call.made else Call(None)
    return [call.callee.owner if type(call.callee) is Member else None, *call.args, None][:2]


def _receiver(use: Use) -> Term:
    return use.where.value(_operands(use)[0])


def _is_definition(call: Term) -> bool:
    if call.made is None or call.written.rpartition(".")[2] != "define":
        return False
    return call.fits(f"{ORM}.*") or any(map(_type, call.arg(1).pairs.values()))


def _type(attribute: Term) -> str:
    type_ = attribute.get("type") if attribute.is_record else attribute
    found = _TYPE.search(f"{type_.name} {type_.written}")
    return found[1] if found else ""


def _defined(use: Use) -> Iterator[Claim]:
    call = use.call
    if _is_definition(call) and call.arg(0).literal:
        yield _model(call.arg(0).literal, entities.declared_at(use), call.arg(1), call.arg(2))
    elif call.fits(f"{_MODEL}.init") and call.arg(0).is_record:
        cls = owner if type(owner := _receiver(use)) is Own else use.cls
        if cls:
            yield _model(cls.word, cls.place, call.arg(0), call.arg(1))


def _model(name: str, at: Place, attributes: Term, options: Term) -> Mapped:
    stored = {key: each for key, each in attributes.pairs.items() if _type(each) != "VIRTUAL"}
    records = {key: each for key, each in stored.items() if each.is_record}
    targets = {key: each.get("references").get("model") for key, each in records.items()}
    relations = [Relation(_name(to) or to.literal, key) for key, to in targets.items() if to]
    has_key = any(each.get("primaryKey") for each in records.values())
    fields = [Field(key, _type(each)) for key, each in stored.items()]
    return Mapped(
        name,
        _table(options.get("modelName").literal or name, options),
        at,
        _with_implicit(fields, has_key, options),
        tuple([each for each in relations if each.to]),
    )


def _is_on(options: Term, name: str) -> bool:
    return options.get(name).text == "true"


def _table(name: str, options: Term) -> str:
    if _is_on(options, "freezeTableName"):
        return options.get("tableName").literal or name
    derived = plural(snake(name) if _is_on(options, "underscored") else name)
    return options.get("tableName").literal or derived


def _with_implicit(fields: list[Field], has_key: bool, options: Term) -> tuple[Field, ...]:
    stamps = ["createdAt", "updatedAt", *["deletedAt"] * _is_on(options, "paranoid")]
    stamps = [options.get(each).literal.replace("true", "") or each for each in stamps]
    if options.get("timestamps").text == "false":
        stamps = []
    own = {snake(field.name) for field in fields} | {"false"}
    first = [] if has_key or "id" in own else [Field("id", "INTEGER")]
    return (*first, *fields, *[Field(each, "DATE") for each in stamps if snake(each) not in own])


def _name(model: Term) -> str:
    """Of a value that is known to be a model."""
    if type(model) is Own:
        return model.word if model.base(_MODEL) else ""
    for call in model.calls[-1:]:
        if _is_definition(made := call.at.ask.uncalled(call.call, call.at)):
            return made.arg(0).literal
    return ""


def _associated(use: Use) -> Iterator[Claim]:
    call, owner = use.call, _receiver(use)
    word = call.written.rpartition(".")[2]
    if type(owner) is Own and owner.is_class and not _name(owner):
        return
    name, other = [_name(use.where.value(each)) or last_name(each) for each in _operands(use)]
    options = call.arg(1) if call.arg(1).is_record else ABSENT
    alias, key = options.get("as").literal, options.get("foreignKey")
    column = (key.get("name") if key.is_record else key).literal
    if name and other:
        keys = [Field(column or f"{alias or other}Id")] if word == "belongsTo" else []
        relation = Relation(other, alias, word.endswith("Many"))
        yield entities.added_to(use, name, keys, [relation])
        if word.startswith("has") and column:
            yield entities.added_to(use, other, [Field(column)], [])


def _query(use: Use) -> Iterator[Claim]:
    owner = _receiver(use)
    if name := _name(owner):
        yield from entities.used(use, name)
    elif type(owner) is not Own and re.fullmatch(
        rf"(.*\.)?([A-Z]\w*\.({_QUERIES})|\w+\.({_OWN_QUERIES}))", use.call.written
    ):
        yield from entities.used(use, last_name(_operands(use)[0]), likely=True)


@rules.decorator(f"{ORM}.Table")
def _decorated(use: Use) -> Iterator[Claim]:
    cls, options, fields, relations, has_key = use.subject, use.call.arg(0), [], [], False
    for slot in cls.all_slots:
        column = slot.decorator(f"{ORM}.(Column|Attribute|CreatedAt|UpdatedAt|DeletedAt)")
        if column and _type(column.arg(0)) != "VIRTUAL":
            fields.append(entities.column(slot))
        has_key |= bool(slot.decorator(f"{ORM}.PrimaryKey") or column.option("primaryKey"))
        if found := slot.decorator(f"{ORM}.(HasOne|HasMany|BelongsTo|BelongsToMany|ForeignKey)"):
            other = entities.name_of(found.arg(0))
            relations.append(Relation(other, slot.name, found.word.endswith("Many")))
    table = _table(options.get("modelName").literal or cls.word, options)
    columns = _with_implicit(fields, has_key, options)
    yield Mapped(cls.word, table, cls.place, columns, tuple(relations))
