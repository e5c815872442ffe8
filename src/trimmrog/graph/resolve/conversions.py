"""How well an argument fits where overloads are `PROTOTYPES`, and values convert unasked."""

from __future__ import annotations

from trimmrog.graph.facts import Kind, Mark
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import constructor, parameter_type, signatures
from trimmrog.graph.resolve.generics import EXACT, MISMATCH, POSSIBLE
from trimmrog.graph.resolve.marks import marks_of, pointers
from trimmrog.graph.resolve.values import (
    SELF,
    Func,
    Instance,
    Scope,
    TypeParam,
    Union,
    Value,
    is_known,
    options,
)

# The ranks between `EXACT` and `POSSIBLE`, and one below for what is wrong unless we erred.
DEDUCED, TO_BASE, CONVERTED, CONSTRUCTED, DOUBTFUL = EXACT - 3, 13, 8, 3, -20


def converting_fit(r: Evaluator, given: Value, wanted: Value) -> int:
    if not is_known(given) or not is_known(wanted):
        return POSSIBLE
    if type(wanted) is Union or type(given) is Union:
        return max(converting_fit(r, g, w) for g in options(given) for w in options(wanted))
    if type(given) is TypeParam and given.name == SELF:
        given = Instance(given.scope, marks=given.marks)
    if type(given) is Func:
        if type(wanted) is not Instance:
            return DEDUCED if type(wanted) is TypeParam else CONVERTED
        return CONVERTED if signatures(r, wanted, given.scopes[0]) else DOUBTFUL
    if type(given) is not Instance:  # It is from outside, or its type is a template's parameter.
        if type(wanted) is Instance:
            return POSSIBLE - (type(given) is Outside and not wanted.scope.file.builtin)
        return POSSIBLE + (type(wanted) in (TypeParam, type(given)))
    if type(wanted) is TypeParam:
        if pointers(wanted) > pointers(given):
            return DOUBTFUL
        forwards = wanted.marks & Mark.TEMPORARY
        return DEDUCED + pointers(wanted) + (0 if forwards else _binding(given, wanted))
    if type(wanted) is not Instance:
        inherits = not given.scope.file.builtin and lineage(r, given.scope).outside
        return POSSIBLE - (not inherits)
    standard = _standard(r, given, wanted)
    return standard if standard is not None else _user_defined(r, given, wanted)


def _is_primitive(value: Instance) -> bool:
    return value.scope.file.builtin and value.scope.name in value.scope.file.language.primitives


def _standard(r: Evaluator, given: Instance, wanted: Instance) -> int | None:
    """The rank of a conversion that runs no code. The prelude has promotions as bases."""
    bases = [base for base in lineage(r, given.scope).classes if base.scope.kind is Kind.CLASS]
    untyped, null, truth = given.scope.file.language.pointer_classes
    if pointers(wanted) and (
        given.scope.name == null or (pointers(given) and wanted.scope.name == untyped)
    ):
        return EXACT if given.scope is wanted.scope else CONVERTED
    if pointers(given) != pointers(wanted):
        return CONVERTED - 1 if pointers(given) and wanted.scope.name == truth else None
    for distance, base in enumerate(bases):
        if base.scope is wanted.scope and not (
            distance and pointers(given) and _is_primitive(wanted)
        ):
            rank = max(TO_BASE - distance, CONVERTED + 1) if distance else EXACT
            return (
                rank + _arguments(given if not distance else base, wanted) + _binding(given, wanted)
            )
    if pointers(given):
        return None
    return CONVERTED if _is_primitive(wanted) and any(map(_is_primitive, bases)) else None


def _arguments(given: Instance, wanted: Instance) -> int:
    """What the type arguments cost: a little if they must be deduced, all if they differ."""
    cost = 0
    for (_, one), (_, other) in zip(given.env, wanted.env, strict=False):
        if type(one) is Instance and type(other) is Instance:
            cost = min(cost, _arguments(one, other) if one.scope is other.scope else -EXACT)
        elif type(other) is TypeParam:
            cost = min(cost, -1)
    return cost


def _binding(given: Instance, wanted: Value) -> int:
    """What it costs to bind a pointer or a reference: a little if it adds `const`."""
    has, wants = given.marks, marks_of(wanted)
    if wants & Mark.TEMPORARY and has & Mark.REFERENCE:
        return DOUBTFUL
    if not pointers(wanted):
        if not wants & (Mark.REFERENCE | Mark.TEMPORARY):
            return 0
        if wants == Mark.REFERENCE and has & Mark.TEMPORARY:
            return DOUBTFUL
    if has & Mark.CONST:
        return 0 if wants & Mark.CONST or type(wanted) is TypeParam else DOUBTFUL
    return -1 if wants & Mark.CONST else 0


def _user_defined(r: Evaluator, given: Instance, wanted: Instance) -> int:
    """A constructor of the wanted class may take the value, or the value may convert itself."""
    if not pointers(wanted) and wanted.marks != Mark.REFERENCE:
        new = constructor(r, wanted, wanted.scope)
        if any(_constructs(r, given, each) for each in (new.scopes if new else ())):
            return CONSTRUCTED
    if not pointers(given):
        for holder in lineage(r, given.scope).classes:
            r.reads.append(holder.scope.name_set)
            if any(name.startswith("operator ") for name in holder.scope.facts.names):
                return POSSIBLE - 1
    library = given.scope.file.builtin and wanted.scope.file.builtin
    same = given.scope is wanted.scope
    return DOUBTFUL if same or library or lineage(r, given.scope).outside else MISMATCH


def _constructs(r: Evaluator, given: Instance, new: Scope) -> bool:
    params = new.facts.params
    if not params or not all(param.optional for param in params[1:]):
        return False
    taken = parameter_type(r, new, 0)
    if type(taken) is Instance:
        return (_standard(r, given, taken) or POSSIBLE) > POSSIBLE
    return type(taken) is TypeParam
