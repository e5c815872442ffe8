"""Finding the code in one file that rules react to, and gathering their claims."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from trimmrog.graph.application import Place
from trimmrog.graph.facts import (
    TOP,
    Builtin,
    Call,
    Either,
    Expr,
    FirstOf,
    Flag,
    How,
    Implicit,
    Imported,
    Joined,
    Kind,
    Member,
    Name,
    Site,
    Text,
    This,
    last_name,
)
from trimmrog.graph.frameworks.claims import Claim, Middleware, Mount, Route
from trimmrog.graph.frameworks.library import Library
from trimmrog.graph.frameworks.reading.asking import Asking
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.places import Places
from trimmrog.graph.frameworks.reading.terms import ABSENT, NAMES_A_PATH, At, Term, Thing
from trimmrog.graph.frameworks.rules import On
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role
from trimmrog.graph.resolve.holding import is_collection
from trimmrog.graph.resolve.reads import TooDeep
from trimmrog.graph.resolve.values import Class, Func, Instance, Named, Role, Scope
from trimmrog.graph.resolve.workspace import library_names

Reading = Callable[[], Iterable[Claim]]


def claims_of(r: Evaluator, places: Places, library: Library, path: str) -> list[Claim]:
    """The claims of a file, each once. What a test serves is no part of the application."""
    file = r.workspace.visit(path)
    places.visit(path)
    ask = Asking(r, places, library.kind_of, library.meanings, library.packages)
    found: list[Claim] = []

    def afresh(read: Reading, seen: set[Claim]) -> list[Claim]:
        ask.trail.clear()
        seen.update(new := [claim for claim in read() if claim not in seen])
        return new

    for read in _Triggers(library, At(ask, file.scope(TOP))).readings():
        ask.steps = 0
        with suppress(TooDeep, RecursionError):
            found += ask.choices.readings(partial(afresh, read, set()))
    if file.language.is_test(path):
        found = [claim for claim in found if not isinstance(claim, Route | Mount | Middleware)]
    return list(dict.fromkeys(found))


class _Triggers:
    def __init__(self, library: Library, top: At) -> None:
        self._library, self._top, self._ask = library, top, top.ask

    def readings(self) -> Iterator[Reading]:
        """One for each piece of code that may trigger a rule."""
        top, file, rules = self._top, self._top.scope.file, self._library.rules
        for rule in rules[On.FILE]:
            has_word = not rule.words or not rule.words.isdisjoint(top.scope.facts.names)
            if has_word and re.search(rule.pattern, file.path):
                yield partial(rule.react, Use(ABSENT, Place(file.path), top, Own(top.scope, top)))
        lines = self._ask.places.lines(file.path)
        for rule in rules[On.NOTES]:
            if any(note.kind in rule.words for note in lines.notes):
                yield partial(rule.react, Use(ABSENT, Place(file.path), top, Own(top.scope, top)))
        for key, sites in lines.sites.items():
            yield from self._of_sites(sites, file.scope(key))
        for key, facts in file.facts.items():
            if facts.kind is Kind.CLASS and facts.bases and rules[On.CLASS]:
                yield partial(self._subclass, Own(file.scope(key), top))
            if rules[On.DECORATOR]:
                yield from self._of_decorators(file.scope(key))

    def _of_sites(self, sites: list[Site], scope: Scope) -> Iterator[Reading]:
        called, read = self._library.words[On.CALL], self._library.words[On.READ]
        for site in sites:
            use = site.use
            if type(use) is Call:
                callee = _written(use.callee)
                may_fit = type(callee) is not Member or callee.name in called
                may_fit = may_fit or self._is_field(callee, scope)
                is_named = site.how == How.IMPLICIT and type(use.callee) is Member
                is_written = site.how == How.PLAIN or is_named
                if may_fit and called and is_written and not self._is_plain(use.callee, scope):
                    yield partial(self._call, At(self._ask, scope, None, site.line), site, use)
            elif site.how != How.WRITE and not read.isdisjoint(_last_words(use)):
                yield partial(self._read, At(self._ask, scope, None, site.line), site)

    def _is_field(self, callee: Expr | None, scope: Scope) -> bool:
        """`this.client(url)` calls what the field holds, whatever its name is."""
        if type(callee) is Member and type(callee.owner) is This:
            with suppress(TooDeep, RecursionError):
                return type(self._ask.r.evaluate(callee, scope, Role.PLACE)) is Named
        return False

    def _is_plain(self, callee: Expr | None, scope: Scope) -> bool:
        """Most calls are of the project's own code, which the resolver tells at little cost."""
        r = self._ask.r
        try:
            found = r.evaluate(callee, scope, callee_role(scope))
        except (TooDeep, RecursionError):
            return True
        made = found.of if type(found) is Class else found
        if type(made) is Func and not made.held:
            home = made.scopes[0]
        elif type(found) is Class and type(made) is Instance:
            home = made.scope
        else:
            return False
        if home.file.builtin and type(callee) is Member:  # The `get` of a map is no request.
            return last_name(callee.owner) not in self._library.words[On.READ] and is_collection(
                r.evaluate(callee.owner, scope)
            )
        if home.file.builtin:
            is_itself = type(callee) is Name and callee.id == home.name
            return is_itself and home.name not in self._library.words[On.CALL]
        return not (home.parent and home.parent.facts.flags & Flag.INTERFACE)

    def _at_site(self, on: On, term: Term, at: At, site: Site) -> Iterator[Claim]:
        for rule in self._library.triggered(on, term.name):
            place = self._ask.places.at_line(at.scope, site.line, site.holder)
            yield from rule.react(Use(term, place, at, Own(at.scope, at)))

    def _call(self, at: At, site: Site, call: Call) -> Iterator[Claim]:
        is_wanted = type(call.callee) is Member and call.callee.name in self._library.followed
        with self._ask.following(is_wanted or _is_telling(call, at.scope)):
            term = self._ask.uncalled(call, at)
        return self._at_site(On.CALL, term, at, site)

    def _read(self, at: At, site: Site) -> Iterator[Claim]:
        use = site.use
        with self._ask.following(False):
            if type(use) is Member:
                owner, name = at.value(use.owner), use.name
            else:
                assert type(use) is Implicit
                owner, name = at.value(use.of), at.value(use.key).text
        term = Thing(f"{owner.kind}.{name}", name, self._ask, owner) if owner.name else Term()
        if site.value and self._library.triggered(On.READ, term.name):
            term.put = at.value(site.value)
        return self._at_site(On.READ, term, at, site)

    def _subclass(self, cls: Own) -> Iterator[Claim]:
        triggered = self._library.triggered
        found = {rule: b for b in reversed(cls.bases) for rule in triggered(On.CLASS, b.kind)}
        for rule, base in found.items():
            yield from rule.react(Use(base, cls.place, cls.at, cls))

    def _of_decorators(self, scope: Scope) -> Iterator[Reading]:
        facts, top = scope.facts, self._top
        for each in facts.decorators:
            yield partial(self._decorator, each, top.inside(scope.parent or scope), Own(scope, top))
        if any(param.decorators for param in facts.params) or scope.kind is not Kind.FUNCTION:
            owner = Own(scope, top)
            for slot in owner.params or owner.slots:
                for each in (each for binding in slot.bindings for each in binding.decorators):
                    yield partial(self._decorator, each, owner.at, owner, slot)

    def _decorator(
        self, expr: Expr | None, at: At, subject: Own, slot: Slot | None = None
    ) -> Iterator[Claim]:
        named, places = expr.callee if type(expr) is Call else expr, self._ask.places
        if type(named) is Member and named.name not in self._library.words[On.DECORATOR]:
            return
        term = self._ask.uncalled(expr, at)
        for rule in self._library.triggered(On.DECORATOR, term.name):
            own = (slot or subject).place
            symbol = places.lines(own.path).credits.symbols.get(own.key)
            line = symbol.line if symbol else own.line
            written = places.of_expression(expr, at.scope, line)
            if symbol and written and symbol.start <= written.line <= symbol.end:
                line = written.line
            yield from rule.react(Use(term, Place(own.path, own.key, line), at, subject, slot))


def _written(callee: Expr | None) -> Expr | None:
    """The first of several readings of one name."""
    is_or_builtin = type(callee) is Either and Builtin in map(type, callee.options)
    if isinstance(callee, FirstOf | Either) and (is_or_builtin or type(callee) is FirstOf):
        return callee.options[0]
    return callee


def _last_words(use: Expr) -> tuple[str, ...]:
    if type(use) is Implicit:
        name = use.of.name if type(use.of) is Imported else last_name(use.of)
        return (name,) if use.key and use.operation == "index" else ()
    return (use.name, last_name(use.owner)) if type(use) is Member else ()


def _is_telling(call: Call, scope: Scope) -> bool:
    """Is it worth asking callers what the receiver is? For most calls of `get`, it is not."""
    if type(call.callee) is not Member:
        return False
    first = call.args[0] if call.args else None
    texts = [p.text for p in (first.parts if type(first) is Joined else [first]) if type(p) is Text]
    is_rare = call.callee.name not in library_names(scope.file.language)
    is_path = any(text.startswith("/") for text in texts) or NAMES_A_PATH.search(last_name(first))
    return is_rare or bool(is_path)
