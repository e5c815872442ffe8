"""Members of values: through a receiver's type, its extensions and its bases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from trimmrog.graph.facts import Kind, static_name
from trimmrog.graph.facts.choices import (
    Extensions,
    Inheritance,
    Namesakes,
)
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.resolve import calls, extensions, lexical, modules, names
from trimmrog.graph.resolve.keys import EXTENSION_SCOPES, extension_key
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    SELF,
    UNKNOWN,
    Bases,
    Class,
    Func,
    Instance,
    Scope,
    Tuple,
    Union,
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


MAX_DEREFS = 3
"""Pointers within pointers that a member is looked for through."""


class Lineage(Struct, frozen=True):
    """Where a class's members come from."""

    classes: tuple[Instance, ...]
    """Itself, its extensions and its bases, in lookup order, in terms of its type parameters."""
    own: int = 1
    """How many of those are itself and its extensions."""
    outside: bool = False
    """It has a base whose members are not all known."""
    functions: tuple[Func, ...] = ()
    """Function types that it is based on."""


_NO_LINEAGE = Lineage(())


def member(r: Resolver, owner: Value, name: str, want: Want, viewer: Scope) -> Value | None:
    """A member's value, or None if the owner is not known to have it."""
    language = viewer.file.language
    name = language.bound_as(name)
    found = _own_member(r, owner, name, want, viewer)
    if language.extensions is Extensions.RECEIVER:
        return lexical.with_extensions(r, owner, name, want, viewer, found)
    if found is not None and type(found) is not Outside:
        return found
    if "deref" in language.operations and type(owner) in (Instance, Var):
        found = _through_deref(r, owner, name, want, viewer) or found
    if language.extensions is Extensions.ANY_TYPE and (found is None or type(found) is Outside):
        return extensions.loose(r, owner, name, want, viewer) or found
    return found


def _through_deref(r: Resolver, owner: Value, name: str, want: Want, viewer: Scope) -> Value | None:
    for _ in range(MAX_DEREFS if name not in viewer.file.language.operations["deref"] else 0):
        inner = calls.perform(r, "deref", owner, viewer)
        if inner is None:
            return None
        found = _own_member(r, inner, name, want, viewer)
        if found is not None and type(found) is not Outside:
            return found
        owner = inner
    return None


def _own_member(r: Resolver, owner: Value, name: str, want: Want, viewer: Scope) -> Value | None:
    if owner is UNKNOWN:
        return None
    if type(owner) is Instance:
        return _bound(r, owner, owner, name, want, viewer)
    if type(owner) is Var:
        if owner.name == SELF:
            return _bound(r, Instance(owner.scope), owner, name, want, viewer)
        found = []
        for bound in options(names.bound_of(r, owner)):
            if type(bound) is Instance:
                found.append(_bound(r, bound, owner, name, want, viewer))
            else:
                found.append(member(r, bound, name, want, viewer))
        return _any_found(found)
    if type(owner) is Module:
        return modules.member(r, owner, name, want, viewer)
    if type(owner) is Class:
        if viewer.file.language.namesakes is Namesakes.METACLASS:
            return _of_metaclass(r, r.instance_of(owner), name, want, viewer)
        if viewer.file.language.namesakes is Namesakes.STATIC_AND_INSTANCE:
            static = member(r, r.instance_of(owner), static_name(name), want, viewer)
            if static is not None and type(static) is not Outside:
                return static
        return member(r, r.instance_of(owner), name, want, viewer)
    if type(owner) is Union:
        return _any_found([member(r, option, name, want, viewer) for option in owner.options])
    if type(owner) is Bases:
        cls = owner.scope
        return r.recall(cls.memo, (name, want, "super"), None, _search, r, cls, name, want, True)
    if type(owner) is Tuple:
        sequence = r.made(viewer.file.language.tuple_class, [union(owner.items)], viewer)
        return member(r, sequence, name, want, viewer)
    return OUTSIDE


def _of_metaclass(r: Resolver, made: Value, name: str, want: Want, viewer: Scope) -> Value | None:
    found = member(r, made, static_name(name), want, viewer)
    if (found is None or type(found) is Outside) and isinstance(made, Instance | Var):
        for holder in lineage(r, made.scope).classes:
            mixed_in = modules.starred(r, holder.scope, name, want)
            if mixed_in is not None and type(mixed_in) is not Outside:
                return mixed_in
            found = found or mixed_in
    return found


