"""Object literals that lack a field which their declared type now requires."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from trimmrog.graph import facts
from trimmrog.graph.facts import (
    TOP,
    Argument,
    Call,
    Expected,
    Expr,
    Flag,
    Inline,
    Kind,
    Member,
    Name,
    Returned,
    Typed,
)
from trimmrog.graph.model import display_name
from trimmrog.graph.resolve import calls
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.reads import header_key
from trimmrog.graph.resolve.values import UNKNOWN, Class, Func, Instance, Role, Scope
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import Finding
from trimmrog.text import listed

MAX_BASES = 8
"""Levels of types that extend others."""

Required = Mapping[tuple[str, str], set[str]]
"""The newly required fields, by the file and key of their type."""


def _required(scopes: Mapping[str, facts.Scope], key: str) -> set[str]:
    return {field.name for field in scopes[key].fields if not field.optional}


def newly_required(change: Change) -> Required:
    return {
        (path, key): names
        for path, (old, new) in change.edited.items()
        for key in old.keys() & new.keys()
        if new[key].kind is Kind.OBJECT or new[key].flags & Flag.INTERFACE
        if (names := _required(new, key) - _required(old, key))
    }


def suspects(change: Change, required: Required) -> list[str]:
    return change.now.readers({header_key(*type_) for type_ in required})


def unfilled(change: Change, required: Required, path: str) -> Iterator[Finding]:
    r = change.now.resolver
    top = r.workspace.scope(path, TOP)
    if top is None or top.file.language.is_lenient(path, change.text(change.now, path)):
        return
    lines, keys = _literals(change, path)
    for key, line in lines.items():
        literal = top.file.scope(key)
        if literal.kind is not Kind.OBJECT or literal.facts.flags & Flag.INCOMPLETE:
            continue
        for type_ in _with_bases(r, *_declared_type(r, literal), MAX_BASES):
            home, name = type_.file.path, display_name(type_.key)
            lacking = required.get((home, type_.key), set()) - {*literal.facts.names, *keys[key]}
            if lacking and "defaultProps" not in change.text(change.now, home):
                reason = f"{name} ({home}) needs {listed(sorted(lacking))}"
                yield Finding(path, line, "call", name, reason, (home,))


def _literals(change: Change, path: str) -> tuple[dict[str, int], dict[str, list[str]]]:
    """The line of each, which is that of its call or else of its first key; and its keys."""
    keys = defaultdict(list)
    found: dict[str, int] = {}
    for site in (site for sites in change.now.uses(path).sites.values() for site in sites):
        if type(site.use) is Call:
            found.update({arg.scope: site.line for arg in site.use.args if type(arg) is Inline})
        elif type(site.use) is Member and type(site.use.owner) is Expected:
            found.setdefault(site.use.owner.scope, site.line)
            keys[site.use.owner.scope].append(site.use.name)
    return found, keys


def _declared_type(r: Evaluator, literal: Scope) -> tuple[Expr | None, Scope]:
    """As it is written, and where."""
    context, around = literal.facts.context, literal.parent or literal
    if type(context) is Typed:
        return context.type, around
    if type(context) is Returned:
        return around.facts.returns, around
    if type(context) is Argument and not context.call.spread:
        callee, *others = calls.callees(r, context.call, around) or [UNKNOWN]
        if type(callee) is Func and len(callee.scopes) == 1 and not others:
            for param in callee.scopes[0].facts.params[context.index : context.index + 1]:
                return param.type, callee.scopes[0]
    return None, around


def _with_bases(r: Evaluator, written: Expr | None, home: Scope, depth: int) -> Iterator[Scope]:
    """Only plain names are followed, as a generic type may make any field optional."""
    if type(written) is Inline:
        yield home.file.scope(written.scope)
    elif depth and isinstance(written, Name | Member):
        named = r.evaluate(written, home, Role.TYPE)
        if type(named) is Class and type(named.of) is Instance:
            type_ = named.of.scope
            yield type_
            for base in (type_.facts.returns,) if type_.kind is Kind.ALIAS else type_.facts.bases:
                yield from _with_bases(r, base, type_, depth - 1)
