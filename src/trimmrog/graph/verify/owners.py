"""How sure it is that a class has only what the repository declares for it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve.classes import direct_bases, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import Func, Instance, Scope
from trimmrog.graph.verify.spelling import plain_name

_KNOWN_BASES = {
    "django.db.models.Model": r"id|pk|objects|[A-Z]\w*[a-z]|\w+_(?:id|set|ptr|base|db|fields|order)"
    r"|a?(?:save|delete)|(?:full_)?clean|check|\w+_error_message|prepare_\w+|serializable_value"
    r"|validate_\w+|get_(?:constraints|\w+_display|(?:next|previous)_\w+)",
    "enum.Enum": "name|value",
}
"""All that some libraries' classes give to those that extend them, by qualified name."""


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


def outside_base(r: Evaluator, classes: Iterable[Scope], member: str = "") -> str:
    """The name of a base from outside the repository that may have some member, or a given one."""
    for each in classes:
        for written in () if each.file.builtin else each.facts.bases:
            base, name = r.typed(written, each), plain_name(written)
            # What a compiler derives for a type has no name, and only well-known members.
            is_modelled = type(base) is Instance and base.scope.file.builtin and name
            if name in (each.file.language.leeway.records or ()):
                continue
            if type(base) is Outside and member and base.name in _KNOWN_BASES:
                if re.fullmatch(rf"_.*|{_KNOWN_BASES[base.name]}", member):
                    return name
            elif type(base) is Outside or is_modelled:
                return name or "from a library"
    return ""


def outside_names(r: Evaluator, classes: Iterable[Scope]) -> Iterator[str]:
    """The qualified names of their bases from outside the repository."""
    for each in classes:
        yield from (base.name for base in direct_bases(r, each) if type(base) is Outside)
