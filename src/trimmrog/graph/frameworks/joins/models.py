"""From the classes of ORMs, and from schemas and migrations, to one list of models."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from trimmrog.graph.application import Model, Place, Relation
from trimmrog.graph.facts.language import folders_above
from trimmrog.graph.frameworks.claims import Change, Claim, Mapped, Offer, model_key
from trimmrog.graph.frameworks.joins.offers import nearest
from trimmrog.graph.frameworks.joins.tables import Tables, by_application, extended


def stored(claims: Sequence[Claim], is_test: Callable[[str], bool]) -> list[Model]:
    """A table counts as a model of its own if no class is mapped to it."""
    schemas = by_application([c for c in claims if type(c) is Change and not is_test(c.at.path)])
    mapped = [c for c in claims if type(c) is Mapped and not is_test(c.at.path)]
    classes: dict[Place, Model] = {}
    for claim in sorted(mapped, key=lambda each: each.is_part):
        at = claim.at
        if claim.is_part and at == Place(at.path):
            alike = [p for p, m in classes.items() if model_key(m.name) == model_key(claim.name)]
            at = next(iter(nearest(at.path, alike, lambda place: place.path)), at)
        if at not in classes and claim.is_part:
            continue
        model = classes.get(at) or Model(claim.name, claim.table, at)
        classes[at] = extended(replace(model, table=claim.table or model.table), claim)
    for at in {claim.at for claim in mapped if claim.from_schema} & classes.keys():
        key = model_key(classes[at].table)
        rivals = [tables[key] for tables in schemas.values() if key in tables]
        for table in nearest(at.path, rivals, lambda each: each.at.path)[:1]:
            classes[at] = extended(replace(classes[at], fields=table.fields), classes[at])
    found = list(classes.values())
    for root, tables in schemas.items():
        above = [key for folder in folders_above(root) for key in schemas.get(folder, ())]
        taken = _taken(root, tables, classes.values()).union(above)
        found += [table for key, table in tables.items() if key not in taken]
    names = {model_key(m.table): m.name for m in found} | {model_key(m.name): m.name for m in found}
    named = [replace(model, relations=_named(model.relations, names)) for model in found]
    return sorted(named, key=lambda model: (model.at.path, model.name, model.at))


def offered(models: Iterable[Model]) -> list[Offer]:
    return [Offer(model_key(name), m.at) for m in models for name in (m.name, m.table) if name]


def _named(relations: Iterable[Relation], names: dict[str, str]) -> tuple[Relation, ...]:
    found = [replace(each, to=names.get(model_key(each.to), each.to)) for each in relations]
    return tuple(dict.fromkeys(found))


def _taken(root: str, tables: Tables, models: Iterable[Model]) -> set[str]:
    """What models in the same application map; or those anywhere, if they map most of a schema."""
    near, anywhere = set[str](), set[str]()
    for model in models:
        keys = {model_key(model.name), model_key(model.table)} & tables.keys()
        anywhere |= keys
        if not root or model.at.path.startswith(f"{root}/"):
            near |= keys
    return anywhere if 2 * len(anywhere) > len(tables) else near
