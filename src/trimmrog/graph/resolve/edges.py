"""The way in: `resolve_file` turns one file's imports, calls and classes into edges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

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
from trimmrog.graph.facts.choices import Extensions, Overloads
from trimmrog.graph.facts.language import PRELUDE, Module, Outside
from trimmrog.graph.model import CALL, REFERENCE, Edge, EdgeKind, Import, Unresolved
from trimmrog.graph.resolve import calls, inheritance, modules, names
from trimmrog.graph.resolve.classes import bound_of, extended, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role, constructor
from trimmrog.graph.resolve.guess import guess, guess_by_receiver, receiver_name
from trimmrog.graph.resolve.overloads import best_fits, definitions, implementation, takes
from trimmrog.graph.resolve.reads import TooDeep
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    UNKNOWN,
    Class,
    File,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    is_known,
    options,
)

_VALUE = Role.VALUE
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)
_IN_ORDER = attrgetter("line", "target", "kind", "source", "likely")


class Answers(NamedTuple):
    """What one file's facts come to."""

    imports: list[Import]
    edges: Mapping[str, list[Edge]]
    """By target file."""
    unresolved: list[Unresolved]
    reads: set[int]


def resolve_file(r: Evaluator, path: str, uses: Uses, lines: Mapping[str, int]) -> Answers:
    """Resolve a file, given the line of each of its symbols."""
    file = r.workspace.visit(path)
    imports = list(dict.fromkeys(_import(r, file, statement) for statement in uses.imports))
    linker = _Linker(r, file, {other for found in imports for other in found.files})
    for key, sites in uses.sites.items():
        linker.add_sites(sites, file.scope(key))
    for key, scope in file.facts.items():
        if scope.kind in _HOLDERS:
            with suppress(TooDeep, RecursionError):
                for kind, source, target in inheritance.relations(r, file.scope(key)):
                    if source.kind is Kind.EXTENSION and source.key not in lines:
                        owner = extended(r, source)
                        if type(owner) is Instance and owner.scope.file is file:
                            source = owner.scope
                    if source.key in lines and _is_symbol(target):
                        linker.add(kind, _holder(source), lines[source.key], target)
    edges = {target: sorted(found, key=_IN_ORDER) for target, found in linker.edges.items()}
    unresolved = sorted(linker.unresolved, key=attrgetter("line"))
    return Answers(imports, edges, unresolved, r.workspace.memory.file_reads())


def _import(r: Evaluator, file: File, statement: ImportStatement) -> Import:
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


class _Outcome(Struct):
    """Where a call or a mention leads."""

    symbols: Sequence[Scope] = ()
    settled: bool = False
    """It leads to a symbol, or is known to leave the repository."""
    found: bool = False
    """Its name is declared, whatever it may hold."""
    vague: bool = False
    """Any one call runs only one of the symbols, as from a table of handlers, or may mean an
    overload that cannot be told from this one."""


_NOT_FOUND = _Outcome()
_LEAVES = _Outcome(settled=True, found=True)


