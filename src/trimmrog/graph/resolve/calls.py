"""The value of a call: what is called, with which type arguments, and what that returns."""

from __future__ import annotations

from trimmrog.graph.facts import (
    Argument,
    Call,
    Expr,
    Extending,
    FirstOf,
    Flag,
    Guard,
    Inline,
    Member,
)
from trimmrog.graph.facts.choices import Extensions, Overloads, Scoping, Typing
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.resolve import extensions, implementations, interop, modules, nearest, outside
from trimmrog.graph.resolve.associated import qualified_call
from trimmrog.graph.resolve.classes import bound_of, direct_bases, type_params
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role, constructor, result_of, signatures
from trimmrog.graph.resolve.generics import unify
from trimmrog.graph.resolve.overloads import accepts, argument_type, choose, takes
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    SELF,
    UNKNOWN,
    Bases,
    Class,
    Env,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    class_of,
    options,
    substitute,
    union,
)

# Reading a member from its enum is slow before Python 3.12.
_FIRST_PARAMETER, _HINTED = Extensions.FIRST_PARAMETER, Typing.HINTED
_PROTOTYPES = Overloads.PROTOTYPES
_BY_INTERFACE, _RECEIVERS = Extensions.BY_INTERFACE, Scoping.RECEIVERS


def result(r: Evaluator, call: Call, scope: Scope, role: Role) -> Value:
    language = scope.file.language
    repeats = call.args or language.accessors or language.extensions is _FIRST_PARAMETER
    if repeats:  # Without this, a chain of n calls with callbacks takes 2^n steps.
        return r.recall(scope.memo, call, UNKNOWN, _result, r, call, scope)
    return _result(r, call, scope)


def _result(r: Evaluator, call: Call, scope: Scope) -> Value:
    if scope.file.language.accessors and (read := interop.property_called(r, call, scope)):
        return r.evaluate(read, scope)
    call = as_written_out(r, call, scope)
    found: list[Value] = []
    for callee in callees(r, call, scope):
        if type(callee) is Class:
            found.append(_constructed(r, callee, call, scope))
        elif type(callee) is Outside:
            found.append(outside.result(r, callee, call, scope))
        else:
            found.append(UNKNOWN)
            for function in signatures(r, callee, scope):
                chosen = choose(r, function, call, scope)
                value = result_of(r, chosen)
                if (
                    type(value) is not Instance
                    or value.env
                    or chosen.facts.type_params
                    or r.follows
                ):
                    value = substitute(value, _infer(r, function, chosen, call, scope))
                found.append(value)
    return union(found)


def reading(r: Evaluator, expr: FirstOf, scope: Scope, role: Role) -> Expr:
    known = (each for each in expr.options if r.evaluate(each, scope, role) is not UNKNOWN)
    return next(known, expr.options[0])


def callees(r: Evaluator, call: Call, scope: Scope) -> list[Value]:
    if scope.file.language.scoping is _RECEIVERS:
        return callable_options(r, nearest.callee(r, call, scope) or UNKNOWN)
    return callable_options(r, r.evaluate(call.callee, scope, callee_role(scope)))


def callable_options(r: Evaluator, callee: Value) -> list[Value]:
    """What is called when a value is: a module stands for its whole export, `super` for a base."""
    found: list[Value] = []
    for option in options(callee):
        if type(option) is Module:
            found += options(modules.whole(r, option) or UNKNOWN)
        elif type(option) is Bases:
            found += [class_of(base) for base in direct_bases(r, option.scope)[:1]]
        elif type(option) is Class and _is_erased(option.of):
            found.append(OUTSIDE)
        else:
            found.append(option)
    return found


def _is_erased(made: Value) -> bool:
    scope = made.scope if type(made) is Instance else None
    return scope is not None and bool(scope.facts.flags & Flag.ERASED) and not scope.file.builtin


def as_written_out(r: Evaluator, call: Call, scope: Scope) -> Call:
    """`f(a, b)` for `a.f(b)`, if that calls an extension function, or `geo::f(a)` for `f(a)`."""
    if scope.file.language.overloads is _PROTOTYPES:
        return qualified_call(r, call, scope)
    callee, style = call.callee, scope.file.language.extensions
    if style is _BY_INTERFACE:
        return implementations.as_method_call(r, call, scope)
    if style is not _FIRST_PARAMETER or type(callee) is not Member:
        return call
    if not extensions.in_sight(r, callee.name, scope):
        return call
    return r.recall(scope.memo, (call, "written out"), call, _written_out, r, call, callee, scope)


def _written_out(r: Evaluator, call: Call, callee: Member, scope: Scope) -> Call:
    static = Extending(callee.owner, callee.name)
    other = Call(static, (callee.owner, *call.args), call.keywords, call.types)
    found = extending(r, static, scope, Role.VALUE)
    if found is None or not any(takes(each, other) for each in found.scopes):
        return call
    own = r.evaluate(callee, scope)
    return call if type(own) is Func and accepts(r, own, call, scope) else other


