"""Extension methods whose receiver is an outside type or a type parameter.

No class of the repository leads to these, so they are found by their name.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve import members, modules, names
from trimmrog.graph.resolve.keys import added_key
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Func,
    Instance,
    Scope,
    Value,
    Var,
    Want,
    overloaded,
    substitute,
)

if TYPE_CHECKING:
    from trimmrog.graph.resolve.resolver import Resolver


def loose(r: Resolver, owner: Value, name: str, want: Want, viewer: Scope) -> Func | None:
    """The extension methods of that name that may apply to a receiver which lacks the member."""
    if not isinstance(owner, Instance | Var | Outside):
        return None
    language = viewer.file.language
    published = r.workspace.published(added_key(viewer.file.family, name))
    # Outside types cannot be told apart, so a name that libraries use is left to them.
    is_common = name in language.library_methods
    found: list[Func] = []
    for holder in dict.fromkeys(method.parent for method in modules.visible(r, published, viewer)):
        assert holder
        target = members.extended(r, holder)
        if not is_common and _applies(r, target, owner):
            function = names.declared(r, holder, name, want)
            env = ((None, owner), *([(target, owner)] if type(target) is Var else []))
            if function and type(function := substitute(function, env)) is Func:
                found.append(function)
    if len(found) < 2:
        return found[0] if found else None
    holders = [function.scopes[0].parent for function in found]
    bases = [members.direct_bases(r, holder) for holder in holders if holder]
    if bases[0] and type(base := bases[0][0]) is Instance and all(base in each for each in bases):
        # Which of the types that implement an interface is meant is unknown; the interface is not.
        shared = (
            members.member(r, base, name, want, viewer) if name in base.scope.facts.names else None
        )
        r.reads.append(base.scope.name_set)
        return shared if type(shared) is Func else None
    if not language.overloads:
        return None
    return overloaded(found)


def _applies(r: Resolver, target: Value, owner: Value) -> bool:
    if type(target) is Var:
        bound = names.bound_of(r, target)
        return type(bound) is not Instance or bool(members.view_as(r, owner, bound.scope))
    if type(target) is not Outside and target is not UNKNOWN:
        return False
    if type(owner) is Var:
        owner = names.bound_of(r, owner)
    return type(owner) is Outside or (
        type(owner) is Instance and members.lineage(r, owner.scope).outside
    )
