"""The entities of JPA. Tables that are not named are spelled as Spring Boot does."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.frameworks.claims import Claim, Mapped
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.members import class_of, fields
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_JPA = "(javax|jakarta).persistence"
_NOT_STORED = f"({_JPA}.)?Transient|{_JPA}.ElementCollection|org.hibernate.annotations.Formula"

rules = Rules()
_RELATION = rules.package(_JPA, "OneToOne OneToMany ManyToOne ManyToMany")
_STORED_BASE = rules.package(_JPA, "Entity MappedSuperclass")
rules.package(_JPA, "Table Inheritance Embeddable Transient ElementCollection")


@rules.decorator(f"{_JPA}.Entity")
def _entity(use: Use) -> Iterator[Claim]:
    cls, columns, relations = use.subject, list[Field](), list[Relation]()
    for slot, marks in _stored(cls, ()):
        type_ = slot.type
        if relation := next((each for each in marks if each.fits(_RELATION)), ABSENT):
            named = relation.arg(None, "targetEntity").items
            other = next(iter(named or type_.types[-1:]), type_)
            relations.append(Relation(other.word, slot.name, relation.word.endswith("Many")))
        else:
            shown = f"{type_.types[0].word}[]" if type_.word == "_Array" else type_.word
            columns.append(Field(slot.name, shown, slot.place))
    yield Mapped(cls.word, _table(cls), cls.place, tuple(columns), tuple(relations))


def _stored(cls: Own, inside: tuple[str, ...]) -> Iterator[tuple[Slot, list[Term]]]:
    """Its persistent fields, each with its annotations and those of its getter."""
    holders = [cls, *[base for base in cls.lineage[1:] if base.decorator(_STORED_BASE)]]
    for slot in (slot for holder in reversed(holders) for slot in fields(holder)):
        stem = slot.name[:1].upper() + slot.name[1:]
        getter = slot.owner.slot(f"get{stem}") or slot.owner.slot(f"is{stem}")
        marks = slot.decorators + (getter.decorators if getter else [])
        is_computed = slot.place.key == f"{slot.owner.place.key}.{slot.name}"
        if "transient" in slot.modifiers or is_computed or any(m.fits(_NOT_STORED) for m in marks):
            continue
        part = class_of(slot.type)
        if part and part.decorator(f"{_JPA}.Embeddable") and part.id not in inside:
            yield from _stored(part, (*inside, part.id))
        else:
            yield slot, marks


def _table(cls: Own) -> str:
    """The entities of one hierarchy share the table of its root, unless that says otherwise."""
    root = [each for each in cls.lineage if each.decorator(f"{_JPA}.Entity")][-1]
    strategy = root.decorator(f"{_JPA}.Inheritance").arg(None, "strategy").word
    owner = root if strategy in ("", "SINGLE_TABLE") else cls
    named = owner.decorator(f"{_JPA}.Table").arg(None, "name").literal
    entity = owner.decorator(f"{_JPA}.Entity").arg(None, "name").literal
    return re.sub(r'[`"\\]', "", named) or snake(entity or owner.word)
