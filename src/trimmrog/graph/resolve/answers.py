"""Resolving one file: its imports, calls and inheritance become links."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from trimmrog.graph.facts import (
    TOP,
    Call,
    Expr,
    Flag,
    ImportStatement,
    Kind,
    Member,
    Name,
    Site,
    Uses,
)
from trimmrog.graph.language import PRELUDE, Module, Outside
from trimmrog.graph.model import Import, Link, LinkKind, Unresolved
from trimmrog.graph.resolve import calls, inheritance, members, modules, names, receivers
from trimmrog.graph.resolve.guess import guess
from trimmrog.graph.resolve.reads import TooDeep
from trimmrog.graph.resolve.resolver import Resolver
from trimmrog.graph.resolve.values import (
    Class,
    File,
    Func,
    Instance,
    Scope,
    Value,
    Var,
    Want,
    is_known,
    options,
)

_VALUE = Want.VALUE


class Answers(NamedTuple):
    """What one file's facts come to."""

    imports: list[Import]
    links: Mapping[str, list[Link]]
    """By target file."""
    unresolved: list[Unresolved]
    reads: set[int]


def resolve_file(r: Resolver, path: str, uses: Uses, lines: Mapping[str, int]) -> Answers:
    """Resolve a file, given the line of each of its symbols."""
    file = r.workspace.visit(path)
    imports = list(dict.fromkeys(_import(r, file, statement) for statement in uses.imports))
    linker = _Linker(r, file, {other for found in imports for other in found.files})
    for site in uses.sites:
        linker.add_site(site, file.scope(site.scope))
    for key, scope in file.facts.items():
        if scope.kind is Kind.CLASS or scope.kind is Kind.EXTENSION:
            with suppress(TooDeep, RecursionError):
                for kind, source, target in inheritance.relations(r, file.scope(key)):
                    if source.kind is Kind.EXTENSION and source.key not in lines:
                        owner = members.extended(r, source)
                        if type(owner) is Instance and owner.scope.file is file:
                            source = owner.scope
                    if source.key in lines and _is_symbol(target):
                        linker.add(kind, source, lines[source.key], target)
    links = {target: sorted(found, key=_in_order) for target, found in linker.links.items()}
    return Answers(imports, links, linker.unresolved, r.memory.reads)


def _in_order(link: Link) -> tuple[int, str, str, str, bool]:
    return link.line, link.target, link.kind, link.source, link.likely


def _import(r: Resolver, file: File, statement: ImportStatement) -> Import:
    module = modules.find(r, file, statement.module)
    if type(module) is Module and module.path == PRELUDE:
        module = Outside(file.language.outside_package(statement.module))
    if type(module) is Module:
        files = file.language.imported_files(r.workspace, module, statement)
        return Import(statement.module, statement.line, tuple(files))
    package = module.package if type(module) is Outside else ""
    return Import(statement.module, statement.line, (), package)


def _is_symbol(scope: Scope) -> bool:
    return bool(scope.facts.flags & Flag.SYMBOL) and not scope.file.builtin


class _Outcome(NamedTuple):
    """Where a call or a mention leads."""

    symbols: list[Scope]
    settled: bool
    """It leads to a symbol, or is known to leave the repository."""
    found: bool
    """Its name is declared, whatever it may hold."""


