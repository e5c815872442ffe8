"""The `likely` edge: a member of an unknown receiver, when only one can be meant."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from trimmrog.graph.facts import Call, Flag, Kind, Member, Name
from trimmrog.graph.facts.choices import Typing
from trimmrog.graph.facts.language import Language
from trimmrog.graph.model import data_key, definition_key
from trimmrog.graph.resolve.classes import extended, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.overloads import implementation, takes
from trimmrog.graph.resolve.values import UNKNOWN, Func, Instance, Named, Role, Scope, options
from trimmrog.graph.resolve.workspace import library_names

MAX_NAMESAKES = 24
"""A name with more definitions than this says too little to guess from."""
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)
_SEVERAL_WORDS = re.compile(r"[a-z0-9](?:_[a-z]|[A-Z])|^_[a-z]")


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
    if name in library_names(language):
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
    chosen = _inherited_by_all(r, [method.parent for method in methods])
    return None if chosen is None else methods[chosen]


def guess_data(r: Evaluator, name: str, scope: Scope, imported: Collection[str]) -> Named | None:
    """Likewise the field or property. Short names are everywhere, so only long ones count."""
    file = scope.file
    if not _SEVERAL_WORDS.search(name) or name in library_names(file.language):
        return None
    namesakes = r.workspace.published(data_key(file.family, name))
    if len(namesakes) > MAX_NAMESAKES:
        return None
    found = []
    for other, key in namesakes:
        if other == file.path or other in imported or not _is_test(file.language, other):
            holder = r.workspace.scope(other, key.rpartition(".")[0])
            if holder and (holder.kind in _HOLDERS or holder.kind is Kind.OBJECT):
                found.append(Named(holder, key))
    chosen = _inherited_by_all(r, [each.scope for each in found])
    # A plain object's property rules its namesakes out, but too many others are shaped alike.
    return None if chosen is None or found[chosen].scope.kind is Kind.OBJECT else found[chosen]


def _inherited_by_all(r: Evaluator, holders: Sequence[Scope | None]) -> int | None:
    """Overrides of one member are one candidate. This is the position of the one overridden."""
    lines = [_owners(r, holder) for holder in holders if holder]
    shared = (at for at, own in enumerate(lines) if own and all(own[0] in each for each in lines))
    return next(shared, None)


def _is_method(scope: Scope) -> bool:
    holder = scope.parent
    return scope.kind is Kind.FUNCTION and holder is not None and holder.kind in _HOLDERS


def _owners(r: Evaluator, holder: Scope) -> list[Scope]:
    """A member's class, then that class's bases."""
    if holder.kind is Kind.EXTENSION and type(target := extended(r, holder)) is Instance:
        holder = target.scope
    return [base.scope for base in lineage(r, holder).classes]
