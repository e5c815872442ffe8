"""What a function takes and gives, and which functions run when a value is called."""

from __future__ import annotations

from typing import cast

from trimmrog.graph.facts import RECEIVER, Kind
from trimmrog.graph.facts.choices import Namesakes
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.classes import bound_of, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.reads import RESULTS, name_key
from trimmrog.graph.resolve.values import (
    ROWS,
    UNKNOWN,
    Func,
    Instance,
    Role,
    Scope,
    Tuple,
    TypeParam,
    Value,
    options,
    substitute,
    union,
)

_VALUE, _CALLEE, _METHOD_AND_FIELD = Role.VALUE, Role.CALLEE, Namesakes.METHOD_AND_FIELD


def callee_role(scope: Scope) -> Role:
    return _CALLEE if scope.file.language.namesakes is _METHOD_AND_FIELD else _VALUE


def signatures(r: Evaluator, value: Value, viewer: Scope) -> list[Func]:
    """The functions that run when a value is called."""
    found: list[Func] = []
    for option in options(bound_of(r, value) if type(value) is TypeParam else value):
        if type(option) is Func:
            found.append(option)
        elif type(option) is Instance:
            for name in viewer.file.language.operations.get("call", ()):
                method = r.member(option, name, callee_role(viewer), viewer)
                found += [f for f in options(method or UNKNOWN) if type(f) is Func]
            for base in lineage(r, option.scope).functions:
                found.append(Func(base.scopes, (*base.env, *option.env)))
    return found


def constructor(r: Evaluator, instance: Value, viewer: Scope) -> Func | None:
    name = viewer.file.language.constructor
    found = r.member(instance, name, callee_role(viewer), viewer) if name else None
    return found if type(found) is Func else None


def expected(r: Evaluator, scope: Scope) -> Value:
    """A value of the type that the code around a lambda or literal expects of it."""
    context, parent = scope.facts.context, scope.parent
    if context is None or parent is None:
        return UNKNOWN
    return r.recall(scope.memo, "context", UNKNOWN, r.evaluate, context, parent)


def result_of(r: Evaluator, function: Scope) -> Value:
    """What a function returns, in terms of its type parameters."""
    r = r.for_result(function) if r.follows else r
    return r.recall(function.memo, "result", UNKNOWN, _result_of, r, function)


def _result_of(r: Evaluator, function: Scope) -> Value:
    if function.facts.returns is not None:
        return r.typed(function.facts.returns, function)
    r.reads.append(name_key(function.header, RESULTS))
    return union([UNKNOWN, *[r.evaluate(value, function) for value in function.facts.results]])


def parameter_type(r: Evaluator, function: Scope, position: int) -> Value:
    """A value of the type that a function takes at a position."""
    params = function.facts.params
    for at, param in enumerate(params):
        if at == position or (param.rest and at < position):
            return r.recall(function.memo, at, UNKNOWN, r.typed, param.type, function)
    return UNKNOWN


def receiver_of(r: Evaluator, function: Scope) -> Value | None:
    """The receiver that a function declares, or that a lambda's expected type does."""
    if function.kind is not Kind.FUNCTION:
        return None
    return r.recall(function.memo, "receiver", None, _receiver_of, r, function)


def _receiver_of(r: Evaluator, function: Scope) -> Value | None:
    if own := declared(r, function, RECEIVER, Role.VALUE):
        return own
    found = [
        substitute(receiver, signature.env)
        for signature in signatures(r, expected(r, function), function)
        if (receiver := declared(r, signature.scopes[0], RECEIVER, Role.VALUE))
    ]
    return union(found) if found else None


def perform(r: Evaluator, operation: str, value: Value, viewer: Scope) -> Value | None:
    """The result of an implicit operation, or None if the value does not support it."""
    if type(value) is Outside:
        is_row = value.step == ROWS and operation.endswith(("iterate", "index"))
        return cast(Value, value.given) if is_row else value
    if type(value) is Tuple and operation in ("iterate", "index"):
        return union(value.items)
    steps = viewer.file.language.operations.get(operation)
    if not steps:
        return None
    for name in steps:
        found = r.member(value, name, callee_role(viewer), viewer)
        if found is None or (type(found) is Outside and type(value) is not Outside):
            return None
        value = union([_after(r, step, value) for step in options(found)])
    return value


def _after(r: Evaluator, step: Value, owner: Value) -> Value:
    """A method's result or a field's value. Our function in a built-in collection is a value."""
    if type(step) is not Func:
        return step
    function = step.scopes[0]
    is_its_own = function.file.builtin or (function.parent or function).kind is Kind.EXTENSION
    if not is_its_own and type(owner) is Instance and owner.scope.file.builtin:
        return step
    return substitute(result_of(r, function), step.env)
