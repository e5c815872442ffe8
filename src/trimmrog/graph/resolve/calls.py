"""What calls give: choosing an overload, inferring type arguments, and the result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trimmrog.graph.facts import TRAILING, Argument, Call, Expr, Flag, Guard, Inline, Member
from trimmrog.graph.facts.choices import (
    Extensions,
    Namesakes,
    Overloads,
    Typing,
)
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.resolve import labels, members, modules, names, receivers
from trimmrog.graph.resolve.generics import SUBTYPE, fit, nominal_fit, unify
from trimmrog.graph.resolve.reads import RESULTS, name_key
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    SELF,
    UNKNOWN,
    Bases,
    Class,
    Env,
    Func,
    Instance,
    Scope,
    Tuple,
    Value,
    Var,
    Want,
    class_of,
    options,
    substitute,
    union,
)

if TYPE_CHECKING:
    from trimmrog.graph.resolve.resolver import Resolver

_VALUE, _CALLEE = Want.VALUE, Want.CALLEE


def callee_role(scope: Scope) -> Want:
    return _CALLEE if scope.file.language.namesakes is Namesakes.METHOD_AND_FIELD else _VALUE


def result(r: Resolver, call: Call, scope: Scope, want: Want) -> Value:
    repeats = call.args or scope.file.language.extensions is Extensions.FIRST_PARAMETER
    if repeats:  # Without this, a chain of n calls with callbacks takes 2^n steps.
        return r.recall(scope.memo, call, UNKNOWN, _result, r, call, scope)
    return _result(r, call, scope)


def _result(r: Resolver, call: Call, scope: Scope) -> Value:
    call = receivers.rewritten(r, call, scope)
    found: list[Value] = []
    for callee in callees(r, call, scope):
        if type(callee) is Class:
            found.append(_constructed(r, callee, call, scope))
        elif type(callee) is Outside:
            found.append(OUTSIDE)
        else:
            found.append(UNKNOWN)
            for function in signatures(r, callee, scope):
                chosen = choose(r, function, call, scope)
                value = result_of(r, chosen)
                if type(value) is not Instance or value.env or chosen.facts.type_params:
                    value = substitute(value, _infer(r, function, chosen, call, scope))
                found.append(value)
    return union(found)


def callees(r: Resolver, call: Call, scope: Scope) -> list[Value]:
    return callable_options(r, r.evaluate(call.callee, scope, callee_role(scope)))


def callable_options(r: Resolver, callee: Value) -> list[Value]:
    """What is called when a value is: a module stands for its whole export, `super` for a base."""
    found: list[Value] = []
    for option in options(callee):
        if type(option) is Module:
            found += options(modules.whole(r, option) or UNKNOWN)
        elif type(option) is Bases:
            found += [class_of(base) for base in members.direct_bases(r, option.scope)[:1]]
        elif type(option) is Class and _is_erased(option.of):
            found.append(OUTSIDE)
        else:
            found.append(option)
    return found


def _is_erased(made: Value) -> bool:
    scope = made.scope if type(made) is Instance else None
    return scope is not None and bool(scope.facts.flags & Flag.ERASED) and not scope.file.builtin


def signatures(r: Resolver, value: Value, viewer: Scope) -> list[Func]:
    """The functions that run when a value is called."""
    found: list[Func] = []
    for option in options(names.bound_of(r, value) if type(value) is Var else value):
        if type(option) is Func:
            found.append(option)
        elif type(option) is Instance:
            for name in viewer.file.language.operations.get("call", ()):
                method = members.member(r, option, name, callee_role(viewer), viewer)
                found += [f for f in options(method or UNKNOWN) if type(f) is Func]
            for base in members.lineage(r, option.scope).functions:
                found.append(Func(base.scopes, (*base.env, *option.env)))
    return found


def constructor(r: Resolver, instance: Value, viewer: Scope) -> Func | None:
    name = viewer.file.language.constructor
    found = members.member(r, instance, name, callee_role(viewer), viewer) if name else None
    return found if type(found) is Func else None


def _constructed(r: Resolver, cls: Class, call: Call, scope: Scope) -> Value:
    instance = r.instance_of(cls)
    if type(instance) is not Instance or instance.env:
        return instance
    params = members.type_params(r, instance.scope)
    if not params:
        return instance
    given: dict[Var, Value] = {
        param: r.typed(arg, scope) for param, arg in zip(params, call.types, strict=False)
    }
    if not given and (function := constructor(r, instance, scope)):
        _match(r, function, choose(r, function, call, scope), call, scope, given, len(call.args))
    return Instance(instance.scope, tuple([(p, given.get(p, UNKNOWN)) for p in params]))


def result_of(r: Resolver, function: Scope) -> Value:
    """What a function returns, in terms of its type parameters."""
    return r.recall(function.memo, "result", UNKNOWN, _result_of, r, function)


def _result_of(r: Resolver, function: Scope) -> Value:
    if function.facts.returns is not None:
        return r.typed(function.facts.returns, function)
    r.reads.append(name_key(function.header, RESULTS))
    return union([UNKNOWN, *[r.evaluate(value, function) for value in function.facts.results]])


def parameter_type(r: Resolver, function: Scope, position: int) -> Value:
    """A value of the type that a function takes at a position."""
    params = function.facts.params
    for at, param in enumerate(params):
        if at == position or (param.rest and at < position):
            return r.recall(function.memo, at, UNKNOWN, r.typed, param.type, function)
    return UNKNOWN


def _wanted(r: Resolver, function: Scope, call: Call, index: int) -> Value:
    """The type that a function takes for one argument of a call."""
    if call.keywords and function.file.language.overloads is Overloads.BY_LABELS:
        places = labels.places(function.facts.params, call.keywords)
        return parameter_type(r, function, places[index]) if places else UNKNOWN
    keyword = index - (len(call.args) - len(call.keywords))
    if keyword < 0:
        return parameter_type(r, function, index)
    if call.keywords[keyword] == TRAILING:
        return parameter_type(r, function, len(function.facts.params) - 1)
    for at, param in enumerate(function.facts.params):
        if param.name == call.keywords[keyword]:
            return r.recall(function.memo, at, UNKNOWN, r.typed, param.type, function)
    return UNKNOWN


def takes(function: Scope, call: Call) -> bool:
    """Can a function be called with this many arguments?"""
    if function.file.language.overloads is Overloads.BY_LABELS:
        return labels.places(function.facts.params, call.keywords) is not None
    params = function.facts.params
    needed = sum(not (param.optional or param.rest) for param in params)
    if len(call.args) < needed and not call.spread:
        return False
    positional = len(call.args) - len(call.keywords)
    return positional <= len(params) or any(param.rest for param in params)


def choose(r: Resolver, function: Func, call: Call, scope: Scope) -> Scope:
    """The overload that a call's arguments fit best; the first, of equals."""
    candidates = list(function.scopes)
    if len(candidates) > 1 and not scope.file.language.overloads:
        candidates = [c for c in candidates if c.facts.flags & Flag.SIGNATURE] or candidates
    if len(candidates) > 1:
        candidates = [c for c in candidates if takes(c, call)] or candidates
    if call.types and scope.file.language.overloads is Overloads.NOMINAL:
        generic = [c for c in candidates if len(c.facts.type_params) == len(call.types)]
        candidates = generic or candidates
    if len(candidates) == 1:
        return candidates[0]
    args = [r.evaluate(arg, scope) for arg in call.args]

    rate = nominal_fit if scope.file.language.overloads is Overloads.NOMINAL else fit

    def score(candidate: Scope) -> tuple[int, bool]:
        wanted = [_wanted(r, candidate, call, at) for at in range(len(args))]
        fits = [rate(r, a, substitute(w, function.env)) for a, w in zip(args, wanted, strict=True)]
        if _passes_whole(r, candidate, args):
            fits[-1] = SUBTYPE
        if scope.file.language.overloads is Overloads.BY_LABELS:
            fits += [_offers(r, w, a, scope) for a, w in zip(call.args, wanted, strict=True)]
        return sum(fits), not any(param.rest for param in candidate.facts.params)

    return max(candidates, key=score)


