"""Telling the types of a union apart by a property that each declares as a literal."""

from __future__ import annotations

from trimmrog.graph.facts import Either, Expr, Member, Tag, Text, TypeOf, last_name
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import Instance, Union, Value, union


def narrowed(r: Evaluator, value: Value, tag: Tag, holds: bool) -> Value:
    """The options that a value may still be, once it is known whether it has the tag."""
    if type(value) is not Union:
        return value
    wanted, kept = _spelled(tag.value), []
    for option in value.options:
        allowed = [_spelled(each) for each in _declared(r, option, tag.name)]
        comparable = wanted and allowed and all(each and each[0] == wanted[0] for each in allowed)
        if not comparable or (wanted in allowed if holds else allowed != [wanted]):
            kept.append(option)
    return union(kept) if kept else value


def _declared(r: Evaluator, option: Value, name: str) -> tuple[Expr | None, ...]:
    """The alternatives of a property's type, as they are written."""
    for holder in lineage(r, option.scope).classes if type(option) is Instance else ():
        r.reads.append(name_key(holder.scope.header, name))
        if bindings := holder.scope.facts.names.get(name):
            type_ = bindings[0].type
            return type_.options if type(type_) is Either else (type_,)
    return ()


def _spelled(literal: Expr | None) -> tuple[str, str] | None:
    """The class or enum of a literal, or of its type, and which of their values it is."""
    if type(literal) is TypeOf:
        literal = literal.value if type(literal.value) is Text else None
    if type(literal) is Member:
        return last_name(literal.owner), literal.name
    return (literal.name, literal.text) if type(literal) is Text else None
