"""What `handlers[name]` gives, where `handlers` is a plain object or a module."""

from __future__ import annotations

from typing import cast

from trimmrog.graph.facts import Kind
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.resolve import modules, outside
from trimmrog.graph.resolve.bindings import declared, held
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import (
    MAX_OPTIONS,
    UNKNOWN,
    Func,
    Instance,
    Role,
    Scope,
    Value,
    union,
)


def any_property(r: Evaluator, owner: Value, viewer: Scope) -> Value | None:
    """The value of any one of them. None for other owners, and for one that declares elements."""
    if type(owner) is Outside and owner.given and outside.may_be_ours(owner):
        inner = any_property(r, cast(Instance, owner.given), viewer)
        return inner and outside.perhaps(inner)
    if type(owner) is not Module and not (
        type(owner) is Instance and owner.scope.kind is Kind.OBJECT
    ):
        return None
    for name in viewer.file.language.operations.get("index", ()):
        if type(r.member(owner, name, Role.VALUE, viewer)) is Func:
            return None
    found: list[Value] = []
    for each in modules.as_objects(r, owner):
        for holder in lineage(r, each.scope).classes if type(each) is Instance else ():
            scope, names = holder.scope, holder.scope.facts.names
            r.reads.append(scope.name_set)
            if scope.kind is not Kind.CLASS and len(names) <= MAX_OPTIONS:
                found += [declared(r, scope, name, Role.VALUE) or UNKNOWN for name in sorted(names)]
    return held(union(found)) if found else None
