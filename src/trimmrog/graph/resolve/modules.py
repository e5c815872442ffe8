"""What an import means, and what a module offers under a name."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from trimmrog.graph.facts import EXPORTS, WHOLE_MODULE, Flag, Imported
from trimmrog.graph.facts.choices import Extensions, Overloads
from trimmrog.graph.facts.language import PRELUDE, Module, Outside
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import (
    NOTHING,
    OUTSIDE,
    Class,
    File,
    Func,
    Instance,
    Named,
    Role,
    Scope,
    Value,
    options,
    union,
)

# Reading a member from its enum is slow before Python 3.12.
_NOMINAL, _ANY_TYPE = Overloads.NOMINAL, Extensions.ANY_TYPE


def find(r: Evaluator, file: File, module: str) -> Module | Outside | None:
    """The module that a file's import names."""
    if file.builtin:
        return OUTSIDE
    follow = file.language.find_module
    return r.plain.recall(file.memo, module, None, follow, r.workspace, file.path, module)


def imported(r: Evaluator, expr: Imported, scope: Scope, role: Role) -> Value | None:
    module = find(r, scope.file, expr.module)
    if not isinstance(module, Module):
        home = (module and module.name) or expr.module
        name = f"{home}.{expr.name}" if expr.name not in ("", "default") else home
        theirs = module and replace(outside(scope, expr.name, expr.module), name=name)
        ours = theirs and r.hints.stand_in(r, name, scope)
        return union([ours, theirs]) if ours and theirs else theirs
    if not expr.name:
        return (role is Role.SYMBOL and whole(r, module, role)) or module
    # A package that imports a name from itself means its submodule, not that very import.
    if module.path == scope.file.path and (
        inner := scope.file.language.submodule(r.workspace, module, expr.name)
    ):
        return inner
    found = member(r, module, expr.name, role, scope)
    return outside(scope, expr.name, expr.module) if found is OUTSIDE else found


def outside(viewer: Scope, name: str, module: str = "") -> Outside:
    """What an outside name stands for. By convention a capital marks a type."""
    language = viewer.file.language
    if not name[:1].isupper():
        return OUTSIDE
    if language.overloads is _NOMINAL:
        return Outside(type_name=f"{module}.{name}")
    return Outside(name=name) if language.extensions is _ANY_TYPE else OUTSIDE


def exports(r: Evaluator, module: Module) -> Scope | None:
    """The scope that holds what a module's file offers."""
    if not module.path or module.path == PRELUDE:
        return None
    return r.workspace.offered(module.path)


def whole(r: Evaluator, module: Module, role: Role = Role.VALUE) -> Value | None:
    """The value that a module has put in its own place, if any."""
    scope = exports(r, module)
    if scope is None:
        return OUTSIDE if module.path == PRELUDE else None
    return r.recall(scope.memo, (WHOLE_MODULE, role, "whole"), None, _whole, r, scope, role)


def _whole(r: Evaluator, scope: Scope, role: Role) -> Value | None:
    value = declared(r, scope, WHOLE_MODULE, role)
    if value is None:
        return None
    return union([(whole(r, o, role) or o) if type(o) is Module else o for o in options(value)])


def as_objects(r: Evaluator, value: Value) -> Sequence[Value]:
    """A module that lists its exports as the objects that hold them. Any other value is itself."""
    scope = exports(r, value) if type(value) is Module else None
    if type(value) is not Module or scope is None or scope.key != EXPORTS:
        return (value,)
    return (Instance(scope), *options(whole(r, value) or NOTHING))


def member(r: Evaluator, module: Module, name: str, role: Role, viewer: Scope) -> Value | None:
    if module.path == PRELUDE:
        return _modelled(r, module, name, role, viewer)
    found = None
    if scope := exports(r, module):
        found = r.recall(scope.memo, (name, role, 0), None, _exported, r, scope, name, role)
    if found is None and module.space:
        found = _published(r, module.space, name, role, viewer)
    if found is None or type(found) is Outside:
        inner = viewer.file.language.submodule(r.workspace, module, name)
        if inner and inner.export:
            return member(r, Module(inner.path), inner.export, role, viewer)
        return inner or found
    return found


def _modelled(r: Evaluator, module: Module, name: str, role: Role, viewer: Scope) -> Value:
    """A member of an outside module. Its space names a part of the prelude, or files add to it."""
    prelude, found = r.workspace.prelude(viewer.file), None
    if module.space:
        part = declared(r, prelude, module.space, Role.VALUE)
        if type(part) is Instance:
            found = declared(r, part.scope, name, role)
        found = found or _published(r, module.space, name, role, viewer)
        if found is None and name == "default":
            return module
    return found or declared(r, prelude, name, role) or OUTSIDE


