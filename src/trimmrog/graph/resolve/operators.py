"""Operators that a project may overload: which function one runs, and what it gives."""

from __future__ import annotations

from msgspec.structs import replace

from trimmrog.graph.facts import Call, Mark, Member, Name, Operation
from trimmrog.graph.facts.choices import Overloads
from trimmrog.graph.resolve.associated import qualified_call
from trimmrog.graph.resolve.conversions import CONVERTED, DOUBTFUL
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import perform
from trimmrog.graph.resolve.generics import EXACT, POSSIBLE
from trimmrog.graph.resolve.marks import marks_of, pointers
from trimmrog.graph.resolve.overloads import argument_type, choose, class_around, fits, takes
from trimmrog.graph.resolve.values import (
    SELF,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    options,
    union,
)

MAX_ARROWS = 3
"""Proxies that `->` is followed through."""
_ARROW = "operator->"
_TO_POINTEE = ("operator*", "operator[]")


def call_of(r: Evaluator, expr: Operation, scope: Scope) -> Call | None:
    """The call that an operator stands for, or None if it is the language's own."""
    return r.recall(scope.memo, (expr, "call"), None, _call_of, r, expr, scope)


def _call_of(r: Evaluator, expr: Operation, scope: Scope) -> Call | None:
    name, operands = expr.name, expr.operands
    values = [r.evaluate(operand, scope) for operand in operands]
    ours = [operand for operand, value in zip(operands, values, strict=True) if _is_ours(value)]
    ways = []
    if name == scope.file.language.constructor and marks_of(values[0]) & Mark.REFERENCE:
        return None
    if scope.file.language.overloads is Overloads.PROTOTYPES:
        if _is_object(values[0]):
            ways.append(Call(Member(operands[0], name), operands[1:]))
        if ours:
            ways.append(qualified_call(r, Call(Name(name), operands), scope, methods_hide=False))
    elif scope.file.language.overloads is Overloads.BY_LABELS:
        callees = [Member(owner, name, method=True) for owner in ours] + [Name(name)] * bool(ours)
        ways = [Call(callee, operands, ("_",) * len(operands)) for callee in callees]
    else:  # It is a static method of either operand's class.
        ways = [Call(Member(owner, name), operands) for owner in ours]
    rated = [(score, way) for way in ways if (score := _rate(r, way, expr, scope)) is not None]
    return max(rated, key=lambda pair: pair[0])[1] if rated else None


def _is_object(value: Value) -> bool:
    known = type(value) is Instance or (type(value) is TypeParam and value.name == SELF)
    return known and not pointers(value)


def _is_ours(value: Value) -> bool:
    own = isinstance(value, Instance | TypeParam) and not value.scope.file.builtin
    return own and _is_object(value)


def _rate(r: Evaluator, call: Call, expr: Operation, scope: Scope) -> int | None:
    function = r.evaluate(call.callee, scope)
    if type(function) is not Func:
        return None
    chosen = choose(r, function, call, scope)
    scores = fits(r, function, chosen, call, scope, [r.evaluate(arg, scope) for arg in call.args])
    if not takes(chosen, call) or min(scores, default=POSSIBLE) <= DOUBTFUL:
        return None
    if len(call.args) < len(expr.operands):
        return EXACT + sum(scores)
    if type(call.callee) is Name and class_around(r, chosen):
        return None
    if type(call.callee) is Member:  # It was found in an operand's own class.
        return sum(scores)
    # Libraries overload it too, so an operand must be of a class that the function asks for.
    asks = [_is_ours(argument_type(r, chosen, call, at)) for at in range(len(scores))]
    sure = [score > CONVERTED for score, own in zip(scores, asks, strict=True) if own]
    return sum(scores) if any(sure) and min(scores) >= POSSIBLE - 1 else None


def result(r: Evaluator, expr: Operation, scope: Scope, role: Role) -> Value:
    if call := call_of(r, expr, scope):
        value = r.evaluate(call, scope)
        for _ in range(MAX_ARROWS if expr.name == _ARROW else 0):
            value = (_is_object(value) and perform(r, "arrow", value, scope)) or value
        return value
    if expr.otherwise is not None:
        return r.evaluate(expr.otherwise, scope)
    value = r.evaluate(expr.operands[0], scope)
    binary = expr.name == "operator*" and len(expr.operands) > 1
    return (
        union(map(_pointee, options(value))) if expr.name in _TO_POINTEE and not binary else value
    )


def _pointee(value: Value) -> Value:
    if isinstance(value, Instance | TypeParam) and pointers(value):
        marks = (value.marks - Mark.POINTER) & ~Mark.TEMPORARY
        return replace(value, marks=marks | Mark.REFERENCE)
    return value
