"""Classes that lack a method which their bases now ask of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from trimmrog.graph import facts
from trimmrog.graph.facts import TOP, WITHIN, Binds, Call, Flag, Inline, Kind, Typed
from trimmrog.graph.facts.choices import Extensions, Inheritance, Overloads
from trimmrog.graph.index.states import State
from trimmrog.graph.model import CALL, Symbol, definition_key, display_name
from trimmrog.graph.resolve import calls
from trimmrog.graph.resolve.classes import direct_bases, extended
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import parameter_type, result_of
from trimmrog.graph.resolve.inheritance import satisfies
from trimmrog.graph.resolve.overloads import class_around
from trimmrog.graph.resolve.published import type_name
from trimmrog.graph.resolve.reads import header_key
from trimmrog.graph.resolve.values import Func, Instance, Scope, Tuple, Value, options
from trimmrog.graph.resolve.workspace import library_names
from trimmrog.graph.verify import owners
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import Finding

_NEED_NOT_IMPLEMENT = re.compile(r"\b(?:abstract|trait|enum|expect|partial|sealed class)\b")
_DELEGATES = re.compile(r"\bby\b")
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)

_Wanted = tuple[str, int]
"""A method's name, and the number of its parameters where that must be the same."""


def suspects(change: Change) -> Iterator[Scope]:
    """The classes that have changed, or that may rest on one which asks for more than it did."""
    workspace, asking = change.now.resolver.workspace, set()
    for path, (old, new) in change.edited.items():
        for key in old.keys() & new.keys():
            if new[key].kind in _HOLDERS and _asks(new, key) - _asks(old, key):
                asking.add(header_key(path, key))
                interface = workspace.scope(path, key)
                if interface and _is_structural(interface):
                    yield interface
    for path in sorted({*change.edited, *change.now.readers(asking)}):
        for key, scope in change.now.scopes(path).items():
            holder = scope.kind in _HOLDERS and scope.bases and workspace.scope(path, key)
            if holder and not _is_structural(holder):
                yield holder


def _is_structural(scope: Scope) -> bool:
    return scope.file.language.inheritance is Inheritance.EMBEDDING


def _asks(scopes: Mapping[str, facts.Scope], key: str) -> set[object]:
    return {*map(type_name, scopes[key].bases)} | {
        (display_name(inner), len(method.params))
        for inner, method in scopes.items()
        if method.parent == key and method.flags & Flag.ABSTRACT
    }


def unimplemented(change: Change, suspect: Scope) -> Iterator[Finding]:
    if _is_structural(suspect):
        yield from _of_interface(change, suspect)
        return
    r, path = change.now.resolver, suspect.file.path
    if not (lacking := _lacking(r, suspect)) or not _must_implement(change, suspect):
        return
    if earlier := _earlier(change, suspect):
        if _lacking(change.before.resolver, earlier):
            return
    else:
        lacking = [m for m in lacking if (m.file.path, display_name(m.key)) in change.reshaped]
    family = _family(r, suspect)
    base = "" if _is_for_interface(suspect) else owners.outside_base(r, family)
    for method in lacking:
        if not (base and method.name in library_names(suspect.file.language)):
            doubt = base and f"its base {base} may have it"
            is_new = (method.file.path, display_name(method.key)) in change.reshaped
            yield _finding(change, suspect, method, method.file.path if is_new else path, doubt)


def _finding(change: Change, cls: Scope, method: Scope, cause: str, doubt: str) -> Finding:
    name, symbol = display_name(method.key), _symbol(change, cls)
    reason = f"{cls.name} does not implement {name} ({method.file.path})"
    line = symbol.line if symbol else 1
    return Finding(cls.file.path, line, "implementer", name, reason, (cause,), doubt)


def _symbol(change: Change, cls: Scope) -> Symbol | None:
    """A class's own, or for one with no name, that of its first member."""
    symbols = change.symbols(change.now, cls.file.path)
    inner = (symbol for key, symbol in symbols.items() if key.startswith(f"{cls.key}."))
    return symbols.get(cls.key) or next(inner, None)


def _earlier(change: Change, cls: Scope) -> Scope | None:
    old = change.old_path(cls.file.path)
    found = change.before.resolver.workspace.scope(old, cls.key) if old else None
    return found if found and found.kind is cls.kind else None


def _is_for_interface(holder: Scope) -> bool:
    """Does it hold all the methods that a type has for one interface, and no others?"""
    return holder.file.language.extensions is Extensions.BY_INTERFACE


def _family(r: Evaluator, holder: Scope) -> list[Scope]:
    if _is_for_interface(holder):
        return [holder, *[b.scope for b in direct_bases(r, holder) if type(b) is Instance]]
    owner = extended(r, holder) if holder.kind is Kind.EXTENSION else Instance(holder)
    return owners.family_of(r, owner.scope) if type(owner) is Instance else []


def _lacking(r: Evaluator, holder: Scope) -> list[Scope]:
    family = _family(r, holder)
    if not family or family[0].facts.flags & Flag.INTERFACE or owners.answers_to_all(r, family):
        return []
    if any(map(owners.is_rewritten, family)):
        return []
    return _unmet(family, family)


