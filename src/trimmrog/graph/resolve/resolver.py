"""Evaluates expressions. Names, members and calls each have a module of their own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from trimmrog.graph import facts
from trimmrog.graph.facts import Expr, Flag, Kind
from trimmrog.graph.facts.choices import (
    Scoping,
)
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.resolve import calls, lexical, members, modules, names, receivers
from trimmrog.graph.resolve.values import (
    NOTHING,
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
    class_of,
    is_known,
    options,
    substitute,
    union,
)
from trimmrog.graph.resolve.workspace import Workspace

# Reading a member from its enum is slow before Python 3.12.
_VALUE, _TYPE = Want.VALUE, Want.TYPE
_FUNCTION, _CLASS, _ALIAS, _OBJECT = Kind.FUNCTION, Kind.CLASS, Kind.ALIAS, Kind.OBJECT


class Resolver:
    """Answers what an expression stands for, lazily, for one state of the repository."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.reads = workspace.reads
        self.recall = workspace.memory.recall

    def evaluate(self, expr: Expr | None, scope: Scope, want: Want = _VALUE) -> Value:
        if expr is None:
            return UNKNOWN
        return _RULES[type(expr)](self, expr, scope, want) or UNKNOWN

    def typed(self, type_: Expr | None, scope: Scope) -> Value:
        """Some value of a type."""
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

    def scope_in(self, scope: Scope, key: str) -> Scope:
        """Another scope of the same file."""
        other = scope.file.scope(key)
        self.reads.append(other.header)
        return other

    def builtin(self, name: str, scope: Scope, want: Want = _TYPE) -> Value:
        prelude = self.workspace.prelude(scope.file)
        return names.declared(self, prelude, name, want) or OUTSIDE

    def made(self, name: str, holds: list[Value], scope: Scope) -> Value:
        """An instance of a prelude class."""
        value = self.instance_of(self.builtin(name, scope))
        if not holds or type(value) is not Instance:
            return value
        params = members.type_params(self, value.scope)
        return Instance(value.scope, tuple(zip(params, holds, strict=False)))

    def expected(self, scope: Scope) -> Value:
        """A value of the type that the code around a lambda or literal expects of it."""
        context, parent = scope.facts.context, scope.parent
        if context is None or parent is None:
            return UNKNOWN
        return self.recall(scope.memo, "context", UNKNOWN, self.evaluate, context, parent)


def _member(r: Resolver, expr: facts.Member, scope: Scope, want: Want) -> Value | None:
    owner = r.evaluate(expr.owner, scope, want if want is _TYPE else _VALUE)
    return members.member(r, owner, expr.name, Want.CALLEE if expr.method else want, scope)


def _index(r: Resolver, expr: facts.Index, scope: Scope, want: Want) -> Value:
    found: list[Value] = []
    for owner in options(r.evaluate(expr.owner, scope, want)):
        if type(owner) is Class and type(owner.of) is Instance:
            params = members.type_params(r, owner.of.scope)
            env = tuple([(p, r.typed(a, scope)) for p, a in zip(params, expr.args, strict=False)])
            found.append(Class(Instance(owner.of.scope, env)))
        elif want is _TYPE or type(owner) is Func:
            found.append(owner)
        else:
            found.append(calls.perform(r, "index", owner, scope) or UNKNOWN)
    return union(found)


def _inline(r: Resolver, expr: facts.Inline, scope: Scope, want: Want) -> Value:
    inner = r.scope_in(scope, expr.scope)
    if inner.kind is _FUNCTION:
        return Func((inner,))
    if inner.kind is _CLASS or inner.kind is _ALIAS:
        return Class(Instance(inner))
    return Instance(inner)


def _either(r: Resolver, expr: facts.Either, scope: Scope, want: Want) -> Value:
    return union([r.evaluate(option, scope, want) for option in expr.options])


def _receiver(r: Resolver, scope: Scope | None) -> tuple[Value, bool]:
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
            return (Var(scope, SELF) if kind is _CLASS else members.extended(r, scope)), static
        scope = scope.parent
    return UNKNOWN, False


def _receiver_by_context(r: Resolver, scope: Scope) -> Value:
    """The receiver that a callback's expected type declares, as a parameter named `this`."""
    while scope.parent is not None and not scope.facts.flags & Flag.OWN_THIS:
        scope = scope.parent
    found: list[Value] = [UNKNOWN]
    for signature in calls.signatures(r, r.expected(scope), scope):
        if receiver := names.declared(r, signature.scopes[0], "this", _VALUE):
            found.append(substitute(receiver, signature.env))
    return union(found)


