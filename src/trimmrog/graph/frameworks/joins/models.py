"""From the classes of ORMs, and from schemas and migrations, to one list of models."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from trimmrog.graph.application import Model, Place, Relation
from trimmrog.graph.frameworks.claims import Change, Claim, Mapped, Offer, model_key


def stored(claims: Sequence[Claim], is_test: Callable[[str], bool]) -> list[Model]:
    """A table counts as a model of its own if no class is mapped to it."""
    tables = _tables([c for c in claims if type(c) is Change and not is_test(c.at.path)])
    mapped = [c for c in claims if type(c) is Mapped and not is_test(c.at.path)]
    classes: dict[Place, Model] = {}
    for claim in sorted(mapped, key=lambda each: each.is_part):
        if claim.at not in classes and claim.is_part:
            continue
        model = classes.get(claim.at) or Model(claim.name, claim.table, claim.at)
        classes[claim.at] = _with(replace(model, table=claim.table or model.table), claim)
    for at in {claim.at for claim in mapped if claim.from_schema} & classes.keys():
        if table := tables.get(model_key(classes[at].table)):
            classes[at] = _with(replace(classes[at], fields=table.fields), classes[at])
    taken = {model_key(name) for model in classes.values() for name in (model.name, model.table)}
    found = [*classes.values(), *[table for key, table in tables.items() if key not in taken]]
    names = {model_key(m.table): m.name for m in found} | {model_key(m.name): m.name for m in found}
    named = [replace(model, relations=_named(model.relations, names)) for model in found]
    return sorted(named, key=lambda model: (model.at.path, model.name, model.at))


def offered(models: Iterable[Model]) -> list[Offer]:
    return [Offer(model_key(name), m.at) for m in models for name in (m.name, m.table) if name]


def _named(relations: Iterable[Relation], names: dict[str, str]) -> tuple[Relation, ...]:
    found = [replace(each, to=names.get(model_key(each.to), each.to)) for each in relations]
    return tuple(dict.fromkeys(found))


def _with(model: Model, more: Model | Mapped | Change) -> Model:
    known = {field.name for field in model.fields}
    fields = {field.name: field for field in more.fields if field.name not in known}
    relations = tuple(dict.fromkeys(model.relations + more.relations))
    return replace(model, fields=(*model.fields, *fields.values()), relations=relations)


def _tables(changes: Sequence[Change]) -> dict[str, Model]:
    """The tables as the last change leaves them, by their `model_key`."""
    told = {model_key(change.table) for change in changes if change.is_snapshot}
    tables: dict[str, Model] = {}
    for change in sorted(changes, key=lambda each: (each.at.path, each.at.line)):
        key = model_key(change.table)
        if key in told and not change.is_snapshot:
            continue
        if change.action == "create":
            tables[key] = Model(change.table, change.table, change.at)
        if table := tables.pop(key, None):
            table = _changed(table, change)
            if change.action != "drop table":
                tables[model_key(table.table)] = table
    return tables


def _changed(table: Model, change: Change) -> Model:
    names = {field.name for field in change.fields}
    if change.action == "rename table":
        return replace(table, name=change.new_name, table=change.new_name)
    if change.action == "rename":
        renamed = [replace(f, name=change.new_name) if f.name in names else f for f in table.fields]
        return replace(table, fields=tuple(renamed))
    if change.action == "drop":
        fields = tuple([field for field in table.fields if field.name not in names])
        relations = tuple([each for each in table.relations if each.field not in names])
        return replace(table, fields=fields, relations=relations)
    return _with(table, change)
