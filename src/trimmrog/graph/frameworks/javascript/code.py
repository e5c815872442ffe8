"""Ways to look through JavaScript that no single call gives a rule."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from trimmrog.graph.application import Place
from trimmrog.graph.facts import (
    EXPORTS,
    TOP,
    WHOLE_MODULE,
    Call,
    Kind,
    Site,
    last_name,
)
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    At,
    Frame,
    Sum,
    Term,
    Words,
    Written,
)
from trimmrog.graph.frameworks.use import Use

T = TypeVar("T")

ENDING = r"\.[cm]?[jt]sx?"
"""For patterns of paths."""


def is_text(term: Term) -> bool:
    return isinstance(term, Words | Sum)


def is_function(term: Term) -> bool:
    return type(term) is Own and term.is_function


def result(term: Term) -> Term:
    """A value, or what the function that stands for one returns."""
    return term.called() if type(term) is Own and term.is_function else term


def file_at(use: Use, path: str) -> Own | None:
    scope = use.where.ask.r.workspace.scope(path, TOP) if use.project.exists(path) else None
    return Own(scope, At(use.where.ask, scope)) if scope else None


def module_at(use: Use, stem: str) -> Own | None:
    """The file whose path this is but for its ending."""
    found = (file_at(use, stem + end) for end in (".ts", ".js", ".mjs", ".mts", ".cjs", ".tsx"))
    return next(filter(None, found), None)


def exports(file: Own) -> Own | None:
    scope = file.at.ask.r.workspace.scope(file.scope.file.path, EXPORTS)
    return Own(scope, file.at) if scope else None


def exported(file: Own, name: str = "default") -> Term:
    offered = exports(file)
    if offered is None:
        return ABSENT
    return (offered.own(WHOLE_MODULE) if name == "default" else ABSENT) or offered.own(name)


def _within(holder: Own) -> Iterator[At]:
    file, key = holder.scope.file, holder.scope.key
    holder.at.ask.places.lines(file.path)  # Which scopes there are rests on the whole text.
    for each in file.facts:
        if key == TOP or f"{each}.".startswith(f"{key}."):
            yield holder.at.inside(file.scope(each))


def objects(holder: Own, key: str) -> list[Own]:
    """The object literals that have a key, at any depth."""
    found = [at for at in _within(holder) if key in at.scope.facts.names]
    return [Own(at.scope, at) for at in found if at.scope.kind is Kind.OBJECT]


def sites(holder: Own) -> list[tuple[At, Site]]:
    """Those at any depth."""
    return [
        (at._replace(line=site.line), site)
        for at in _within(holder)
        for site in at.ask.places.sites(at.scope)
    ]


def place_of(at: At, site: Site) -> Place:
    return at.ask.places.at_line(at.scope, site.line, site.holder)


def each_call(use: Use, holder: Own, words: str, react: Callable[[Use], Iterable[T]]) -> list[T]:
    """React to the calls at any depth whose last word fits a regular expression."""

    def read(found: tuple[At, Site]) -> Iterable[T]:
        at, site = found
        return react(Use(at.ask.uncalled(site.use, at), place_of(at, site), at, Own(at.scope, at)))

    calls = [
        (at, site)
        for at, site in sites(holder)
        if type(site.use) is Call and not site.how
        if re.fullmatch(words, last_name(site.use.callee))
    ]
    return use.each(calls, read)


class _Supplied(Written):
    """A call that a library makes."""

    first: Term

    def argument(self, position: int | None, keywords: Sequence[str]) -> Term:
        return self.first if position == 0 else Term()


def given(function: Own, first: Term) -> Own:
    """A function as it runs when a library passes it an argument."""
    call = _Supplied(Call(None), function.at)
    call.first = first
    frame = Frame(function.scope, call, None, function.at.frame)
    return Own(function.scope, function.at._replace(frame=frame))
