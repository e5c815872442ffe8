"""What else tells `NOMINAL` overloads apart: a lambda's result, and a class's own conversions."""

from __future__ import annotations

from trimmrog.graph.facts import Flag, Made
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import parameter_type, result_of, signatures
from trimmrog.graph.resolve.generics import MISMATCH, POSSIBLE, SUBTYPE, nominal_fit
from trimmrog.graph.resolve.reads import RESULTS, name_key
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    substitute,
)

_CONVERTED = POSSIBLE + 1


def refined(r: Evaluator, score: int, given: Value, wanted: Value) -> int:
    """A `nominal_fit`, corrected."""
    if type(given) is Func and score == SUBTYPE:
        return score + _result_fit(r, given, wanted)
    if type(given) is type(wanted) is TypeParam and score == POSSIBLE:
        return SUBTYPE  # With no bound, it is nothing else.
    return _CONVERTED if score == MISMATCH and _converts(r, given, wanted) else score


def _result_fit(r: Evaluator, given: Func, wanted: Value) -> int:
    """1 if a function gives what is wanted of it, -1 if it does not, and 0 if that is not known."""
    function = given.scopes[0]
    expected = signatures(r, wanted, function)
    if not expected or len(given.scopes) > 1:
        return 0
    result = substitute(result_of(r, expected[0].scopes[0]), expected[0].env)
    score = nominal_fit(r, _own_result(r, function), result)
    return (score > POSSIBLE + 1) - (score < POSSIBLE - 1)


def _own_result(r: Evaluator, function: Scope) -> Value:
    """What a function gives, as far as that does not rest on the overload that it is passed to."""
    facts = function.facts
    if facts.flags & Flag.SYMBOL or all(param.type for param in facts.params):
        return result_of(r, function)
    r.reads.append(name_key(function.header, RESULTS))
    literal = next((each for each in facts.results if type(each) is Made), None)
    return r.evaluate(Made(literal.name), function) if literal else UNKNOWN


def _converts(r: Evaluator, given: Value, wanted: Value) -> bool:
    """Does either class declare a conversion from the one to the other?"""
    for owner in (each for each in (given, wanted) if type(each) is Instance):
        for name in owner.scope.file.language.operations.get("convert", ()):
            found = r.member(owner, name, Role.VALUE, owner.scope)
            for each in found.scopes if type(found) is Func else ():
                takes = nominal_fit(r, given, parameter_type(r, each, 0))
                if min(takes, nominal_fit(r, result_of(r, each), wanted)) > _CONVERTED:
                    return True
    return False
