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
from trimmrog.graph.languages.c import cmake
from trimmrog.graph.languages.tables import resolved
from trimmrog.graph.model import display_name

GLOBAL: Final = "c::"
LINKED: Final = "<00>"
"""The table of types, and of definitions that the linker offers to every file."""
LOCAL: Final = "<000>"
"""The table of macros and `static` names, which only their file and its includers see."""
PROMISED: Final = "<0000>"
"""The table of prototypes and `extern` variables."""
INCLUDE: Final = "<include> "
"""What the names begin with under which a file's own scope lists its includes."""
OPENS: Final = "<opens> "
"""Likewise for each macro that opens a namespace, with that namespace."""
STANDS: Final = "<stands> "
"""Likewise for the macros that stand alone on a line of the file, as such a one does."""
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".txx")
_STANDARD = """
    assert ctype endian errno error fcntl float limits locale math memory poll signal stdarg stddef
    stdint stdio stdlib string strings time unistd
"""
_STANDARD_HEADERS = frozenset(f"{name}.h" for name in _STANDARD.split())


def space_of(key: str) -> str:
    """The space of the namespace with this key."""
    return GLOBAL + (display_name(key) + "." if key else "")


def table_key(namespace: str, table: str) -> str:
    return f"{namespace}.{table}" if namespace else table


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    for key, scope in scopes.items():
        if key == TOP:
            # Files can only ask what is published, so each include is, in place of a scope's key.
            for name in scope.names:
                kind, _, rest = name.partition(" ")
                yield (OPENS if name.startswith(OPENS) else f"{kind} {path}"), rest
        elif key.endswith((LINKED, LOCAL, PROMISED)):
            space = space_of(scope.parent or TOP)
            yield from ((member_key(space, name), key) for name in scope.names)
        elif scope.kind is Kind.NAMESPACE:
            yield space_of(key), key
        elif scope.kind is Kind.EXTENSION:  # The `a` of `void a::f() {}` may be a namespace.
            yield from ((member_key(space_of(key), name), key) for name in scope.names)


def _opened(project: Project) -> list[tuple[str, str]]:
    """Each macro that opens a namespace, and that one's space."""
    pairs = [text.partition(" ") for _, text in project.published(OPENS)]
    return list(dict.fromkeys((macro, GLOBAL + namespace) for macro, _, namespace in pairs))


def opened_in(project: Project, path: str) -> list[str]:
    """The spaces that macros open in a file."""
    opened = project.remember(OPENS, partial(_opened, project))
    standing = {macro for _, macro in project.published(STANDS + path)} if opened else ()
    return [space for macro, space in opened if macro in standing]


def _in_space(project: Project, space: str, key: Callable[[str], str]) -> list[tuple[str, str]]:
    """What is published for a space. A file does not know the part of it that a macro opens."""
    found = list(project.published(key(space)))
    for opened in dict.fromkeys(s for _, s in project.remember(OPENS, partial(_opened, project))):
        if space.startswith(opened):
            unaware = project.published(key(GLOBAL + space.removeprefix(opened)))
            found += [at for at in unaware if opened in opened_in(project, at[0])]
    return found


def members(project: Project, space: str, name: str) -> list[tuple[str, str]]:
    return _in_space(project, space, lambda each: member_key(each, name))


def inner_namespace(project: Project, module: Module, name: str) -> Module | None:
    space = f"{module.space}{name}."
    opened = project.remember(OPENS, partial(_opened, project))
    exists = any(each.startswith(space) for _, each in opened) or _in_space(project, space, str)
    return Module(space=space) if exists else None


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
        folders = cmake.include_paths(project, importer) if len(paths) > 1 else ()
        searched = (path for folder in folders if (path := resolved(folder, name)) in paths)
        return Module(next(searched, None) or nearest(importer, paths)[0])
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
