"""The `likely` edge: a method call on an unknown receiver, when only one method can be meant."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache, lru_cache

from trimmrog.graph.facts import Call, Flag, Kind, Member, Name
from trimmrog.graph.facts.choices import Typing
from trimmrog.graph.facts.language import Language
from trimmrog.graph.model import definition_key
from trimmrog.graph.resolve.classes import extended, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.overloads import implementation, takes
from trimmrog.graph.resolve.values import UNKNOWN, Func, Instance, Role, Scope, options
from trimmrog.graph.resolve.workspace import prelude_facts

MAX_NAMESAKES = 24
"""A name with more definitions than this says too little to guess from."""
_SEVERAL_WORDS = re.compile(r"[a-z0-9](?:_[a-z]|[A-Z])|^_[a-z]")


@cache
def _library_names(language: Language) -> frozenset[str]:
    modelled = [scope for scope in prelude_facts(language).values() if scope.kind is Kind.CLASS]
    return language.library_methods.union(*(scope.names for scope in modelled))


@lru_cache(maxsize=4096)
def _is_test(language: Language, path: str) -> bool:
    return language.is_test(path)


def receiver_name(call: Call) -> str:
    """The `res` of `res.send()` or of `this.res.send()`."""
    owner = call.callee.owner if type(call.callee) is Member else None
    name = owner.id if type(owner) is Name else owner.name if type(owner) is Member else ""
    return name.partition("'")[0]


def guess_by_receiver(r: Evaluator, name: str, receiver: str, scope: Scope) -> Scope | None:
    """The method of the only class or object that has one and is named as the receiver is."""
    places = scope.file.language.named_like(r.workspace, receiver)
    holders = [r.workspace.scope(*at) for at in places] if len(places) <= MAX_NAMESAKES else []
    methods = {
        implementation(method.scopes)
        for holder in filter(None, holders)
        for method in options(r.member(Instance(holder), name, Role.VALUE, scope) or UNKNOWN)
        if type(method) is Func and not method.scopes[0].file.builtin
    }
    only = methods.pop() if len(methods) == 1 else None
    return only if only and only.facts.flags & Flag.SYMBOL else None


def guess(
    r: Evaluator, name: str, call: Call, scope: Scope, imported: Collection[str]
) -> Scope | None:
    """The method that a call probably means, given the files that its own file imports."""
    language, path = scope.file.language, scope.file.path
    if name in _library_names(language):
        return None
    namesakes = r.workspace.published(definition_key(scope.file.family, name))
    if len(namesakes) > MAX_NAMESAKES:
        return None
    distinctive = bool(_SEVERAL_WORDS.search(name))
    if language.typing is Typing.DUCK:  # Then a namesake nearby has all the others as rivals.
        distinctive |= any(other == path or other in imported for other, _ in namesakes)
    methods = []
    for other, key in namesakes:
        near = other == path or other in imported
        if near or (distinctive and not _is_test(language, other)):
            method = r.workspace.scope(other, key)
            if method and _is_method(method) and takes(method, call):
                methods.append(method)
    if not methods:
        return None
    owners = [_owners(r, method) for method in methods]
    # Overrides of one method are one candidate: the method that they all inherit.
    for method, own in zip(methods, owners, strict=True):
        if own and all(own[0] in others for others in owners):
            return method
    return None


def _is_method(scope: Scope) -> bool:
    holder = scope.parent
    return (
        scope.kind is Kind.FUNCTION
        and holder is not None
        and holder.kind in (Kind.CLASS, Kind.EXTENSION)
    )


def _owners(r: Evaluator, method: Scope) -> list[Scope]:
    """A method's class, then that class's bases."""
    holder = method.parent
    assert holder
    if holder.kind is Kind.EXTENSION and type(target := extended(r, holder)) is Instance:
        holder = target.scope
    return [base.scope for base in lineage(r, holder).classes]