def _unmet(asking: list[Scope], having: list[Scope]) -> list[Scope]:
    """The abstract methods of some classes that none of the others implements."""
    language = asking[0].file.language
    counts = language.overloads is Overloads.NOMINAL or _is_structural(asking[0])
    had: set[_Wanted] = set()
    for name, method in (pair for each in having for pair in _members(each)):
        if method is None or not method.facts.flags & Flag.ABSTRACT:
            had.add((name, len(method.facts.params) if method and counts else -1))
    return [
        method
        for each in asking
        for name, method in _members(each)
        if method and method.facts.flags & Flag.ABSTRACT and not each.file.builtin
        if had.isdisjoint({(name, -1), (name, len(method.facts.params))})
        and not (name in language.leeway.universal or name.startswith("~"))
    ]


def _members(holder: Scope) -> Iterator[tuple[str, Scope | None]]:
    """Each name that a class binds, with its method if it is one."""
    for name, bindings in holder.facts.names.items():
        for binding in bindings:
            plain, value = name.rpartition(WITHIN)[2], binding.value
            if type(value) is not Inline or binding.kind is Binds.VARIABLE:
                yield plain, None
            elif binding.kind is Binds.FUNCTION:
                yield plain, holder.file.scope(value.scope)


def _must_implement(change: Change, cls: Scope) -> bool:
    """Where no word marks an abstract class, one is taken to be so by how it is used."""
    path, language = cls.file.path, cls.file.language
    symbol = change.symbols(change.now, path).get(cls.key)
    if symbol and _NEED_NOT_IMPLEMENT.search(symbol.signature) and not _is_for_interface(cls):
        return False
    for each in _family(change.now.resolver, cls):
        header = change.symbols(change.now, each.file.path).get(each.key)
        if header and _DELEGATES.search(header.signature):
            return False
    if any(method and method.facts.flags & Flag.ABSTRACT for _, method in _members(cls)):
        return False
    if language.overloads is not Overloads.PROTOTYPES and not language.leeway.harmless_decorators:
        return True
    callers = change.graph.direct_callers(path).get(cls.key, ())
    return not change.subclasses(path, cls.key) or any(c.edge.kind is CALL for c in callers)


def _of_interface(change: Change, interface: Scope) -> Iterator[Finding]:
    """The types that fitted an interface without naming it, and do not now."""
    r, before = change.now.resolver, change.before.resolver
    if not (earlier := _earlier(change, interface)):
        return
    for cls in _fitting(change.before, earlier):
        moved = [new for new, old in change.old_paths.items() if old == cls.file.path]
        path = moved[0] if moved else cls.file.path
        if not change.now.has_code(path) or not (still := r.workspace.scope(path, cls.key)):
            continue
        family = owners.family_of(r, still)
        if owners.outside_base(r, family) or not satisfies(before, Instance(cls), earlier):
            continue
        if any(each.key == interface.key for each in family[1:]):  # It embeds the interface.
            continue
        lacking = _unmet(owners.family_of(r, interface), family)
        is_used = not lacking or _is_used_as(change, still, interface)
        doubt = "" if is_used else f"no use of it as {interface.name} was found"
        yield from (_finding(change, still, each, interface.file.path, doubt) for each in lacking)


def _fitting(state: State, interface: Scope) -> set[Scope]:
    """The types that have the longest-named of an interface's methods."""
    r = state.resolver
    names = (name for each in owners.family_of(r, interface) for name in each.facts.names)
    key = definition_key(interface.file.family, max(names, key=len, default=""))
    methods = filter(None, (r.workspace.scope(*at) for at in state.published(key)))
    classes = filter(None, (class_around(r, method) for method in methods))
    return {each for each in classes if not each.facts.flags & Flag.INTERFACE}


def _is_used_as(change: Change, cls: Scope, interface: Scope) -> bool:
    r, graph = change.now.resolver, change.graph
    # Whatever gets a value from the type's own file may pass it on.
    for path in sorted({cls.file.path, *graph.incoming(cls.file.path)}):
        top = r.workspace.scope(path, TOP)
        assert top
        for wanted, given in _handovers(change.now, top):
            if _holds(wanted, interface) and _holds(given, cls):
                return True
    return False


def _holds(value: Value, cls: Scope) -> bool:
    first = value.items[0] if type(value) is Tuple and value.items else value
    return any(type(each) is Instance and each.scope is cls for each in options(first))


def _handovers(state: State, top: Scope) -> Iterator[tuple[Value, Value]]:
    """Each value in a file that is returned, assigned or passed, after the type asked of it."""
    r, file = state.resolver, top.file
    sites = state.uses(file.path).sites
    for scope in map(file.scope, file.facts):
        for result in scope.facts.results if scope.facts.returns else ():
            yield result_of(r, scope), r.evaluate(result, scope)
        for bindings in scope.facts.names.values():
            for binding in bindings if bindings and bindings[0].type else ():
                if binding.home is None:
                    yield (
                        r.evaluate(Typed(bindings[0].type), scope),
                        r.evaluate(binding.value, scope),
                    )
        for call in (site.use for site in sites.get(scope.key, ()) if type(site.use) is Call):
            for callee in (each for each in calls.callees(r, call, scope) if type(each) is Func):
                for at, arg in enumerate(call.args):
                    yield parameter_type(r, callee.scopes[0], at), r.evaluate(arg, scope)
