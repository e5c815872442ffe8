"""Where two languages of a family spell one member differently: `car.engine` and `getEngine()`."""

from __future__ import annotations

import re

from trimmrog.graph.facts import Call, Member
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import receiver_of, result_of
from trimmrog.graph.resolve.generics import nominal_fit
from trimmrog.graph.resolve.overloads import takes
from trimmrog.graph.resolve.values import UNKNOWN, Func, Named, Role, Scope, Value, substitute

_ACCESSOR = re.compile(r"(?:get|set)([A-Z]\w*)|is[A-Z]\w*")


def accessor_name(name: str) -> str:
    """The method that reads a property, or for a `setter_name`, the one that writes it."""
    is_flag = name[:2] == "is" and name[2:3].isupper()
    stem = name[2:] if is_flag else name[:1].upper() + name[1:]
    return f"set{stem[:-1]}" if name.endswith("=") else name if is_flag else f"get{stem}"


def as_property(r: Evaluator, method: Value | None, role: Role, viewer: Scope) -> Value | None:
    """What an accessor of the other language gives when it is written as a property."""
    if type(method) is not Func:
        return None
    for each in method.scopes:
        foreign = each.file.language is not viewer.file.language and not each.file.builtin
        if foreign and len(each.facts.params) == each.name.startswith("set"):
            if role is Role.SYMBOL:
                return Named(each, each.key)
            return substitute(result_of(r, each), method.env)
    return None


def property_called(r: Evaluator, call: Call, scope: Scope) -> Member | None:
    """The property of the other language that a call reads or writes through its accessor."""
    callee = call.callee
    if type(callee) is not Member or not (found := _ACCESSOR.fullmatch(callee.name)):
        return None
    owner = r.evaluate(callee.owner, scope)
    method = r.member(owner, callee.name, Role.CALLEE, scope)
    if method is not None and type(method) is not Outside:
        return None
    stem = found[1]
    for name in (stem[:1].lower() + stem[1:], stem, f"is{stem}") if stem else (callee.name,):
        named = r.member(owner, name, Role.SYMBOL, scope)
        if type(named) is Named and named.scope.file.language is not scope.file.language:
            return Member(callee.owner, name)
    return None


def by_receiver(r: Evaluator, function: Func, call: Call, scope: Scope) -> tuple[Func, Call]:
    """A language without extensions passes their receiver as the first argument."""
    if not call.args or not any(receiver_of(r, each) for each in function.scopes):
        return function, call
    first, rest = r.evaluate(call.args[0], scope), Call(call.callee, call.args[1:])
    rated = {
        each: nominal_fit(r, first, receiver_of(r, each) or UNKNOWN)
        for each in function.scopes
        if receiver_of(r, each) and takes(each, rest)
    }
    plain = [each for each in function.scopes if not receiver_of(r, each) and takes(each, call)]
    best = max(rated.values(), default=-1)
    if not rated or (plain and best <= 0):
        return Func(tuple(plain) or function.scopes, function.env), call
    return Func(tuple([each for each in rated if rated[each] == best]), function.env), rest
