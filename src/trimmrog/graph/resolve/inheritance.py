"""The edges from a type to its bases, and from a method to those that it overrides."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from trimmrog.graph.facts import WITHIN, Binds, Flag, Inline, Kind
from trimmrog.graph.facts.choices import Inheritance, Overloads
from trimmrog.graph.model import INHERITS, OVERRIDES, EdgeKind
from trimmrog.graph.resolve.classes import direct_bases, extended, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role, parameter_type, result_of
from trimmrog.graph.resolve.overloads import implementation, same_parameters
from trimmrog.graph.resolve.published import interface_key
from trimmrog.graph.resolve.reads import name_key, name_keys
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Func,
    Instance,
    Named,
    Scope,
    Tuple,
    TypeParam,
    Value,
)

End = Scope | Named


def relations(r: Evaluator, holder: Scope) -> Iterator[tuple[EdgeKind, End, End]]:
    """The links that start at a class or an extension, or at its members."""
    for base in direct_bases(r, holder):
        if type(base) is Instance:
            yield INHERITS, holder, base.scope
    owner = extended(r, holder) if holder.kind is Kind.EXTENSION else Instance(holder)
    if type(owner) is not Instance:
        return
    language = holder.file.language
    line = lineage(r, owner.scope)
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
    if language.overloads is Overloads.NOMINAL:
        yield from _explicit(r, holder, bases)
    shared = {name for base in bases for name in own.keys() & base.facts.names}
    for name in sorted(shared):
        for mine in _virtual(r, holder, name):
            for above in bases:
                yield from ((OVERRIDES, mine, theirs) for theirs in _virtual(r, above, name))
    for name in own if structural else sorted(shared):
        for method in _methods(r, holder, name):
            implemented = _interfaces(r, owner, name) if structural else []
            for above in dict.fromkeys([*bases, *implemented]):
                for inherited in _methods(r, above, name):
                    if not language.overloads or same_parameters(r, method, inherited):
                        yield OVERRIDES, method, inherited


def _explicit(
    r: Evaluator, holder: Scope, bases: list[Scope]
) -> Iterator[tuple[EdgeKind, End, End]]:
    """The links from the members that a class has for one interface alone; see `WITHIN`."""
    for name in holder.facts.names:
        interface, _, plain = name.rpartition(WITHIN)
        for above in (base for base in bases if interface and base.name == interface):
            for mine in _virtual(r, holder, name):
                yield from ((OVERRIDES, mine, theirs) for theirs in _virtual(r, above, plain))
            for method, inherited in product(_methods(r, holder, name), _methods(r, above, plain)):
                if same_parameters(r, method, inherited):
                    yield OVERRIDES, method, inherited


def _virtual(r: Evaluator, holder: Scope, name: str) -> list[Named]:
    """The field or property of that name, if a subclass can replace it."""
    r.reads.append(name_key(holder.header, name))
    bindings = holder.facts.names.get(name, ())
    return [Named(holder, binding.symbol) for binding in bindings if binding.virtual][:1]


def _methods(r: Evaluator, holder: Scope, name: str) -> list[Scope]:
    """The methods of that name that calls can end at, and that a subclass can replace."""
    r.reads.append(name_key(holder.header, name))
    found = [
        r.workspace.beside(holder, binding.value.scope)
        for binding in holder.facts.names.get(name, ())
        if binding.kind is Binds.FUNCTION and type(binding.value) is Inline
    ]
    found = [method for method in found if not method.facts.flags & Flag.CONSTRUCTOR]
    return found if holder.file.language.overloads else [implementation(found)] if found else []


def _same_signature(r: Evaluator, one: Scope, other: Scope) -> bool:
    mine, theirs = (
        [
            result_of(r, method) if method.facts.returns else Tuple(()),
            *[parameter_type(r, method, at) for at in range(len(method.facts.params))],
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
    return type(one) is type(other) or any(
        v is UNKNOWN or type(v) is TypeParam for v in (one, other)
    )


def _interfaces(r: Evaluator, owner: Instance, method: str) -> list[Scope]:
    """The interfaces that declare a method, and that a type has every method of."""
    published = r.workspace.published(interface_key(owner.scope.file.family, method))
    interfaces = [r.workspace.scope(path, key) for path, key in published]
    return [
        interface
        for interface in interfaces
        if interface
        and r.recall(owner.scope.memo, (interface, "fits"), False, satisfies, r, owner, interface)
    ]


def satisfies(r: Evaluator, owner: Instance, interface: Scope) -> bool:
    for part in lineage(r, interface).classes:
        r.reads.append(part.scope.name_set)
        for name in part.scope.facts.names:
            for wanted in _methods(r, part.scope, name):
                found = r.member(owner, name, callee_role(interface), interface)
                if type(found) is not Func or not _same_signature(r, found.scopes[0], wanted):
                    return False
    return True
