"""The evaluator itself: one rule for each kind of expression."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from trimmrog.graph import facts
from trimmrog.graph.facts import RECEIVER, Binding, Expr, Flag, Kind
from trimmrog.graph.facts.choices import Scoping
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.resolve import (
    calls,
    holding,
    marks,
    members,
    modules,
    names,
    operators,
    specialisations,
    tags,
)
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.classes import (
    bound_of,
    extended,
    prelude_instance,
    type_params,
    view_as,
)
from trimmrog.graph.resolve.evaluator import Evaluator, Hints
from trimmrog.graph.resolve.functions import (
    expected,
    parameter_type,
    perform,
    receiver_of,
    result_of,
    signatures,
)
from trimmrog.graph.resolve.properties import any_property
from trimmrog.graph.resolve.published import type_name
from trimmrog.graph.resolve.values import (
    NOTHING,
    OUTSIDE,
    SELF,
    UNKNOWN,
    Bases,
    Class,
    Func,
    Instance,
    Role,
    Scope,
    Tuple,
    TypeParam,
    Union,
    Value,
    class_of,
    is_known,
    options,
    substitute,
    union,
)
from trimmrog.graph.resolve.workspace import Workspace

# Reading a member from its enum is slow before Python 3.12.
_VALUE, _TYPE = Role.VALUE, Role.TYPE
_FUNCTION, _CLASS, _ALIAS, _OBJECT = Kind.FUNCTION, Kind.CLASS, Kind.ALIAS, Kind.OBJECT


class Resolver:
    """The `Evaluator` for one state of the repository."""

    member = members.member
    follows = False

    def __init__(self, workspace: Workspace, hints: Hints) -> None:
        self.workspace = workspace
        self.hints = hints
        self.reads = workspace.reads
        self.recall = workspace.memory.recall
        self.plain: Evaluator = self

    def for_result(self, function: Scope) -> Evaluator:
        return self

    def arrived(self, scope: Scope, name: str, bindings: Sequence[Binding], value: Value) -> Value:
        return value

    def evaluate(self, expr: Expr | None, scope: Scope, role: Role = _VALUE) -> Value:
        if expr is None:
            return UNKNOWN
        return _RULES[type(expr)](self, expr, scope, role) or UNKNOWN

    def typed(self, type_: Expr | None, scope: Scope) -> Value:
        return self.instance_of(self.evaluate(type_, scope, _TYPE))

    def instance_of(self, type_: Value) -> Value:
        if type(type_) is Class:
            value = type_.of
            if type(value) is Instance and value.scope.kind is _ALIAS:
                alias = value.scope
                meaning = self.recall(
                    alias.memo, "alias", UNKNOWN, self.typed, alias.facts.returns, alias
                )
                return substitute(meaning, value.env)
            return value
        if type(type_) is Module and type(whole := modules.whole(self, type_)) is Class:
            return self.instance_of(whole)
        if type(type_) is Union:
            return union([self.instance_of(option) for option in type_.options])
        if type(type_) is Instance and type_.scope.kind is not _OBJECT:
            return UNKNOWN  # A type that is computed at run time.
        return type_


def _member(r: Evaluator, expr: facts.Member, scope: Scope, role: Role) -> Value | None:
    owner = r.evaluate(expr.owner, scope, role if role is _TYPE else _VALUE)
    return r.member(owner, expr.name, Role.CALLEE if expr.method else role, scope)


def _index(r: Evaluator, expr: facts.Index, scope: Scope, role: Role) -> Value:
    found: list[Value] = []
    for owner in options(r.evaluate(expr.owner, scope, role)):
        if type(owner) is Outside and role is _TYPE:
            like = scope.file.language.look_alikes.get(type_name(expr.owner))
            known = _builtin(r, facts.Builtin(like), scope, role) if like else None
            owner = known or r.hints.applied(r, owner, expr, scope)
        if type(owner) is Class and type(owner.of) is Instance:
            params = type_params(r, owner.of.scope)
            env = tuple([(p, r.typed(a, scope)) for p, a in zip(params, expr.args, strict=False)])
            found.append(Class(Instance(owner.of.scope, env)))
        elif role is _TYPE or type(owner) is Func:
            found.append(owner)
        else:
            found.append(perform(r, "index", owner, scope) or UNKNOWN)
    return union(found)


def _inline(r: Evaluator, expr: facts.Inline, scope: Scope, role: Role) -> Value:
    inner = r.workspace.beside(scope, expr.scope)
    if inner.kind is _FUNCTION:
        return Func((inner,))
    if inner.kind is _CLASS or inner.kind is _ALIAS:
        return Class(Instance(inner))
    return Instance(inner)


def _either(r: Evaluator, expr: facts.Either, scope: Scope, role: Role) -> Value:
    return union([r.evaluate(option, scope, role) for option in expr.options])


def _first_of(r: Evaluator, expr: facts.FirstOf, scope: Scope, role: Role) -> Value:
    values = (r.evaluate(option, scope, role) for option in expr.options)
    return next((value for value in values if value is not UNKNOWN), UNKNOWN)


def _receiver(r: Evaluator, scope: Scope | None) -> tuple[Value, bool]:
    """What `this` is inside a scope, and whether the method around it is static."""
    method = None
    while scope is not None:
        kind = scope.kind
        if kind is _FUNCTION:
            if method and method.facts.flags & Flag.OWN_THIS:
                break
            method = scope
        elif kind is _OBJECT:
            if method and method.facts.flags & Flag.OWN_THIS:
                return Instance(scope), False
            method = None
        elif kind is _CLASS or kind is Kind.EXTENSION:
            static = method is not None and bool(method.facts.flags & Flag.STATIC)
            return (TypeParam(scope, SELF) if kind is _CLASS else extended(r, scope)), static
        scope = scope.parent
    return UNKNOWN, False


def _receiver_by_context(r: Evaluator, scope: Scope) -> Value:
    """The receiver that a callback's expected type declares, as a parameter named `this`."""
    while scope.parent is not None and not scope.facts.flags & Flag.OWN_THIS:
        scope = scope.parent
    found: list[Value] = [UNKNOWN]
    for signature in signatures(r, expected(r, scope), scope):
        if receiver := declared(r, signature.scopes[0], RECEIVER, _VALUE):
            found.append(substitute(receiver, signature.env))
    return union(found)


