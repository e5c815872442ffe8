"""TypeORM: entities, and the queries of their repositories."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.frameworks.claims import Claim, Mapped
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.javascript import code, entities
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

ORM = r"typeorm(/[\w/-]+)?"
_COLUMN = rf"{ORM}.(?!Join|Virtual)\w*Column"
_RELATION = f"{ORM}.((One|Many)To(One|Many)|TreeParent|TreeChildren)"
_REPOSITORY = rf"{ORM}.(*.)?(get)?(Tree|Mongo)?Repository(.extend)?"
_QUERIES = """find|findBy|findOne|findOneBy|findOneOrFail|findOneByOrFail|findAndCount|\
findAndCountBy|findByIds|findTrees|count|countBy|exist|exists|existsBy|sum|average|minimum|maximum|\
create|save|insert|update|upsert|preload|increment|decrement|delete|remove|softDelete|softRemove|\
restore|recover|clear|createQueryBuilder"""

rules = Rules()


@rules.decorator(f"{ORM}.(Entity|ViewEntity|ChildEntity)")
def _entity(use: Use) -> Iterator[Claim]:
    cls, relations, keys = use.subject, [], []
    for slot in cls.all_slots:
        if not (found := slot.decorator(_RELATION)):
            continue
        other = entities.name_of(found.arg(0)) if "To" in found.word else cls.word
        relations.append(Relation(other, slot.name, found.word.endswith(("Many", "Children"))))
        join = slot.decorator(f"{ORM}.JoinColumn")
        if found.word in ("ManyToOne", "TreeParent") or (join and found.word == "OneToOne"):
            keys.append(Field(join.option("name").literal or f"{slot.name}Id", "", slot.place))
    fields = list(_columns(cls, "", ()))
    stored = [slot.decorator(_COLUMN).option("name").literal for slot in cls.all_slots]
    names = {snake(name) for name in (*stored, *[field.name for field in fields])}
    fields += [key for key in keys if snake(key.name) not in names]
    yield Mapped(cls.word, _table(cls), cls.place, tuple(fields), tuple(relations))


def _table(cls: Own) -> str:
    """A child entity is stored with its parent."""
    for each in cls.lineage:
        if found := each.decorator(f"{ORM}.(Entity|ViewEntity)"):
            return found.option("name").literal or found.arg(0).literal or snake(each.word)
    return ""


def _columns(cls: Own, prefix: str, inside: tuple[str, ...]) -> Iterator[Field]:
    for slot in cls.all_slots:
        if not (found := slot.decorator(_COLUMN)):
            continue
        field, part = entities.column(slot, prefix), code.result(found.arg(0))
        if type(part) is not Own or not part.is_class:
            yield field
        elif part.id not in inside:
            given = found.option("prefix")
            start = prefix + given.literal.replace("false", "") if given else field.name
            yield from _columns(part, start, (*inside, part.id))


@rules.call(f"{ORM}.EntitySchema")
def _schema(use: Use) -> Iterator[Claim]:
    options = use.call.arg(0)
    columns, links = options.get("columns").pairs, options.get("relations").pairs
    fields = [Field(key, entities.name_of(each.get("type"))) for key, each in columns.items()]
    relations = [
        Relation(entities.name_of(each.get("target")), key, each.get("type").text.endswith("many"))
        for key, each in links.items()
    ]
    if name := options.get("name").literal:
        table = options.get("tableName").literal or snake(name)
        yield Mapped(name, table, entities.declared_at(use), tuple(fields), tuple(relations))


@rules.call(f"{ORM}.*.({_QUERIES})")
def _query(use: Use) -> Iterator[Claim]:
    for step in use.call.receiver.chain() or [use.call.receiver]:
        yield from entities.used(use, _kept_in(step))


def _kept_in(repository: Term) -> str:
    typed = repository.base(_REPOSITORY) if type(repository) is Own else repository
    if not typed.fits(_REPOSITORY):
        return ""
    if typed.made and typed.word.startswith("get"):
        return entities.name_of(typed.arg(0))
    return cls.word if (cls := entities.class_in(typed)) else ""
