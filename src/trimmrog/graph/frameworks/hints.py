"""What frameworks tell the resolver: the few things that decide a value's type.

These rest on the code alone and on no claim, so they hold whichever frameworks are in use.
"""

from __future__ import annotations

import re
from functools import cache

from trimmrog.graph.facts import Call, Expr, Index, Member, Name
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.frameworks import FRAMEWORKS
from trimmrog.graph.frameworks.library import Library, library_for
from trimmrog.graph.frameworks.reading.patterns import fits
from trimmrog.graph.resolve.classes import lineage, prelude_instance
from trimmrog.graph.resolve.evaluator import Evaluator, Hints
from trimmrog.graph.resolve.outside import is_ours
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    ROWS,
    Class,
    Instance,
    Scope,
    Tuple,
    Value,
    options,
)

_TELLING = frozenset(name for name, row in FRAMEWORKS.items() if row.hints)
_REVERSE = re.compile(r"\.Model\.(\w+)_set\.\w+$")
"""`project.check_set.all`, which gives rows of `Check`."""


@cache
def _library(family: str) -> Library:
    return library_for(family, _TELLING)


class FrameworkHints(Hints):
    def stand_in(self, r: Evaluator, name: str, viewer: Scope) -> Module | None:
        find = _library(viewer.file.family).stand_ins.get(name)
        return find(r, viewer) if find else None

    def supplied(self, r: Evaluator, function: Scope, name: str) -> tuple[Expr, Scope] | None:
        for supplier in _library(function.file.family).suppliers:
            if found := supplier(r, function, name):
                return found
        return None

    def applied(self, r: Evaluator, generic: Outside, written: Index, scope: Scope) -> Outside:
        word = generic.name.rpartition(".")[2]
        for pattern, _ in _library(scope.file.family).queries.get(word, ()):
            for first in written.args[:1] if fits(generic.name, pattern) else ():
                if is_ours(row := r.typed(first, scope)):
                    return Outside(name=generic.name, given=row, step=ROWS)
        return generic

    def result(self, r: Evaluator, callee: Outside, call: Call, scope: Scope) -> Value | None:
        word = callee.name.rpartition(".")[2]
        for pattern, shape in _library(scope.file.family).queries.get(word, ()):
            if fits(callee.name, pattern) and (row := _model(r, callee, call, scope)):
                if shape == "rows":
                    return Outside(name=callee.name, given=row, step=ROWS)
                if shape[0].isupper():
                    return prelude_instance(r, shape, [row], scope)
                return row if shape == "one" else Tuple((row, OUTSIDE))
        return None


def _model(r: Evaluator, callee: Outside, call: Call, scope: Scope) -> Value | None:
    """An instance of the class that a query begins with, or is given first."""
    if is_ours(callee.given):
        return callee.given
    owner = r.evaluate(call.callee.owner, scope) if type(call.callee) is Member else None
    base = lineage(r, owner.scope).outside if is_ours(owner) else None
    if base and base.step == ROWS and is_ours(base.given):  # `Orders extends Store<Order>`.
        return base.given
    first = call.args[0] if len(call.args) > len(call.keywords) else None
    if reverse := _REVERSE.search(callee.name):
        return _named_like(r, reverse[1], scope)
    start = call.callee.owner if type(call.callee) is Member else None
    while type(start) is Call and type(start.callee) is Member:  # Through a manager of our own.
        start = start.callee.owner
    start = start.owner if type(start) is Member else start
    for expr in (start if type(start) is Name else None, first):
        for found in options(r.evaluate(expr, scope)):
            if type(found) is Class and is_ours(made := r.instance_of(found)):
                return made
            if type(found) is Outside and found.step == ROWS and is_ours(found.given):
                return found.given
    return None


def _named_like(r: Evaluator, name: str, viewer: Scope) -> Value | None:
    """The one class with a library's base that is so called."""
    scopes = [r.workspace.scope(*at) for at in viewer.file.language.named_like(r.workspace, name)]
    found = [each for each in scopes if each and lineage(r, each).outside]
    return Instance(found[0]) if len(found) == 1 else None
