"""The value of a name that one scope binds, from its declarations and assignments."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.facts import EXPORTS, Binding, Binds, Flag, Kind, Name
from trimmrog.graph.facts.choices import Namesakes, Typing
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Class,
    Func,
    Named,
    Role,
    Scope,
    TypeParam,
    Union,
    Value,
    union,
)

MAX_BINDINGS = 24
"""Assignments to one name that its type is inferred from."""
ASSIGNED = (Binds.VARIABLE, Binds.PARAMETER)
ONLY_TYPES = (Binds.TYPE, Binds.TYPE_PARAMETER)
_TYPES = (Binds.CLASS, Binds.TYPE, Binds.TYPE_PARAMETER, Binds.IMPORT)
_DEFINED = (Binds.FUNCTION, Binds.CLASS, Binds.IMPORT)
_PLACES = (*ASSIGNED, Binds.IMPORT)
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)
_FOLLOW_ALIASES = (Typing.NARROWED, Typing.HINTED)
# Reading a member from its enum is slow before Python 3.12.
_VALUE, _TYPE, _SYMBOL, _PLACE = Role.VALUE, Role.TYPE, Role.SYMBOL, Role.PLACE
_VARIABLE, _PARAMETER, _TYPE_PARAMETER = Binds.VARIABLE, Binds.PARAMETER, Binds.TYPE_PARAMETER
_METHOD_AND_FIELD = Namesakes.METHOD_AND_FIELD


def declared(r: Evaluator, scope: Scope, name: str, role: Role) -> Value | None:
    """The value of a name that this very scope binds, as seen from anywhere."""
    if name not in scope.facts.names:
        r.reads.append(name_key(scope.header, name))
        return None
    on_cycle: Value | None = UNKNOWN
    return r.recall(scope.memo, (name, role), on_cycle, _declared, r, scope, name, role)


def _declared(r: Evaluator, scope: Scope, name: str, role: Role) -> Value | None:
    r.reads.append(name_key(scope.header, name))
    bindings: Sequence[Binding] = scope.facts.names[name]
    namesakes = scope.file.language.namesakes
    if len(bindings) == 1 and role is _VALUE and namesakes is not _METHOD_AND_FIELD:
        only = bindings[0]  # Most names are plainly one import or definition.
        if only.kind in _DEFINED and only.home is None:
            return r.evaluate(only.value, scope)
    bindings = in_role(scope, bindings, role)
    if not bindings:
        return None
    if role is _SYMBOL:
        return _symbol(r, scope, name, bindings)
    if role is _PLACE:
        if any(binding.kind in _PLACES for binding in bindings) and not scope.file.builtin:
            return Named(scope, name)
        role = _VALUE
    value = annotated(r, scope, bindings) or any_of(r, scope, name, bindings, role)
    return r.arrived(scope, name, bindings, value) if r.follows and role is not _TYPE else value


def _symbol(r: Evaluator, scope: Scope, name: str, bindings: Sequence[Binding]) -> Value:
    """The symbol that a name stands for. What a variable holds is another, unless it exports it."""
    if named := [Named(scope, binding.symbol) for binding in bindings if binding.symbol]:
        return union(named)
    assigned = all(binding.kind is _VARIABLE and binding.home for binding in bindings)
    if assigned and scope.kind is Kind.CLASS and scope.file.language.typing is Typing.DECLARED:
        return UNKNOWN  # Its methods only assign it, and a base declares it.
    if len(bindings) > 1 and (functions := overloads_among(r, scope, bindings)):
        return Func(functions)
    found: list[Value] = [UNKNOWN]
    for binding in bindings[:MAX_BINDINGS]:
        value = binding.value
        same = type(value) is Name and value.id == name and scope.kind is not Kind.FUNCTION
        if binding.kind is _VARIABLE and (same or scope.key == EXPORTS):
            home = scope if binding.home is None else r.workspace.beside(scope, binding.home)
            found.append(r.evaluate(value, home, _SYMBOL))
        else:
            found.append(value_of(r, scope, name, binding, _SYMBOL))
    return union(found)


def in_role(scope: Scope, bindings: Sequence[Binding], role: Role) -> Sequence[Binding]:
    """The bindings that a name has as a type, a value or a callee."""
    if role is _TYPE:
        types = [binding for binding in bindings if binding.kind in _TYPES]
        apart = scope.file.language.namesakes is _METHOD_AND_FIELD
        if types or apart or scope.kind in (Kind.CLASS, Kind.EXTENSION, Kind.OBJECT):
            return types
        return [b for b in bindings if b.kind is Binds.VARIABLE or b.kind is Binds.FUNCTION]
    bindings = [binding for binding in bindings if binding.kind is not Binds.NARROWING]
    if len(bindings) > 1:
        bindings = [binding for binding in bindings if binding.kind not in ONLY_TYPES] or bindings
    if scope.file.language.namesakes is _METHOD_AND_FIELD:
        called = role is Role.CALLEE
        kept = [b for b in bindings if (b.kind is Binds.FUNCTION) == called or b.kind in _TYPES]
        return kept if kept or scope.kind in _HOLDERS else bindings
    return bindings


def annotated(r: Evaluator, scope: Scope, bindings: Sequence[Binding]) -> Value | None:
    """Some value of the first type that the bindings declare."""
    for binding in bindings:
        if binding.type is not None and binding.kind in ASSIGNED:
            home = scope if binding.home is None else r.workspace.beside(scope, binding.home)
            value = r.typed(binding.type, home)
            return value if scope.file.language.typing in _FOLLOW_ALIASES else held(value)
    return None


def overloads_among(r: Evaluator, scope: Scope, bindings: Sequence[Binding]) -> tuple[Scope, ...]:
    """The functions among the bindings, if they are overloads rather than redefinitions."""
    values = [value_of(r, scope, "", b, Role.VALUE) for b in bindings if b.kind is Binds.FUNCTION]
    functions = tuple([f for value in values if type(value) is Func for f in value.scopes])
    if scope.file.language.overloads or any(f.facts.flags & Flag.SIGNATURE for f in functions):
        return functions
    return ()


def any_of(r: Evaluator, scope: Scope, name: str, bindings: Sequence[Binding], role: Role) -> Value:
    """The value of a name that any of these bindings may have set."""
    if len(bindings) == 1:
        return value_of(r, scope, name, bindings[0], role)
    if functions := overloads_among(r, scope, bindings):
        return Func(functions)
    if scope.kind is Kind.CLASS:  # A method stays the target though a test or a cache replaces it.
        bindings = [b for b in bindings if b.kind is Binds.FUNCTION] or bindings
    return union([value_of(r, scope, name, binding, role) for binding in bindings[:MAX_BINDINGS]])


def value_of(r: Evaluator, scope: Scope, name: str, binding: Binding, role: Role) -> Value:
    if binding.kind is _TYPE_PARAMETER:
        return Class(TypeParam(scope, name))
    home = scope if binding.home is None else r.workspace.beside(scope, binding.home)
    if binding.kind not in ASSIGNED:
        return r.evaluate(binding.value, home, role)
    expr = binding.value
    if expr is None and binding.kind is _PARAMETER:
        expr, home = r.hints.supplied(r, scope, name) or (None, home)
    value = r.evaluate(expr, home, role if role is _TYPE else _VALUE)
    # Even where aliases are followed, a parameter is no alias: each caller may pass another.
    follows = binding.kind is _VARIABLE and scope.file.language.typing in _FOLLOW_ALIASES
    return value if follows else held(value)


def held(value: Value) -> Value:
    """The same, for a value that came out of a variable."""
    if type(value) is Union:
        return union([held(option) for option in value.options])
    return (
        Func(value.scopes, value.env, True, value.guessed, value.given_to)
        if type(value) is Func
        else value
    )
