"""From what a route names to its controller, and to the middleware that this declares."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Guard
from trimmrog.graph.frameworks.claims import GAP
from trimmrog.graph.frameworks.php import code
from trimmrog.graph.frameworks.php.laravel.groups import Attributes, guards_of, namespace_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Listing, Term, Words
from trimmrog.graph.frameworks.use import Use


def action_of(use: Use, groups: list[Attributes], action: Term) -> tuple[Own | None, str]:
    """The controller, and the name of its method."""
    if type(action) is Listing and len(rows := action.rows) == 2:
        return code.class_of(use, rows[0]), rows[1].literal
    name, mark, method = action.literal.partition("@")
    shared = [each for group in groups for each in group.given("controller")]
    if name and not mark and shared:
        return controller_of(use, groups, shared[-1]), name
    return controller_of(use, groups, Words(name) if name else action), method or "__invoke"


def controller_of(use: Use, groups: list[Attributes], named: Term) -> Own | None:
    """Where a namespace is not known, only one file may fit the rest of the name."""
    name = named.literal
    if not name or name.startswith("\\"):
        return code.class_of(use, named)
    full = f"{namespace_of(use, groups)}\\{name}"
    if found := code.class_of(use, Words(full)) or code.class_of(use, named):
        return found
    word, tail = name.rpartition("\\")[2], full.rpartition(GAP)[2].replace("\\", "/")
    paths = [path for path in use.project.named(f"{word}.php") if path.endswith(f"{tail}.php")]
    file = use.file_at(paths[0]) if GAP in full and len(paths) == 1 else None
    is_there = file and word in file.at.ask.places.lines(paths[0]).credits.symbols
    return Own(file.scope.file.scope(word), file.at) if file and is_there else None


def middleware_of(use: Use, cls: Own, action: str) -> tuple[Guard, ...]:
    found: list[Guard] = []
    for given, only, but in _declared(use, cls):
        if action not in but and (not only or action in only):
            found += guards_of([given])
    return tuple(found)


def _declared(use: Use, cls: Own) -> Iterator[tuple[Term, list[str], list[str]]]:
    """Each middleware, with the only actions that it is for, and those that it is not for."""
    for constructor in _constructors(cls):
        for each in use.each([constructor], lambda one: code.calls_of(one, "middleware")):
            if each.call.fits("Illuminate.Routing.Controller.middleware"):
                limits = Attributes(each, each.call.arg(1))
                only, but = (code.texts(*limits.given(word)) for word in ("only", "except"))
                yield each.call.arg(0), only, but
    lister = code.method_in(cls, "middleware") if cls.base("Illuminate.*.HasMiddleware") else None
    for item in lister.called().items if lister else ():
        first, *more = [step for step in item.chain() if step.made] or [ABSENT]
        if first.fits("Illuminate.Routing.Controllers.Middleware"):
            chained = {step.word: step.arg(0) for step in more}
            only = code.texts(chained.get("only", first.arg(1, "$only")))
            but = code.texts(chained.get("except", first.arg(2, "$except")))
            yield first.arg(0, "$middleware"), only, but
        else:
            yield item, [], []


def _constructors(cls: Own) -> list[Own]:
    """In the order in which they run. A parent's runs only if it is called."""
    found: list[Own] = []
    for each in cls.lineage:
        own = code.method_in(each, "__construct")
        if own and own.scope.parent is each.scope:
            found.insert(0, own)
            if not any(code.calls_of(own, "__construct")):
                break
    return found
