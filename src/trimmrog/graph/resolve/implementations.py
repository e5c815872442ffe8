"""Methods that a type is given for an interface, under `Extensions.BY_INTERFACE`.

One type may have namesakes from several interfaces, for several of its type arguments, and for
several systems. Which of them a call means is decided here, before its arguments are looked at.
"""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import WITHIN, Call, Flag, Kind, Member, Name, Typed, in_use
from trimmrog.graph.facts.language import Language, Outside
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.classes import bound_of, direct_bases, extended, lineage, view_as
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import parameter_type
from trimmrog.graph.resolve.published import implemented_key, interface_key, type_name
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Class,
    Env,
    Func,
    Instance,
    Role,
    Scope,
    Tuple,
    TypeParam,
    Value,
    is_known,
    is_librarys,
    options,
    substitute,
)
from trimmrog.graph.resolve.workspace import library_names


def interface_of(method: Scope) -> str:
    """The name of the interface that a method belongs to or implements; "" for a type's own."""
    holder = method.parent
    assert holder
    if holder.kind is Kind.EXTENSION:
        return type_name(holder.facts.bases[0]) if holder.facts.bases else ""
    return holder.name if holder.facts.flags & Flag.INTERFACE else ""


def meant(r: Evaluator, method: Func, owner: Value, viewer: Scope) -> Func:
    """Those of a type's methods of one name that a call can mean."""
    found = [each for each in method.scopes if _applies(r, each, owner)] or list(method.scopes)
    by_place = {(each.file.path, each.key): each for each in found}
    built = viewer.file.language.choose_scopes(r.workspace, viewer.file.path, list(by_place))
    found = [by_place[place] for place in built]
    if own := [each for each in found if not interface_of(each)]:
        found = own
    elif len(names := {interface_of(each) for each in found if not each.file.builtin}) > 1:
        unused = {name for name in names if not _is_in_use(r, name, viewer)}
        found = [each for each in found if interface_of(each) not in unused] or found
    given = {interface_of(each) for each in found if _is_added(each)}
    found = [each for each in found if _is_added(each) or interface_of(each) not in given]
    return Func(tuple(found), method.env, method.held)


def of_interface(found: Func, interface: str) -> Func | None:
    """Of a value's methods of one name, those that it has for an interface."""
    scopes = tuple([each for each in found.scopes if interface_of(each) == interface])
    return Func(scopes, found.env) if scopes else None


def as_method_call(r: Evaluator, call: Call, scope: Scope) -> Call:
    """`x.area()` for `Shape::area(x)`, so that the receiver decides. Other calls are themselves."""
    callee = call.callee
    if type(callee) is not Member or type(callee.owner) is not Typed or not call.args:
        return call
    owner = r.evaluate(callee.owner, scope)
    if type(owner) is Instance and not owner.scope.facts.flags & Flag.INTERFACE:
        return call
    method = Member(call.args[0], type_name(callee.owner) + WITHIN + callee.name)
    found = r.evaluate(method, scope)
    if type(found) is Func and len(found.scopes[0].facts.params) == len(call.args) - 1:
        return Call(method, call.args[1:], types=call.types)
    return call


def taking(r: Evaluator, call: Call, scope: Scope) -> list[Scope]:
    """The implementations that a call names and that its arguments may be meant for."""
    method = r.evaluate(call.callee, scope)
    if type(method) is not Func or all(each.file.builtin for each in method.scopes):
        return []
    values = [r.evaluate(arg, scope) for arg in call.args]
    args = [r.instance_of(each) if type(each) is Class else each for each in values]
    if not all(type(arg) in (Instance, Tuple, Outside) for arg in args):
        return []
    return [
        each
        for each in method.scopes
        if not any(_misfits(parameter_type(r, each, at), arg) for at, arg in enumerate(args))
    ]


def _misfits(wanted: Value, given: Value) -> bool:
    if {type(wanted), type(given)} == {Instance, Outside}:
        return not any(type(v) is Instance and v.scope.file.builtin for v in (wanted, given))
    return _differs(wanted, given)


def _is_added(method: Scope) -> bool:
    return method.parent is not None and method.parent.kind is Kind.EXTENSION


def is_for_outside(r: Evaluator, method: Scope) -> bool:
    holder = method.parent
    return holder is not None and _is_added(method) and type(extended(r, holder)) is Outside