class _Linker:
    def __init__(self, r: Evaluator, file: File, imported: set[str]) -> None:
        self.edges: dict[str, set[Edge]] = defaultdict(set)
        self.unresolved: list[Unresolved] = []
        self._r = r
        self._imported = imported
        top = file.scope(TOP)
        self._role = callee_role(top)
        self._has_ambient = bool(file.language.ambient(r.workspace, file.path, top.facts))
        self._top_names = top.facts.names
        self._overloading = file.language.overloads
        self._writes_out = file.language.extensions is Extensions.FIRST_PARAMETER
        self._by_labels = file.language.overloads is Overloads.BY_LABELS
        # A file makes the same few calls again and again.
        self._outcomes: dict[tuple[Value | None, str, Role | None], _Outcome] = {}
        self._guesses: dict[tuple[str, int, tuple[str, ...], bool], Scope | None] = {}

    def add(self, kind: EdgeKind, source: str, line: int, to: Scope, likely: bool = False) -> None:
        self.edges[to.file.path].add(Edge(kind, source, line, to.key, likely))

    def add_sites(self, sites: list[Site], scope: Scope) -> None:
        source = _holder(scope)
        owners: dict[Name, Value] = {}
        for site in sites:
            use = site.use
            try:
                if type(use) is Call:
                    if self._writes_out:
                        use = calls.as_written_out(self._r, use, scope)
                    self._add_use(use.callee, use, scope, owners, source, site.line)
                else:
                    self._add_use(use, None, scope, owners, source, site.line)
            except (TooDeep, RecursionError):
                if type(use) is Call:
                    self._add_unresolved(use, source, site.line, indirect=False)

    def _add_use(
        self,
        named: Expr | None,
        call: Call | None,
        scope: Scope,
        owners: dict[Name, Value],
        source: str,
        line: int,
    ) -> None:
        r, role = self._r, _VALUE if call is None else self._role
        subject: Value | None
        member = ""
        if type(named) is Member:
            owner, member = named.owner, named.name
            if type(owner) is not Name:
                subject = r.evaluate(owner, scope)
            elif (subject := owners.get(owner)) is None:
                subject = owners[owner] = names.lookup(r, owner, scope, _VALUE) or UNKNOWN
            if named.method:
                role = self._role
        elif type(named) is Name:
            if self._has_ambient and not named.flow and named.id not in self._top_names:
                for top in modules.ambient_variable(r, named.id, scope):
                    self.add(REFERENCE, source, line, top)
            subject = names.lookup(r, named, scope, role)
        else:
            subject = r.evaluate(named, scope, role)
        key = subject, member, role if call is None else None
        outcome = None if self._overloading and call else self._outcomes.get(key)
        if outcome is None:
            found = r.member(subject, member, role, scope) if subject and member else subject
            outcome = self._outcomes[key] = self._outcome(found, call, scope)
        if call is None:
            for target in outcome.symbols:
                self.add(REFERENCE, source, line, target)
        elif outcome.settled:
            for target in outcome.symbols:
                self.add(CALL, source, line, target, outcome.vague)
        else:
            open_ended = member and subject and not outcome.found and _could_be_anything(subject)
            if open_ended and (likely := self._guess(member, call, scope)):
                self.add(CALL, source, line, likely, likely=True)
            else:
                self._add_unresolved(call, source, line, outcome.found)

    def _guess(self, name: str, call: Call, scope: Scope) -> Scope | None:
        key = name, len(call.args), call.keywords, call.spread
        if key not in self._guesses:
            self._guesses[key] = guess(self._r, name, call, scope, self._imported)
        return self._guesses[key] or guess_by_receiver(self._r, name, receiver_name(call), scope)

    def _outcome(self, found: Value | None, call: Call | None, scope: Scope) -> _Outcome:
        if found is None:
            return _NOT_FOUND
        if found is OUTSIDE:
            return _LEAVES
        values = calls.callable_options(self._r, found) if call else options(found)
        if call and self._by_labels:
            # Under other labels, it is a library's function of the same name.
            values = [OUTSIDE if _refuses(value, call) else value for value in values]
        symbols, leaves, tied = [], False, False
        for value in values:
            leaves |= type(value) is Outside
            targets = self._targets(value, call, scope)
            if len(targets) > 1 and targets[0].kind is Kind.FUNCTION:
                targets, tied = targets[:1], True
            for target in targets:
                if target.file.builtin:
                    leaves = True
                elif target.facts.flags & Flag.SYMBOL:
                    symbols.append(target)
        vague = tied or (len(symbols) > 1 and len({target.name for target in symbols}) > 1)
        return _Outcome(symbols, leaves or bool(symbols), True, vague)

    def _targets(self, value: Value, call: Call | None, scope: Scope) -> list[Scope]:
        """The definitions that calling, or with no call mentioning, a value leads to.

        Several functions are overloads that cannot be told apart, the likeliest first.
        """
        r = self._r
        if type(value) is Func:
            if value.held:
                return []
            if call and self._overloading:
                return definitions(r, value, call, scope)
            return [implementation(value.scopes)]
        if type(value) is Class:
            made = bound_of(r, value.of) if type(value.of) is TypeParam else value.of
            classes = [option.scope for option in options(made) if type(option) is Instance]
            if call and self._by_labels:
                return _initialiser(r, made, classes, call, scope) or classes
            if call and self._overloading and (new := constructor(r, made, scope)):
                lines = [lineage(r, cls) for cls in classes]
                parts = [part.scope for line in lines for part in line.classes[: line.own]]
                own = tuple([c for c in new.scopes if c.parent in parts and takes(c, call)])
                if own:
                    return definitions(r, Func(own, new.env), call, scope, new.scopes)
            return classes
        return []

    def _add_unresolved(self, call: Call, source: str, line: int, indirect: bool) -> None:
        callee = call.callee
        name = callee.name if type(callee) is Member else callee.id if type(callee) is Name else ""
        self.unresolved.append(Unresolved(name.partition("'")[0], source, line, indirect))


def _refuses(value: Value, call: Call) -> bool:
    return type(value) is Func and not any(takes(each, call) for each in value.scopes)


def _initialiser(
    r: Evaluator, made: Value, classes: list[Scope], call: Call, scope: Scope
) -> list[Scope]:
    """The constructor with a call's labels, which an extension or a base may supply."""
    new = constructor(r, made, scope)
    if new is None:
        return []
    fitting = [
        each
        for each in new.scopes
        if takes(each, call) and (each.parent in classes or not each.facts.flags & Flag.SIGNATURE)
    ]
    chosen = best_fits(r, Func(tuple(fitting), new.env), call, scope) if fitting else []
    return list(filter(_is_symbol, chosen))


def _could_be_anything(owner: Value) -> bool:
    """Nothing is known of the receiver, or it is a mixin's own, which another class completes."""
    return not is_known(owner) or type(owner) is TypeParam


def _holder(scope: Scope) -> str:
    """The key of the nearest symbol around a scope."""
    while scope.parent is not None and not scope.facts.flags & Flag.SYMBOL:
        scope = scope.parent
    return scope.key