def _nearest_receiver(r: Evaluator, scope: Scope) -> Value | None:
    """The receiver of the innermost function that has one, short of the class around it."""
    while scope.kind is Kind.FUNCTION and scope.parent is not None:
        if receiver := receiver_of(r, scope):
            return receiver
        scope = scope.parent
    return None


def _this(r: Evaluator, expr: facts.This, scope: Scope, role: Role) -> Value:
    if scope.file.language.scoping is Scoping.RECEIVERS and (own := _nearest_receiver(r, scope)):
        return own
    receiver, static = _receiver(r, scope)
    if receiver is UNKNOWN and role is not _TYPE:
        return _receiver_by_context(r, scope)
    return class_of(receiver) if static or role is _TYPE else receiver


def _super(r: Evaluator, expr: facts.Super, scope: Scope, role: Role) -> Value:
    receiver, _ = _receiver(r, scope)
    return Bases(receiver.scope) if isinstance(receiver, TypeParam | Instance) else UNKNOWN


def _builtin(r: Evaluator, expr: facts.Builtin, scope: Scope, role: Role) -> Value:
    return declared(r, r.workspace.prelude(scope.file), expr.name, role) or OUTSIDE


def _made(r: Evaluator, expr: facts.Made, scope: Scope, role: Role) -> Value:
    return prelude_instance(r, expr.name, [r.evaluate(held, scope) for held in expr.holds], scope)


def _items(r: Evaluator, expr: facts.Items, scope: Scope, role: Role) -> Value:
    if role is _TYPE:
        return Class(Tuple(tuple([r.typed(item, scope) for item in expr.items]), expr.labels))
    return Tuple(tuple([r.evaluate(item, scope) for item in expr.items]), expr.labels)


def _part(r: Evaluator, expr: facts.Part, scope: Scope, role: Role) -> Value:
    found = []
    for whole in options(r.evaluate(expr.of, scope)):
        if type(whole) is Tuple:
            size = len(whole.items)
            found.append(whole.items[expr.index] if -size <= expr.index < size else UNKNOWN)
        else:
            element = perform(r, f"part {expr.index}", whole, scope)
            element = element or perform(r, "index", whole, scope)
            found.append(element or perform(r, "iterate", whole, scope) or UNKNOWN)
    return union(found)