def extending(r: Evaluator, expr: Extending, scope: Scope, role: Role) -> Func | None:
    """The extension functions of one name that can take a receiver, as overloads."""
    found = [
        function.scopes[0]
        for receiver in options(r.evaluate(expr.receiver, scope))
        for function in extensions.applicable(r, receiver, expr.name, role, scope)
    ]
    return Func(tuple(dict.fromkeys(found))) if found else None


def _constructed(r: Evaluator, cls: Class, call: Call, scope: Scope) -> Value:
    instance = r.instance_of(cls)
    if type(instance) is not Instance or instance.env:
        return instance
    params = type_params(r, instance.scope)
    if not params:
        return instance
    given: dict[TypeParam, Value] = {
        param: r.typed(arg, scope) for param, arg in zip(params, call.types, strict=False)
    }
    if not given and (function := constructor(r, instance, scope)):
        _match(r, function, choose(r, function, call, scope), call, scope, given, len(call.args))
    return Instance(instance.scope, tuple([(p, given.get(p, UNKNOWN)) for p in params]))


def _is_literal(arg: Expr | None) -> bool:
    return type(arg) is Inline


def _match(
    r: Evaluator,
    function: Func,
    chosen: Scope,
    call: Call,
    scope: Scope,
    found: dict[TypeParam, Value],
    literals_before: int,
) -> None:
    """Learn type arguments from a call's arguments.

    A lambda's own type may rest on them, so lambdas come last, and only those before a position.
    """
    plain = [at for at, arg in enumerate(call.args) if not _is_literal(arg)]
    literals = [at for at in range(literals_before) if _is_literal(call.args[at])]
    for at in (*plain, *literals):
        wanted = argument_type(r, chosen, call, at)
        if _may_hold_variables(wanted):
            unify(r, substitute(wanted, function.env), r.evaluate(call.args[at], scope), found)


def _may_hold_variables(value: Value) -> bool:
    if type(value) is Instance:
        return any(_may_hold_variables(argument) for _, argument in value.env)
    return value is not UNKNOWN and type(value) is not Outside


def _infer(
    r: Evaluator, function: Func, chosen: Scope, call: Call, scope: Scope, upto: int | None = None
) -> Env:
    """The function's type arguments for one call, after those of its receiver."""
    env = _own_arguments(r, function, chosen, call, scope, upto)
    if chosen.facts.type_params and chosen.file.language.extensions is _BY_INTERFACE:
        return implementations.with_associated(r, env, scope)
    return env


def _own_arguments(
    r: Evaluator, function: Func, chosen: Scope, call: Call, scope: Scope, upto: int | None
) -> Env:
    own = type_params(r, chosen)
    implicit = chosen.file.language.typing is _HINTED and chosen.facts.returns is not None
    if not own and not implicit:
        return function.env
    found: dict[TypeParam, Value] = {
        param: r.typed(arg, scope) for param, arg in zip(own, call.types, strict=False)
    }
    if not found:
        _match(r, function, chosen, call, scope, found, len(call.args) if upto is None else upto)
        for param in own if len(found) < len(own) else ():  # One may be bounded by another.
            if param in found:
                unify(r, bound_of(r, param), found[param], found)
    learned = [(k, v) for k, v in found.items() if k in own or (implicit and k.name != SELF)]
    return (*[pair for pair in function.env if pair[0] not in own], *learned)


def expected_argument(r: Evaluator, expr: Argument, scope: Scope, role: Role) -> Value:
    call = as_written_out(r, expr.call, scope)
    expr = Argument(call, expr.index + len(call.args) - len(expr.call.args))
    if expr.index < 0:
        return UNKNOWN
    found: list[Value] = [UNKNOWN]
    for callee in callees(r, call, scope):
        if type(callee) is Class:
            instance = r.instance_of(callee)
            if call.types:
                instance = _constructed(r, callee, call, scope)
            if scope.file.language.scoping is _RECEIVERS and _is_interface(instance):
                found.append(instance)  # It is made of a lambda.
            functions = [f] if (f := constructor(r, instance, scope)) else []
        else:
            functions = signatures(r, callee, scope)
        for function in functions:
            chosen = choose(r, function, call, scope)
            env = _infer(r, function, chosen, call, scope, expr.index)
            found.append(substitute(argument_type(r, chosen, call, expr.index), env))
    return union(found)


def _is_interface(value: Value) -> bool:
    return type(value) is Instance and bool(value.scope.facts.flags & Flag.INTERFACE)


def guarded_type(r: Evaluator, expr: Guard, scope: Scope, role: Role) -> Value:
    for callee in callees(r, expr.call, scope):
        if type(callee) is Func:
            chosen = choose(r, callee, expr.call, scope)
            if chosen.facts.guard is not None:
                return class_of(r.typed(chosen.facts.guard, chosen))
    return UNKNOWN
