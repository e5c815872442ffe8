"""Where a use that is no written call leads: a read, a write, or what the language does unasked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from trimmrog.graph.facts import (
    Call,
    Expr,
    Flag,
    How,
    Imported,
    Inline,
    Kind,
    Member,
    Name,
    setter_name,
    static_name,
)
from trimmrog.graph.facts.choices import Overloads, Scoping
from trimmrog.graph.model import DATA_MARK, IMPLICIT, REFERENCE, VALUE, EdgeKind, display_name
from trimmrog.graph.resolve import implementations, names
from trimmrog.graph.resolve.classes import bound_of
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role, constructor, result_of
from trimmrog.graph.resolve.overloads import implementation
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Class,
    Func,
    Instance,
    Named,
    Role,
    Scope,
    TypeParam,
    Value,
    is_librarys,
    options,
    substitute,
    union,
)

MAX_RIVALS = 3
"""Methods that an implicit call may mean, for it to lead to any."""
_SYMBOL, _TYPE = Role.SYMBOL, Role.TYPE
_MISSING = {How.PLAIN: "read missing", How.WRITE: "write missing"}


class Link(NamedTuple):
    """An edge, without the end that it starts at."""

    kind: EdgeKind
    path: str
    key: str
    likely: bool = False
    sealed: bool = False


def as_likely(links: Sequence[Link]) -> list[Link]:
    return [link._replace(likely=True) for link in links]


def is_symbol(scope: Scope) -> bool:
    return bool(scope.facts.flags & Flag.SYMBOL) and not scope.file.builtin


def of_name(r: Evaluator, name: Name, how: int, scope: Scope) -> list[Link]:
    if how == How.WRITE and scope.file.language.scoping >= Scoping.MEMBERS:
        setter = names.lookup(r, Name(setter_name(name.id)), scope, _SYMBOL)
        if links := links_to(r, setter):
            return links
    found = names.lookup(r, name, scope, _SYMBOL)
    if how == How.TYPE and type(found) is not Class:
        found = names.lookup(r, name, scope, _TYPE)
    return links_to(r, found, how)


def of_owner(r: Evaluator, use: Member, scope: Scope) -> list[Link]:
    """A property may bear the name of its type. Before a static member, the name is the type's."""
    assert type(use.owner) is Name
    cls = names.lookup(r, use.owner, scope, _TYPE)
    if type(cls) is Class and r.member(cls, static_name(use.name), Role.VALUE, scope) is UNKNOWN:
        return links_to(r, cls)
    links = of_name(r, use.owner, How.PLAIN, scope)
    value = r.evaluate(use.owner, scope) if links else UNKNOWN
    unsure = is_librarys(value) and value == r.typed(use.owner, scope)  # Its statics are unknown.
    return as_likely(links) if unsure else links


def of_import(r: Evaluator, name: Imported, scope: Scope) -> list[Link]:
    """One import brings in both a variable and the erased type that shares its name."""
    found = r.evaluate(name, scope, _SYMBOL)
    if type(found) is Named and type(twin := r.evaluate(name, scope, _TYPE)) is Class:
        made = twin.of
        if type(made) is Instance and made.scope.facts.flags & Flag.ERASED:
            found = union([found, twin])
    return links_to(r, found)


def of_member(r: Evaluator, owner: Value, name: str, how: int, scope: Scope) -> list[Link] | None:
    """None if the owner is not known to have it."""
    if how == How.KEYWORD:
        declares = scope.file.language.scoping is Scoping.RECEIVERS  # As `class A(val b: B)` does.
        made = None if declares else constructor(r, owner, scope)
        if not isinstance(owner, Instance | TypeParam) or (
            made and not made.scopes[0].file.builtin
        ):
            return []
    elif how == How.WRITE:
        setter = r.member(owner, setter_name(name), _SYMBOL, scope)
        if setter is not None and (found := links_to(r, setter)):
            return found
    member = r.member(owner, name, _TYPE if how == How.TYPE else _SYMBOL, scope)
    if member is None and (operation := _MISSING.get(how)):
        return performed(r, operation, owner, scope) or None
    return None if member is None else links_to(r, member, how)


