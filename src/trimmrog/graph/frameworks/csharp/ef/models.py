"""The entities of a context: those of its sets, those that it configures, and all they lead to."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.facts import Binds, Index, Kind, last_name
from trimmrog.graph.frameworks.claims import Claim, Link, Mapped
from trimmrog.graph.frameworks.csharp.ef.fluent import (
    BUILDER,
    EF,
    OWNING,
    RELATING,
    SET,
    Fluent,
    selected,
)
from trimmrog.graph.frameworks.members import class_of
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

_ANNOTATIONS = "System.ComponentModel.DataAnnotations"

rules = Rules()
_SET = rules.package(EF, SET)
_MODEL = rules.package(EF, "ModelBuilder")
_CONFIGURATION = rules.package(EF, "IEntityTypeConfiguration`1")
_TABLE = rules.package(f"{_ANNOTATIONS}.Schema", "TableAttribute")
_UNMAPPED = rules.package(f"{_ANNOTATIONS}.Schema", "NotMappedAttribute")
_KEY = rules.package(_ANNOTATIONS, "KeyAttribute") + "|" + rules.package(EF, "PrimaryKeyAttribute")
_OWNED = "|".join(
    [
        rules.package(EF, "OwnedAttribute"),
        rules.package(f"{_ANNOTATIONS}.Schema", "ComplexTypeAttribute"),
    ]
)
_IDENTITY = "Microsoft.AspNetCore.Identity"
_CONTEXT = rules.package(
    f"{_IDENTITY}.EntityFrameworkCore",
    " ".join([f"IdentityDbContext`{count}" for count in (1, 3, 8)]),
)
_USER = rules.package(_IDENTITY, "IdentityUser IdentityUser`1")
rules.package(f"{EF}.Metadata.Builders", BUILDER)


@rules.file()
def _sets(use: Use) -> Iterator[Claim]:
    """Those of a context, and of an interface that stands for one."""
    file, fluent = use.where.scope.file, Fluent(use)
    for key, facts in file.facts.items():
        types = [b.type for bindings in facts.names.values() for b in bindings]
        has_set = any(type(each) is Index and last_name(each.owner) == SET for each in types)
        if has_set and facts.kind in (Kind.CLASS, Kind.EXTENSION):
            for slot in _properties(Own(file.scope(key), use.where)):
                if slot.type.fits(_SET) and (cls := class_of(slot.type.types[0])):
                    yield from _set(slot, cls, fluent)


def _set(slot: Slot, cls: Own, fluent: Fluent) -> Iterator[Claim]:
    places, own = cls.at.ask.places, slot.place
    yield from _models(cls, fluent)
    if not _table(cls, fluent):
        yield Mapped(cls.word, slot.name, cls.place, is_part=True)
    for home, site in places.using(own.path, own.key):
        if last_name(site.use) == slot.name:
            yield Link(places.at_line(home, site.line, site.holder), cls.place, REFERENCE)


@rules.call(f"{_MODEL}.Entity")
@rules.subclass(_CONFIGURATION)
@rules.subclass(_CONTEXT)
def _configured(use: Use) -> Iterator[Claim]:
    fluent = Fluent(use)
    for cls in filter(None, map(class_of, use.call.types)):
        yield from _models(cls, fluent)


def _models(first: Own, fluent: Fluent) -> Iterator[Mapped]:
    pending, seen = [first], {first.id}
    for cls in pending:
        found = list(_members(cls, "", fluent, (cls.id,)))
        fields = [each for each in found if type(each) is Field]
        related = [each for each in found if type(each) is tuple]
        for _, other in related:
            if type(other) is Own and other.id not in seen and not fluent.is_declared(other):
                seen.add(other.id)
                pending.append(other)
        table = _table(cls, fluent) or ("AspNetUsers" if cls.base(_USER) else cls.word)
        yield Mapped(cls.word, table, cls.place, tuple(fields), tuple([r for r, _ in related]))


def _table(cls: Own, fluent: Fluent) -> str:
    """The name that it is given."""
    calls = [call for call in fluent.calls(cls) if call.word in ("ToTable", "ToView")]
    named = (each.arg(0, "name").literal for each in (*calls[::-1], cls.decorator(_TABLE)))
    return next(filter(None, named), "")


def _properties(cls: Own) -> Iterator[Slot]:
    for slot in (slot for holder in cls.lineage[::-1] or [cls] for slot in holder.slots):
        binding = slot.bindings[0]
        is_data = binding.kind is Binds.VARIABLE and binding.symbol and slot.name.isidentifier()
        if is_data and not slot.modifiers & {"static", "const", "field"}:
            yield slot


def _members(
    cls: Own, prefix: str, fluent: Fluent, inside: tuple[str, ...]
) -> Iterator[Field | tuple[Relation, Term]]:
    calls = [call for holder in cls.lineage for call in fluent.calls(holder)]
    told = {selected(call): call.word for call in calls}
    told |= {selected(call): call.word for call in calls if call.word == "Ignore"}
    slots = {s.name: s for s in _properties(cls) if "interface" not in s.owner.modifiers}
    for name, slot in slots.items():
        how, type_, accessor = told.get(name, ""), slot.type, _accessor(slot)
        is_hidden = "public" not in slot.modifiers and not how
        if how == "Ignore" or is_hidden or (accessor or slot).decorator(_UNMAPPED):
            continue
        is_many = type(type_) is not Own and len(type_.types) == 1
        other = class_of(type_.types[0] if is_many else type_)
        is_computed = accessor is not None and not how and not _is_set(accessor)
        if other and other.decorator(_UNMAPPED):
            continue
        if other and (how in OWNING or other.decorator(_OWNED)):
            if not is_many and other.id not in inside:
                yield from _members(other, f"{prefix}{name}_", fluent, (*inside, other.id))
        elif other and how != "Property" and (how in RELATING or _is_entity(other, fluent)):
            if is_many or not is_computed:
                yield Relation(other.word, prefix + name, is_many), other
        elif not is_computed and (how or not (is_many and other and "enum" not in other.modifiers)):
            shown = f"{type_.types[0].word}[]" if is_many else type_.word.partition("`")[0]
            yield Field(prefix + name, shown, slot.place)
    for call in calls:  # What has no property: a shadow column, or a bare foreign key.
        name = selected(call)
        if call.word == "Property" and name and name not in slots:
            yield Field(name, "".join([each.word for each in call.types]))
        elif call.word in RELATING and name not in slots and call.types:
            yield Relation(call.types[0].word, name, call.word == "HasMany"), call.types[0]


def _accessor(slot: Slot) -> Own | None:
    """The code of a property that has any."""
    facts, key = slot.owner.scope.file.facts, slot.bindings[0].symbol
    return Own(slot.owner.scope.file.scope(key), slot.owner.at) if key in facts else None


def _is_set(accessor: Own) -> bool:
    return any(slot.name == "value" for slot in accessor.slots)


def _is_entity(cls: Own, fluent: Fluent) -> bool:
    """One with no key can only be stored through a conversion."""
    if cls.modifiers & {"enum", "struct", "interface"}:
        return False
    keys = ("id", f"{cls.word.lower()}id")
    has_key = any(s.name.lower() in keys or s.decorator(_KEY) for s in _properties(cls))
    return bool(has_key or cls.decorator(_KEY) or cls.base(_USER) or fluent.is_declared(cls))
