"""Which class a template stands for, given its arguments."""

from __future__ import annotations

from trimmrog.graph.facts import Index, Mark, Specialised
from trimmrog.graph.resolve.classes import type_params
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import parameter_type, result_of
from trimmrog.graph.resolve.generics import learn
from trimmrog.graph.resolve.marks import marks_of, pointers
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Class,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    class_of,
    substitute,
    union,
)


def specialised(r: Evaluator, expr: Specialised, scope: Scope, role: Role) -> Value:
    """The specialisation that fits most closely. Where we cannot tell, any that may."""
    general = r.evaluate(Index(expr.template, expr.args), scope, Role.TYPE)
    patterns = r.evaluate(expr.patterns, scope, Role.TYPE)
    if type(patterns) is not Func:
        return general
    args = [r.typed(arg, scope) for arg in expr.args]
    sure: list[tuple[int, Value]] = []
    possible = []
    for pattern in patterns.scopes:
        found: dict[TypeParam, Value] = {}
        wanted = [parameter_type(r, pattern, at) for at in range(len(pattern.facts.params))]
        given = args + [UNKNOWN] * (len(wanted) - len(args))
        verdict = _all([_matches(w, g, found) for w, g in zip(wanted, given, strict=False)])
        env = tuple([(param, found.get(param, UNKNOWN)) for param in type_params(r, pattern)])
        made = class_of(substitute(result_of(r, pattern), env))
        if verdict:
            sure.append((sum(map(_size, wanted)), made))
        elif verdict is None:
            possible.append(made)
    if sure:
        return max(sure, key=lambda pair: pair[0])[1]
    # A template's own parameter may be anything, and the general class speaks for all.
    dependent = any(type(arg) is TypeParam for arg in args)
    return general if dependent or type(general) is not Class else union([general, *possible])


def _all(verdicts: list[bool | None]) -> bool | None:
    return False if False in verdicts else None if None in verdicts else True


def _matches(pattern: Value, given: Value, found: dict[TypeParam, Value]) -> bool | None:
    """Is a type of a pattern's form? None if one of them is not known well enough."""
    if type(pattern) is TypeParam:
        learn(pattern, given, found)
        if not pattern.marks:
            return True
        asked = pattern.marks % Mark.POINTER
        has = pointers(given) >= pointers(pattern) and marks_of(given) & asked == asked
        return has if type(given) is Instance else None
    if type(pattern) is Instance and type(given) is Instance:
        if pattern.scope is not given.scope or pattern.marks != given.marks:
            return False
        pairs = zip(pattern.env, given.env, strict=False)
        return _all([_matches(inner, held, found) for (_, inner), (_, held) in pairs])
    known = pattern if type(pattern) is Instance else given
    ours = type(known) is Instance and not known.scope.file.builtin
    return (
        False if ours and UNKNOWN not in (pattern, given) and type(given) is not TypeParam else None
    )


def _size(pattern: Value) -> int:
    """How much a pattern fixes."""
    inner = 1 + sum(_size(held) for _, held in pattern.env) if type(pattern) is Instance else 0
    return inner + bool(marks_of(pattern))