def _any_found(found: Sequence[Value | None]) -> Value | None:
    if len(found) == 1:
        return found[0]
    values = [value for value in found if value is not None]
    return union(values) if values else None


def _bound(
    r: Resolver, owner: Instance, receiver: Value, name: str, want: Want, viewer: Scope
) -> Value | None:
    cls = owner.scope
    found = r.recall(cls.memo, (name, want, "member"), None, _search, r, cls, name, want, False)
    if found is None or found is OUTSIDE:
        return found
    if type(found) is Func and cls.file.language.extensions:
        found = _variant(r, found, name, want, viewer)
    return substitute(found, ((None, receiver), *owner.env))


def _variant(r: Resolver, method: Func, name: str, want: Want, viewer: Scope) -> Value:
    """Where several files give a type the same method, the one that the viewer's file means."""
    holder = method.scopes[0].parent
    if holder is None or holder.kind is not Kind.EXTENSION or method.held:
        return method
    none: dict[str, Func] = {}
    rivals = r.recall(holder.memo, (name, want, "rivals"), none, _rivals, r, holder, name, want)
    if len(rivals) < 2:
        return method
    path = viewer.file.language.choose_files(r.workspace, viewer.file.path, list(rivals))[0]
    return Func(rivals[path].scopes, method.env)


def _rivals(r: Resolver, extension: Scope, name: str, want: Want) -> dict[str, Func]:
    owner = extended(r, extension)
    if type(owner) is not Instance or extension.file.language.overloads:
        return {}
    line = lineage(r, owner.scope)
    return {
        part.scope.file.path: found
        for part in line.classes[: line.own]
        if type(found := names.declared(r, part.scope, name, want)) is Func
    }


def _search(r: Resolver, cls: Scope, name: str, want: Want, bases_only: bool) -> Value | None:
    line = lineage(r, cls)
    language = cls.file.language
    overloads: list[Func] = []
    fallback = None
    for holder in line.classes[line.own if bases_only else 0 :]:
        found = names.declared(r, holder.scope, name, want)
        if found is None:
            continue
        found = substitute(found, holder.env)
        if language.overloads and type(found) is Func and not found.held:
            overloads.append(found)
        elif not is_known(found):  # Only assigned here; a base may declare its type.
            fallback = UNKNOWN
        elif not overloads:
            return found
    if overloads:
        return overloaded(overloads)
    if fallback is None and name not in (open_ended := language.operations.get("member", ())):
        for other in open_ended if name.isidentifier() else ():
            fallback = _search(r, cls, other, want, bases_only)
    if fallback is None and cls.facts.stars and cls.kind is Kind.NAMESPACE:
        fallback = modules.starred(r, cls, name, want)
    return fallback or (OUTSIDE if line.outside else None)


def type_params(r: Resolver, scope: Scope) -> tuple[Var, ...]:
    if not scope.facts.type_params:
        return ()
    return r.recall(scope.memo, "type params", (), _type_params, r, scope)


def _type_params(r: Resolver, scope: Scope) -> tuple[Var, ...]:
    values = [r.typed(expr, scope) for expr in scope.facts.type_params]
    return tuple(dict.fromkeys([value for value in values if type(value) is Var]))


def extended(r: Resolver, extension: Scope) -> Value:
    """An instance of the type that an extension adds to."""
    context = extension.facts.context
    return r.recall(extension.memo, "extends", UNKNOWN, r.typed, context, extension)


def direct_bases(r: Resolver, scope: Scope) -> list[Value]:
    if not scope.facts.bases:
        return []
    return r.recall(scope.memo, "bases", [], _direct_bases, r, scope)


def _direct_bases(r: Resolver, scope: Scope) -> list[Value]:
    bases = [option for base in scope.facts.bases for option in options(r.typed(base, scope))]
    bases = [names.bound_of(r, base) if type(base) is Var else base for base in bases]
    return [base for base in bases if not (type(base) is Instance and base.scope is scope)]


def lineage(r: Resolver, cls: Scope) -> Lineage:
    return r.recall(cls.memo, "lineage", _NO_LINEAGE, _lineage, r, cls)


