"""What `owner.name` means: found through the owner's type, its bases and its extensions."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.facts import EXTENSION_MARK, WITHIN, Kind, static_name
from trimmrog.graph.facts.choices import Extensions, Namesakes, Overloads
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.resolve import extensions, implementations, interop, modules, outside
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.classes import as_sequence, bound_of, direct_bases, extended, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import perform, result_of
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    SELF,
    UNKNOWN,
    Bases,
    Class,
    Func,
    Instance,
    Named,
    Role,
    Scope,
    Tuple,
    TypeParam,
    Union,
    Value,
    is_known,
    options,
    overloaded,
    substitute,
    union,
)

MAX_DEREFS = 3
"""Pointers within pointers that a member is looked for through."""
# Reading a member from its enum is slow before Python 3.12.
_RECEIVER, _ANY_TYPE = Extensions.RECEIVER, Extensions.ANY_TYPE
_BY_INTERFACE = Extensions.BY_INTERFACE
_METACLASS, _STATIC_AND_INSTANCE = Namesakes.METACLASS, Namesakes.STATIC_AND_INSTANCE


def member(r: Evaluator, owner: Value, name: str, role: Role, viewer: Scope) -> Value | None:
    """Implements `Evaluator.member`."""
    language = viewer.file.language
    name = language.bound_as(name)
    if language.extensions is _BY_INTERFACE and type(owner) not in (Union, Class):
        return _by_interface(r, owner, name, role, viewer)
    found = _own_member(r, owner, name, role, viewer)
    if language.extensions is _RECEIVER:
        return _with_extensions(r, owner, name, role, viewer, found)
    if found is not None and type(found) is not Outside:
        return found
    if "deref" in language.operations:
        _, found = _pointed_at(r, owner, name, role, viewer) or (owner, found)
    if language.extensions is _ANY_TYPE and (found is None or type(found) is Outside):
        added = type(found) is Outside and extensions.added_property(r, found, name, role, viewer)
        return added or _only_extension(r, owner, name, role, viewer) or found
    return found


def _by_interface(r: Evaluator, owner: Value, name: str, role: Role, viewer: Scope) -> Value | None:
    """The member of a value, of what it points at, or else of whatever fits an extension."""
    interface, _, plain = name.rpartition(WITHIN)
    name = plain if interface else name
    found = _own_member(r, owner, name, role, viewer)
    if found is None or type(found) is Outside:
        owner, found = _pointed_at(r, owner, name, role, viewer) or (owner, found)
    if found is None or type(found) is Outside:
        added = _only_extension(r, owner, name, role, viewer)
        if added and not interface and implementations.is_for_outside(r, added.scopes[0]):
            return Func(added.scopes, added.env, guessed=True)
        found = added or found
    if interface and type(found) is Func:
        found = implementations.of_interface(found, interface)
    if type(found) is Func and len(found.scopes) > 1:
        return implementations.meant(r, found, owner, viewer)
    return found


def _with_extensions(
    r: Evaluator, owner: Value, name: str, role: Role, viewer: Scope, own: Value | None
) -> Value | None:
    """The owner's own methods with the extensions as further overloads, or else a property."""
    if role is Role.TYPE or name.startswith(EXTENSION_MARK):
        return own
    called = role is Role.CALLEE
    ours = type(own) is Named and own.scope.file.language is viewer.file.language
    if not called and not ours and isinstance(owner, Instance | TypeParam | Bases):
        method = _own_member(r, owner, interop.accessor_name(name), Role.CALLEE, viewer)
        own = interop.as_property(r, method, role, viewer) or own
    if not (own is None or type(own) is Outside or (called and type(own) is Func)):
        return own
    receiver = r.instance_of(owner) if type(owner) is Class else owner
    found = extensions.applicable(r, receiver, name, role, viewer)
    if not found:
        return own
    if role is Role.SYMBOL:
        return Named(found[0].scopes[0], found[0].scopes[0].key)
    if not called:
        return substitute(result_of(r, found[0].scopes[0]), found[0].env)
    return overloaded([own, *found] if type(own) is Func else found)


def _only_extension(
    r: Evaluator, owner: Value, name: str, role: Role, viewer: Scope
) -> Func | None:
    """The extension for an owner that lacks the member; of several, the method they implement."""
    applicable = extensions.applicable(r, owner, name, role, viewer)
    added = {f.scopes: Func(f.scopes, ((None, owner), *f.env), f.held) for f in applicable}
    found = list(added.values())
    if len(found) < 2:
        return found[0] if found else None
    holders = [function.scopes[0].parent for function in found]
    bases = [_interfaces(r, holder) for holder in holders if holder]
    if bases[0] and all(bases[0][0] in each for each in bases):
        # Which of the types that implement an interface is meant is unknown; the interface is not.
        shared = declared(r, bases[0][0], name, role)
        return Func(shared.scopes, ((None, owner),)) if type(shared) is Func else None
    return overloaded(found)


def _interfaces(r: Evaluator, holder: Scope) -> list[Scope]:
    if holder.kind is not Kind.EXTENSION:
        return [holder]
    return [base.scope for base in direct_bases(r, holder) if type(base) is Instance]


def _pointed_at(
    r: Evaluator, owner: Value, name: str, role: Role, viewer: Scope
) -> tuple[Value, Value] | None:
    """What a pointer leads to that has the member, and the member."""
    if type(owner) not in (Instance, TypeParam):
        return None
    for _ in range(MAX_DEREFS if name not in viewer.file.language.operations["deref"] else 0):
        inner = perform(r, "deref", owner, viewer)
        if inner is None:
            return None
        found = _own_member(r, inner, name, role, viewer)
        if found is not None and type(found) is not Outside:
            return inner, found
        owner = inner
    return None