def _this(r: Resolver, expr: facts.This, scope: Scope, want: Want) -> Value:
    if scope.file.language.scoping is Scoping.RECEIVERS and (own := lexical.nearest(r, scope)):
        return own
    receiver, static = _receiver(r, scope)
    if receiver is UNKNOWN and want is not _TYPE:
        return _receiver_by_context(r, scope)
    return class_of(receiver) if static or want is _TYPE else receiver


def _super(r: Resolver, expr: facts.Super, scope: Scope, want: Want) -> Value:
    receiver, _ = _receiver(r, scope)
    return Bases(receiver.scope) if isinstance(receiver, Var | Instance) else UNKNOWN


def _made(r: Resolver, expr: facts.Made, scope: Scope, want: Want) -> Value:
    return r.made(expr.name, [r.evaluate(held, scope) for held in expr.holds], scope)


def _items(r: Resolver, expr: facts.Items, scope: Scope, want: Want) -> Value:
    if want is _TYPE:
        return Class(Tuple(tuple([r.typed(item, scope) for item in expr.items])))
    return Tuple(tuple([r.evaluate(item, scope) for item in expr.items]))


def _part(r: Resolver, expr: facts.Part, scope: Scope, want: Want) -> Value:
    found = []
    for whole in options(r.evaluate(expr.of, scope)):
        if type(whole) is Tuple:
            size = len(whole.items)
            found.append(whole.items[expr.index] if -size <= expr.index < size else UNKNOWN)
        else:
            element = calls.perform(r, "index", whole, scope)
            found.append(element or calls.perform(r, "iterate", whole, scope) or UNKNOWN)
    return union(found)


def _implicit(r: Resolver, expr: facts.Implicit, scope: Scope, want: Want) -> Value:
    keeps = expr.operation in scope.file.language.optional_operations
    return union(
        [
            calls.perform(r, expr.operation, value, scope) or (value if keeps else UNKNOWN)
            for value in options(r.evaluate(expr.of, scope))
        ]
    )


def _returned(r: Resolver, expr: facts.Returned, scope: Scope, want: Want) -> Value:
    if scope.facts.returns is not None:
        return calls.result_of(r, scope)
    return union(
        [
            substitute(calls.result_of(r, signature.scopes[0]), signature.env)
            for signature in calls.signatures(r, r.expected(scope), scope)
        ]
    )


def _parameter(r: Resolver, expr: facts.Parameter, scope: Scope, want: Want) -> Value:
    found: list[Value] = [UNKNOWN]
    for signature in calls.signatures(r, r.expected(scope), scope):
        function = signature.scopes[0]
        found.append(substitute(calls.parameter_type(r, function, expr.index), signature.env))
    return union(found)


def _narrowed(r: Resolver, expr: facts.Narrowed, scope: Scope, want: Want) -> Value:
    value, tested = r.evaluate(expr.value, scope, want), r.typed(expr.type, scope)
    if not is_known(tested):
        return value
    classes = [option.scope for option in options(tested) if type(option) is Instance]
    matching = [o for o in options(value) if any(members.view_as(r, o, c) for c in classes)]
    if expr.keep:
        # The value keeps what it had, as it may be of both types at once.
        unrelated = type(tested) is Outside and type(value) is not Union
        return union(matching) if matching else union([value, tested]) if unrelated else tested
    rest = union([option for option in options(value) if option not in matching])
    return value if rest is NOTHING else rest


_RULES: dict[type, Callable[[Resolver, Any, Scope, Want], Value | None]] = {
    facts.Name: names.lookup,
    facts.Member: _member,
    facts.Call: calls.result,
    facts.Index: _index,
    facts.Inline: _inline,
    facts.Either: _either,
    facts.This: _this,
    facts.Super: _super,
    facts.Typed: lambda r, expr, scope, want: r.typed(expr.type, scope),
    facts.TypeOf: lambda r, expr, scope, want: class_of(r.evaluate(expr.value, scope)),
    facts.Builtin: lambda r, expr, scope, want: r.builtin(expr.name, scope, want),
    facts.Made: _made,
    facts.Items: _items,
    facts.Part: _part,
    facts.Implicit: _implicit,
    facts.Imported: modules.imported,
    facts.Argument: calls.expected_argument,
    facts.Expected: lambda r, expr, scope, want: r.expected(r.scope_in(scope, expr.scope)),
    facts.Returned: _returned,
    facts.Parameter: _parameter,
    facts.Narrowed: _narrowed,
    facts.Extending: receivers.applicable,
    facts.Guard: calls.guarded_type,
}
