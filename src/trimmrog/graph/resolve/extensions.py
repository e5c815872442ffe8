"""Extension methods that are found by their name, and the receivers that they can take.

An `EXTENSION` scope for a known class is simply part of that class's `lineage`. Any other
extension is found here in two steps: those that the caller may use, then those whose receiver fits.
"""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import EXTENSION_MARK, Flag, Kind
from trimmrog.graph.facts.choices import Extensions, Overloads
from trimmrog.graph.facts.language import Language, Outside
from trimmrog.graph.model import data_key
from trimmrog.graph.resolve import implementations, modules
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.classes import bound_of, extended, lineage, view_as
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import parameter_type, receiver_of
from trimmrog.graph.resolve.generics import (
    EXACT,
    POSSIBLE,
    fit,
    is_same_outside,
    takes_anything,
    translated,
    unify,
)
from trimmrog.graph.resolve.published import ANY_TYPES, added_key
from trimmrog.graph.resolve.values import (
    SELF,
    UNKNOWN,
    File,
    Func,
    Instance,
    Role,
    Scope,
    Tuple,
    TypeParam,
    Value,
    is_known,
    options,
    substitute,
)


def applicable(r: Evaluator, receiver: Value, name: str, role: Role, viewer: Scope) -> list[Func]:
    """The extensions of one name that can take a receiver, the best fit first.

    Each comes with the type arguments that the receiver gives it.
    """
    if not isinstance(receiver, Instance | TypeParam | Outside | Func | Tuple):
        return []
    ranked = []
    for function, wanted in _candidates(r, name, role, viewer):
        rank = _rank(r, translated(r, receiver, wanted), wanted, name, function.scopes[0].file)
        if rank is not None:
            learned: dict[TypeParam, Value] = {}
            unify(r, wanted, receiver, learned)
            env = (*function.env, *learned.items())
            ranked.append((rank, Func(function.scopes, env, function.held)))
    ranked.sort(key=lambda pair: -pair[0])
    if ranked and ranked[0][0] == EXACT and type(receiver) is Outside:
        # The others are for outside types that it may or may not have.
        sure = [_parameter_names(function) for rank, function in ranked if rank == EXACT]
        ranked = [(at, f) for at, f in ranked if at == EXACT or _parameter_names(f) not in sure]
    return [function for _, function in ranked]


def added_property(
    r: Evaluator, lacking: Outside, name: str, role: Role, viewer: Scope
) -> Value | None:
    """The property that an extension gives an outside type, where that is known by its name."""
    published = r.workspace.published(data_key(viewer.file.family, name)) if lacking.name else ()
    places = [(path, key.rpartition(".")[0]) for path, key in published]
    fitting = [
        (path, key)
        for path, key in places
        if (holder := r.workspace.scope(path, key)) and holder.kind is Kind.EXTENSION
        if type(target := extended(r, holder)) is Outside
        and lacking.name == f"{target.name}.{name}"
    ]
    holders = modules.visible(r, fitting, viewer)
    return declared(r, holders[0], name, role) if holders else None


def _parameter_names(function: Func) -> list[str]:
    return [param.name for param in function.scopes[0].facts.params]


def _candidates(r: Evaluator, name: str, role: Role, viewer: Scope) -> Iterator[tuple[Func, Value]]:
    """The extensions of one name that a scope may use, each with the receiver that it asks for."""
    language = viewer.file.language
    if language.extensions is Extensions.FIRST_PARAMETER:
        for function in in_sight(r, name, viewer):
            yield function, parameter_type(r, function.scopes[0], 0)
    elif language.extensions is Extensions.RECEIVER:
        for function in in_sight(r, name, viewer):
            scope = function.scopes[0]
            if (role is Role.CALLEE) != bool(scope.facts.flags & Flag.GETTER):
                yield function, substitute(receiver_of(r, scope) or UNKNOWN, function.env)
    elif language.extensions is Extensions.BY_INTERFACE:
        yield from implementations.loose(r, name, role, viewer)
    elif name not in language.library_methods:  # These need no import, so anything would match.
        methods = r.workspace.published(added_key(viewer.file.family, name))
        for holder in dict.fromkeys(each.parent for each in modules.visible(r, methods, viewer)):
            assert holder
            target = extended(r, holder)
            loose = target is UNKNOWN or isinstance(target, TypeParam | Outside)
            if loose and type(method := declared(r, holder, name, role)) is Func:
                yield method, target


