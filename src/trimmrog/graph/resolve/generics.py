"""Holding an argument against a parameter's type: how well it fits, and what it implies."""

from __future__ import annotations

from msgspec.structs import replace

from trimmrog.graph.facts import Flag, Kind, Mark
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve.classes import bound_of, lineage, prelude_instance, view_as
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import perform, result_of, signatures
from trimmrog.graph.resolve.values import (
    MAX_TYPE_DEPTH,
    OUTSIDE,
    SELF,
    Class,
    Func,
    Instance,
    Tuple,
    TypeParam,
    Union,
    Value,
    is_known,
    options,
    substitute,
    union,
)

# How well an argument fits. One mismatch outweighs any number of good fits.
MISMATCH, POSSIBLE, SUBTYPE, EXACT = -1000, 0, 10, 20


def unify(
    r: Evaluator, wanted: Value, given: Value, found: dict[TypeParam, Value], depth: int = 0
) -> None:
    """Add to `found` what the type parameters in `wanted` must be, for `given` to be of it."""
    if depth > MAX_TYPE_DEPTH or not is_known(given):
        return
    depth += 1
    if type(wanted) is TypeParam:
        learn(wanted, given, found)
    elif type(wanted) is Union:
        known = len(found)
        for option in sorted(wanted.options, key=lambda option: type(option) is TypeParam):
            if type(option) is not TypeParam or len(found) == known:
                unify(r, option, given, found, depth)
    elif type(given) is Union:
        alternatives: list[dict[TypeParam, Value]] = [{} for _ in given.options]
        for option, learned in zip(given.options, alternatives, strict=True):
            unify(r, wanted, option, learned, depth)
        for variable in [variable for learned in alternatives for variable in learned]:
            found.setdefault(variable, union([a[variable] for a in alternatives if variable in a]))
    elif type(wanted) is Class and type(given) is Class:
        unify(r, wanted.of, given.of, found, depth)
    elif type(wanted) is Tuple and type(given) is Tuple:
        for inner, item in zip(wanted.items, given.items, strict=False):
            unify(r, inner, item, found, depth)
    elif type(wanted) is Func:
        _unify_result(r, wanted, given, found, depth)
    elif type(wanted) is Instance and wanted.env:
        _unify_arguments(r, wanted, given, found, depth)


