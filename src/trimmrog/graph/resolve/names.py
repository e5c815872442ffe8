"""What a name means: found through scopes, then valued from its bindings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trimmrog.graph.facts import Binding, Binds, Flag, Kind, Name
from trimmrog.graph.facts.choices import (
    Namesakes,
    Scoping,
    Typing,
)
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve import lexical, members, modules
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    SELF,
    UNKNOWN,
    Class,
    Func,
    Instance,
    Scope,
    Union,
    Value,
    Var,
    Want,
    is_known,
    options,
    union,
)

if TYPE_CHECKING:
    from trimmrog.graph.resolve.resolver import Resolver

MAX_BINDINGS = 24
"""Assignments to one name that its type is inferred from."""
_TYPES = (Binds.CLASS, Binds.TYPE, Binds.TYPE_PARAMETER, Binds.IMPORT)
_ONLY_TYPES = (Binds.TYPE, Binds.TYPE_PARAMETER)
_ASSIGNED = (Binds.VARIABLE, Binds.PARAMETER)
_NOT_HOISTED = (Binds.VARIABLE, Binds.PARAMETER, Binds.NARROWING)
_DEFINED = (Binds.FUNCTION, Binds.CLASS, Binds.IMPORT)
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)
_FOLLOW_ALIASES = (Typing.NARROWED, Typing.HINTED)
# Reading a member from its enum is slow before Python 3.12.
_VALUE, _TYPE = Want.VALUE, Want.TYPE
_VARIABLE, _TYPE_PARAMETER = Binds.VARIABLE, Binds.TYPE_PARAMETER
_METHOD_AND_FIELD = Namesakes.METHOD_AND_FIELD
_MEMBERS = Scoping.MEMBERS


def lookup(r: Resolver, expr: Name, origin: Scope, want: Want) -> Value | None:
    """The value of a name where it is used, or None if nothing declares it."""
    name = expr.id
    if expr.flow:
        key = (name, want, expr.flow)
        return r.recall(origin.memo, key, UNKNOWN, _flowing, r, origin, expr, want)
    scope, scoping = origin, origin.file.language.scoping
    plain = scoping < _MEMBERS
    while (parent := scope.parent) is not None:
        r.reads.append(scope.name_set)
        if plain and name not in scope.facts.names and not scope.facts.stars:
            scope = parent
            continue
        found = None
        if scope.kind is Kind.FUNCTION:
            bindings = scope.facts.names.get(name)
            # With no assignment before it, a use cannot mean its own function's variable.
            if bindings and (
                scope is not origin or any(b.kind not in _NOT_HOISTED for b in bindings)
            ):
                found = declared(r, scope, name, want)
        elif scope.kind is Kind.NAMESPACE or scope.kind is Kind.MODULE:
            found = declared(r, scope, name, want)
        elif not plain and (scope is not origin or want != Want.TYPE):
            found = _inherited(r, scope, name, want)
        elif want is Want.TYPE and name in scope.facts.names:
            found = declared(r, scope, name, want)
        if found is None and scoping is Scoping.RECEIVERS:
            found = lexical.implicit_member(r, scope, name, want)
        if found is None and scope.facts.stars:
            found = modules.starred(r, scope, name, want)
        if found is not None:
            return found
        scope = parent
    return r.recall(scope.memo, (name, want, None), None, _global, r, scope, name, want)


def _inherited(r: Resolver, scope: Scope, name: str, want: Want) -> Value | None:
    receiver = members.extended(r, scope) if scope.kind is Kind.EXTENSION else Var(scope, SELF)
    found = members.member(r, receiver, name, want, scope)
    if found is None or type(found) is Outside:  # An outside base might have any name.
        return declared(r, scope, name, want)
    return found


def _global(r: Resolver, top: Scope, name: str, want: Want) -> Value | None:
    found = declared(r, top, name, want)
    if found is not None or top.file.builtin:
        return found
    starred = modules.starred(r, top, name, want)
    if starred is not None and type(starred) is not Outside:
        return starred
    language = top.file.language
    for module in language.ambient(r.workspace, top.file.path, top.facts):
        if (found := modules.member(r, module, name, want, top)) is not None:
            return found
    found = declared(r, r.workspace.prelude(top.file), name, want) or starred
    assumed = want is Want.TYPE and language.scoping >= Scoping.GLOBAL_TYPES
    return found or (OUTSIDE if assumed else None)


def declared(r: Resolver, scope: Scope, name: str, want: Want) -> Value | None:
    """The value of a name that this very scope binds, as seen from anywhere."""
    if name not in scope.facts.names:
        r.reads.append(name_key(scope.header, name))
        return None
    on_cycle: Value | None = UNKNOWN
    return r.recall(scope.memo, (name, want), on_cycle, _declared, r, scope, name, want)


def _declared(r: Resolver, scope: Scope, name: str, want: Want) -> Value | None:
    r.reads.append(name_key(scope.header, name))
    bindings: Sequence[Binding] = scope.facts.names[name]
    if (
        len(bindings) == 1
        and want is _VALUE
        and scope.file.language.namesakes is not _METHOD_AND_FIELD
    ):
        only = bindings[0]  # Most names are plainly one import or definition.
        if only.kind in _DEFINED and only.home is None:
            return r.evaluate(only.value, scope)
    bindings = _in_role(scope, bindings, want)
    if not bindings:
        return None
    declared_type = _declared_type(r, scope, bindings)
    if declared_type is not None:
        return declared_type
    return _any_of(r, scope, name, bindings, want)


def _flowing(r: Resolver, scope: Scope, expr: Name, want: Want) -> Value:
    r.reads.append(name_key(scope.header, expr.id))
    bindings = scope.facts.names[expr.id]
    if len(bindings) == 1 and bindings[0].type is None and bindings[0].kind in _ASSIGNED:
        return _value(r, scope, expr.id, bindings[0], want)
    reaching: Sequence[Binding] = [bindings[at] for at in expr.flow if at < len(bindings)]
    if not any(
        binding.kind in _ASSIGNED or binding.kind is Binds.NARROWING for binding in reaching
    ):
        if len(bindings) == 1 or not _overloaded(r, scope, bindings):
            reaching = _in_role(scope, reaching, want)
            if reaching and all(binding.kind not in _ONLY_TYPES for binding in reaching):
                return _any_of(r, scope, expr.id, reaching, want)
        return declared(r, scope, expr.id, want) or UNKNOWN
    declared_type = _declared_type(r, scope, _typed_bindings(scope, expr.id))
    if declared_type is None:
        value = _any_of(r, scope, expr.id, reaching, want)
        if is_known(value) or value is UNKNOWN:
            return value
        # Only null reaches here on a first pass, but a loop or a closure may assign more.
        return declared(r, scope, expr.id, want) or value
    return union([_narrowed(r, scope, expr.id, binding, declared_type) for binding in reaching])


def _typed_bindings(scope: Scope, name: str) -> list[Binding]:
    """Those that declare a type. They are kept, as each use of a much assigned name asks."""
    key = name, "typed"
    if key not in scope.memo:
        scope.memo[key] = [b for b in scope.facts.names[name] if b.type is not None]
    typed: list[Binding] = scope.memo[key]
    return typed


def _narrowed(r: Resolver, scope: Scope, name: str, binding: Binding, type_: Value) -> Value:
    """What one binding makes of a variable that has a declared type."""
    if binding.kind is Binds.PARAMETER:
        return type_
    typing = scope.file.language.typing
    if binding.kind is Binds.NARROWING or typing is Typing.HINTED:
        value = _value(r, scope, name, binding, Want.VALUE)
        if binding.kind is Binds.NARROWING or type(value) is Func:
            return value
        if type(value) is Instance and not value.scope.file.builtin:
            same = type(type_) is Instance and type_.scope is value.scope
            return type_ if same else value  # The declaration knows the type arguments better.
    if typing in (Typing.NARROWED, Typing.HINTED) and type(type_) is Union:
        value = _value(r, scope, name, binding, Want.VALUE)
        classes = [option for option in type_.options if type(option) is Instance]
        kept = [c for c in classes if any(members.view_as(r, v, c.scope) for v in options(value))]
        return union(kept) if kept else type_
    return type_


def _in_role(scope: Scope, bindings: Sequence[Binding], want: Want) -> Sequence[Binding]:
    """The bindings that a name has as a type, a value or a callee."""
    if want is _TYPE:
        types = [binding for binding in bindings if binding.kind in _TYPES]
        if types or scope.kind in (Kind.CLASS, Kind.EXTENSION, Kind.OBJECT):
            return types
        return [b for b in bindings if b.kind is Binds.VARIABLE or b.kind is Binds.FUNCTION]
    bindings = [binding for binding in bindings if binding.kind is not Binds.NARROWING]
    if len(bindings) > 1:
        bindings = [binding for binding in bindings if binding.kind not in _ONLY_TYPES] or bindings
    if scope.file.language.namesakes is _METHOD_AND_FIELD and scope.kind in _HOLDERS:
        called = want is Want.CALLEE
        return [b for b in bindings if (b.kind is Binds.FUNCTION) == called or b.kind in _TYPES]
    return bindings


def _declared_type(r: Resolver, scope: Scope, bindings: Sequence[Binding]) -> Value | None:
    for binding in bindings:
        if binding.type is not None and binding.kind in _ASSIGNED:
            home = scope if binding.home is None else r.scope_in(scope, binding.home)
            value = r.typed(binding.type, home)
            return value if scope.file.language.typing in _FOLLOW_ALIASES else _held(value)
    return None


def _overloaded(r: Resolver, scope: Scope, bindings: Sequence[Binding]) -> tuple[Scope, ...]:
    """The functions among the bindings, if they are overloads rather than redefinitions."""
    values = [_value(r, scope, "", b, Want.VALUE) for b in bindings if b.kind is Binds.FUNCTION]
    functions = tuple([f for value in values if type(value) is Func for f in value.scopes])
    if scope.file.language.overloads or any(f.facts.flags & Flag.SIGNATURE for f in functions):
        return functions
    return ()


def _any_of(r: Resolver, scope: Scope, name: str, bindings: Sequence[Binding], want: Want) -> Value:
    if len(bindings) == 1:
        return _value(r, scope, name, bindings[0], want)
    if functions := _overloaded(r, scope, bindings):
        return Func(functions)
    if scope.kind is Kind.CLASS:  # A method stays the target though a test or a cache replaces it.
        bindings = [b for b in bindings if b.kind is Binds.FUNCTION] or bindings
    return union([_value(r, scope, name, binding, want) for binding in bindings[:MAX_BINDINGS]])


def _value(r: Resolver, scope: Scope, name: str, binding: Binding, want: Want) -> Value:
    if binding.kind is _TYPE_PARAMETER:
        return Class(Var(scope, name))
    home = scope if binding.home is None else r.scope_in(scope, binding.home)
    if binding.kind not in _ASSIGNED:
        return r.evaluate(binding.value, home, want)
    value = r.evaluate(binding.value, home, want if want is _TYPE else _VALUE)
    # Even where aliases are followed, a parameter is no alias: each caller may pass another.
    follows = binding.kind is _VARIABLE and scope.file.language.typing in _FOLLOW_ALIASES
    return value if follows else _held(value)


def _held(value: Value) -> Value:
    if type(value) is Union:
        return union([_held(option) for option in value.options])
    return Func(value.scopes, value.env, held=True) if type(value) is Func else value


def bound_of(r: Resolver, variable: Var) -> Value:
    """What is known of a value whose type is a type parameter."""
    if variable.name == SELF:
        return Instance(variable.scope)
    return r.recall(variable.scope.memo, variable, UNKNOWN, _bound_of, r, variable)


def _bound_of(r: Resolver, variable: Var) -> Value:
    scope = variable.scope
    r.reads.append(name_key(scope.header, variable.name))
    for binding in scope.facts.names.get(variable.name, ()):
        if binding.kind is Binds.TYPE_PARAMETER:
            bound = r.typed(binding.type or binding.value, scope)
            return union([bound_of(r, o) if type(o) is Var else o for o in options(bound)])
    return UNKNOWN