class _Linker:
    def __init__(self, r: Resolver, file: File, imported: set[str]) -> None:
        self.links: dict[str, set[Link]] = defaultdict(set)
        self.unresolved: list[Unresolved] = []
        self._r = r
        self._imported = imported
        top = file.scope(TOP)
        self._role = calls.callee_role(top)
        self._has_ambient = bool(file.language.ambient(r.workspace, file.path, top.facts))
        self._top_names = top.facts.names
        self._overloading = file.language.overloading
        # A file makes the same few calls again and again.
        self._outcomes: dict[tuple[Value | None, str, Want | None], _Outcome] = {}

    def add(self, kind: LinkKind, at: Scope, line: int, to: Scope, likely: bool = False) -> None:
        self.links[to.file.path].add(Link(kind, _holder(at), line, to.key, likely))

    def add_site(self, site: Site, scope: Scope) -> None:
        use = site.use
        try:
            if type(use) is Call:
                if scope.file.language.extension_functions:
                    use = receivers.rewritten(self._r, use, scope)
                self._add_use(use.callee, use, scope, site.line)
            else:
                self._add_use(use, None, scope, site.line)
        except (TooDeep, RecursionError):
            if type(use) is Call:
                self._add_unresolved(use, scope, site.line, indirect=False)

    def _add_use(self, named: Expr | None, call: Call | None, scope: Scope, line: int) -> None:
        r, role = self._r, self._role if call else _VALUE
        subject: Value | None
        member = ""
        if type(named) is Member:
            subject, member = r.evaluate(named.owner, scope), named.name
            role = self._role if named.method else role
        elif type(named) is Name:
            if self._has_ambient and not named.flow and named.id not in self._top_names:
                for top in modules.ambient_variable(r, named.id, scope):
                    self.add("reference", scope, line, top)
            subject = names.lookup(r, named, scope, role)
        else:
            subject = r.evaluate(named, scope, role)
        key = subject, member, role if call is None else None
        outcome = None if call and self._overloading else self._outcomes.get(key)
        if outcome is None:
            found = (
                members.member(r, subject, member, role, scope) if subject and member else subject
            )
            outcome = self._outcomes[key] = self._outcome(found, call, scope)
        # A table of handlers, say: any one call runs only one of them.
        vague = len(outcome.symbols) > 1 and len({t.name for t in outcome.symbols}) > 1
        for target in outcome.symbols:
            self.add("call" if call else "reference", scope, line, target, vague and bool(call))
        if call and not outcome.settled:
            open_ended = member and subject and not outcome.found and _could_be_anything(subject)
            if open_ended and (likely := guess(r, member, call, scope, self._imported)):
                self.add("call", scope, line, likely, likely=True)
            else:
                self._add_unresolved(call, scope, line, indirect=outcome.found)

    def _outcome(self, found: Value | None, call: Call | None, scope: Scope) -> _Outcome:
        if found is None:
            return _Outcome([], False, False)
        values = calls.callable_options(self._r, found) if call else options(found)
        if call and scope.file.language.argument_labels:
            # Under other labels, it is a library's function of the same name.
            values = [Outside() if _refuses(value, call) else value for value in values]
        targets = [target for value in values for target in self._targets(value, call, scope)]
        symbols = [target for target in targets if _is_symbol(target)]
        leaves = Outside in map(type, values) or any(target.file.builtin for target in targets)
        return _Outcome(symbols, bool(symbols) or leaves, True)

    def _targets(self, value: Value, call: Call | None, scope: Scope) -> list[Scope]:
        """The definitions that calling, or with no call mentioning, a value leads to."""
        r, language = self._r, scope.file.language
        if type(value) is Func:
            if value.held:
                return []
            if call and language.overloading:
                return [inheritance.body_of(r, calls.choose(r, value, call, scope), value.scopes)]
            return [inheritance.implementation(value.scopes)]
        if type(value) is Class:
            made = names.bound_of(r, value.of) if type(value.of) is Var else value.of
            classes = [option.scope for option in options(made) if type(option) is Instance]
            if call and language.argument_labels:
                return _initialiser(r, made, classes, call, scope) or classes
            if call and language.overloading and (new := calls.constructor(r, made, scope)):
                lines = [members.lineage(r, cls) for cls in classes]
                parts = [part.scope for line in lines for part in line.classes[: line.own]]
                own = tuple([c for c in new.scopes if c.parent in parts and calls.takes(c, call)])
                if own:
                    chosen = calls.choose(r, Func(own, new.env), call, scope)
                    return [inheritance.body_of(r, chosen, new.scopes)]
            return classes
        return []

    def _add_unresolved(self, call: Call, scope: Scope, line: int, indirect: bool) -> None:
        callee = call.callee
        name = callee.name if type(callee) is Member else callee.id if type(callee) is Name else ""
        self.unresolved.append(Unresolved(name.partition("'")[0], _holder(scope), line, indirect))


def _refuses(value: Value, call: Call) -> bool:
    return type(value) is Func and not any(calls.takes(each, call) for each in value.scopes)


def _initialiser(
    r: Resolver, made: Value, classes: list[Scope], call: Call, scope: Scope
) -> list[Scope]:
    """The constructor with a call's labels, which an extension or a base may supply."""
    new = calls.constructor(r, made, scope)
    if new is None:
        return []
    fitting = [
        each
        for each in new.scopes
        if calls.takes(each, call)
        and (each.parent in classes or not each.facts.flags & Flag.SIGNATURE)
    ]
    chosen = [calls.choose(r, Func(tuple(fitting), new.env), call, scope)] if fitting else []
    return list(filter(_is_symbol, chosen))


def _could_be_anything(owner: Value) -> bool:
    """Nothing is known of the receiver, or it is a mixin's own, which another class completes."""
    return not is_known(owner) or type(owner) is Var


def _holder(scope: Scope) -> str:
    """The key of the nearest symbol around a scope."""
    while scope.parent is not None and not scope.facts.flags & Flag.SYMBOL:
        scope = scope.parent
    return scope.key