def _passes_whole(r: Resolver, function: Scope, args: list[Value]) -> bool:
    """Is the last argument an array that stands for the function's whole `rest` parameter?"""
    params, name = function.facts.params, function.file.language.rest_class
    if not name or not params or not params[-1].rest or len(args) != len(params):
        return False
    given, array = args[-1], r.made(name, [], function)
    if type(given) is not Instance or type(array) is not Instance or given.scope is not array.scope:
        return False
    each = parameter_type(r, function, len(params) - 1)
    return all(
        element == each or (type(each) is Instance and members.view_as(r, element, each.scope))
        for _, element in given.env
    )


def mismatches(r: Resolver, function: Func, chosen: Scope, call: Call, scope: Scope) -> bool:
    """Is some argument known not to fit its parameter?"""
    return any(
        fit(r, r.evaluate(arg, scope), substitute(_wanted(r, chosen, call, at), function.env)) < 0
        for at, arg in enumerate(call.args)
    )


def _offers(r: Resolver, wanted: Value, arg: Expr | None, scope: Scope) -> bool:
    """For an argument written `.name`, with no owner: has the parameter's type such a member?"""
    if type(arg) is not Member or arg.owner is not None:
        return False
    found = [members.member(r, wanted, arg.name, want, scope) for want in (Want.VALUE, Want.CALLEE)]
    return any(each is not None and type(each) is not Outside for each in found)