def _applies(r: Evaluator, method: Scope, owner: Value) -> bool:
    """A method of `impl Door<Open>` is none of a `Door<Shut>`."""
    holder = method.parent
    return not (holder and _is_added(method) and _differs(extended(r, holder), owner))


def _differs(wanted: Value, given: Value) -> bool:
    if type(wanted) is Tuple and type(given) is Tuple:
        pairs = map(_differs, wanted.items, given.items)
        return len(wanted.items) != len(given.items) or any(pairs)
    if type(wanted) is not Instance or type(given) is not Instance:
        return {type(wanted), type(given)} == {Instance, Tuple}
    if wanted.scope is not given.scope:  # A prelude class may stand for several types.
        return not (wanted.scope.file.builtin and given.scope.file.builtin)
    held = dict(given.env)
    return any(_differs(value, held.get(param, UNKNOWN)) for param, value in wanted.env)


def _is_in_use(r: Evaluator, interface: str, viewer: Scope, ours: bool = False) -> bool:
    """An interface's methods can be called only where it is imported, or implemented."""
    around: Scope | None = viewer
    while around is not None and around.parent is not None:
        if interface_of(around) == interface:
            return True
        around = around.parent
    names = interface, in_use(interface)
    found = [r.evaluate(Name(name), viewer, Role.TYPE) for name in names]
    return any(type(each) is Class or (not ours and type(each) is Outside) for each in found)


def loose(r: Evaluator, name: str, role: Role, viewer: Scope) -> Iterator[tuple[Func, Value]]:
    """The methods of one name that are added to what is no class, each with that receiver."""
    family, workspace = viewer.file.family, r.workspace
    for place in workspace.published(interface_key(family, name)):
        interface = workspace.scope(*place)
        if interface is None or not _is_in_use(r, interface.name, viewer, ours=True):
            continue
        places = workspace.published(implemented_key(family, interface.name))
        for at in viewer.file.language.choose_scopes(workspace, viewer.file.path, places):
            holder = workspace.scope(*at)
            if holder is None or type(target := extended(r, holder)) is Instance:
                continue
            if any(type(b) is Instance and b.scope is interface for b in direct_bases(r, holder)):
                method = declared(r, holder, name, role) or declared(r, interface, name, role)
                if type(method) is Func:
                    yield method, target


def is_shaped_like(given: Value, wanted: Value) -> bool:
    """Is a value a tuple such as an extension asks for?"""
    return type(given) is Tuple and type(wanted) is Tuple and not _differs(wanted, given)


def is_library_call(
    r: Evaluator, given: Value, wanted: Value, name: str, language: Language
) -> bool:
    """Is a common name called on a library's value, which meets no bound of the extension?"""
    if name not in library_names(language) or type(given) is Tuple:
        return False
    bounds = options(bound_of(r, wanted)) if type(wanted) is TypeParam else ()
    if any(type(bound) is Instance and view_as(r, given, bound.scope) for bound in bounds):
        return False
    return is_librarys(given)


def in_full(r: Evaluator, found: Value, owner: Instance, viewer: Scope) -> Value:
    """A member of a generic type, with the types that the owner's arguments name put in."""
    if type(found) is Func:
        return Func(found.scopes, with_associated(r, found.env, viewer), found.held)
    env = owner.env
    if type(found) is Class:  # An extension has its own names for the type's parameters.
        line = lineage(r, owner.scope)
        env += tuple([(k, substitute(v, env)) for p in line.classes[: line.own] for k, v in p.env])
    return substitute(found, _associated(r, env, viewer))


def with_associated(r: Evaluator, env: Env, viewer: Scope) -> Env:
    """Type arguments, with the types that they name in turn: given `G`, also `G::Edge`."""
    named = _associated(r, env, viewer)
    return (*[(k, substitute(v, named)) for k, v in env], *named) if named else env


def _associated(r: Evaluator, env: Env, viewer: Scope) -> Env:
    found = []
    for param, value in env:
        if param is None or param == value:
            continue
        r.reads.append(param.scope.name_set)
        for name in param.scope.facts.names:
            if name.startswith(param.name + WITHIN):
                inner = r.member(value, name.removeprefix(param.name), Role.TYPE, viewer)
                named = r.instance_of(inner or UNKNOWN)
                if is_known(named) and type(named) is not Outside:
                    found.append((TypeParam(param.scope, name), named))
    return tuple(found)
