"""Static functions that are called as methods of their first parameter.

Where the receiver has no method that fits, `a.f(b)` means `f(a, b)`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from trimmrog.graph.facts import Call, Extending, Member, extending_name
from trimmrog.graph.facts.choices import (
    Extensions,
)
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve import calls, generics, members, modules, names
from trimmrog.graph.resolve.values import (
    Func,
    Instance,
    Scope,
    Value,
    Var,
    Want,
    is_known,
    options,
)

if TYPE_CHECKING:
    from trimmrog.graph.resolve.resolver import Resolver


def rewritten(r: Resolver, call: Call, scope: Scope) -> Call:
    """The call of an extension function that a method call stands for, or else the call itself."""
    callee = call.callee
    if (
        scope.file.language.extensions is not Extensions.FIRST_PARAMETER
        or type(callee) is not Member
    ):
        return call
    if not _in_sight(r, callee.name, scope):
        return call
    return r.recall(scope.memo, (call, "rewritten"), call, _rewritten, r, call, callee, scope)


def _rewritten(r: Resolver, call: Call, callee: Member, scope: Scope) -> Call:
    extending = Extending(callee.owner, callee.name)
    other = Call(extending, (callee.owner, *call.args), call.keywords, call.types)
    found = applicable(r, extending, scope, Want.VALUE)
    if found is None or not any(calls.takes(each, other) for each in found.scopes):
        return call
    own = r.evaluate(callee, scope)
    return call if type(own) is Func and _accepts(r, own, call, scope) else other


def _accepts(r: Resolver, method: Func, call: Call, scope: Scope) -> bool:
    chosen = calls.choose(r, method, call, scope)
    return calls.takes(chosen, call) and not calls.mismatches(r, method, chosen, call, scope)


def applicable(r: Resolver, expr: Extending, scope: Scope, want: Want) -> Func | None:
    """The extension functions of one name that can take a receiver."""
    receiver = r.evaluate(expr.receiver, scope)
    # Outside types cannot be told apart, so a name that libraries use is left to them.
    common = expr.name in scope.file.language.library_methods
    found = [
        function
        for function in _in_sight(r, expr.name, scope)
        if any(
            _fits(r, given, calls.parameter_type(r, function, 0), common)
            for given in options(receiver)
        )
    ]
    return Func(tuple(found)) if found else None


def _fits(r: Resolver, given: Value, wanted: Value, common: bool) -> bool:
    if not is_known(given) or not isinstance(given, Instance | Var | Outside):
        return False
    if type(wanted) is Var:
        wanted = names.bound_of(r, wanted)
        if not is_known(wanted):
            return True
    if type(wanted) is Instance:
        if generics.takes_anything(wanted) or members.view_as(r, given, wanted.scope):
            return True
        if not wanted.scope.file.builtin:
            return False
    for value in options(names.bound_of(r, given) if type(given) is Var else given):
        if type(value) is Instance and value.scope.file.builtin:
            continue
        if type(value) is not Instance or members.lineage(r, value.scope).outside:
            return not common
    return False


def _in_sight(r: Resolver, name: str, scope: Scope) -> tuple[Scope, ...]:
    """The extension functions of one name that a scope's imports offer, nearest first."""
    while scope.parent is not None and not scope.facts.stars:
        scope = scope.parent
    return r.recall(scope.memo, (name, "extending"), (), _offered, r, name, scope)


def _offered(r: Resolver, name: str, scope: Scope) -> tuple[Scope, ...]:
    sources = modules.star_sources(r, scope)[::-1]
    if scope.parent is None:
        for module in scope.file.language.ambient(r.workspace, scope.file.path, scope.facts):
            exports = modules.exports(r, module)
            sources += modules.star_sources(r, exports) if exports else [module]
    bound = extending_name(name)
    offered = [members.member(r, source, bound, Want.VALUE, scope) for source in sources]
    found = [each for value in offered if type(value) is Func for each in value.scopes]
    outer = _in_sight(r, name, scope.parent) if scope.parent else ()
    return tuple(dict.fromkeys([*found, *outer]))