def _lineage(r: Resolver, cls: Scope) -> Lineage:
    own = [Instance(cls), *_extensions(r, cls)]
    for at in cls.file.language.openings(r.workspace, cls.key):
        if (other := r.workspace.scope(*at)) and other is not cls:
            own.append(Instance(other))
    outside = cls.file.builtin
    functions: list[Func] = []
    orders: list[list[Instance]] = []
    for part in own:
        for base in direct_bases(r, part.scope):
            base = substitute(base, part.env)
            if type(base) is Instance:
                above = lineage(r, base.scope)
                orders.append([_seen_from(base, holder) for holder in above.classes])
                outside |= above.outside
                for function in above.functions:
                    functions.append(Func(function.scopes, (*function.env, *base.env)))
            elif type(base) is Func:
                functions.append(base)
            elif type(base) is Outside:
                outside = True
    inherited = _merge([order for order in orders if order], cls.file.language.inheritance)
    classes = (*own, *[holder for holder in inherited if holder.scope is not cls])
    return Lineage(classes, len(own), outside, tuple(functions))


def _seen_from(base: Instance, holder: Instance) -> Instance:
    if holder.scope is base.scope:
        return base
    if not holder.env:
        return holder
    return Instance(holder.scope, tuple([(k, substitute(v, base.env)) for k, v in holder.env]))


def _merge(orders: list[list[Instance]], rule: Inheritance) -> list[Instance]:
    """One lookup order from those of the direct bases."""
    if len(orders) == 1:
        return orders[0]
    if rule is Inheritance.C3:
        return _c3(orders)
    ranked = [(0, holder) for order in orders for holder in order]
    if rule is Inheritance.EMBEDDING:  # Direct bases with their extensions, then their own bases.
        ranked = []
        for order in orders:
            level = -1
            for holder in order:
                level += holder.scope.kind is not Kind.EXTENSION
                ranked.append((level, holder))
    merged: dict[Scope, Instance] = {}
    for _, holder in sorted(ranked, key=lambda pair: pair[0]):
        merged.setdefault(holder.scope, holder)
    return list(merged.values())


def _c3(orders: list[list[Instance]]) -> list[Instance]:
    merged = []
    while orders:
        waiting = {holder.scope for order in orders for holder in order[1:]}
        head = next((o[0] for o in orders if o[0].scope not in waiting), orders[0][0])
        merged.append(head)
        orders = [[holder for holder in o if holder.scope is not head.scope] for o in orders]
        orders = [order for order in orders if order]
    return merged


def _extensions(r: Resolver, cls: Scope) -> list[Instance]:
    style = cls.file.language.extensions
    if style not in EXTENSION_SCOPES or (cls.file.builtin and style is not Extensions.ANY_TYPE):
        return []
    found = []
    for extension in _extending(r, cls):
        for target in options(extended(r, extension)):
            if type(target) is Instance and target.scope is cls:
                # Its own type parameters stand for the class's, position by position.
                env = tuple([(v, k) for k, v in target.env if k and type(v) is Var])
                same = tuple([(param, param) for param in type_params(r, cls)])
                found.append(Instance(extension, env + same))
    return found


def _extending(r: Resolver, cls: Scope) -> list[Scope]:
    """The extensions that bear a class's name, or the name of an alias of it."""
    found = []
    named, space = [cls], cls.file.language.extension_space(cls.file.path)
    for each in named:
        key = extension_key(cls.file.family, space, each.name)
        for scope in filter(None, [r.workspace.scope(*at) for at in r.workspace.published(key)]):
            if scope.kind is Kind.EXTENSION:
                found.append(scope)
            elif scope not in named:
                named.append(scope)
    return found


def view_as(r: Resolver, value: Value, cls: Scope) -> Instance | None:
    """A value as an instance of its class or one of its bases, with that one's type arguments."""
    if type(value) is Var:
        value = Instance(value.scope) if value.name == SELF else names.bound_of(r, value)
    elif type(value) is Tuple:
        value = r.made(cls.file.language.tuple_class, [union(value.items)], cls)
    if type(value) is not Instance:
        return None
    if value.scope is cls:
        return value
    for holder in lineage(r, value.scope).classes:
        if holder.scope is cls:
            return _seen_from(value, holder)
    return None
