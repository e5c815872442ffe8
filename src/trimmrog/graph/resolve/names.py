"""What a bare name means where it is used: the search through the scopes around it."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import astuple

from trimmrog.graph.facts import Binding, Binds, Kind, Name
from trimmrog.graph.facts.choices import Extensions, Scoping, Typing
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve import modules
from trimmrog.graph.resolve.bindings import (
    ASSIGNED,
    ONLY_TYPES,
    annotated,
    any_of,
    declared,
    in_role,
    overloads_among,
    value_of,
)
from trimmrog.graph.resolve.classes import extended, view_as
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import receiver_of
from trimmrog.graph.resolve.overloads import is_class_based
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import (
    SELF,
    UNKNOWN,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Union,
    Value,
    is_known,
    options,
    union,
)

_NOT_HOISTED = (Binds.VARIABLE, Binds.PARAMETER, Binds.NARROWING)
# Reading a member from its enum is slow before Python 3.12.
_FUNCTION, _MEMBERS, _RECEIVERS = Kind.FUNCTION, Scoping.MEMBERS, Scoping.RECEIVERS


def lookup(r: Evaluator, expr: Name, origin: Scope, role: Role) -> Value | None:
    """The value of a name where it is used, or None if nothing declares it."""
    name = expr.id
    if expr.flow:
        key = (name, role, expr.flow)
        return r.recall(
            origin.memo, key, UNKNOWN, _arrived if r.follows else _flowing, r, origin, expr, role
        )
    scope, scoping = origin, origin.file.language.scoping
    plain = scoping < _MEMBERS
    while (parent := scope.parent) is not None:
        r.reads.append(scope.name_set)
        if plain and name not in scope.facts.names and not scope.facts.stars:
            scope = parent
            continue
        found = None
        if scope.kind is _FUNCTION:
            bindings = scope.facts.names.get(name)
            # With no assignment before it, a use cannot mean its own function's variable.
            if bindings and (
                scope is not origin or any(b.kind not in _NOT_HOISTED for b in bindings)
            ):
                found = declared(r, scope, name, role)
        elif scope.kind is Kind.NAMESPACE or scope.kind is Kind.MODULE:
            found = declared(r, scope, name, role)
        elif not plain and (scope is not origin or role != Role.TYPE or _may_inherit(scope, name)):
            found = _of_class(r, scope, name, role)
        elif role is Role.TYPE and name in scope.facts.names:
            found = declared(r, scope, name, role)
        if found is None and scoping is _RECEIVERS:
            found = _of_receiver(r, scope, name, role)
        if found is None and scope.facts.stars:
            found = modules.starred(r, scope, name, role)
            if type(found) is Outside and not plain and scope.kind is _FUNCTION:
                found = None
        if found is not None:
            return found
        scope = parent
    return r.recall(scope.memo, (name, role, None), None, _global, r, scope, name, role)


def _may_inherit(cls: Scope, name: str) -> bool:
    """A field's type may be nested in a base. One that the bases' own names rest on cannot be."""
    if not is_class_based(cls.file.language):
        return False
    return name not in cls.facts.names and not any(_spells(base, name) for base in cls.facts.bases)


def _spells(part: object, name: str) -> bool:
    if isinstance(part, Struct):
        part = astuple(part)
    return any(_spells(each, name) for each in part) if type(part) is tuple else part == name


def _of_class(r: Evaluator, scope: Scope, name: str, role: Role) -> Value | None:
    receiver = extended(r, scope) if scope.kind is Kind.EXTENSION else TypeParam(scope, SELF)
    found = r.member(receiver, name, role, scope)
    if found is None or type(found) is Outside:  # An outside base might have any name.
        return declared(r, scope, name, role)
    return found


def _of_receiver(r: Evaluator, scope: Scope, name: str, role: Role) -> Value | None:
    """What a bare name means as a member of a function's receiver."""
    receiver = None if role is Role.TYPE else receiver_of(r, scope)
    found = r.member(receiver, name, role, scope) if receiver else None
    # An outside type might have any name, and must not hide those around the function.
    return None if type(found) is Outside else found


def has_outside_receiver(r: Evaluator, scope: Scope) -> bool:
    """Is this in a lambda whose receiver's members are not known, as in `File(x).apply { }`?"""
    while scope.kind is _FUNCTION and scope.parent is not None:
        if scope.facts.context is not None and type(receiver_of(r, scope)) is Outside:
            return True
        scope = scope.parent
    return False


