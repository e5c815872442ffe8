"""Where things are written. Whatever gives a line rests on the whole text of its file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Protocol

from trimmrog.graph.application import Place
from trimmrog.graph.facts import (
    Argument,
    Call,
    Expr,
    Flag,
    Inline,
    Kind,
    Name,
    Site,
    Uses,
    last_name,
)
from trimmrog.graph.facts.choices import Inheritance
from trimmrog.graph.model import Edge, Symbol, definition_key
from trimmrog.graph.resolve import calls
from trimmrog.graph.resolve.classes import extended
from trimmrog.graph.resolve.credits import Credits, holder_of
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.reads import read_key
from trimmrog.graph.resolve.values import Class, Func, Instance, Role, Scope

Among = Callable[[str], bool]
"""Tells the files to look in. The others are not even loaded."""


class UseStore(Protocol):
    """Where lines come from, once every file is resolved."""

    def uses(self, path: str) -> tuple[Uses, Sequence[Symbol]]: ...

    def users(self, path: str, key: str) -> Sequence[tuple[str, Edge]]: ...


def users_key(path: str, key: str) -> int:
    """The read of the edges that end at a symbol."""
    return read_key("users", f"{path}\0{key}")


def giving_to(owner: Scope) -> Among:
    """What a test passes to the product is no part of that."""
    is_test = owner.file.language.is_test
    return bool if is_test(owner.file.path) else lambda path: not is_test(path)


def _shape(function: Scope) -> list[str]:
    return [last_name(param.type) for param in function.facts.params]


class Lines:
    """One file's sites."""

    def __init__(self, uses: Uses, symbols: Sequence[Symbol]) -> None:
        self.sites, self.notes = uses.sites, uses.notes
        self.credits = Credits(symbols)

    @cached_property
    def by_line(self) -> dict[int, list[tuple[str, Site]]]:
        found = defaultdict(list)
        for key, sites in self.sites.items():
            for site in sites:
                found[site.line].append((key, site))
        return found


