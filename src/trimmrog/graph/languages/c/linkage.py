"""Includes, namespaces, and which file's definition a name means.

A namespace's names are not bound in its scope, where they would hide the overloads of other
files, but in up to three tables inside it, which are published.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Final

from trimmrog.graph.facts import TOP, Kind, Scope
from trimmrog.graph.facts.language import Module, Outside, Project, folder_of, member_key, nearest
from trimmrog.graph.model import display_name

GLOBAL: Final = "c::"
LINKED: Final = ".<0>"
"""The table of types, and of definitions that the linker offers to every file."""
LOCAL: Final = ".<00>"
"""The table of macros and `static` names, which only their file and its includers see."""
PROMISED: Final = ".<000>"
"""The table of prototypes and `extern` variables."""
INCLUDE: Final = "<include> "
"""What the names begin with under which a file's own scope lists its includes."""
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".txx")
_STANDARD = """
    assert ctype endian errno error fcntl float limits locale math memory poll signal stdarg stddef
    stdint stdio stdlib string strings time unistd
"""
_STANDARD_HEADERS = frozenset(f"{name}.h" for name in _STANDARD.split())


def space_of(key: str) -> str:
    """The space of the namespace with this key."""
    return GLOBAL + (display_name(key) + "." if key else "")


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    for key, scope in scopes.items():
        if key == TOP:
            # Files can only ask what is published, so each include is, in place of a scope's key.
            included = [name for name in scope.names if name.startswith(INCLUDE)]
            yield from ((INCLUDE + path, name.removeprefix(INCLUDE)) for name in included)
        elif key.endswith((LINKED, LOCAL, PROMISED)):
            space = space_of(scope.parent or TOP)
            yield from ((member_key(space, name), key) for name in scope.names)
        elif scope.kind is Kind.NAMESPACE:
            yield space_of(key), key
        elif scope.kind is Kind.EXTENSION:  # The `a` of `void a::f() {}` may be a namespace.
            yield from ((member_key(space_of(key), name), key) for name in scope.names)


def inner_namespace(project: Project, module: Module, name: str) -> Module | None:
    space = f"{module.space}{name}."
    return Module(space=space) if project.published(space) else None


def find(project: Project, importer: str, module: str) -> Module | Outside | None:
    """A namespace, or the file of an include, whose name keeps its angle brackets."""
    if module.startswith(GLOBAL):
        return Module(space=module)
    name = module.strip("<>")
    angled = name != module
    if "." not in posixpath.basename(name):  # A file of the graph with such a name is a script.
        return Outside(name.partition("/")[0])
    beside = posixpath.normpath(posixpath.join(folder_of(importer), name))
    if not angled and project.exists(beside):
        return Module(beside)
    tail = "/" + posixpath.normpath(name).replace("../", "")
    paths = [p for p in project.named(tail.rpartition("/")[2]) if f"/{p}".endswith(tail)]
    if angled and name in _STANDARD_HEADERS:
        paths = [path for path in paths if f"/{path}".endswith(f"/include{tail}")]
    if paths := [path for path in paths if path != importer]:
        return Module(nearest(importer, paths)[0])
    return Outside(name.partition("/")[0])


def _included(project: Project, path: str) -> list[str]:
    found = [find(project, path, name) for _, name in project.published(INCLUDE + path)]
    return [module.path for module in found if isinstance(module, Module)]


def _translation_unit(project: Project, path: str) -> frozenset[str]:
    """A file, and all that it includes at any remove."""
    seen, waiting = {path}, [path]
    while waiting:
        at = waiting.pop()
        new = set(project.remember((INCLUDE, at), partial(_included, project, at))) - seen
        seen |= new
        waiting += new
    return frozenset(seen)


def seen_from(
    project: Project,
    viewer: str,
    published: Sequence[tuple[str, str]],
    is_test: Callable[[str], bool],
) -> Sequence[tuple[str, str]]:
    """The declarations of a name that a file means, the likeliest first."""
    if not published:
        return published
    unit = project.remember((GLOBAL, viewer), partial(_translation_unit, project, viewer))
    seen = sorted((at for at in published if at[0] in unit), key=lambda at: at[0] != viewer)
    promised = [path for path, key in seen if key.endswith(PROMISED)]
    if seen and not promised:
        return seen
    hidden = (LOCAL, PROMISED)
    linked = [at for at in published if at[0] not in unit and not at[1].endswith(hidden)]
    shipped = [at for at in linked if not is_test(at[0])]
    if not promised:
        # With nothing declared, a name is a library's, or that of a type declared ahead.
        linked = shipped or (linked if is_test(viewer) else [])
        paths = nearest(viewer, {path for path, _ in linked})
        best = min(paths, key=lambda path: not path.endswith(_HEADERS), default="")
        return [at for at in linked if at[0] == best]
    linked = shipped or linked
    order = nearest(viewer, {path for path, _ in linked})
    stems = {_stem(path) for path in promised}
    return seen + sorted(linked, key=lambda at: (_stem(at[0]) not in stems, order.index(at[0])))


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]