def _global(r: Evaluator, top: Scope, name: str, role: Role) -> Value | None:
    found = modules.loaded(r, top, name) or declared(r, top, name, role)
    if found is not None or top.file.builtin:
        return found
    starred = modules.starred(r, top, name, role)
    if starred is not None and type(starred) is not Outside:
        return starred
    language = top.file.language
    for module in language.ambient(r.workspace, top.file.path, top.facts):
        if (found := modules.member(r, module, name, role, top)) is not None:
            return found
    found = declared(r, r.workspace.prelude(top.file), name, role)
    by_case = language.scoping is _RECEIVERS or language.extensions is Extensions.ANY_TYPE
    a_type = role is Role.TYPE or (by_case and name[:1].isupper())
    assumed = a_type and language.scoping >= Scoping.GLOBAL_TYPES
    return found or (modules.outside(top, name) if assumed else starred)


def _arrived(r: Evaluator, scope: Scope, expr: Name, role: Role) -> Value:
    value, bindings = _flowing(r, scope, expr, role), scope.facts.names[expr.id]
    reaching = [bindings[at] for at in expr.flow if at < len(bindings)]
    is_value = reaching and role is not Role.TYPE and role is not Role.SYMBOL
    return r.arrived(scope, expr.id, reaching, value) if is_value else value


def _flowing(r: Evaluator, scope: Scope, expr: Name, role: Role) -> Value:
    """A name of the scope itself, from just those bindings that reach this use."""
    r.reads.append(name_key(scope.header, expr.id))
    bindings = scope.facts.names[expr.id]
    if role is Role.SYMBOL and any(binding.symbol for binding in bindings):
        return declared(r, scope, expr.id, role) or UNKNOWN
    if len(bindings) == 1 and bindings[0].type is None and bindings[0].kind in ASSIGNED:
        return value_of(r, scope, expr.id, bindings[0], role)
    reaching: Sequence[Binding] = [bindings[at] for at in expr.flow if at < len(bindings)]
    if not any(binding.kind in ASSIGNED or binding.kind is Binds.NARROWING for binding in reaching):
        if len(bindings) == 1 or not overloads_among(r, scope, bindings):
            reaching = in_role(scope, reaching, role)
            if reaching and all(binding.kind not in ONLY_TYPES for binding in reaching):
                return any_of(r, scope, expr.id, reaching, role)
        return declared(r, scope, expr.id, role) or UNKNOWN
    declared_type = annotated(r, scope, _typed_bindings(scope, expr.id))
    if declared_type is None:
        value = any_of(r, scope, expr.id, reaching, role)
        if is_known(value) or value is UNKNOWN:
            return value
        # Only null reaches here on a first pass, but a loop or a closure may assign more.
        return declared(r, scope, expr.id, role) or value
    return union([_narrowed(r, scope, expr.id, binding, declared_type) for binding in reaching])


def _typed_bindings(scope: Scope, name: str) -> list[Binding]:
    """Those that declare a type. They are kept, as each use of a much assigned name asks."""
    key = name, "typed"
    if key not in scope.memo:
        scope.memo[key] = [b for b in scope.facts.names[name] if b.type is not None]
    typed: list[Binding] = scope.memo[key]
    return typed


def _narrowed(r: Evaluator, scope: Scope, name: str, binding: Binding, type_: Value) -> Value:
    """What one binding makes of a variable that has a declared type."""
    if binding.kind is Binds.PARAMETER:
        return type_
    typing = scope.file.language.typing
    if binding.kind is Binds.NARROWING or typing is Typing.HINTED:
        value = value_of(r, scope, name, binding, Role.VALUE)
        if binding.kind is Binds.NARROWING or type(value) is Func:
            return value
        if type(value) is Instance and not value.scope.file.builtin:
            same = type(type_) is Instance and type_.scope is value.scope
            return type_ if same else value  # The declaration knows the type arguments better.
    if typing in (Typing.NARROWED, Typing.HINTED) and type(type_) is Union:
        value = value_of(r, scope, name, binding, Role.VALUE)
        classes = [option for option in type_.options if type(option) is Instance]
        kept = [c for c in classes if any(view_as(r, v, c.scope) for v in options(value))]
        return union(kept) if kept else type_
    return type_
