"""Classes and type parameters: their bounds, bases, extensions and order of lookup."""

from __future__ import annotations

from msgspec import Struct

from trimmrog.graph.facts import Binds, Flag, Kind, constraint_name
from trimmrog.graph.facts.choices import Extensions, Inheritance
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve import modules
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.published import ANY_TYPES, EXTENSION_SCOPES, extension_key
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    SELF,
    UNKNOWN,
    Func,
    Instance,
    Role,
    Scope,
    Tuple,
    TypeParam,
    Union,
    Value,
    is_known,
    options,
    substitute,
    union,
)


class Lineage(Struct, frozen=True):
    """Where a class's members come from."""

    classes: tuple[Instance, ...]
    """Itself, its extensions and its bases, in lookup order, in terms of its type parameters."""
    own: int = 1
    """How many of those are itself and its extensions."""
    outside: Outside | None = None
    """The first base whose members are not all known."""
    functions: tuple[Func, ...] = ()
    """Function types that it is based on."""
    ahead: tuple[Instance, ...] = ()
    """The mixins that are searched before all those; see `Flag.AHEAD`."""


_NO_LINEAGE = Lineage(())
_TYPE = Role.TYPE


def prelude_instance(r: Evaluator, name: str, holds: list[Value], scope: Scope) -> Value:
    """An instance of a prelude class, given a value for each of its type parameters."""
    value = r.instance_of(declared(r, r.workspace.prelude(scope.file), name, _TYPE) or OUTSIDE)
    if not holds or type(value) is not Instance:
        return value
    return Instance(value.scope, tuple(zip(type_params(r, value.scope), holds, strict=False)))


def as_sequence(r: Evaluator, value: Tuple, viewer: Scope) -> Value:
    return prelude_instance(r, viewer.file.language.tuple_class, [union(value.items)], viewer)


def type_params(r: Evaluator, scope: Scope) -> tuple[TypeParam, ...]:
    if not scope.facts.type_params:
        return ()
    return r.recall(scope.memo, "type params", (), _type_params, r, scope)


def _type_params(r: Evaluator, scope: Scope) -> tuple[TypeParam, ...]:
    values = [r.typed(expr, scope) for expr in scope.facts.type_params]
    return tuple(dict.fromkeys([value for value in values if type(value) is TypeParam]))


def bound_of(r: Evaluator, variable: TypeParam) -> Value:
    """What is known of a value whose type is a type parameter."""
    if variable.name == SELF:
        return Instance(variable.scope)
    return r.recall(variable.scope.memo, variable, UNKNOWN, _bound_of, r, variable)


def _bound_of(r: Evaluator, variable: TypeParam) -> Value:
    scope = variable.scope
    r.reads.append(name_key(scope.header, variable.name))
    for binding in scope.facts.names.get(variable.name, ()):
        if binding.kind is Binds.TYPE_PARAMETER:
            bound = r.typed(binding.type or binding.value, scope)
            return union([bound_of(r, o) if type(o) is TypeParam else o for o in options(bound)])
    return UNKNOWN


def extended(r: Evaluator, extension: Scope) -> Value:
    """An instance of the type that an extension adds to."""
    return r.recall(extension.memo, "extends", UNKNOWN, _extended, r, extension)


def _extended(r: Evaluator, extension: Scope) -> Value:
    if extension.file.language.extensions is not Extensions.ANY_TYPE:
        return r.typed(extension.facts.context, extension)
    # Seen from inside, the name would be looked for in what `where Self == T` adds: a cycle.
    target = r.typed(extension.facts.context, extension.parent or extension)
    if type(target) is not Instance:
        return target
    r.reads.append(target.scope.name_set)
    asked = [
        (TypeParam(target.scope, name), value)
        for name, bindings in target.scope.facts.names.items()
        if bindings[0].kind is Binds.TYPE_PARAMETER
        and (value := declared(r, extension, constraint_name(name), Role.VALUE))
        and is_known(value)
    ]
    return Instance(target.scope, (*target.env, *asked)) if asked else target


def direct_bases(r: Evaluator, scope: Scope) -> list[Value]:
    if not scope.facts.bases:
        return []
    return r.recall(scope.memo, "bases", [], _direct_bases, r, scope)


def _direct_bases(r: Evaluator, scope: Scope) -> list[Value]:
    bases = [option for base in scope.facts.bases for option in options(r.typed(base, scope))]
    bases = [each for base in bases for each in modules.as_objects(r, base)]
    bases = [bound_of(r, base) if type(base) is TypeParam else base for base in bases]
    return [base for base in bases if not (type(base) is Instance and base.scope is scope)]


def lineage(r: Evaluator, cls: Scope) -> Lineage:
    return r.plain.recall(cls.memo, "lineage", _NO_LINEAGE, _lineage, r.plain, cls)


def _lineage(r: Evaluator, cls: Scope) -> Lineage:
    own = [Instance(cls), *_extensions(r, cls)]
    for at in cls.file.language.openings(r.workspace, cls.key, cls.facts):
        if (other := r.workspace.scope(*at)) and other is not cls:
            own.append(Instance(other))
    outside = OUTSIDE if cls.file.builtin else None
    functions: list[Func] = []
    orders: list[list[Instance]] = []
    ahead: list[Instance] = []
    for part in own:
        for base in direct_bases(r, part.scope):
            base = substitute(base, part.env)
            if type(base) is Instance:
                above = lineage(r, base.scope)
                order = [_seen_from(base, holder) for holder in above.ahead + above.classes]
                if part.scope.facts.flags & Flag.AHEAD:
                    ahead[:0] = order
                else:
                    orders.append(order)
                outside = outside or above.outside
                for function in above.functions:
                    functions.append(Func(function.scopes, (*function.env, *base.env)))
            elif type(base) is Func:
                functions.append(base)
            elif type(base) is Outside:
                outside = outside or base
    inherited = _merge([order for order in orders if order], cls.file.language.inheritance)
    classes = (*own, *[holder for holder in inherited if holder.scope is not cls])
    if cls.kind is Kind.OBJECT:  # It takes a function's properties, and cannot be called.
        functions.clear()
    return Lineage(classes, len(own), outside, tuple(functions), tuple(ahead))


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


def _extensions(r: Evaluator, cls: Scope) -> list[Instance]:
    style = cls.file.language.extensions
    if style not in EXTENSION_SCOPES or (cls.file.builtin and style not in ANY_TYPES):
        return []
    found = []
    for extension in _extending(r, cls):
        for target in options(extended(r, extension)):
            if type(target) is Instance and target.scope is cls:
                # Its own type parameters stand for the class's, position by position.
                env = tuple([(v, k) for k, v in target.env if k and type(v) is TypeParam])
                same = tuple([(param, param) for param in type_params(r, cls)])
                found.append(Instance(extension, env + same))
    return found


def _extending(r: Evaluator, cls: Scope) -> list[Scope]:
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


def view_as(r: Evaluator, value: Value, cls: Scope) -> Instance | None:
    """A value as an instance of its class or one of its bases, with that one's type arguments."""
    if type(value) is TypeParam:
        value = bound_of(r, value)
        if type(value) is Union:  # It has all of its bounds.
            return next(filter(None, (view_as(r, bound, cls) for bound in value.options)), None)
    elif type(value) is Tuple:
        value = as_sequence(r, value, cls)
    if type(value) is not Instance:
        return None
    if value.scope is cls:
        return value
    for holder in lineage(r, value.scope).classes:
        if holder.scope is cls:
            return _seen_from(value, holder)
    return None
