"""What a rule is given: the code that triggered it, and ways to ask about the code around that."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from trimmrog.graph.application import Place
from trimmrog.graph.facts import TOP, Call, Implicit, Imported, Kind, Member, Note, Text, last_name
from trimmrog.graph.facts.language import Project, folders_above, joined
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import ABSENT, At, Term

T = TypeVar("T")
Found = TypeVar("Found")


class Use:
    def __init__(self, call: Term, at: Place, where: At, subject: Own, slot: Slot | None = None):
        self.call = call
        """The call, member, decorator or base that fits the rule's pattern."""
        self.at = at
        """Its line, or else the symbol or file that it is about."""
        self.subject = subject
        """What is decorated, the subclass or the file; else the function or class around it."""
        self.slot = slot
        """The field or parameter of the `subject` that is decorated, if it is not that itself."""
        self.where = where

    @property
    def path(self) -> str:
        return self.where.scope.file.path

    @property
    def project(self) -> Project:
        return self.where.ask.r.workspace

    @property
    def is_test(self) -> bool:
        return self.where.scope.file.language.is_test(self.path)

    @property
    def trail(self) -> tuple[Place, ...]:
        """Its own line, and those of the callers that were followed so far."""
        return self.at, *self.where.ask.trail

    @property
    def file(self) -> Own:
        """The top level of its file."""
        return Own(self.where.scope.file.scope(TOP), self.where)

    @property
    def cls(self) -> Own | None:
        """The `subject` if that is a class, or else the class around it."""
        found: Own | None = self.subject
        while found and not found.is_class:
            found = found.outer
        return found

    @property
    def fallback(self) -> Term:
        """The literal that stands in for its call or member: the 80 of `env.PORT || 80`."""
        where, made = self.where, self.call.made
        for site in where.ask.places.sites(where.scope):
            key = site.use.key if type(site.use) is Implicit else None
            word = key.text if type(key) is Text else last_name(site.use)
            is_meant = site.use == made.call if made else word == self.call.word
            if site.fallback and site.line == self.at.line and is_meant:
                return where.value(site.fallback)
        return ABSENT

    def around(self) -> list[Term]:
        """The calls in whose blocks or callbacks it is written, outermost first."""
        found, scope, ask = list[Term](), self.where.scope, self.where.ask
        while scope.parent is not None:
            if scope.kind is Kind.FUNCTION and (taker := ask.places.taker(scope)):
                found.append(ask.uncalled(taker.call, self.where.inside(scope.parent)))
            scope = scope.parent
        return found[::-1]

    def continued(self) -> Term:
        """The last call of the chain that its own is in: `route(path).methods(get)`."""
        ask, call = self.where.ask, self.call.made.call if self.call.made else None
        for site in ask.places.sites(self.where.scope):
            use = site.use
            is_next = type(use) is Call and type(use.callee) is Member and use.callee.owner == call
            if is_next and type(use) is Call and site.line >= self.at.line:
                call = use
        return ask.uncalled(call, self.where)

    def calls_in(self, holder: Own) -> list[Term]:
        """The calls that are written directly in a function, class or file, in their order."""
        ask = self.where.ask
        sites = [s for s in ask.places.sites(holder.scope) if type(s.use) is Call and not s.how]
        return [ask.uncalled(site.use, holder.at._replace(line=site.line)) for site in sites]

    def each(self, items: Iterable[T], read: Callable[[T], Iterable[Found]]) -> list[Found]:
        """Read many things that have no bearing on each other, without trying all combinations."""
        readings, trail = self.where.ask.choices.readings, self.where.ask.trail
        followed = len(trail)

        def afresh(item: T) -> Iterable[Found]:
            del trail[followed:]  # The callers that another reading followed are not this one's.
            return read(item)

        return [found for item in items for found in readings(partial(afresh, item))]

    def notes(self, *kinds: str, of: str = "") -> list[tuple[Place, Note]]:
        """Those of its own file, or of another."""
        path = of or self.path
        found = self.where.ask.places.lines(path).notes
        return [(Place(path, n.holder, n.line), n) for n in found if n.kind in kinds]

    def imported(self, module: str, name: str = "") -> Term:
        """What an import in this file would give: for code that is named in a string."""
        return self.where.value(Imported(module, name))

    def file_at(self, path: str) -> Own | None:
        """The top level of another source file."""
        workspace = self.where.ask.r.workspace
        scope = workspace.scope(path, TOP) if workspace.exists(path) else None
        return Own(scope, self.where) if scope else None

    def folder_with(self, *names: str) -> str:
        """The nearest folder above that holds such a file: the root of an application."""
        above = folders_above(self.path)
        return next((f for f in above if any(self.project.exists(joined(f, n)) for n in names)), "")
