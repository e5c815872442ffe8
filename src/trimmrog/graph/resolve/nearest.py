"""What a call means where each scope and receiver may offer a namesake: the nearest that fits.

Only for `Scoping.RECEIVERS`. Elsewhere the nearest declaration of a name hides all others.
"""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import (
    RECEIVER,
    TRAILING,
    Binds,
    Call,
    Flag,
    Kind,
    Member,
    Name,
    last_name,
)
from trimmrog.graph.facts.language import PRELUDE, Module, Outside
from trimmrog.graph.resolve import extensions, modules
from trimmrog.graph.resolve.bindings import declared, value_of
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import (
    constructor,
    expected,
    receiver_of,
    signatures,
)
from trimmrog.graph.resolve.generics import POSSIBLE, SUBTYPE, nominal_fit
from trimmrog.graph.resolve.overloads import argument_type, same_parameters, takes
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    SELF,
    UNKNOWN,
    Class,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    is_known,
    options,
    substitute,
    union,
)
from trimmrog.graph.resolve.workspace import library_names

_CALLEE, _VALUE = Role.CALLEE, Role.VALUE
_PRELUDE = Module(PRELUDE)
_ROLES = (_CALLEE, Role.TYPE)


def callee(r: Evaluator, call: Call, scope: Scope) -> Value | None:
    """What is called, cut down to the overloads that can be meant. None if nothing has the name."""
    return r.recall(scope.memo, (call, "callee"), None, _callee, r, call, scope)


def _callee(r: Evaluator, call: Call, scope: Scope) -> Value | None:
    unfit: list[Value] = []
    for meaning in filter(None, _meanings(r, call, scope)):
        if found := [f for each in options(meaning) if (f := _fitting(r, each, call, scope))]:
            return union(found)
        unfit += options(meaning)
    for each in unfit:
        if type(each) is Class:
            return each
        if type(each) is Func:
            near = [f for f in each.scopes if _may_be_meant(r, f, each, call, scope)]
            if near:
                return Func(tuple(near), each.env)
    if guessed := _extension_in_sight(r, call, scope):
        return guessed
    if named := [each for each in unfit if type(each) is Outside and each.type_name]:
        return named[0] if last_name(call.callee)[:1].isupper() else OUTSIDE
    if library := [each for each in unfit if type(each) is Outside]:
        return library[0]
    if any(type(each) is Func for each in unfit):
        return OUTSIDE  # With other parameters, it is a library's function of the same name.
    return UNKNOWN if unfit else None


def _extension_in_sight(r: Evaluator, call: Call, scope: Scope) -> Func | None:
    """The project's extension for a receiver that a library supplies, as in `routing { api() }`."""
    named, name = call.callee, last_name(call.callee).partition("'")[0]
    if name in library_names(scope.file.language):
        return None
    own = [
        each.scopes[0]
        for each in extensions.in_sight(r, name, scope)
        if not each.scopes[0].file.builtin and not each.scopes[0].facts.flags & Flag.GETTER
    ]
    if not own:
        return None
    if type(named) is Member:
        owner = r.evaluate(named.owner, scope)
        is_open = not is_known(owner) or (type(owner) is TypeParam and owner.name != SELF)
        untold = is_open or (type(owner) is Outside and not owner.type_name)
    else:
        untold = _in_foreign_lambda(r, scope)
    found = _overloads(r, Func(tuple(own)), call, scope) if untold else None
    return found and Func(found.scopes, guessed=True)


def _in_foreign_lambda(r: Evaluator, scope: Scope) -> bool:
    """Is it inside one that is passed to an unknown function, and so may have any receiver?"""
    while scope.parent is not None:
        if scope.facts.context is not None and not signatures(r, expected(r, scope), scope):
            return True
        scope = scope.parent
    return False


def _meanings(r: Evaluator, call: Call, origin: Scope) -> Iterator[Value | None]:
    """All that the callee's name stands for, nearest first."""
    named = call.callee
    if type(named) is Member:
        yield from _members(r, r.evaluate(named.owner, origin), named.name, origin)
    elif type(named) is Name:
        name = named.id.partition("'")[0]
        if name != named.id:  # A local variable.
            yield r.evaluate(named, origin)
        yield from _around(r, name, origin)
    else:
        yield r.evaluate(named, origin, _CALLEE)


def _members(r: Evaluator, owner: Value, name: str, viewer: Scope) -> Iterator[Value | None]:
    yield r.member(owner, name, _CALLEE, viewer)
    yield r.member(owner, name, _VALUE, viewer)  # A property may hold something to call.


def _around(r: Evaluator, name: str, origin: Scope) -> Iterator[Value | None]:
    scope = origin
    while scope.parent is not None:
        if scope.kind is not Kind.CLASS:
            yield declared(r, scope, name, _CALLEE)
        receiver = TypeParam(scope, SELF) if scope.kind is Kind.CLASS else receiver_of(r, scope)
        if receiver:  # One of an outside type might have any name, which tells nothing.
            yield from (m for m in _members(r, receiver, name, origin) if type(m) is not Outside)
        scope = scope.parent
    own = declared(r, scope, name, _CALLEE)
    imports = [b for b in scope.facts.names.get(name, ()) if b.kind is Binds.IMPORT]
    for binding in imports:
        found = [value_of(r, scope, name, binding, role) for role in _ROLES]
        yield from found
        if type(found[0]) is Outside:
            return
    # The first is the file's own package, in which a function may bear the name of a class.
    sources = [each for each in modules.star_sources(r, scope) if each != _PRELUDE]
    for at, source in enumerate(reversed(sources)):
        offered = [r.member(source, name, role, scope) for role in _ROLES]
        if at == 0 and type(own) is Func and type(offered[0]) is Func:
            yield Func(tuple(dict.fromkeys(own.scopes + offered[0].scopes)))
        if at == 0:
            yield from (own, declared(r, scope, name, Role.TYPE))
        yield from (each for each in offered if type(each) is not Outside)
    if not imports:
        yield declared(r, r.workspace.prelude(scope.file), name, _CALLEE)
        yield r.evaluate(Name(name), scope, _CALLEE)


