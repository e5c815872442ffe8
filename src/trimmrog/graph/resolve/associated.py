"""Functions that a call finds with no `using`, in the namespaces of its arguments' classes."""

from __future__ import annotations

from msgspec.structs import replace

from trimmrog.graph.facts import Call, Expr, Kind, Member, Name
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve import names
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.overloads import choose, class_around
from trimmrog.graph.resolve.values import (
    SELF,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    overloaded,
)


def qualified_call(r: Evaluator, call: Call, scope: Scope, methods_hide: bool = True) -> Call:
    """`geo::area(shape)` for `area(shape)`, if that is its best overload. Otherwise the call."""
    name = call.callee
    if type(name) is not Name or name.flow or not call.args:
        return call
    plain = names.lookup(r, name, scope, Role.VALUE)
    found: dict[Expr, Func] = {}
    if type(plain) is Func:
        if not class_around(r, plain.scopes[0]):
            found[name] = plain
        elif methods_hide:
            return call
    elif plain is not None and (type(plain) is not Outside or plain.type_name):
        return call
    known = set(found[name].scopes) if found else set()
    for space in dict.fromkeys(s for a in call.args for s in _spaces(r, r.evaluate(a, scope))):
        callee = Member(space, name.id)
        if type(more := r.evaluate(callee, scope)) is Func and not known.issuperset(more.scopes):
            found[callee] = more
    if not found.keys() - {name}:
        return call
    chosen = choose(r, overloaded(list(found.values())), call, scope)
    return replace(call, callee=next(at for at, each in found.items() if chosen in each.scopes))


def _spaces(r: Evaluator, value: Value) -> list[Expr]:
    """The namespaces of a value's class, bases and type arguments. Each is its own last star."""
    if type(value) is TypeParam and value.name == SELF:
        value = Instance(value.scope)
    if type(value) is not Instance:
        return []
    found = [space for _, held in value.env for space in _spaces(r, held)]
    for holder in () if value.scope.file.builtin else lineage(r, value.scope).classes:
        around = holder.scope.parent
        while around is not None and around.kind is not Kind.NAMESPACE:
            around = around.parent
        found += around.facts.stars[-1:] if around else ()
    return found
