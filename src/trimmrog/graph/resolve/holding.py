"""Collections with more in them than their type says."""

from __future__ import annotations

from trimmrog.graph.facts import Kind, Typed
from trimmrog.graph.resolve.bindings import held
from trimmrog.graph.resolve.classes import prelude_instance, type_params
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Func,
    Instance,
    Role,
    Scope,
    Value,
    options,
    union,
)


def is_collection(value: Value) -> bool:
    return (
        type(value) is Instance and value.scope.file.builtin and bool(value.scope.facts.type_params)
    )


def holding(r: Evaluator, collections: Value, element: Value) -> Value:
    found: list[Value] = []
    for each in options(collections):
        if type(each) is Instance and is_collection(each):
            last, env = type_params(r, each.scope)[-1], dict(each.env)
            env[last] = union([element, env.get(last, UNKNOWN)])
            each = Instance(each.scope, tuple(env.items()))
        elif type(each) is Instance and (holder := each.scope).kind is Kind.OBJECT:
            # A plain object that is filled by key is indexed as a list is.
            found.append(prelude_instance(r, holder.file.language.tuple_class, [element], holder))
        found.append(each)
    return union(found)


def typed(r: Evaluator, expr: Typed, scope: Scope, role: Role) -> Value:
    """A compiler sees only the type, so what it holds counts only where values are followed."""
    value = r.typed(expr.type, scope)
    if expr.holds is None or not r.follows:
        return value
    functions = [each for each in options(r.evaluate(expr.holds, scope)) if type(each) is Func]
    return holding(r, value, held(union(functions))) if functions else value
