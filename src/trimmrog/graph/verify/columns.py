"""Lines that name a column which its model has lost."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trimmrog.graph.application import Field, Model
from trimmrog.graph.frameworks import claims
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.joins import models
from trimmrog.graph.index.states import State
from trimmrog.graph.languages import is_schema
from trimmrog.graph.model import CALLABLE_KINDS, Symbol, display_name
from trimmrog.graph.verify import owners
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import LIKELY, Finding
from trimmrog.graph.verify.gone import Target
from trimmrog.text import listed

_ONE_WORD = re.compile(r"[A-Za-z][a-z\d]*")


class Column(NamedTuple):
    model: Model
    """As it is now."""
    name: str
    target: Target | None
    """The symbol that it was, if any."""
    causes: tuple[str, ...]

    @property
    def symbol(self) -> str:
        return display_name(self.target.key) if self.target else f"{self.model.name}.{self.name}"


def _stored(state: State, path: str) -> list[object]:
    """What a file says of models, apart from its lines."""
    found: list[object] = []
    for claim in state.claims_of(path, "offers"):
        if isinstance(claim, claims.Mapped | claims.Change):
            found.append(
                (claim.table, getattr(claim, "action", ""), [f.name for f in claim.fields])
            )
    return found


def dropped(change: Change) -> Iterator[Column]:
    graph = change.graph
    causes = tuple(p for p in change.paths if _stored(change.before, p) != _stored(change.now, p))
    if not causes:
        return
    now = {(model.name, model.at.path): model for model in graph.models() if model.fields}
    claimed = change.before.all_claims("offers")
    for old in models.stored(claimed, graph.is_test):
        model = now.get((old.name, old.at.path))
        kept = {each.name for each in model.fields} if model else set()
        for field in old.fields:
            if model and field.name not in kept and not _is_declared(change, model, field):
                yield Column(model, field.name, _symbol_of(change, field), causes)


def _symbol_of(change: Change, field: Field) -> Target | None:
    """That of a class. A schema's own symbols are no members."""
    at = field.place
    if not at or at.line or not at.key or is_schema(at.path):
        return None
    return Target(at.path, at.key)


def _setter(change: Change, target: Target) -> Symbol | None:
    """The method whose assignment alone keeps a field's name bound."""
    symbols = change.symbols(change.now, target.path)
    own = symbols.get(target.key)
    methods = (each for each in symbols.values() if each.kind in CALLABLE_KINDS)
    return next((m for m in methods if own and m.start < own.line <= m.end), None)


def _is_declared(change: Change, model: Model, field: Field) -> bool:
    """Has the model's class such a member all the same, as a property or an unstored field?"""
    if (target := _symbol_of(change, field)) and target.key in change.symbols(
        change.now, target.path
    ):
        return not _setter(change, target)
    r = change.now.resolver
    is_class = model.at.key and not is_schema(model.at.path)
    cls = r.workspace.scope(model.at.path, model.at.key) if is_class else None
    return bool(cls and any(field.name in each.facts.names for each in owners.family_of(r, cls)))


def uses(change: Change, columns: Sequence[Column]) -> Iterator[Finding]:
    """A line is told of once, however many models have lost a column of that name."""
    named = defaultdict(list)
    for column in columns:
        yield from _kept_by_setter(change, column)
        for path, line in _mentions(change, column):
            named[path, line, column.name].append(column)
    for (path, line, name), found in named.items():
        reason = f"the column {name} is gone from {listed([each.model.name for each in found])}"
        doubt = "this line may mean another thing"
        yield Finding(path, line, "gone", found[0].symbol, reason, found[0].causes, doubt)


def _kept_by_setter(change: Change, column: Column) -> Iterator[Finding]:
    """The resolver still finds a field that a method assigns to, so its uses seem to be whole."""
    model, target, causes = column.model, column.target, column.causes
    if not (target and (setter := _setter(change, target))):
        return
    reason = f"{column.symbol} is gone from {target.path}"
    doubt = _of_setter(change, model, target, setter)
    lines = [(target.path, change.symbols(change.now, target.path)[target.key].line, doubt)]
    for each in change.graph.direct_callers(target.path).get(target.key, ()):
        lines.append((each.path, each.edge.line, LIKELY if each.edge.likely else doubt))
    for path, line, doubt in lines:
        yield Finding(path, line, "gone", column.symbol, reason, causes, doubt)


def _of_setter(change: Change, model: Model, target: Target, setter: Symbol) -> str:
    """A constructor, or a new assignment, may mean it as a plain attribute."""
    line = change.symbols(change.now, target.path)[target.key].line
    was, now = (change.text(s, target.path).split("\n") for s in (change.before, change.now))
    if setter.kind == "constructor" or "init" in setter.short_name or now[line - 1] not in was:
        return f"{setter.name} sets it"
    r, name = change.now.resolver, display_name(target.key).rpartition(".")[2]
    cls = r.workspace.scope(model.at.path, model.at.key)
    base = owners.outside_base(r, owners.family_of(r, cls), name) if cls else ""
    return base and f"its base {base} may have it"


def _mentions(change: Change, column: Column) -> Iterator[tuple[str, int]]:
    graph, model = change.graph, column.model
    anywhere, at_home = _patterns(change, column)
    in_schema, family = is_schema(model.at.path), graph.family(model.at.path)
    for path, number, line in change.lines_with(column.name):
        if is_schema(path) or "ignored_columns" in line:
            continue
        is_near = in_schema or path in graph.templates() or graph.family(path) == family
        if is_near and re.search(at_home if path == model.at.path else anywhere, line):
            edges = (e for found in graph.outgoing(path).values() for e in found if not e.likely)
            meant = (display_name(e.target) for e in edges if e.line == number)
            if not any(each.endswith(f".{column.name}") for each in meant):
                yield path, number


def _patterns(change: Change, column: Column) -> tuple[str, str]:
    """For any file, and for the model's. A name that others bear counts only after the model's."""
    graph, (model, name, target, _) = change.graph, column
    word = rf"{re.escape(name)}(?:__\w+|_changed|_was)?(?!\w)"
    owner = "|".join(map(re.escape, {model.name, snake(model.name), model.table} - {""}))
    qualified = rf"(?<![A-Za-z])(?:{owner})(?:&?\.|->|::)(?:[\w.]+\([^()]*)?\b{word}"
    on_itself = rf"""{qualified}|(?:\bself\.|\$this->|(?<![\w$@.:>"'])){word}(?!:)"""
    if any(field.name == name for each in graph.models() for field in each.fields):
        return qualified, qualified if target else on_itself
    homes = (path for path, symbol in graph.named(name) if (path, symbol.key) != target)
    is_borne = any(not (graph.files[path].test or is_schema(path)) for path in homes)
    if target:  # Its members are symbols, and the key of a map is rarely a query's.
        forms = rf"""(?:(?<![\w$@.])|__){word}=(?!=)|(?<!\w\[)["']-?{word}["'](?!:)"""
        forms += rf"|(?:\.|->){word}|(?<![\w$@]){word}:" * (not is_borne)
    elif is_borne:
        return qualified, on_itself
    else:
        forms = rf"(?<![\w$@]){word}"
    either = f"{qualified}|{forms}"
    return qualified if _ONE_WORD.fullmatch(name) else either, either