class Places:
    """Serves all files of one update."""

    def __init__(self, r: Evaluator, store: UseStore) -> None:
        self._r = r
        self._store = store
        self._lines: dict[str, Lines] = {}
        self._visiting = ""
        """The file being read, unless another has asked for its lines."""

    def visit(self, path: str) -> None:
        """Begin reading a file. Most are needed by no other, so their lines are not kept."""
        self._lines.pop(self._visiting, None)
        self._visiting = "" if path in self._lines else path

    def lines(self, path: str) -> Lines:
        self._r.reads.append(read_key("text", path))
        if path not in self._lines:
            self._lines[path] = Lines(*self._store.uses(path))
        return self._lines[path]

    def sites(self, scope: Scope) -> Sequence[Site]:
        return self.lines(scope.file.path).sites.get(scope.key, ())

    def at_line(self, scope: Scope, line: int, holder: str = "") -> Place:
        path = scope.file.path
        return Place(path, holder or self.lines(path).credits.at(line, holder_of(scope)), line)

    def with_line(self, place: Place) -> Place:
        """A symbol's place, with the line of its name."""
        symbol = self.lines(place.path).credits.symbols.get(place.key)
        return Place(place.path, place.key, place.line or (symbol.line if symbol else 1))

    def modifiers(self, place: Place) -> set[str]:
        """The words of a symbol's header before any parameters, such as `static`, and its kind."""
        symbol = self.lines(place.path).credits.symbols.get(place.key)
        return {symbol.kind, *symbol.signature.partition("(")[0].split()} if symbol else set()

    def of_expression(self, expr: Expr | None, scope: Scope, near: int) -> Place | None:
        """Of equal expressions, the last that is not after a line, or else the first."""
        sites = [site for site in self.sites(scope) if site.use == expr]
        before = [site for site in sites if site.line <= near][-1:]
        return next((self.at_line(scope, s.line, s.holder) for s in before or sites), None)

    def of_scope(self, scope: Scope) -> Place:
        """A symbol, or the lines on which an unnamed function uses anything."""
        path = scope.file.path
        if scope.facts.flags & Flag.SYMBOL or scope.parent is None:
            return Place(path, scope.key)
        lines = [
            site.line
            for key, sites in self.lines(path).sites.items()
            if f"{key}.".startswith(f"{scope.key}.")
            for site in sites
        ]
        if not lines and (taker := self.taker(scope)):
            lines = [site.line for site in self.sites(scope.parent) if site.use == taker.call]
        first, last = min(lines, default=1), max(lines, default=1)
        return Place(path, self.at_line(scope, first).key, first, last)

    def taker(self, function: Scope) -> Argument | None:
        """The call that an unnamed function is written in."""
        if type(function.facts.context) is Argument:
            return function.facts.context
        if function.parent and not function.facts.flags & Flag.SYMBOL:
            written = Inline(function.key)
            for site in self.sites(function.parent):
                if type(site.use) is Call and written in site.use.args:
                    return Argument(site.use, site.use.args.index(written))
        return None

    def callers(self, function: Scope, among: Among = bool) -> list[tuple[Scope, Site]]:
        """The calls that are known to run a function."""
        meant = [function]
        if function.facts.flags & Flag.CONSTRUCTOR and function.parent:
            meant.append(function.parent)
        elif function.parent and not function.facts.flags & Flag.SYMBOL:
            return self._local_callers(function, function.parent)
        meant += self._fitted(function)
        return [
            (home, site)
            for target in meant
            for home, site in self.using(target.file.path, target.key, among)
            if type(site.use) is Call and home is not function and self._runs(site.use, home, meant)
        ]

    def _local_callers(self, function: Scope, home: Scope) -> list[tuple[Scope, Site]]:
        """Of a function that a local variable holds: those beside it."""
        return [
            (home, site)
            for site in self.sites(home)
            if type(site.use) is Call and type(site.use.callee) is Name
            if self._runs(site.use, home, [function])
        ]

    def _fitted(self, method: Scope) -> Iterator[Scope]:
        """Its namesakes in the interfaces that its type fits, where none needs to be named."""
        r, holder = self._r, method.parent
        is_method = holder and holder.kind is Kind.EXTENSION
        if (
            not holder
            or not is_method
            or method.file.language.inheritance is not Inheritance.EMBEDDING
        ):
            return
        own = extended(r, holder)
        for place in r.workspace.published(definition_key(method.file.family, method.name)):
            other = r.workspace.scope(*place)
            if other and (face := other.parent) and face.facts.flags & Flag.INTERFACE:
                r.reads += [other.header, face.header, face.name_set]
                has_all = all(r.member(own, name, Role.VALUE, method) for name in face.facts.names)
                if has_all and _shape(other) == _shape(method):
                    yield other

    def writes(self, path: str, key: str, name: str, among: Among) -> list[tuple[Scope, Site]]:
        """Where a value is put in a field."""
        found = self.using(path, key, among)
        return [(h, s) for h, s in found if s.value and last_name(s.use) == name]

    def using(self, path: str, key: str, among: Among = bool) -> Iterator[tuple[Scope, Site]]:
        """All sites on the lines that use a symbol."""
        self._r.reads.append(users_key(path, key))
        users = self._store.users(path, key)
        for source, line in sorted(
            {(source, edge.line) for source, edge in users if among(source)}
        ):
            for holder, site in self.lines(source).by_line.get(line, ()):
                if home := self._r.workspace.scope(source, holder):
                    yield home, site

    def _runs(self, call: Call, home: Scope, meant: list[Scope]) -> bool:
        for callee in calls.callees(self._r, calls.as_written_out(self._r, call, home), home):
            if type(callee) is Func and any(each in meant for each in callee.scopes):
                return True
            if type(callee) is Class and type(callee.of) is Instance and callee.of.scope in meant:
                return True
        return False
