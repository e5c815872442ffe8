"""Which types a type inherits from, and which methods a method implements or overrides."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from trimmrog.graph.facts import Binds, Flag, Inline, Kind
from trimmrog.graph.facts.choices import (
    Inheritance,
    Overloads,
)
from trimmrog.graph.model import INHERITS, OVERRIDES, EdgeKind
from trimmrog.graph.resolve import calls, members
from trimmrog.graph.resolve.keys import interface_key
from trimmrog.graph.resolve.reads import name_key, name_keys
from trimmrog.graph.resolve.values import UNKNOWN, Func, Instance, Scope, Tuple, Value, Var

if TYPE_CHECKING:
    from trimmrog.graph.resolve.resolver import Resolver


def relations(r: Resolver, holder: Scope) -> Iterator[tuple[EdgeKind, Scope, Scope]]:
    """The links that start at a class or an extension, or at its methods."""
    for base in members.direct_bases(r, holder):
        if type(base) is Instance:
            yield INHERITS, holder, base.scope
    owner = members.extended(r, holder) if holder.kind is Kind.EXTENSION else Instance(holder)
    if type(owner) is not Instance:
        return
    language = holder.file.language
    line = members.lineage(r, owner.scope)
    bases = [base.scope for base in line.classes[line.own :] if not base.scope.file.builtin]
    embeds = language.inheritance is Inheritance.EMBEDDING
    structural = embeds and not holder.facts.flags & Flag.INTERFACE
    if structural:  # An embedded type's methods are hidden, and never dispatch to the outer one's.
        bases = [base for base in bases if base.facts.flags & Flag.INTERFACE]
    elif not bases:
        return
    own = holder.facts.names
    for above in bases:
        r.reads.extend(name_keys(above.header, own))
    shared = {name for base in bases for name in own.keys() & base.facts.names}
    for name in own if structural else sorted(shared):
        for method in _methods(r, holder, name):
            implemented = _interfaces(r, owner, name) if structural else []
            for above in dict.fromkeys([*bases, *implemented]):
                for inherited in _methods(r, above, name):
                    if not language.overloads or _same_parameters(r, method, inherited):
                        yield OVERRIDES, method, inherited


def _methods(r: Resolver, holder: Scope, name: str) -> list[Scope]:
    """The methods of that name that calls can end at, and that a subclass can replace."""
    r.reads.append(name_key(holder.header, name))
    found = [
        r.scope_in(holder, binding.value.scope)
        for binding in holder.facts.names.get(name, ())
        if binding.kind is Binds.FUNCTION and type(binding.value) is Inline
    ]
    found = [method for method in found if not method.facts.flags & Flag.CONSTRUCTOR]
    return found if holder.file.language.overloads else [implementation(found)] if found else []


def implementation(overloads: list[Scope] | tuple[Scope, ...]) -> Scope:
    """Of the headers of one function, the one with the body."""
    if len(overloads) == 1:
        return overloads[0]
    return next((o for o in overloads if not o.facts.flags & Flag.SIGNATURE), overloads[0])


def body_of(r: Resolver, header: Scope, overloads: tuple[Scope, ...]) -> Scope:
    """The definition that a prototype stands for. Any other function stands for itself."""
    if not (
        header.file.language.overloads is Overloads.PROTOTYPES
        and header.facts.flags & Flag.SIGNATURE
    ):
        return header
    owner, params = _class_of(r, header), header.facts.params
    bodies = [
        other
        for other in overloads
        if not other.facts.flags & Flag.SIGNATURE
        and len(other.facts.params) == len(params)
        and _class_of(r, other) is owner
    ]

    def likeness(body: Scope) -> int:
        return sum(a.name == b.name for a, b in zip(params, body.facts.params, strict=True))

    return max(bodies, key=likeness, default=header)


def _class_of(r: Resolver, function: Scope) -> Scope | None:
    holder = function.parent
    if holder and holder.kind is Kind.EXTENSION:
        owner = members.extended(r, holder)
        return owner.scope if type(owner) is Instance else None
    return holder if holder and holder.kind is Kind.CLASS else None


def _same_parameters(r: Resolver, one: Scope, other: Scope) -> bool:
    if len(one.facts.params) != len(other.facts.params):
        return False
    for position in range(len(one.facts.params)):
        named_alike = one.facts.params[position].name == other.facts.params[position].name
        if one.file.language.overloads is Overloads.BY_LABELS and not named_alike:
            return False
        mine, theirs = (calls.parameter_type(r, method, position) for method in (one, other))
        if type(mine) is Instance and type(theirs) is Instance and mine.scope is not theirs.scope:
            return False
    return True


def _same_signature(r: Resolver, one: Scope, other: Scope) -> bool:
    mine, theirs = (
        [
            calls.result_of(r, method) if method.facts.returns else Tuple(()),
            *[calls.parameter_type(r, method, at) for at in range(len(method.facts.params))],
        ]
        for method in (one, other)
    )
    return _may_be_same(Tuple(tuple(mine)), Tuple(tuple(theirs)))


def _may_be_same(one: Value, other: Value) -> bool:
    """Could these be of one type? Outside types cannot be told apart."""
    if type(one) is Tuple and type(other) is Tuple:
        return len(one.items) == len(other.items) and all(map(_may_be_same, one.items, other.items))
    if type(one) is Instance and type(other) is Instance:
        if one.scope is other.scope:
            pairs = zip(one.env, other.env, strict=False)
            return all(_may_be_same(mine, theirs) for (_, mine), (_, theirs) in pairs)
        return all(
            not (v.scope.file.builtin or v.scope.facts.flags & Flag.SYMBOL) for v in (one, other)
        )
    return type(one) is type(other) or any(v is UNKNOWN or type(v) is Var for v in (one, other))


def _interfaces(r: Resolver, owner: Instance, method: str) -> list[Scope]:
    """The interfaces that declare a method, and that a type has every method of."""
    published = r.workspace.published(interface_key(owner.scope.file.family, method))
    interfaces = [r.workspace.scope(path, key) for path, key in published]
    return [
        interface
        for interface in interfaces
        if interface
        and r.recall(owner.scope.memo, (interface, "fits"), False, _satisfies, r, owner, interface)
    ]


def _satisfies(r: Resolver, owner: Instance, interface: Scope) -> bool:
    for part in members.lineage(r, interface).classes:
        r.reads.append(part.scope.name_set)
        for name in part.scope.facts.names:
            for wanted in _methods(r, part.scope, name):
                found = members.member(r, owner, name, calls.callee_role(interface), interface)
                if type(found) is not Func or not _same_signature(r, found.scopes[0], wanted):
                    return False
    return True
