"""What JavaScript's ORMs share: the model that a value stands for, and where one is declared."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Field, Place, Relation
from trimmrog.graph.frameworks.claims import Claim, Mapped, Want, model_key
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import DATA_MARK, REFERENCE

MAX_TYPE_DEPTH = 3


def name_of(model: Term) -> str:
    """Of `User`, `() => User`, `"User"` or `models.User`."""
    model = code.result(model)
    if type(model) is Own and model.is_class:
        return model.word
    return model.literal or model.written.rpartition(".")[2]


def class_in(term: Term, depth: int = MAX_TYPE_DEPTH) -> Own | None:
    """The project's class among the arguments of a library's type: `Model<Document<Cat>>`."""
    for each in term.types[:1] if depth else ():
        return each if type(each) is Own and each.is_class else class_in(each, depth - 1)
    return None


def declared_at(use: Use) -> Place:
    """The constant that holds a model, or else the line that makes it."""
    return Place(use.path, use.at.key) if use.at.key.endswith(DATA_MARK) else use.at


def column(slot: Slot, prefix: str = "") -> Field:
    name = prefix + slot.name[:1].upper() + slot.name[1:] if prefix else slot.name
    return Field(name, slot.type.word, slot.place)


def added_to(use: Use, name: str, fields: list[Field], relations: list[Relation]) -> Mapped:
    """More of a model that is known only by its name."""
    return Mapped(name, "", Place(use.path), tuple(fields), tuple(relations), is_part=True)


def used(use: Use, name: str, *, likely: bool = False) -> Iterator[Claim]:
    if name:
        yield Want(model_key(name), use.at, REFERENCE, likely)