def _rank(r: Evaluator, given: Value, wanted: Value, name: str, home: File) -> int | None:
    """How well a receiver fits an extension that is declared in `home`, or None if it does not."""
    language = home.language
    if type(wanted) is Tuple or (type(given) is Tuple and type(wanted) is not TypeParam):
        return POSSIBLE - 1 if implementations.is_shaped_like(given, wanted) else None
    if language.extensions is Extensions.BY_INTERFACE and implementations.is_library_call(
        r, given, wanted, name, language
    ):
        return None
    if type(wanted) is TypeParam:
        wanted = bound_of(r, wanted)
        # Where any type can be extended, it may meet an outside bound with no sign of that here.
        unchecked = language.extensions in ANY_TYPES and type(wanted) is not Instance
        if unchecked or not is_known(wanted):
            return POSSIBLE
    if is_same_outside(given, wanted):
        return EXACT
    if type(wanted) is Instance and (view := view_as(r, given, wanted.scope)):
        held = dict(view.env)
        inner = [fit(r, held.get(param, UNKNOWN), value) for param, value in wanted.env]
        return fit(r, given, wanted) + sum(inner)
    if language.overloads is Overloads.NOMINAL and takes_anything(wanted):
        return POSSIBLE
    if type(given) is TypeParam:
        given = bound_of(r, given)
    if type(given) is Func:
        return POSSIBLE if type(wanted) is Func else None
    # Outside types cannot be told apart, so a name that libraries use is left to them.
    if not home.builtin and name in language.library_methods:
        return None
    possible = any(_may_fit_unseen(r, option, wanted, language) for option in options(given))
    return POSSIBLE - 1 if possible else None


def _may_fit_unseen(r: Evaluator, given: Value, wanted: Value, language: Language) -> bool:
    """Might a value be of a type through declarations that are outside the repository?"""
    if type(wanted) is Instance and not wanted.scope.file.builtin:
        return False
    if type(given) is not Instance:
        return is_known(given)
    if not lineage(r, given.scope).outside:
        return False
    if language.overloads is Overloads.NOMINAL:  # Its prelude lists the bases that matter.
        is_final = type(wanted) is Instance and wanted.scope.name in language.primitives
        return not (given.scope.file.builtin or is_final)
    return type(wanted) is not Instance


def in_sight(r: Evaluator, name: str, scope: Scope) -> list[Func]:
    """The extension functions of one name that a scope sees, nearest first."""
    if scope.file.language.extensions is Extensions.FIRST_PARAMETER:  # Only imports offer them.
        while scope.parent is not None and not scope.facts.stars:
            scope = scope.parent
    none: list[Func] = []
    return r.recall(scope.memo, (name, "in sight"), none, _in_sight, r, name, scope)


def _in_sight(r: Evaluator, name: str, scope: Scope) -> list[Func]:
    only_imported = scope.file.language.extensions is Extensions.FIRST_PARAMETER
    offered = (_imported if only_imported else _in_scope)(r, EXTENSION_MARK + name, scope)
    found = [
        Func((function,), option.env)
        for value in offered
        for option in options(value or UNKNOWN)
        if type(option) is Func
        for function in option.scopes
    ]
    around = in_sight(r, name, scope.parent) if scope.parent is not None else []
    return list(dict.fromkeys([*found, *around]))


def _imported(r: Evaluator, key: str, scope: Scope) -> Iterator[Value | None]:
    sources = modules.star_sources(r, scope)[::-1]
    if scope.parent is None:
        for module in scope.file.language.ambient(r.workspace, scope.file.path, scope.facts):
            exports = modules.exports(r, module)
            sources += modules.star_sources(r, exports) if exports else [module]
    return (r.member(source, key, Role.VALUE, scope) for source in sources)


def _in_scope(r: Evaluator, key: str, scope: Scope) -> Iterator[Value | None]:
    role = Role.CALLEE
    if scope.kind is Kind.CLASS:
        yield r.member(TypeParam(scope, SELF), key, role, scope)
        return
    if scope.parent is None and not scope.file.builtin:
        yield declared(r, scope, key, role)
        for source in modules.star_sources(r, scope)[::-1]:
            yield r.member(source, key, role, scope)
        scope = r.workspace.prelude(scope.file)
    yield declared(r, scope, key, role)
    if receiver := receiver_of(r, scope):
        yield r.member(receiver, key, role, scope)
