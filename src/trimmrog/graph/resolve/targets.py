"""Which definitions a call leads to, once it is known what is called."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from trimmrog.graph.facts import Call, Flag, Kind
from trimmrog.graph.facts.choices import Overloads, Typing
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.model import CALL, IMPLICIT, VALUE
from trimmrog.graph.resolve import calls, claims
from trimmrog.graph.resolve.classes import bound_of, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import constructor, signatures
from trimmrog.graph.resolve.mentions import Link, as_likely, is_symbol, performed
from trimmrog.graph.resolve.overloads import best_fits, definitions, implementation, takes
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    Class,
    Func,
    Instance,
    Scope,
    TypeParam,
    Value,
    options,
)

# Reading a member from its enum is slow before Python 3.12.
_BY_LABELS, _PROTOTYPES = Overloads.BY_LABELS, Overloads.PROTOTYPES


class Outcome(Struct):
    """Where a call leads."""

    links: Sequence[Link] = ()
    settled: bool = False
    """It names a symbol, or is known to leave the repository."""
    found: bool = False
    """Its name is declared, whatever it may hold."""
    name: str = ""
    """That of the function or class that it names."""
    takers: Sequence[Scope] = ()
    """The functions that get its arguments, if they are `claims.is_open`."""


NOT_FOUND = Outcome()
_LEAVES = Outcome(settled=True, found=True)


def outcome(r: Evaluator, callee: Value | None, call: Call, scope: Scope) -> Outcome:
    if callee is None:
        return NOT_FOUND
    if type(callee) is Outside:
        return _LEAVES
    values = calls.callable_options(r, callee)
    if scope.file.language.overloads is _BY_LABELS:
        # Under other labels, it is a library's function of the same name.
        values = [OUTSIDE if _refuses(value, call) else value for value in values]
    named: list[Scope] = []
    links: list[Link] = []
    takers: list[Scope] = []
    leaves = tied = False
    for value in values:
        leaves |= type(value) is Outside
        if type(value) is Instance or type(value) is TypeParam:
            for method in signatures(r, value, scope):
                takers += (bodies := _targets(r, method, call, scope)[:1])
                links += [Link(IMPLICIT, b.file.path, b.key) for b in bodies if is_symbol(b)]
            continue
        targets = _targets(r, value, call, scope)
        if len(targets) > 1 and targets[0].kind is Kind.FUNCTION:
            targets, tied = targets[:1], True
        tied |= type(value) is Func and value.guessed
        takers += [target for target in targets if target.kind is Kind.FUNCTION]
        if type(value) is Class:
            new = constructor(r, value.of, scope)
            takers += new.scopes if new and not scope.file.language.overloads else ()
            links += performed(r, "construct", value.of, scope)
        if type(value) is Func and value.held:
            links += [
                Link(VALUE, t.file.path, t.key, value.guessed) for t in targets if is_symbol(t)
            ]
            continue
        for target in targets:
            if target.file.builtin:
                leaves = True
            elif target.facts.flags & Flag.SYMBOL:
                named.append(target)
    if len({link.key for link in links if link.kind is VALUE}) > 1:
        links = [link._replace(likely=link.kind is VALUE) for link in links]
    settled = leaves or bool(named) or any(link.kind is IMPLICIT for link in links)
    tied |= scope.file.language.overloads is _PROTOTYPES and len(set(named)) > 1
    # Any one call runs only one of several functions, as from a table of handlers.
    vague = tied or (len(named) > 1 and len({target.name for target in named}) > 1)
    for target in named:
        links.append(Link(CALL, target.file.path, target.key, vague))
        if target.facts.decorators and target.file.language.typing is Typing.HINTED:
            links += r.recall(target.memo, "wrappers", (), _wrappers, r, target)
    if leaves and r.follows:  # It may as well be the library's function that got here.
        links = as_likely(links)
    takers = [each for each in takers if claims.is_open(r, each)]
    return Outcome(links, settled, True, named[0].name if named and not vague else "", takers)


def _wrappers(r: Evaluator, function: Scope) -> tuple[Link, ...]:
    """What a decorator has put in a function's place."""
    home = function.parent
    assert home
    for decorator in function.facts.decorators:
        made = r.evaluate(Call(decorator, (None,)), home)
        bodies = [each.scopes[0] for each in signatures(r, made, home)]
        if bodies := [body for body in bodies if is_symbol(body)]:
            return tuple([Link(IMPLICIT, body.file.path, body.key) for body in bodies])
    return ()


def _targets(r: Evaluator, value: Value, call: Call, scope: Scope) -> list[Scope]:
    """Several functions are overloads that cannot be told apart, the likeliest first."""
    overloads = scope.file.language.overloads
    if type(value) is Func:
        return definitions(r, value, call, scope) if overloads else [implementation(value.scopes)]
    if type(value) is not Class:
        return []
    made = bound_of(r, value.of) if type(value.of) is TypeParam else value.of
    classes = [option.scope for option in options(made) if type(option) is Instance]
    if overloads is _BY_LABELS:
        return _initialiser(r, made, classes, call, scope) or classes
    if overloads and (new := constructor(r, made, scope)):
        lines = [lineage(r, cls) for cls in classes]
        parts = [part.scope for line in lines for part in line.classes[: line.own]]
        if own := tuple([c for c in new.scopes if c.parent in parts and takes(c, call)]):
            found = definitions(r, Func(own, new.env), call, scope, new.scopes)
            return found if any(map(is_symbol, found)) else classes
    return classes


def _refuses(value: Value, call: Call) -> bool:
    return type(value) is Func and not any(takes(each, call) for each in value.scopes)


def _initialiser(
    r: Evaluator, made: Value, classes: list[Scope], call: Call, scope: Scope
) -> list[Scope]:
    """The constructor with a call's labels, which an extension or a base may supply."""
    new = constructor(r, made, scope)
    if new is None:
        return []
    fitting = [
        each
        for each in new.scopes
        if takes(each, call) and (each.parent in classes or not each.facts.flags & Flag.SIGNATURE)
    ]
    chosen = best_fits(r, Func(tuple(fitting), new.env), call, scope) if fitting else []
    return list(filter(is_symbol, chosen))
