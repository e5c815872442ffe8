"""The members of classes, in languages that declare types and overload methods."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts import Binds, Flag, Index, last_name
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term

_DATA = {"field", "property"}


def methods(cls: Own) -> list[list[Own]]:
    """Its own and those that it inherits, each followed by those that it overrides."""
    found: list[list[Own]] = []
    for holder in cls.lineage:
        inherited = [each for slot in holder.slots for each in slot.functions]
        for method in (m for m in inherited if m.is_symbol and not _constructs(m)):
            below = [row for row in found if _may_override(row[-1], method)]
            same = [row for row in below if _types(row[-1]) == _types(method)]
            if rows := same or (below if holder.scope.facts.type_params else []):
                rows[0].append(method)
            else:
                found.append([method])
    return found


def _constructs(method: Own) -> bool:
    return bool(method.scope.facts.flags & Flag.CONSTRUCTOR)


def _may_override(lower: Own, upper: Own) -> bool:
    is_like = lower.word == upper.word and len(_types(lower)) == len(_types(upper))
    return is_like and lower.scope.parent is not upper.scope.parent


def _types(method: Own) -> list[str]:
    types = [param.type for param in method.scope.facts.params]
    return [last_name(each.owner if type(each) is Index else each) for each in types]


def nearest_decorator(holders: list[Own], pattern: str) -> tuple[Own, Term]:
    """The first of some classes or methods that has a decorator, or else the first."""
    found = ((holder, holder.decorator(pattern)) for holder in holders)
    return next((pair for pair in found if pair[1]), (holders[0], ABSENT))


def constructors(cls: Own) -> list[Own]:
    return [each for slot in cls.slots for each in slot.functions if _constructs(each)]


def fields(cls: Own) -> Iterator[Slot]:
    """The fields and plain properties of its instances, but for those that it inherits."""
    for slot in cls.slots:
        if any(b.kind is Binds.VARIABLE and b.symbol for b in slot.bindings):
            words = slot.modifiers
            is_own = slot.place.key.startswith(f"{cls.place.key}.{slot.name}")
            if words & _DATA and "static" not in words and is_own:
                yield slot


def class_of(type_: Term) -> Own | None:
    """The project's class that a type is, or a class literal names. A type parameter is none."""
    found = next(iter(type_.items), ABSENT)
    is_bound = found is type_ and type(found) is Own and found.is_instance
    return found if type(found) is Own and found.is_class and not is_bound else None


def line_of(function: Own, parameter: Slot) -> Place:
    """Where a parameter's type is written."""
    types = [each.type for each in function.scope.facts.params]
    names = [each.owner if type(each) is Index else each for each in types]
    at = [each.name for each in function.scope.facts.params].index(parameter.name)
    header, sites = function.header, function.at.ask.places.sites(function.scope)
    lines = [site.line for site in sites if site.use == names[at]][names[:at].count(names[at]) :]
    return Place(header.path, header.key, lines[0] if lines else header.line)


def decorated_at(holder: Own, decorator: Term) -> Place:
    """The line of a decorator, as near as the uses in it tell."""
    header, places = holder.header, holder.at.ask.places
    written = (
        decorator.made.call.callee if decorator.made else decorator.source and decorator.source[0]
    )
    sites = places.sites(holder.scope.parent or holder.scope)
    lines = (s.line for s in sites if s.holder == header.key and s.use == written)
    return Place(header.path, header.key, next(lines, header.line))
