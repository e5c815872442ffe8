"""The models of Prisma's schemas, which may span the files of a folder."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Field, Place, Relation
from trimmrog.graph.frameworks.claims import Claim, Mapped
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.schemas.prisma import FIELD, MODEL
from trimmrog.graph.model import definition_key

rules = Rules()


@rules.notes(MODEL)
def _models(use: Use) -> Iterator[Claim]:
    slots = use.notes(FIELD)
    for model, note in use.notes(MODEL):
        fields, relations = [], []
        for at, slot in (each for each in slots if each[0].key.startswith(f"{model.key}.")):
            name, type_ = slot.words
            if _is_model(use, other := type_.rstrip("[]?")):
                relations.append(Relation(other, name, type_.endswith("]")))
            else:
                fields.append(Field(name, type_, Place(at.path, at.key)))
        name, table = note.words
        yield Mapped(name, table, Place(model.path, model.key), tuple(fields), tuple(relations))


def _is_model(use: Use, name: str) -> bool:
    declared = use.project.published(definition_key("prisma", name))
    return any(
        note.holder == key for path, key in declared for _, note in use.notes(MODEL, of=path)
    )