def _is_literal(arg: Expr | None) -> bool:
    return type(arg) is Inline


def _match(
    r: Resolver,
    function: Func,
    chosen: Scope,
    call: Call,
    scope: Scope,
    found: dict[Var, Value],
    literals_before: int,
) -> None:
    """Learn type arguments from a call's arguments.

    A lambda's own type may rest on them, so lambdas come last, and only those before a position.
    """
    plain = [at for at, arg in enumerate(call.args) if not _is_literal(arg)]
    literals = [at for at in range(literals_before) if _is_literal(call.args[at])]
    for at in (*plain, *literals):
        wanted = _wanted(r, chosen, call, at)
        if _may_hold_variables(wanted):
            unify(r, substitute(wanted, function.env), r.evaluate(call.args[at], scope), found)


def _may_hold_variables(value: Value) -> bool:
    if type(value) is Instance:
        return any(_may_hold_variables(argument) for _, argument in value.env)
    return value is not UNKNOWN and value is not OUTSIDE


def _infer(
    r: Resolver, function: Func, chosen: Scope, call: Call, scope: Scope, upto: int | None = None
) -> Env:
    """The function's type arguments for one call, after those of its receiver."""
    own = members.type_params(r, chosen)
    implicit = chosen.file.language.typing is Typing.HINTED and chosen.facts.returns is not None
    if not own and not implicit:
        return function.env
    found: dict[Var, Value] = {
        param: r.typed(arg, scope) for param, arg in zip(own, call.types, strict=False)
    }
    if not found:
        _match(r, function, chosen, call, scope, found, len(call.args) if upto is None else upto)
        for param in own if len(found) < len(own) else ():  # One may be bounded by another.
            if param in found:
                unify(r, names.bound_of(r, param), found[param], found)
    learned = [(k, v) for k, v in found.items() if k in own or (implicit and k.name != SELF)]
    return (*[pair for pair in function.env if pair[0] not in own], *learned)


def expected_argument(r: Resolver, expr: Argument, scope: Scope, want: Want) -> Value:
    call = receivers.rewritten(r, expr.call, scope)
    if len(call.args) > len(expr.call.args):
        expr = Argument(call, expr.index + 1)
    found: list[Value] = [UNKNOWN]
    for callee in callees(r, call, scope):
        if type(callee) is Class:
            instance = r.instance_of(callee)
            if call.types:
                instance = _constructed(r, callee, call, scope)
            functions = [f] if (f := constructor(r, instance, scope)) else []
        else:
            functions = signatures(r, callee, scope)
        for function in functions:
            chosen = choose(r, function, call, scope)
            env = _infer(r, function, chosen, call, scope, expr.index)
            found.append(substitute(_wanted(r, chosen, call, expr.index), env))
    return union(found)


def guarded_type(r: Resolver, expr: Guard, scope: Scope, want: Want) -> Value:
    for callee in callees(r, expr.call, scope):
        if type(callee) is Func:
            chosen = choose(r, callee, expr.call, scope)
            if chosen.facts.guard is not None:
                return class_of(r.typed(chosen.facts.guard, chosen))
    return UNKNOWN


def perform(r: Resolver, operation: str, value: Value, viewer: Scope) -> Value | None:
    """The result of an implicit operation, or None if the value does not support it."""
    if type(value) is Outside:
        return OUTSIDE
    if type(value) is Tuple and operation in ("iterate", "index"):
        return union(value.items)
    steps = viewer.file.language.operations.get(operation)
    if not steps:
        return None
    for name in steps:
        found = members.member(r, value, name, callee_role(viewer), viewer)
        if found is None or (found is OUTSIDE and type(value) is not Outside):
            return None
        value = union(
            [
                substitute(result_of(r, step.scopes[0]), step.env) if type(step) is Func else step
                for step in options(found)
            ]
        )
    return value
