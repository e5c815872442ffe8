"""How sure it is that a class has only what the repository declares for it."""

from __future__ import annotations

from collections.abc import Iterable

from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve.classes import direct_bases, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import Func, Instance, Scope
from trimmrog.graph.verify.spelling import plain_name


def family_of(r: Evaluator, cls: Scope) -> list[Scope]:
    """A class with its extensions and bases, in the order in which they are searched."""
    line = lineage(r, cls)
    return [each.scope for each in (*line.ahead, *line.classes)]


def is_rewritten(adorned: Scope) -> bool:
    """May a decorator have changed a function's signature, or a class's members?"""
    leeway = adorned.file.language.leeway
    names = {plain_name(each) for each in adorned.facts.decorators}
    if leeway.harmless_decorators is not None:
        return bool(names - leeway.harmless_decorators - {*(leeway.records or ())})
    bindings = (each for bound in adorned.facts.names.values() for each in bound)
    names.update(plain_name(mark) for binding in bindings for mark in binding.decorators)
    return not names.isdisjoint(leeway.generators)


def answers_to_all(r: Evaluator, classes: Iterable[Scope]) -> bool:
    """Has any of them a catch-all, or a base of which nothing is known?"""
    return any(
        not each.facts.names.keys().isdisjoint(each.file.language.leeway.catch_alls)
        or len(bases := direct_bases(r, each)) < len(each.facts.bases)
        or not all(isinstance(base, Instance | Outside | Func) for base in bases)
        for each in classes
        if not each.file.builtin
    )


def outside_base(r: Evaluator, classes: Iterable[Scope]) -> str:
    """The name of a base from outside the repository that may have any member."""
    for each in classes:
        leeway = each.file.language.leeway
        for written in () if each.file.builtin else each.facts.bases:
            base = r.typed(written, each)
            is_modelled = type(base) is Instance and base.scope.file.builtin
            name = plain_name(written)
            # What a compiler derives for a type has no name, and only well-known members.
            if (type(base) is Outside or (is_modelled and name)) and name not in (
                leeway.records or ()
            ):
                return name or "from a library"
    return ""
