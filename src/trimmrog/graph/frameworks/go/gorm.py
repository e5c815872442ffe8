"""GORM. Any struct can be a model, so one counts by what it declares, or by how it is used."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.facts import Binds, Kind
from trimmrog.graph.frameworks.claims import Claim, Link, Mapped, Want, model_key
from trimmrog.graph.frameworks.inflection import plural, snake
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.patterns import fits
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

GORM, DB = "(gorm.io|github.com/jinzhu)/gorm", "gorm db"
_STORES = "AutoMigrate|CreateTable|Model|Create|CreateInBatches|Save|Delete"
_LOADS = "First|Last|Take|Find|FirstOrCreate|FirstOrInit|FindInBatches"
_SOURCES = ("Model", "Table", "Raw", "Association", "Select")
"""After these, a query's rows may go into any struct."""
_BASE_FIELDS = (
    Field("ID", "uint"),
    *[Field(f"{w}At", "Time") for w in ("Created", "Updated", "Deleted")],
)
_TAG = re.compile(r'\bgorm:\\?"([^"\\]*)')

rules = Rules()
rules.kind(DB, rf"{GORM}.(DB|Open)|{DB}.\w+")


@rules.file()
def _declared(use: Use) -> Iterator[Claim]:
    """A struct that others embed only lends them its fields, unless a query shows otherwise."""

    def read(slot: Slot) -> Iterator[Claim]:
        cls = slot.value
        if type(cls) is not Own or not _is_struct(cls):
            return
        if _table(cls) is not None or (_has_key(cls) and not _is_embedded(cls)):
            yield from _models(cls)

    yield from use.each([s for s in use.file.slots if s.bindings[0].kind is Binds.CLASS], read)


@rules.call(f"{DB}.({_STORES}|{_LOADS})")
def _query(use: Use) -> Iterator[Claim]:
    call = use.call
    if call.fits(f"{DB}.({_LOADS})") and any(step.word in _SOURCES for step in call.chain()):
        return

    def read(at: int) -> Iterator[Claim]:
        for item in call.arg(at).items or call.arg(at).types:
            if cls := _struct_in(item):
                yield from _models(cls)
                yield Link(use.at, cls.place, REFERENCE)

    takes_many = call.word in ("AutoMigrate", "CreateTable")
    yield from use.each(range(len(call.args) if takes_many else 1), read)


@rules.call(f"{DB}.Table")
def _by_table(use: Use) -> Iterator[Claim]:
    yield Want(model_key(use.call.arg(0).literal.partition(" ")[0]), use.at, REFERENCE)


@rules.call(f"{GORM}.G")
def _generic(use: Use) -> Iterator[Claim]:
    for cls in filter(None, map(_struct_in, use.call.types)):
        yield from _models(cls)


def _models(first: Own) -> Iterator[Mapped]:
    """A model, and those that it is associated with."""
    pending, seen = [first], {first.scope}
    for cls in pending:
        fields = list(_BASE_FIELDS) if cls.base(f"{GORM}.Model") else []
        relations = []
        for prefix, slot in _stored(cls, "", ()):
            type_ = slot.type
            other, tag = _struct_in(type_), _tag(slot)
            if not other or tag.keys() & {"serializer", "type"} or other.get("Scan").is_code:
                shown = f"[]{type_.types[0].word}" if type_.word == "_slice" else type_.word
                fields.append(Field(prefix + slot.name, shown, slot.place))
                continue
            relations.append(Relation(other.word, slot.name, type_.word == "_slice"))
            if other.scope not in seen:
                seen.add(other.scope)
                pending.append(other)
        table = _table(cls)
        named = plural(snake(cls.word)) if table is None else table
        yield Mapped(cls.word, named, cls.place, tuple(fields), tuple(relations))


def _stored(cls: Own, prefix: str, inside: tuple[str, ...]) -> Iterator[tuple[str, Slot]]:
    for slot in filter(_is_field, cls.all_slots):
        tag = _tag(slot)
        if "embedded" in tag and (part := _struct_in(slot.type)) and part.id not in inside:
            yield from _stored(part, prefix + tag.get("embeddedprefix", ""), (*inside, part.id))
        elif slot.name[0].isupper() and tag.get("-") not in ("", "all"):
            yield prefix, slot


def _is_field(slot: Slot) -> bool:
    """What is embedded is bound too, but is no symbol."""
    return slot.bindings[0].kind is Binds.VARIABLE and bool(slot.bindings[0].symbol)


def _is_struct(cls: Own) -> bool:
    return cls.is_class and (any(map(_is_field, cls.all_slots)) or bool(cls.base(f"{GORM}.Model")))


def _struct_in(term: Term) -> Own | None:
    held = term.types[0] if term.word == "_slice" and term.types else term
    return held if type(held) is Own and held.is_symbol and _is_struct(held) else None


def _tag(slot: Slot) -> dict[str, str]:
    """Its options, by names in lower case and without underscores."""
    found = _TAG.search("".join([each.text for each in slot.decorators]))
    pairs = [option.strip().partition(":") for option in found[1].split(";")] if found else []
    return {name.lower().replace("_", ""): value for name, _, value in pairs}


def _table(cls: Own) -> str | None:
    """What its own `TableName` gives."""
    method = cls.get("TableName")
    if type(method) is not Own or not method.outer or method.outer.word != cls.word:
        return None
    return method.called().literal


def _has_key(cls: Own) -> bool:
    """Its own, or that of a base which is no model: a view of a model is none itself."""
    holders = [cls, *takewhile(_is_base, cls.lineage[1:])]
    embedded = [base.at.type(each) for base in holders for each in base.scope.facts.bases]
    return any(fits(each.name, f"{GORM}.Model") for each in embedded) or any(
        "primarykey" in _tag(slot) for base in holders for slot in base.slots
    )


def _is_base(cls: Own) -> bool:
    return re.search("Base|^Model$|Common|MODEL", cls.word) is not None


def _is_embedded(cls: Own) -> bool:
    return any(
        home.kind is Kind.CLASS and site.use in home.facts.bases
        for home, site in cls.at.ask.places.using(cls.scope.file.path, cls.scope.key)
    )
