"""SQLAlchemy's mapped classes and tables, with Flask-SQLAlchemy and SQLModel."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from trimmrog.graph.application import Field, Place, Relation
from trimmrog.graph.facts import Call, Inline, Kind, Name, keyword_name
from trimmrog.graph.frameworks.claims import GAP, Claim, Mapped, Want, model_key
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.python.names import declared_slots, slot_of
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

_LIBRARY = r"(sqlalchemy|flask_sqlalchemy|sqlmodel)(.\w+)*"
_FLASKS = "flask_sqlalchemy.SQLAlchemy.Model"
_ROOTS = f"{_LIBRARY}.(DeclarativeBase|DeclarativeBaseNoMeta|as_declarative|as_declarative_base)"
_BASES = f"{_ROOTS}|{_FLASKS}|{_LIBRARY}.(declarative_base|generate_base)|advanced_alchemy.base.*"
_COLUMN = f"{_LIBRARY}.(Column|mapped_column|Field)"
_RELATION = f"{_LIBRARY}.(relationship|relation|dynamic_loader|Relationship)"
_MANY = (
    "list",
    "List",
    "set",
    "Set",
    "dict",
    "Dict",
    "Sequence",
    "WriteOnlyMapped",
    "DynamicMapped",
)
_MIGRATION = re.compile(r"(?:^|/)(?:migrations?|alembic|versions)/")

rules = Rules()


@rules.file()
def _classes(use: Use) -> Iterator[Claim]:
    """A base may be made by a decorator, so that no library's class is among a model's bases."""
    file = use.where.scope.file
    keys = [key for key, scope in file.facts.items() if scope.kind is Kind.CLASS]
    if not _MIGRATION.search(use.path):
        classes = [Own(file.scope(key), use.where) for key in keys]
        yield from use.each(classes, partial(_model, use))


def _model(use: Use, cls: Own) -> Iterator[Claim]:
    table = _table_of(cls)
    if table is None:
        return
    shared = cls.base(_FLASKS).receiver.arg(None, "model_class")
    slots = [*(declared_slots(shared) if type(shared) is Own else ()), *declared_slots(cls)]
    found = use.each({slot.name: slot for slot in slots}.values(), _attribute)
    found += _in_table(cls.own("__table__").args) + _in_table(cls.own("__table_args__").items)
    if found:
        yield _mapped(cls.word, table, cls.place, found)


def _mapped(name: str, table: str, at: Place, found: Sequence[Field | Relation]) -> Mapped:
    fields = tuple([each for each in found if type(each) is Field])
    return Mapped(
        name, table, at, fields, tuple([each for each in found if type(each) is Relation])
    )


def _table_of(cls: Own) -> str | None:
    """None for a class that is not mapped, and nothing for a name that is not known."""
    own = {slot.name: slot for slot in cls.slots}
    named = cls.own("__tablename__").literal or cls.own("__table__").arg(0).literal
    if cls.base("sqlmodel(.main)?.SQLModel"):
        is_table = (slot := own.get(keyword_name("table"))) and slot.value.text == "true"
        return named or cls.word.lower() if is_table else None
    if "__abstract__" in own and own["__abstract__"].value.text == "true":
        return None
    direct = [base for base in map(cls.at.type, cls.scope.facts.bases) if base.name]
    is_derived = cls.base(_BASES) or any(each.decorator(_ROOTS) for each in cls.lineage)
    if cls.decorator(_ROOTS) or any(base.fits(_ROOTS) for base in direct):
        return None
    if named and (cls.scope.facts.bases or cls.decorators):
        return named
    if not is_derived:
        return None
    return snake(cls.word) if cls.base(_FLASKS) and not cls.slot("__tablename__") else ""


def _attribute(slot: Slot) -> Iterator[Field | Relation]:
    binding = slot.bindings[0]
    if slot.name.startswith(("__", "<")) or slot.decorator("typing.ClassVar"):
        return
    if type(binding.value) is Name or (
        type(binding.value) is Call and type(binding.value.callee) is Inline
    ):
        return  # An alias of another attribute, or a property.
    value, type_ = slot.value if binding.value else ABSENT, slot.type
    if type(value) is Own and value.is_function:
        is_declared = value.decorator(f"{_LIBRARY}.declared_attr")
        value, type_ = (value.called(), value.returns) if is_declared else (ABSENT, ABSENT)
    value = value.arg(0) if value.fits(f"{_LIBRARY}.deferred") else value
    many = type_.word in _MANY
    while type_.types:
        type_ = type_.types[-1 if type_.word in ("dict", "Dict") else 0]
    if value.fits(_RELATION):
        to = value.arg(0, "argument")
        to = to.called() if type(to) is Own and to.is_function else to or type_
        if name := to.literal.rpartition(".")[2] or to.word:
            is_untold = not type_ and value.arg(None, "uselist").text != "false"
            is_many = value.arg(1, "secondary") or (is_untold and not _has_key(slot, name))
            yield Relation(name, slot.name, many or bool(is_many))
    elif value.fits(_COLUMN):
        yield from _column(value, slot.name, type_.word, slot.place)
    elif binding.type and _is_stored(slot):
        yield Field(slot.name, type_.word, slot.place)
        alias = slot_of(binding.type, slot.owner.at)
        marks = [*slot.decorators, *(alias.decorators if alias else ())]
        yield from (found for mark in marks for found in _keys(mark, slot.name))


def _has_key(relation: Slot, to: str) -> bool:
    """A relationship leads to one row if this side has the foreign key, as far as names tell."""
    starts = (relation.name.lower(), snake(to).removesuffix("s"))
    others = [slot.name for slot in declared_slots(relation.owner) if slot.name != relation.name]
    return any(name.lower().startswith(starts) for name in others)


def _is_stored(slot: Slot) -> bool:
    """Of an annotated attribute that no call makes a column."""
    if slot.owner.base("sqlmodel.*|pydantic.*"):
        return not slot.name.startswith("_") and slot.name != "model_config"
    return slot.bindings[0].value is None and slot.name not in ("query", "metadata", "registry")


def _column(
    call: Term, name: str, type_: str = "", at: Place | None = None
) -> Iterator[Field | Relation]:
    if call.word == "Field":
        call = call.arg(None, "sa_column") or call
    given = [] if call.word == "Field" else call.args
    name = call.arg(None, "name").literal or (given[0].literal if given else "") or name
    types = [each.word for each in given if each.word and each.word != "ForeignKey"]
    if name:
        yield Field(name, type_ or next(iter(types), ""), at)
    yield from _keys(call, name)


def _keys(call: Term, name: str) -> Iterator[Relation]:
    keys = [each.arg(0, "column") for each in call.args if each.fits(f"{_LIBRARY}.ForeignKey")]
    yield from _references([*keys, call.arg(None, "foreign_key")], name)


def _references(columns: Iterable[Term], name: str) -> Iterator[Relation]:
    """Each is `"orders.id"`, `Order.id` or `orders.c.id`."""
    for column in columns:
        words = (column.text if "." in column.text else column.written.replace(".c.", ".")).split(
            "."
        )
        if len(words) > 1 and GAP not in words[-2]:
            yield Relation(words[-2], name)


def _in_table(items: Iterable[Term]) -> list[Field | Relation]:
    found: list[Field | Relation] = []
    for item in items:
        if item.fits(_COLUMN):
            found += _column(item, "")
        elif item.fits(f"{_LIBRARY}.ForeignKeyConstraint"):
            found += _references(item.arg(1, "refcolumns").items[:1], "")
    return found


@rules.call(f"{_LIBRARY}.Table")
def _table(use: Use) -> Iterator[Claim]:
    """One that a function makes is for a single query, and one in a class is that model's."""
    name, found = use.call.arg(0, "name").literal, _in_table(use.call.args)
    if name and found and not use.subject.is_code and not _MIGRATION.search(use.path):
        yield _mapped(name, name, Place(use.path, use.at.key) if use.at.key else use.at, found)


@rules.call(f"{_LIBRARY}.(relationship|ForeignKey)")
def _named(use: Use) -> Iterator[Claim]:
    words = use.call.arg(0).literal.split(".")
    for name in filter(None, words[-2:-1] if use.call.word == "ForeignKey" else words[-1:]):
        yield Want(model_key(name), use.at, REFERENCE)