def _fitting(r: Evaluator, value: Value, call: Call, scope: Scope) -> Value | None:
    if type(value) is Func:
        return value if value.held else _overloads(r, value, call, scope)
    if type(value) is Class:
        value = r.instance_of(value)
        if type(value) is not Instance:
            return value
        if _constructs(r, value, call, scope):
            return Class(Instance(value.scope))
    invoked = any(_overloads(r, each, call, scope) for each in signatures(r, value, scope))
    return value if invoked else None


def _constructs(r: Evaluator, made: Instance, call: Call, scope: Scope) -> bool:
    new = constructor(r, made, scope)
    if new and (own := tuple([each for each in new.scopes if each.parent is made.scope])):
        return _overloads(r, Func(own, new.env), call, scope) is not None
    if made.scope.facts.flags & Flag.INTERFACE:  # One with a single method is made of a lambda.
        return len(call.args) == 1 and type(r.member(made, "<call>", _CALLEE, scope)) is Func
    return not call.args


def _overloads(r: Evaluator, function: Func, call: Call, scope: Scope) -> Func | None:
    """Those that take the arguments: members before extensions, and those of the best receiver."""
    fitting = [each for each in function.scopes if _accepts(r, each, function, call, scope)]
    if not fitting:
        return None
    receiver = _receiver(r, fitting[0])
    fitting = [each for each in fitting if _receiver(r, each) == receiver]
    # An override, or an `actual` function, has the defaults of what it stands for.
    fitting = [_standing_for(r, each, function.scopes) for each in fitting]
    fitting.sort(key=lambda each: len(each.facts.params))
    return Func(tuple(dict.fromkeys(fitting)), function.env)


def _standing_for(r: Evaluator, function: Scope, others: tuple[Scope, ...]) -> Scope:
    if _is_method(function):
        rivals = list(filter(_is_method, others[: others.index(function)]))
    elif function.facts.flags & Flag.SIGNATURE:
        rivals = [each for each in others if not each.facts.flags & Flag.SIGNATURE]
    else:
        return function
    for other in rivals:
        alike = [p.name for p in other.facts.params] == [p.name for p in function.facts.params]
        if alike and other.parent is not function.parent and same_parameters(r, function, other):
            return other if _receiver(r, other) == _receiver(r, function) else function
    return function


def _is_method(function: Scope) -> bool:
    return function.parent is not None and function.parent.kind is Kind.CLASS


def _receiver(r: Evaluator, function: Scope) -> Value | None:
    """An extension's receiver, without its type arguments."""
    found = declared(r, function, RECEIVER, _VALUE)
    if type(found) is Instance:
        return Instance(found.scope)
    if type(found) is Outside:
        return OUTSIDE  # Which of these a value has may not be known, so they compete.
    return None if found is None else UNKNOWN


def _accepts(r: Evaluator, function: Scope, among: Func, call: Call, scope: Scope) -> bool:
    room = takes(function, call) and _has_room(r, function, call)
    return room and _types_fit(r, function, among, call, scope)


def _types_fit(r: Evaluator, function: Scope, among: Func, call: Call, scope: Scope) -> bool:
    for at, argument in enumerate(() if call.spread else call.args):
        wanted = substitute(argument_type(r, function, call, at), among.env)
        if type(wanted) is Instance and wanted.scope.facts.flags & Flag.SIGNATURE:
            continue  # An `expect` class may be an alias of anything.
        if nominal_fit(r, r.evaluate(argument, scope), wanted) <= POSSIBLE - SUBTYPE:
            return False
    return True


def _has_room(r: Evaluator, function: Scope, call: Call) -> bool:
    """Has it a place for each argument, and for each type argument?"""
    if call.types:
        r.reads.append(function.name_set)
        generic = sum(b[0].kind is Binds.TYPE_PARAMETER for b in function.facts.names.values())
        if generic != len(call.types) and not function.facts.flags & Flag.CONSTRUCTOR:
            return False
    params = function.facts.params
    if any(param.rest for param in params):
        return True
    known = {TRAILING, *[param.name for param in params]}
    return len(call.args) <= len(params) and known.issuperset(call.keywords)


def _may_be_meant(r: Evaluator, function: Scope, among: Func, call: Call, scope: Scope) -> bool:
    """For want of one that fits: a type may have been misjudged, or the defaults be elsewhere."""
    if function.file.builtin:  # The prelude leaves out the parameters that carry no types.
        return True
    if _receiver(r, function) is not None or not _has_room(r, function, call):
        return False
    if not function.parent or not _is_method(function):
        return takes(function, call)
    return not lineage(r, function.parent).outside or _types_fit(r, function, among, call, scope)
