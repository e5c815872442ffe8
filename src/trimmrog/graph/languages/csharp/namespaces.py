"""Namespaces, usings and partial types, as modules.

A scope's `offers` holds its full name: that of a namespace, or of a partial type. A class with
extension methods is published through the namespace around it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from trimmrog.graph.facts import EXPORTS, EXTENSION_MARK, TOP, Binds, Imported, Kind, Scope
from trimmrog.graph.facts.language import (
    Module,
    Outside,
    Project,
    folders_above,
    joined,
    member_key,
)
from trimmrog.graph.languages.csharp import projects

PART = "<part>"
"""The name under which a part of a partial type holds itself."""
_WHOLE, _TYPES, _PARTIAL = "c#namespace ", "c#using ", "c#partial "
_GLOBAL_USINGS, _BEHIND = "c#global", "c#behind "
_VIEW = ".cshtml"


def dotted(outer: str, name: str) -> str:
    return f"{outer}.{name}" if outer else name


def enclosing(namespace: str) -> list[str]:
    """A namespace and those around it, outermost first, without the global one."""
    parts = namespace.split(".") if namespace else []
    return [".".join(parts[: at + 1]) for at in range(len(parts))]


def whole(namespace: str) -> Imported:
    """A namespace's types and inner namespaces."""
    return Imported(_WHOLE + namespace)


def used(namespace: str, within: str, member: str = "") -> Imported:
    """The types that a using directive, written within a namespace, brings in."""
    return Imported(f"{_TYPES}{namespace} {within}", member)


def main_part(full_name: str) -> Imported:
    """The one part of a partial type that all its parts add their members to."""
    return Imported(_PARTIAL + full_name, PART)


def _exists(project: Project, namespace: str) -> bool:
    return bool(project.published(_WHOLE + namespace))


def find(project: Project, importer: str, module: str) -> Module | Outside | None:
    if module.startswith(_WHOLE):
        return Module(space=module)
    if module.startswith(_TYPES):
        name, _, within = module.removeprefix(_TYPES).partition(" ")
        relative = (dotted(outer, name) for outer in reversed(enclosing(within)))
        return Module(space=_TYPES + next((n for n in relative if _exists(project, n)), name))
    if module.startswith(_PARTIAL):
        own = projects.home(project, importer)
        parts = [at for at in project.published(module) if projects.home(project, at[0]) == own]
        # `Form.cs` is the main part, not `Form.Designer.cs`.
        first = min(parts, key=lambda at: (len(at[0]), at), default=None)
        return Module(space=_PARTIAL + " ".join(first)) if first else None
    return Module(space=_WHOLE + module) if _exists(project, module) else Outside(module)


def spelled(module: str) -> str:
    """The namespace as the code writes it."""
    return module.removeprefix(_WHOLE).removeprefix(_TYPES).partition(" ")[0]


def inner(project: Project, module: Module, name: str) -> Module | None:
    if not module.space.startswith(_WHOLE):
        return None
    namespace = dotted(module.space.removeprefix(_WHOLE), name)
    return Module(space=_WHOLE + namespace) if _exists(project, namespace) else None


def global_usings(project: Project, path: str) -> Sequence[Module]:
    """What every file of a project sees. A file's global usings are its exports."""
    own = projects.home(project, path)

    def collect() -> list[Module]:
        files = [file for file, _ in project.published(_GLOBAL_USINGS)]
        found = [Module(file) for file in files if projects.home(project, file) == own]
        return found + [Module(space=_TYPES + n) for n in projects.usings(project, own)]

    shared = project.remember(("c# usings", own), collect)
    return [*_of_view(project, path), *shared] if path.endswith(_VIEW) else shared


def _of_view(project: Project, path: str) -> Iterator[Module]:
    """A Razor view sees the namespace of its page's model, and the usings of `_ViewImports`."""
    for _, namespace in project.published(f"{_BEHIND}{path}.cs"):
        yield from (Module(space=_WHOLE + each) for each in reversed(enclosing(namespace)))
    for folder in folders_above(path):
        for file, _ in project.published(_GLOBAL_USINGS + joined(folder, f"_ViewImports{_VIEW}")):
            yield Module(file)


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    if EXPORTS in scopes:
        yield _GLOBAL_USINGS + path * path.endswith(_VIEW), EXPORTS
    for key, scope in scopes.items():
        names: list[str] = []
        holder = scope
        if key == TOP or scope.kind is Kind.NAMESPACE:
            names = [n for n, bound in scope.names.items() if bound[0].kind is Binds.CLASS]
            for namespace in enclosing("".join(scope.offers or ())):
                yield _WHOLE + namespace, key
            if scope.offers and path.endswith(f"{_VIEW}.cs"):
                yield _BEHIND + path, scope.offers[0]  # It leads to a name, not to a scope's key.
        elif scope.kind is Kind.CLASS or scope.kind is Kind.EXTENSION:
            if scope.offers:
                yield _PARTIAL + scope.offers[0], key
                yield member_key(f"{_PARTIAL}{path} {key}", PART), key
            names = [name for name in scope.names if name.startswith(EXTENSION_MARK)]
            while holder.kind is not Kind.NAMESPACE and holder.parent is not None:
                holder = scopes[holder.parent]
        for name in names:
            for space in (_WHOLE, _TYPES):
                yield member_key(space + "".join(holder.offers or ()), name), key