def _exported(r: Evaluator, scope: Scope, name: str, role: Role) -> Value | None:
    found = loaded(r, scope, name) or declared(r, scope, name, role)
    found = found or starred(r, scope, name, role)
    if found is None and (value := declared(r, scope, WHOLE_MODULE, Role.VALUE)):
        return value if name == "default" else r.member(value, name, role, scope)
    return found


def loaded(r: Evaluator, scope: Scope, name: str) -> Module | None:
    """The submodule that a package's own import has put in the place of an earlier name."""
    for load in scope.facts.loads:
        package = find(r, scope.file, load.package) if load.name == name else None
        if type(package) is not Module or package.path != scope.file.path:
            continue
        inner = scope.file.language.submodule(r.workspace, package, name)
        earlier = declared(r, scope, name, Role.SYMBOL) or starred(r, scope, name, Role.SYMBOL)
        later = starred(r, scope, name, Role.SYMBOL, load.stars)
        is_last = len(scope.facts.names.get(name, ())) == load.bindings
        if inner and earlier and is_last and (later is None or type(later) is Outside):
            # What comes out of that submodule shows that it was loaded before, and is not again.
            homes = map(_home, options(earlier))
            return None if any(h.startswith(inner.space or inner.path) for h in homes) else inner
    return None


def _home(value: Value) -> str:
    """The file that defines it."""
    value = value.of if type(value) is Class else value
    if isinstance(value, Named | Instance):
        return value.scope.file.path
    return value.scopes[0].file.path if type(value) is Func else ""


def _published(r: Evaluator, space: str, name: str, role: Role, viewer: Scope) -> Value | None:
    scopes = visible(r, viewer.file.language.members(r.workspace, space, name), viewer)
    found = [value for scope in scopes if (value := declared(r, scope, name, role))]
    functions = [value for value in found if type(value) is Func]
    if len(functions) > 1 and viewer.file.language.overloads:
        return Func(tuple([scope for function in functions for scope in function.scopes]))
    if len(found) > 1:
        found = [value for value in found if not _is_class_header(value)] or found
    if role is Role.SYMBOL and viewer.file.language.overloads is Overloads.PROTOTYPES:
        named: list[Value] = [value for value in found if type(value) is Named]
        found = named[:1] or found  # The likeliest.
    return union(found) if found else None


def _is_class_header(value: Value) -> bool:
    """Does it only announce a class, as Kotlin's `expect` does?"""
    made = value.of if type(value) is Class else None
    return type(made) is Instance and bool(made.scope.facts.flags & Flag.SIGNATURE)


def visible(r: Evaluator, published: Sequence[tuple[str, str]], viewer: Scope) -> list[Scope]:
    """The published scopes that the viewer's file means, where several files offer one."""
    published = viewer.file.language.choose_scopes(r.workspace, viewer.file.path, published)
    paths: Sequence[str] = list(dict.fromkeys([path for path, _ in published]))
    if len(paths) > 1:
        paths = viewer.file.language.choose_files(r.workspace, viewer.file.path, paths)
    scopes = [r.workspace.scope(path, key) for path, key in published if path in paths]
    return [scope for scope in scopes if scope]


def starred(r: Evaluator, scope: Scope, name: str, role: Role, first: int = 0) -> Value | None:
    """A name that a star import brings into a scope. Later imports hide earlier ones."""
    if not scope.facts.stars:
        return None
    outside = None
    for source in reversed(star_sources(r, scope)[first:]):
        offering = exports(r, source) if type(source) is Module else None
        if offering and not scope.file.language.star_offers(offering.facts, name):
            continue
        if offering and name in offering.facts.names and _is_hidden(r, offering, name, scope):
            continue
        found = r.member(source, name, role, scope)
        if type(found) is Outside:
            # A class with an outside base might have any name, and so would hide all others.
            outside = outside if type(source) is Class else found
        elif found is not None:
            return found
    return outside


def _is_hidden(r: Evaluator, module: Scope, name: str, viewer: Scope) -> bool:
    if not all(binding.private for binding in module.facts.names[name]):
        return False
    r.reads.append(name_key(module.header, name))
    return not viewer.file.language.sees_private(r.workspace, viewer.file.path, module.file.path)


def star_sources(r: Evaluator, scope: Scope) -> list[Value]:
    return r.recall(scope.memo, "stars", [], _star_sources, r, scope)


def _star_sources(r: Evaluator, scope: Scope) -> list[Value]:
    return [r.evaluate(star, scope) for star in scope.facts.stars]