def _implicit(r: Evaluator, expr: facts.Implicit, scope: Scope, role: Role) -> Value:
    keeps = expr.operation in scope.file.language.optional_operations
    by_key = r.follows and expr.operation == "index"
    return union(
        [
            (any_property(r, value, scope) if by_key else None)
            or perform(r, expr.operation, value, scope)
            or (value if keeps else UNKNOWN)
            for value in options(r.evaluate(expr.of, scope))
        ]
    )


def _returned(r: Evaluator, expr: facts.Returned, scope: Scope, role: Role) -> Value:
    if scope.facts.returns is not None:
        return result_of(r, scope)
    return union(
        [
            substitute(result_of(r, signature.scopes[0]), signature.env)
            for signature in signatures(r, expected(r, scope), scope)
        ]
    )


def _parameter(r: Evaluator, expr: facts.Parameter, scope: Scope, role: Role) -> Value:
    found: list[Value] = [UNKNOWN]
    for signature in signatures(r, expected(r, scope), scope):
        function = signature.scopes[0]
        found.append(substitute(parameter_type(r, function, expr.index), signature.env))
    return union(found)


def _adds_to(r: Evaluator, value: Value, tested: Value, scope: Scope) -> bool:
    """Might the type that a value was tested for lack members that it was known to have?"""
    if type(tested) is Outside or scope.file.language.scoping is not Scoping.RECEIVERS:
        return type(tested) is Outside
    known = bound_of(r, value) if type(value) is TypeParam else value
    if type(known) is not Instance or known.scope.file.builtin:
        return False
    return not view_as(r, tested, known.scope)


def _narrowed(r: Evaluator, expr: facts.Narrowed, scope: Scope, role: Role) -> Value:
    if role is Role.SYMBOL:
        return r.evaluate(expr.value, scope, role)
    if type(expr.type) is facts.Tag:
        return tags.narrowed(r, r.evaluate(expr.value, scope, role), expr.type, expr.keep)
    value, tested = r.evaluate(expr.value, scope, role), r.typed(expr.type, scope)
    if not is_known(tested):
        return value
    classes = [option.scope for option in options(tested) if type(option) is Instance]
    matching = [o for o in options(value) if any(view_as(r, o, c) for c in classes)]
    if expr.keep:
        # The value keeps what it had, as it may be of both types at once.
        unrelated = type(value) is not Union and _adds_to(r, value, tested, scope)
        return union(matching) if matching else union([value, tested]) if unrelated else tested
    rest = union([option for option in options(value) if option not in matching])
    return value if rest is NOTHING else rest


_RULES: dict[type, Callable[[Evaluator, Any, Scope, Role], Value | None]] = {
    facts.Name: names.lookup,
    facts.Member: _member,
    facts.Call: calls.result,
    facts.Index: _index,
    facts.Inline: _inline,
    facts.Either: _either,
    facts.FirstOf: _first_of,
    facts.This: _this,
    facts.Super: _super,
    facts.Typed: holding.typed,
    facts.TypeOf: lambda r, expr, scope, role: class_of(r.evaluate(expr.value, scope)),
    facts.Builtin: _builtin,
    facts.Made: _made,
    facts.Text: lambda r, expr, scope, role: prelude_instance(r, expr.name, [], scope),
    facts.Joined: lambda r, expr, scope, role: r.evaluate(expr.like, scope, role),
    facts.Items: _items,
    facts.Part: _part,
    facts.Implicit: _implicit,
    facts.Imported: modules.imported,
    facts.Argument: calls.expected_argument,
    facts.Expected: lambda r, expr, scope, role: expected(r, r.workspace.beside(scope, expr.scope)),
    facts.Returned: _returned,
    facts.Parameter: _parameter,
    facts.Narrowed: _narrowed,
    facts.Extending: calls.extending,
    facts.Qualified: marks.qualified,
    facts.Operation: operators.result,
    facts.Specialised: specialisations.specialised,
    facts.Guard: calls.guarded_type,
}
