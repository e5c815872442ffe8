"""The way in: `resolve_file` turns one file's imports, sites and classes into edges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from trimmrog.graph.facts import Call, How, ImportStatement, Kind, Site, Uses, last_name
from trimmrog.graph.facts.language import PRELUDE, Module, Outside
from trimmrog.graph.model import Edge, Import, Symbol, Unresolved
from trimmrog.graph.resolve import inheritance, modules
from trimmrog.graph.resolve.classes import extended
from trimmrog.graph.resolve.credits import Credits, holder_of
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.linker import Lacks, Linker
from trimmrog.graph.resolve.mentions import is_symbol
from trimmrog.graph.resolve.reads import TooDeep
from trimmrog.graph.resolve.values import File, Instance, Scope

_LINE = attrgetter("line")
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)
_IN_ORDER = attrgetter("line", "target", "kind", "source", "likely")


class Answers(NamedTuple):
    """What one file's facts come to."""

    imports: list[Import]
    edges: Mapping[str, list[Edge]]
    """By target file."""
    unresolved: list[Unresolved]
    untyped: list[Unresolved]
    """The members that are read or written on values of unknown type."""
    reads: set[int]


def resolve_file(r: Evaluator, path: str, uses: Uses, symbols: Sequence[Symbol]) -> Answers:
    file = r.workspace.visit(path)
    imports = list(dict.fromkeys(_import(r, file, statement) for statement in uses.imports))
    linker = Linker(r, file, {other for found in imports for other in found.files})
    found = _Found(r, file, symbols)
    for key, sites in uses.sites.items():
        found.add_sites(linker, sites, file.scope(key))
    for key, scope in file.facts.items():
        if scope.kind in _HOLDERS:
            with suppress(TooDeep, RecursionError):
                found.add_relations(file.scope(key))
    edges = {target: sorted(each, key=_IN_ORDER) for target, each in found.edges.items()}
    unresolved, untyped = (sorted(each, key=_LINE) for each in (found.unresolved, found.untyped))
    return Answers(imports, edges, unresolved, untyped, r.workspace.memory.file_reads())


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
        self._r = r
        self._file = file
        self._credits = Credits(symbols)

    def add_sites(self, linker: Linker, sites: list[Site], scope: Scope) -> None:
        holder, credits, edges = holder_of(scope), self._credits, self.edges
        by_line = credits.may_differ(holder)
        for site in sites:
            try:
                links, lacks = linker.link(site, scope)
            except (TooDeep, RecursionError):
                links, lacks = (), Lacks.NAME if is_written_call(site) else Lacks.NOTHING
            if not links and not lacks:
                continue
            line = site.line
            source = site.holder or (credits.at(line, holder) if by_line else holder.key)
            for kind, path, key, likely in links:
                if site.how != How.WRITE or not self._declares(path, key, line):
                    edges[path].add(Edge(kind, source, line, key, likely))
            if lacks:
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
        for kind, source, target in inheritance.relations(self._r, holder):
            key = source.key
            if source is holder and holder.kind is Kind.EXTENSION and key not in symbols:
                owner = extended(self._r, holder)
                if type(owner) is Instance and owner.scope.file is self._file:
                    key = owner.scope.key
            home = target if isinstance(target, Scope) else target.scope
            if key in symbols and (is_symbol(home) or target is not home):
                self.edges[home.file.path].add(Edge(kind, key, symbols[key].line, target.key))


def is_written_call(site: Site) -> bool:
    return type(site.use) is Call and site.how == How.PLAIN
