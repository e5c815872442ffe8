"""The `likely` edge: a member of an unknown receiver, when only one can be meant."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from trimmrog.graph.facts import Call, Flag, Kind, Member, last_name
from trimmrog.graph.facts.choices import Typing
from trimmrog.graph.facts.language import Language
from trimmrog.graph.model import data_key, definition_key
from trimmrog.graph.resolve.classes import extended, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import result_of
from trimmrog.graph.resolve.overloads import implementation, takes
from trimmrog.graph.resolve.values import (
    Class,
    File,
    Func,
    Instance,
    Named,
    Role,
    Scope,
    Value,
    options,
    substitute,
)
from trimmrog.graph.resolve.workspace import library_names

MAX_NAMESAKES = 24
"""A name with more definitions than this says too little to guess from."""
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)
_EXAMPLES = re.compile(r"(?:[^/]+/)?examples/")
"""Deeper down, it is more often the name of a package."""
_SEVERAL_WORDS = re.compile(r"[a-z0-9](?:_[a-z]|[A-Z])|^_[a-z]")


@lru_cache(maxsize=4096)
def _audience(language: Language, path: str) -> str | None:
    """The folder whose files may use this one without importing it. A test has none."""
    if language.is_test(path):
        return None
    return example[0] if (example := _EXAMPLES.match(path)) else ""


def _in_reach(viewer: File, path: str) -> bool:
    folder = _audience(viewer.language, path)
    return folder is not None and viewer.path.startswith(folder)


class Guesses:
    """Those of one file, given the files that it imports."""

    def __init__(self, r: Evaluator, top: Scope, imported: Collection[str]) -> None:
        self._r = r
        self._top = top
        self._imported = imported
        self._by_call: dict[tuple[str, int, tuple[str, ...], bool], Scope | None] = {}
        self._by_name: dict[str, Named | None] = {}
        self._by_word: dict[str, list[Value]] = {}

    def method(self, callee: Member, call: Call) -> Scope | None:
        if method := self._method_by_receiver(callee):
            return method
        key = callee.name, len(call.args), call.keywords, call.spread
        if key not in self._by_call:
            self._by_call[key] = _method(self._r, callee.name, call, self._top, self._imported)
        return self._by_call[key]

    def attached(self, callee: Member) -> Scope | None:
        """For a receiver that seems to come from outside, only a name of our own will do."""
        is_ours = callee.name not in library_names(self._top.file.language)
        return self._method_by_receiver(callee) if is_ours else None

    def data(self, use: Member, *, is_untyped: bool) -> Value | None:
        """A field or property."""
        if is_untyped:
            if (name := use.name.rpartition(".")[2]) not in self._by_name:
                self._by_name[name] = _data(self._r, name, self._top, self._imported)
            if only := self._by_name[name]:
                return only
        if not is_untyped and not _SEVERAL_WORDS.search(use.name):
            return None
        found = self._by_receiver(use, Role.SYMBOL)
        ours = {each for each in found if any(type(o) is Named for o in options(each))}
        return ours.pop() if len(ours) == 1 else None

    def _method_by_receiver(self, callee: Member) -> Scope | None:
        methods = {
            implementation(method.scopes)
            for found in self._by_receiver(callee, Role.VALUE)
            for method in options(found)
            if type(method) is Func and not method.scopes[0].file.builtin
        }
        only = methods.pop() if len(methods) == 1 else None
        return only if only and only.facts.flags & Flag.SYMBOL else None

    def _by_receiver(self, use: Member, role: Role) -> list[Value]:
        """The member of each class or object that is named as the `res` of `this.res.send` is."""
        r, owner = self._r, use.owner
        if (word := last_name(owner).partition("'")[0]) not in self._by_word:
            self._by_word[word] = self._values_named_like(word)
        owners = self._by_word[word]
        if type(owner) is Call and type(owner.callee) is Member:  # `res.status(404).send`.
            before = [m for m in self._by_receiver(owner.callee, Role.VALUE) if type(m) is Func]
            owners = [substitute(result_of(r, m.scopes[0]), m.env) for m in before]
        return [found for each in owners if (found := r.member(each, use.name, role, self._top))]

    def _values_named_like(self, receiver: str) -> list[Value]:
        file, workspace = self._top.file, self._r.workspace
        places = file.language.named_like(workspace, receiver)
        found = [
            workspace.scope(path, key)
            for path, key in (places if len(places) <= MAX_NAMESAKES else ())
            if path == file.path or path in self._imported or _in_reach(file, path)
        ]
        holders = [holder for holder in found if holder and holder.kind is not Kind.FUNCTION]
        return [self._r.instance_of(Class(Instance(holder))) for holder in holders]


def _method(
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
        if near or (distinctive and _in_reach(scope.file, other)):
            method = r.workspace.scope(other, key)
            if method and _is_method(method) and takes(method, call):
                methods.append(method)
    chosen = _inherited_by_all(r, [method.parent for method in methods])
    return None if chosen is None else methods[chosen]


def _data(r: Evaluator, name: str, scope: Scope, imported: Collection[str]) -> Named | None:
    """Likewise the field or property. Short names are everywhere, so only long ones count."""
    file = scope.file
    if not _SEVERAL_WORDS.search(name) or name in library_names(file.language):
        return None
    namesakes = r.workspace.published(data_key(file.family, name))
    if len(namesakes) > MAX_NAMESAKES:
        return None
    found = []
    for other, key in namesakes:
        if other == file.path or other in imported or _in_reach(file, other):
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
