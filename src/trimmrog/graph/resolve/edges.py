"""The way in: `resolve_file` turns one file's imports, sites and classes into edges."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from trimmrog.graph.application import Entry
from trimmrog.graph.facts import (
    TOP,
    Binds,
    Call,
    Claim,
    How,
    ImportStatement,
    Inline,
    Kind,
    Member,
    Name,
    Site,
    Uses,
    last_name,
)
from trimmrog.graph.facts.choices import Typing
from trimmrog.graph.facts.language import PRELUDE, Module, Outside
from trimmrog.graph.model import CALL, VALUE, Edge, Import, Symbol, Unresolved
from trimmrog.graph.resolve import entries, inheritance, modules
from trimmrog.graph.resolve.claims import Claims
from trimmrog.graph.resolve.classes import extended
from trimmrog.graph.resolve.credits import Credits, holder_of
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.guess import Guesses
from trimmrog.graph.resolve.linker import Lacks, Linker
from trimmrog.graph.resolve.mentions import is_symbol
from trimmrog.graph.resolve.reads import TooDeep
from trimmrog.graph.resolve.targets import outcome
from trimmrog.graph.resolve.values import File, Instance, Scope

_LINE = attrgetter("line")
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)
_IN_ORDER = attrgetter("line", "target", "kind", "source", "likely", "sealed")


class Open(Struct, array_like=True, frozen=True, gc=False):
    """A site that may lead to more once the claims are joined."""

    scope: str
    site: Site
    source: str
    known: list[tuple[str, str]]
    """The files and symbols that it leads to already."""


class Answers(NamedTuple):
    """What one file's facts come to."""

    imports: list[Import]
    edges: Mapping[str, list[Edge]]
    """By target file."""
    unresolved: list[Unresolved]
    untyped: list[Unresolved]
    """The members that are read or written on values of unknown type."""
    reads: set[int]
    claims: Mapping[str, Collection[Claim]] = {}
    open: Sequence[Open] = ()
    entries: Mapping[str, list[Entry]] = {}
    """By the file of their symbols."""


def resolve_file(r: Evaluator, path: str, uses: Uses, symbols: Sequence[Symbol]) -> Answers:
    file = r.workspace.visit(path)
    imports = list(dict.fromkeys(_import(r, file, statement) for statement in uses.imports))
    imported = {other for found in imports for other in found.files}
    linker = Linker(r, file, Guesses(r, file.scope(TOP), imported))
    assert linker.claims
    found = _Found(r, file, symbols)
    for key, sites in uses.sites.items():
        found.add_sites(linker, sites, file.scope(key))
    for key, scope in file.facts.items():
        if scope.kind in _HOLDERS:
            with suppress(TooDeep, RecursionError):
                found.add_relations(file.scope(key))
        if scope.decorators and file.language.typing is Typing.HINTED:
            with suppress(TooDeep, RecursionError):
                _claim_decorated(r, linker.claims, file.scope(key))
    with suppress(TooDeep, RecursionError):
        for home, entry in entries.declared_in(r, file):
            found.entries[home].append(entry)
    edges, reads = in_order(found.edges), r.workspace.memory.file_reads()
    unresolved, untyped = (sorted(each, key=_LINE) for each in (found.unresolved, found.untyped))
    later = linker.claims.made, found.open, found.entries
    return Answers(imports, edges, unresolved, untyped, reads, *later)


def _claim_decorated(r: Evaluator, claims: Claims, adorned: Scope) -> None:
    """A decorator is called with what it adorns."""
    home = adorned.parent
    assert home
    for decorator in adorned.facts.decorators:
        call = Call(decorator, (Inline(adorned.key),))
        if takers := outcome(r, r.evaluate(decorator, home), call, home).takers:
            claims.called(call, takers, home, found=True, settled=True)


def follow_file(
    r: Evaluator, path: str, sites: Sequence[Open]
) -> tuple[Mapping[str, list[Edge]], set[int]]:
    """The further edges of a file's open sites, by an evaluator that `follows`, and their reads."""
    file = r.workspace.visit(path)
    top, linker, edges = file.scope(TOP), Linker(r, file), defaultdict(set)
    is_test = file.language.is_test
    in_product = not is_test(path)
    for key, group in groupby(sites, attrgetter("scope")):
        linker.enter(r.workspace.beside(top, key))
        for each in group:
            with suppress(TooDeep, RecursionError):
                if not (links := linker.link(each.site)[0]):
                    continue
                links = [link for link in links if not (in_product and is_test(link.path))]
                rivals = Counter(runs for runs, *_ in {(k.kind.runs, k.path, k.key) for k in links})
                for kind, to, target, likely, sealed in links:
                    if (to, target) not in each.known:
                        kind, likely = (
                            VALUE if kind is CALL else kind,
                            likely or rivals[kind.runs] > 1,
                        )
                        edges[to].add(
                            Edge(kind, each.source, each.site.line, target, likely, sealed)
                        )
    return in_order(edges), r.workspace.memory.file_reads()