def links_to(r: Evaluator, value: Value | None, how: int = How.PLAIN) -> list[Link]:
    """A reference to each symbol that a value names. Reading a property runs it."""
    found = []
    for option in options(value or UNKNOWN):
        scopes, likely = [], False
        if type(option) is Named:
            if not option.scope.file.builtin:
                runs = how == How.PLAIN and not option.key.endswith(DATA_MARK)
                kind = IMPLICIT if runs else REFERENCE
                found.append(Link(kind, option.scope.file.path, option.key))
        elif type(option) is Func:
            scopes = [] if option.held else [implementation(option.scopes)]
            likely = _is_overloaded(option)
        elif type(option) is Class and type(option.of) is not TypeParam:
            scopes = [each.scope for each in options(option.of) if type(each) is Instance]
        found += [Link(REFERENCE, s.file.path, s.key, likely) for s in scopes if is_symbol(s)]
    return found


def called(r: Evaluator, data: Value) -> list[Link]:
    """The variables that a call names. One set as `load = retrying(() => ...)` holds what runs."""
    named = [each for each in options(data) if type(each) is Named]
    wrapped = {(n.scope.file.path, n.key) for n in named if _wraps_lambda(r, n)}
    return [k._replace(kind=VALUE) if k[1:3] in wrapped else k for k in links_to(r, data)]


def _wraps_lambda(r: Evaluator, data: Named) -> bool:
    """Only the project's functions count: to a library's, a lambda is as often a key or default."""
    scope, name = data.scope, display_name(data.key).rpartition(".")[2]
    r.reads.append(name_key(scope.header, name))
    return any(
        type(wrapper) is Func and not wrapper.scopes[0].file.builtin
        for binding in scope.facts.names.get(name, ())
        if type(call := binding.value) is Call and any(_is_lambda(r, a, scope) for a in call.args)
        for wrapper in options(r.evaluate(call.callee, scope, callee_role(scope)))
    )


def _is_lambda(r: Evaluator, expr: Expr | None, scope: Scope) -> bool:
    return type(expr) is Inline and r.workspace.beside(scope, expr.scope).kind is Kind.FUNCTION


def through_interface(r: Evaluator, call: Call, scope: Scope) -> list[Link]:
    """The method that an operator or a conversion runs. It may well run none of the project's."""
    found = list(filter(is_symbol, implementations.taking(r, call, scope)))
    links = [Link(IMPLICIT, each.file.path, each.key, len(found) > 1) for each in found]
    return links if len(links) <= MAX_RIVALS else []


def _is_overloaded(function: Func) -> bool:
    """With no arguments to go by, any of a class's functions of one name may be meant."""
    first, *others = dict.fromkeys(function.scopes)
    nominal = bool(others) and first.file.language.overloads is Overloads.NOMINAL
    return nominal and any(other.parent is first.parent for other in others)


def performed(r: Evaluator, operation: str, value: Value, scope: Scope) -> list[Link]:
    """The methods that run, one after another, for one of `Language.operations`."""
    found = []
    for name in scope.file.language.operations.get(operation, ()):
        if type(value) is TypeParam:
            value = bound_of(r, value)
        ours = [each for each in options(value) if type(each) is Instance]
        members = [r.member(each, name, callee_role(scope), scope) or UNKNOWN for each in ours]
        methods = [each for each in options(union(members)) if type(each) is Func]
        bodies = [body for each in methods if is_symbol(body := implementation(each.scopes))]
        if not methods:  # A step may be a field that holds the object of the next.
            value = union(members)
            continue
        if not bodies:
            break
        found += [Link(IMPLICIT, body.file.path, body.key) for body in bodies]
        value = union([substitute(result_of(r, each.scopes[0]), each.env) for each in methods])
    return found