def learn(wanted: TypeParam, given: Value, found: dict[TypeParam, Value]) -> None:
    """Note what `T` is, if the value is a `T` with the marks of `wanted`."""
    if isinstance(given, Instance | TypeParam) and given.marks:
        levels = max(given.marks // Mark.POINTER - wanted.marks // Mark.POINTER, 0)
        const = given.marks & Mark.CONST & (-1 if levels else ~wanted.marks)
        given = replace(given, marks=levels * Mark.POINTER + const)
    found.setdefault(replace(wanted, marks=0) if wanted.marks else wanted, given)


def _unify_result(
    r: Evaluator, wanted: Func, given: Value, found: dict[TypeParam, Value], depth: int
) -> None:
    signature = wanted.scopes[0]
    inner = substitute(result_of(r, signature), wanted.env)
    if type(given) is Class:
        unify(r, inner, r.instance_of(given), found, depth)
    for function in signatures(r, given, signature):
        result = substitute(result_of(r, function.scopes[0]), function.env)
        unify(r, inner, result, found, depth)


def _unify_arguments(
    r: Evaluator, wanted: Instance, given: Value, found: dict[TypeParam, Value], depth: int
) -> None:
    cls = wanted.scope
    if type(given) is Func:
        for signature in signatures(r, wanted, cls):
            _unify_result(r, signature, given, found, depth)
    elif view := view_as(r, given, cls):
        arguments = dict(view.env)
        for param, inner in wanted.env:
            if param is not None:
                unify(r, inner, arguments.get(param, param), found, depth)
    elif cls.file.builtin and len(wanted.env) == 1:  # Anything that iterates is an Iterable.
        element = perform(r, "iterate", given, cls)
        if element and perform(r, "iterate", wanted, cls):
            unify(r, wanted.env[0][1], element, found, depth)


def fit(r: Evaluator, given: Value, wanted: Value) -> int:
    """How well an argument fits a parameter, for choosing between overloads."""
    if not is_known(given) or not is_known(wanted) or type(wanted) is TypeParam:
        return POSSIBLE
    if type(wanted) is Union or type(given) is Union:
        return max(fit(r, g, w) for g in options(given) for w in options(wanted))
    if type(given) is TypeParam:
        return fit(r, Instance(given.scope), wanted) if given.name == SELF else POSSIBLE
    if type(wanted) is Outside or type(given) is Outside:
        return POSSIBLE
    if type(given) is Func:
        return SUBTYPE if _stood_for(r, given, wanted) else _loosely(wanted)
    if type(wanted) is not Instance:
        return SUBTYPE if type(wanted) is type(given) else MISMATCH
    if type(given) is Instance:
        if given.scope is wanted.scope:
            return EXACT
        for distance, base in enumerate(lineage(r, given.scope).classes):
            if base.scope is wanted.scope:
                return max(SUBTYPE - distance, 1)
    return SUBTYPE if view_as(r, given, wanted.scope) else _loosely(wanted)


def nominal_fit(r: Evaluator, given: Value, wanted: Value) -> int:
    """`fit`, with what more can be told where overloads are `NOMINAL`."""
    if type(given) is TypeParam and given.name != SELF:
        given = bound_of(r, given)
    if not is_known(given) or not is_known(wanted):
        return POSSIBLE
    if type(wanted) is Union or type(given) is Union:
        return max(nominal_fit(r, g, w) for g in options(given) for w in options(wanted))
    if type(given) is Class:  # It stands for an object, which may be its companion.
        return max(nominal_fit(r, given.of, wanted), POSSIBLE)
    given = translated(r, given, wanted)
    if type(wanted) is Func and type(given) is Instance and lineage(r, given.scope).functions:
        return SUBTYPE
    if is_same_outside(given, wanted):
        return EXACT
    ours = type(wanted) is Instance and not wanted.scope.file.builtin
    if type(given) is Outside:  # Most likely of an outside type, though a generic may give ours.
        return POSSIBLE + (type(wanted) is Outside) - ours
    if type(wanted) is Outside and type(given) is Instance:
        file = given.scope.file
        if file.builtin and given.scope.name in file.language.primitives:
            return POSSIBLE - SUBTYPE
    score = fit(r, given, wanted)
    if type(given) is Func and not given.scopes[0].facts.flags & Flag.SYMBOL:
        params = given.scopes[0].facts.params
        expected = [f.scopes[0].facts.params for f in _stood_for(r, given, wanted)]
        if expected and len(expected[0]) != len(params) and not any(p.rest for p in params):
            return POSSIBLE - SUBTYPE
    elif score == EXACT and type(given) is Instance and type(wanted) is Instance:
        pairs = zip(given.env, wanted.env, strict=False)
        worst = min([nominal_fit(r, g, w) for (_, g), (_, w) in pairs], default=EXACT)
        return EXACT - (worst < EXACT) - (worst < POSSIBLE)
    certain = type(given) is not Func and (
        ours or (type(given) is Instance and given.scope.file.builtin)
    )
    return MISMATCH if certain and score < POSSIBLE and not takes_anything(wanted) else score


def _stood_for(r: Evaluator, given: Func, wanted: Value) -> list[Func]:
    """Seen from outside a lambda, since what its inside sees depends on the function chosen."""
    return signatures(r, wanted, given.scopes[0].parent or given.scopes[0])


def is_same_outside(one: Value, other: Value) -> bool:
    return (
        type(one) is Outside and type(other) is Outside and "" != one.type_name == other.type_name
    )


def translated(r: Evaluator, given: Value, wanted: Value) -> Value:
    """A value of one prelude's class in terms of another prelude, as when Kotlin calls Java."""
    if type(given) is not Instance or type(wanted) is not Instance:
        return given
    home, other = given.scope.file, wanted.scope.file
    if not other.builtin or home.language is other.language:
        return given
    for holder in lineage(r, given.scope).classes:
        if holder.scope.file.builtin and (view := view_as(r, given, holder.scope)):
            held = [value for _, value in view.env]
            namesake = prelude_instance(r, holder.scope.name, held, wanted.scope)
            if type(namesake) is Instance:
                return namesake
    return OUTSIDE if home.builtin else given


def takes_anything(wanted: Value) -> bool:
    """A prelude interface that asks for nothing is the type that every value has."""
    if type(wanted) is not Instance or not wanted.scope.file.builtin:
        return False
    facts = wanted.scope.facts
    return bool(facts.flags & Flag.INTERFACE) and not facts.names and not facts.bases


def _loosely(wanted: Value) -> int:
    """A value may have an interface's shape without naming it."""
    if type(wanted) is Instance and (
        wanted.scope.kind is Kind.OBJECT or wanted.scope.facts.flags & Flag.INTERFACE
    ):
        return POSSIBLE - 1
    return MISMATCH
