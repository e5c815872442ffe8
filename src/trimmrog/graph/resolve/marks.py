"""`const`, pointers and references, which choose between overloads and nothing else.

A pointer has the members of what it points to, so its value is that thing with a `Mark` on it.
"""

from __future__ import annotations

from trimmrog.graph.facts import Call, Expr, Flag, Kind, Mark, Member, Name, Qualified, This
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import (
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    class_of,
    marked,
)

_INDIRECT = ~(Mark.CONST | Mark.COPY)


def qualified(r: Evaluator, expr: Qualified, scope: Scope, role: Role) -> Value:
    if role is Role.TYPE:
        return class_of(marked(r.typed(expr.of, scope), expr.marks))
    return marked(r.evaluate(expr.of, scope), expr.marks)


def marks_of(value: Value) -> int:
    return value.marks if isinstance(value, Instance | TypeParam) else 0


def pointers(value: Value) -> int:
    return marks_of(value) // Mark.POINTER


def as_passed(r: Evaluator, arg: Expr | None, value: Value, scope: Scope) -> Value:
    """An argument's value, marked as a `REFERENCE` if it has a name, or else as a `TEMPORARY`."""
    if not isinstance(value, Instance | TypeParam):
        return value
    named = isinstance(arg, Name | Member) or value.marks & Mark.REFERENCE
    const = Mark.CONST * _is_const(r, arg, value, scope)
    return marked(value, const | (Mark.REFERENCE if named else Mark.TEMPORARY))


def has_const_receiver(r: Evaluator, call: Call, scope: Scope) -> bool:
    owner = call.callee.owner if type(call.callee) is Member else This()
    return _is_const(r, owner, r.evaluate(owner, scope), scope)


def _is_const(r: Evaluator, expr: Expr | None, value: Value, scope: Scope) -> bool:
    """A field that is held by value is as `const` as its owner."""
    while not (marks := marks_of(value)) & _INDIRECT and not marks & Mark.CONST:
        if type(expr) is This:
            return _in_const_method(scope)
        if type(expr) is Name:
            return _in_const_method(scope) and _is_field(r, expr, scope)
        if type(expr) is not Member:
            break
        expr = expr.owner
        value = r.evaluate(expr, scope)
    return bool(marks & Mark.CONST)


def _in_const_method(scope: Scope) -> bool:
    while scope.parent is not None and scope.parent.kind is Kind.FUNCTION:
        scope = scope.parent
    return bool(scope.facts.flags & Flag.CONST)


def _is_field(r: Evaluator, name: Name, scope: Scope) -> bool:
    inner = scope
    while inner.kind is Kind.FUNCTION and inner.parent is not None:
        r.reads.append(inner.name_set)
        if name.id in inner.facts.names:
            return False
        inner = inner.parent
    return r.member(r.evaluate(This(), scope), name.id, Role.VALUE, scope) is not None
