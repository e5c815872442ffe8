"""Doctrine's entities, as attributes or annotations map them."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.frameworks.claims import Claim, Mapped
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_ORM = "Doctrine.ORM.Mapping"

rules = Rules()


@rules.decorator(f"{_ORM}.Entity")
def _entity(use: Use) -> Iterator[Claim]:
    """Names that are not given are taken to be in snake case, as Symfony's recipe sets it."""
    cls, fields, relations = use.subject, list[Field](), list[Relation]()
    for slot in cls.all_slots:
        name = slot.name.lstrip("$")
        if column := slot.decorator(f"{_ORM}.Column"):
            type_ = column.arg(1, "$type")
            own = column.arg(0, "$name").literal.strip("`") or snake(name)
            fields.append(Field(own, type_.literal, slot.place))
        if link := slot.decorator(f"{_ORM}.(One|Many)To(One|Many)"):
            other, is_many = link.option("$targetEntity") or link.arg(0), link.word.endswith("Many")
            to = other.literal.rpartition("\\")[2] or other.word or slot.type.word
            relations.append(Relation(to, name, is_many))
            if not is_many and not link.option("$mappedBy"):
                key = slot.decorator(f"{_ORM}.JoinColumn").arg(0, "$name").literal
                fields.append(Field(key or f"{snake(name)}_id", "", slot.place))
    table = cls.decorator(f"{_ORM}.Table").arg(0, "$name").literal.strip("`") or snake(cls.word)
    yield Mapped(cls.word, table, cls.place, tuple(fields), tuple(relations))
