"""Functions with a receiver of their own, and extensions that are found through scopes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from trimmrog.graph.facts import EXTENSION_MARK, RECEIVER, Flag, Kind
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve import calls, generics, members, names
from trimmrog.graph.resolve.values import (
    SELF,
    UNKNOWN,
    Class,
    Func,
    Instance,
    Scope,
    Value,
    Var,
    Want,
    is_known,
    options,
    overloaded,
    substitute,
    union,
)

if TYPE_CHECKING:
    from trimmrog.graph.resolve.resolver import Resolver


def receiver_of(r: Resolver, function: Scope) -> Value | None:
    """The receiver that a function declares, or that a lambda's expected type does."""
    if function.kind is not Kind.FUNCTION:
        return None
    return r.recall(function.memo, "receiver", None, _receiver_of, r, function)


def _receiver_of(r: Resolver, function: Scope) -> Value | None:
    if own := names.declared(r, function, RECEIVER, Want.VALUE):
        return own
    found = [
        substitute(receiver, signature.env)
        for signature in calls.signatures(r, r.expected(function), function)
        if (receiver := names.declared(r, signature.scopes[0], RECEIVER, Want.VALUE))
    ]
    return union(found) if found else None


def nearest(r: Resolver, scope: Scope) -> Value | None:
    """The receiver of the innermost function that has one, short of the class around it."""
    while scope.kind is Kind.FUNCTION and scope.parent is not None:
        if receiver := receiver_of(r, scope):
            return receiver
        scope = scope.parent
    return None


def implicit_member(r: Resolver, scope: Scope, name: str, want: Want) -> Value | None:
    """What a bare name means as a member of a function's receiver."""
    receiver = None if want is Want.TYPE else receiver_of(r, scope)
    found = members.member(r, receiver, name, want, scope) if receiver else None
    # An outside type might have any name, and must not hide those around the function.
    return None if type(found) is Outside else found


def with_extensions(
    r: Resolver, owner: Value, name: str, want: Want, viewer: Scope, own: Value | None
) -> Value | None:
    """A member, given what the owner itself has of that name. Its own methods come first."""
    if want is Want.TYPE or name.startswith(EXTENSION_MARK):
        return own
    if type(owner) is Class:
        owner = r.instance_of(owner)
    if not isinstance(owner, Instance | Var | Outside | Func):
        return own
    called = want is Want.CALLEE
    if not (own is None or type(own) is Outside or (called and type(own) is Func)):
        return own
    ranked = []
    for function in _in_sight(r, EXTENSION_MARK + name, viewer):
        scope = function.scopes[0]
        if called == bool(scope.facts.flags & Flag.GETTER):
            continue
        wanted = substitute(receiver_of(r, scope) or UNKNOWN, function.env)
        if (rank := _rank(r, owner, wanted, name, scope)) is not None:
            learned: dict[Var, Value] = {}
            generics.unify(r, wanted, owner, learned)
            ranked.append((rank, Func((scope,), (*function.env, *learned.items()))))
    found = [function for _, function in sorted(ranked, key=lambda pair: -pair[0])]
    if not found:
        return own
    if not called:
        return substitute(calls.result_of(r, found[0].scopes[0]), found[0].env)
    if type(own) is Func:
        found.insert(0, own)
    return overloaded(found)


def _rank(r: Resolver, owner: Value, wanted: Value, name: str, extension: Scope) -> int | None:
    """How well a receiver fits an extension, or None if it does not."""
    if type(wanted) is Var:
        wanted = names.bound_of(r, wanted)
        if wanted is UNKNOWN:
            return generics.POSSIBLE
    if type(wanted) is Instance and (view := members.view_as(r, owner, wanted.scope)):
        held = dict(view.env)
        inner = [generics.fit(r, held.get(param, UNKNOWN), value) for param, value in wanted.env]
        return generics.fit(r, owner, wanted) + sum(inner)
    if type(owner) is Var:
        owner = names.bound_of(r, owner)
    if type(owner) is Func:
        return generics.POSSIBLE if type(wanted) is Func else None
    # Outside types cannot be told apart, so a name that libraries use is left to them.
    if not extension.file.builtin and name in extension.file.language.library_methods:
        return None
    if type(wanted) is Instance:
        possible = wanted.scope.file.builtin and type(owner) is Outside
    elif type(owner) is Instance:
        possible = members.lineage(r, owner.scope).outside
    else:
        possible = is_known(owner)
    return generics.POSSIBLE - 1 if possible else None


def _in_sight(r: Resolver, key: str, viewer: Scope) -> list[Func]:
    """The extensions of one name that a scope sees, nearest first."""
    none: list[Func] = []
    return r.recall(viewer.memo, (key, "in sight"), none, _gather, r, key, viewer)


def _gather(r: Resolver, key: str, scope: Scope) -> list[Func]:
    found = [
        Func((function,), option.env)
        for value in _offered(r, key, scope)
        for option in options(value or UNKNOWN)
        if type(option) is Func
        for function in option.scopes
    ]
    around = _in_sight(r, key, scope.parent) if scope.parent is not None else []
    return list(dict.fromkeys([*found, *around]))


def _offered(r: Resolver, key: str, scope: Scope) -> Iterator[Value | None]:
    want, language = Want.CALLEE, scope.file.language
    if scope.kind is Kind.CLASS:
        yield members.member(r, Var(scope, SELF), key, want, scope)
        return
    if scope.parent is None and not scope.file.builtin:
        yield names.declared(r, scope, key, want)
        sources = [r.evaluate(star, scope) for star in scope.facts.stars]
        for source in (*language.ambient(r.workspace, scope.file.path, scope.facts), *sources):
            yield members.member(r, source, key, want, scope)
        scope = r.workspace.prelude(scope.file)
    yield names.declared(r, scope, key, want)
    if receiver := receiver_of(r, scope):
        yield members.member(r, receiver, key, want, scope)