def moved_lines(before: Sequence[Open], after: Sequence[Open]) -> dict[int, int] | None:
    """Where each line of some open sites went, or None if more than their lines has changed."""
    if len(before) != len(after):
        return None
    lines: dict[int, int] = {}
    for old, new in zip(before, after, strict=True):
        line = lines.setdefault(old.site.line, new.site.line)
        if replace(old, site=replace(old.site, line=line)) != new:
            return None
    return lines


def at_lines(edges: Iterable[Edge], lines: Mapping[int, int]) -> list[Edge]:
    return sorted({replace(k, line=lines.get(k.line, k.line)) for k in edges}, key=_IN_ORDER)


def in_order(edges: Mapping[str, set[Edge]]) -> dict[str, list[Edge]]:
    return {target: sorted(each, key=_IN_ORDER) for target, each in edges.items()}


def _import(r: Evaluator, file: File, statement: ImportStatement) -> Import:
    module = modules.find(r, file, statement.module)
    if type(module) is Module and module.path == PRELUDE:
        module = Outside(file.language.outside_package(statement.module))
    if type(module) is Module:
        files = file.language.imported_files(r.workspace, module, statement)
        return Import(statement.module, statement.line, tuple(files))
    package = module.package if type(module) is Outside else ""
    return Import(statement.module, statement.line, (), package)


class _Found:
    """What a file's sites and classes lead to."""

    def __init__(self, r: Evaluator, file: File, symbols: Sequence[Symbol]) -> None:
        self.edges: dict[str, set[Edge]] = defaultdict(set)
        self.unresolved: list[Unresolved] = []
        self.untyped: list[Unresolved] = []
        self.open: list[Open] = []
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        self._r = r
        self._file = file
        self._credits = Credits(symbols)
        self._in_product = not file.language.is_test(file.path)

    def add_sites(self, linker: Linker, sites: list[Site], scope: Scope) -> None:
        holder, credits, edges = holder_of(scope), self._credits, self.edges
        by_line = credits.may_differ(holder)
        linker.enter(scope)
        for site in sites:
            try:
                links, lacks = linker.link(site)
            except (TooDeep, RecursionError):
                links, lacks = (), Lacks.NAME if is_written_call(site) else Lacks.NOTHING
            if not links and not lacks:
                continue
            line = site.line
            source = site.holder or (credits.at(line, holder) if by_line else holder.key)
            for kind, path, key, likely, sealed in links:
                if site.how != How.WRITE or not self._declares(path, key, line):
                    edges[path].add(Edge(kind, source, line, key, likely, sealed))
            if lacks and (self._in_product or _calls_what_it_got(site, lacks, scope)):
                self.open.append(Open(scope.key, site, source, [link[1:3] for link in links]))
            if lacks and lacks != Lacks.FLOW:
                named = site.use.callee if type(site.use) is Call else site.use
                name = last_name(named).partition("'")[0].rpartition(".")[2]
                into = self.untyped if lacks == Lacks.OWNER else self.unresolved
                into.append(Unresolved(name, source, line, lacks == Lacks.CONTENT))

    def _declares(self, path: str, key: str, line: int) -> bool:
        """The assignment that declares a field or variable is no use of it."""
        symbol = self._credits.symbols.get(key) if path == self._file.path else None
        return symbol is not None and symbol.line == line

    def add_relations(self, holder: Scope) -> None:
        symbols = self._credits.symbols
        if holder.key in symbols and (entry := entries.library_base(self._r, holder)):
            self.entries[self._file.path].append(entry)
        for kind, source, target in inheritance.relations(self._r, holder):
            key = source.key
            if source is holder and holder.kind is Kind.EXTENSION and key not in symbols:
                owner = extended(self._r, holder)
                if type(owner) is Instance and owner.scope.file is self._file:
                    key = owner.scope.key
            home = target if isinstance(target, Scope) else target.scope
            if key in symbols and (is_symbol(home) or target is not home):
                self.edges[home.file.path].add(Edge(kind, key, symbols[key].line, target.key))


def _calls_what_it_got(site: Site, lacks: int, scope: Scope) -> bool:
    """Tests are many and make most values themselves, so only such sites of theirs are followed."""
    if type(site.use) is not Call or lacks == Lacks.FLOW:
        return False
    named = site.use.callee
    if type(named) is Member and type(named.owner) is Name and lacks == Lacks.NAME:
        bindings = scope.facts.names.get(named.owner.id)
        return bindings is not None and bindings[0].kind is Binds.PARAMETER
    return lacks == Lacks.CONTENT


def is_written_call(site: Site) -> bool:
    return type(site.use) is Call and site.how == How.PLAIN