def _own_member(r: Evaluator, owner: Value, name: str, role: Role, viewer: Scope) -> Value | None:
    if owner is UNKNOWN:
        return None
    if type(owner) is Instance:
        return _of_instance(r, owner, owner, name, role, viewer)
    if type(owner) is TypeParam:
        if owner.name == SELF:
            return _of_instance(r, Instance(owner.scope), owner, name, role, viewer)
        found = []
        for bound in options(bound_of(r, owner)):
            if type(bound) is Instance:
                found.append(_of_instance(r, bound, owner, name, role, viewer))
            else:
                found.append(member(r, bound, name, role, viewer))
        return _any_found(found)
    if type(owner) is Module:
        return modules.member(r, owner, name, role, viewer)
    if type(owner) is Class:
        if viewer.file.language.namesakes is _METACLASS:
            return _of_metaclass(r, r.instance_of(owner), name, role, viewer)
        if viewer.file.language.namesakes is _STATIC_AND_INSTANCE:
            static = member(r, r.instance_of(owner), static_name(name), role, viewer)
            if static is not None and type(static) is not Outside:
                return static
        made = r.instance_of(owner)
        own = member(r, made, name, role, viewer)
        return outside.inherited_by(made, own, viewer) if type(own) is Outside else own
    if type(owner) is Union:
        return _any_found([member(r, option, name, role, viewer) for option in owner.options])
    if type(owner) is Bases:
        cls = owner.scope
        return r.recall(cls.memo, (name, role, "super"), None, _search, r, cls, name, role, True)
    if type(owner) is Tuple:
        if name in owner.labels:
            return owner.items[owner.labels.index(name)]
        return member(r, as_sequence(r, owner, viewer), name, role, viewer)
    return outside.member(r, owner, name, role, viewer) if type(owner) is Outside else OUTSIDE


def _of_metaclass(r: Evaluator, made: Value, name: str, role: Role, viewer: Scope) -> Value | None:
    found = member(r, made, static_name(name), role, viewer)
    if (found is None or type(found) is Outside) and isinstance(made, Instance | TypeParam):
        for holder in lineage(r, made.scope).classes:
            mixed_in = modules.starred(r, holder.scope, name, role)
            if mixed_in is not None and type(mixed_in) is not Outside:
                return mixed_in
            found = found or mixed_in
    return found


def _any_found(found: Sequence[Value | None]) -> Value | None:
    if len(found) == 1:
        return found[0]
    values = [value for value in found if value is not None]
    return union(values) if values else None


def _of_instance(
    r: Evaluator, owner: Instance, receiver: Value, name: str, role: Role, viewer: Scope
) -> Value | None:
    cls = owner.scope
    found = r.recall(cls.memo, (name, role, "member"), None, _search, r, cls, name, role, False)
    if found is None or type(found) is Outside:
        return found
    if type(found) is Func and cls.file.language.extensions:
        found = _build_variant(r, found, name, role, viewer)
    found = substitute(found, ((None, receiver), *owner.env))
    if owner.env and cls.file.language.extensions is _BY_INTERFACE:
        return implementations.in_full(r, found, owner, viewer)
    return found


def _build_variant(r: Evaluator, method: Func, name: str, role: Role, viewer: Scope) -> Value:
    """Where several files give a type the same method, the one that the viewer's file means."""
    holder = method.scopes[0].parent
    if holder is None or holder.kind is not Kind.EXTENSION or method.held:
        return method
    none: dict[str, Func] = {}
    rivals = r.recall(holder.memo, (name, role, "rivals"), none, _rivals, r, holder, name, role)
    if len(rivals) < 2:
        return method
    path = viewer.file.language.choose_files(r.workspace, viewer.file.path, list(rivals))[0]
    return Func(rivals[path].scopes, method.env)


def _rivals(r: Evaluator, extension: Scope, name: str, role: Role) -> dict[str, Func]:
    owner = extended(r, extension)
    if type(owner) is not Instance or extension.file.language.overloads:
        return {}
    line = lineage(r, owner.scope)
    return {
        part.scope.file.path: found
        for part in line.classes[: line.own]
        if type(found := declared(r, part.scope, name, role)) is Func
    }


def _search(r: Evaluator, cls: Scope, name: str, role: Role, bases_only: bool) -> Value | None:
    line = lineage(r, cls)
    language = cls.file.language
    overloads: list[Func] = []
    fallback = None
    for holder in line.classes[line.own :] if bases_only else line.ahead + line.classes:
        found = declared(r, holder.scope, name, role)
        if found is None:
            continue
        found = substitute(found, holder.env)
        if language.overloads and type(found) is Func and not found.held:
            overloads.append(found)
        elif not is_known(found):  # Only assigned here; a base may declare its type.
            fallback = UNKNOWN
        elif not overloads or (
            role is not Role.CALLEE and language.overloads is Overloads.BY_LABELS
        ):
            return found  # Uncalled, a name means a property before any method.
    if overloads:
        return overloaded(overloads)
    if fallback is None and name not in (open_ended := language.operations.get("member", ())):
        for other in open_ended if name.isidentifier() else ():
            found = _search(r, cls, other, role, bases_only)
            fallback = None if type(found) is Outside else found
    if fallback is None and cls.facts.stars and cls.kind is Kind.NAMESPACE:
        fallback = modules.starred(r, cls, name, role)
    return fallback or (line.outside and outside.within(line.outside, name))
