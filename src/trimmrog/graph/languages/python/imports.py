"""Python's module paths, worked out with no interpreter."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from trimmrog.graph.facts.language import (
    PRELUDE,
    Module,
    Outside,
    Project,
    folder_of,
    folders_above,
    joined,
    nearest,
)
from trimmrog.graph.languages.python import builds, search_path
from trimmrog.graph.languages.python.search_path import Added

_MODELLED = frozenset(
    {
        "asyncio",
        "builtins",
        "collections",
        "collections.abc",
        "contextlib",
        "contextvars",
        "copy",
        "dataclasses",
        "functools",
        "itertools",
        "queue",
        "typing",
        "typing_extensions",
        "weakref",
    }
)
_SOURCE_FOLDERS = ("", "src", "lib")
_NOTHING_ADDED = Added((), ())
_SOMETIMES_STANDARD = frozenset(
    """
    aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt distutils imghdr
    imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes profiling smtpd sndhdr spwd sunau
    telnetlib uu xdrlib
    """.split()  # noqa: SIM905
)
"""They came or went after Python 3.11, so a project's own module may bear such a name."""
STANDARD = sys.stdlib_module_names | _SOMETIMES_STANDARD


def package_key(name: str) -> str:
    return f"python package {name}"


def find_module(
    project: Project, importer: str, module: str, is_test: Callable[[str], bool]
) -> Module | Outside | None:
    folder = folder_of(importer)
    added = _NOTHING_ADDED
    if not module.startswith("."):
        added = project.remember(("python added", importer), lambda: _added(project, importer))
    return project.remember(
        ("python module", folder, module, added),
        lambda: _find(project, folder, module, added, is_test),
    )


def _added(project: Project, importer: str) -> Added:
    """What a file adds to `sys.path`, and what each `conftest.py` above it has added by then."""
    folder = folder_of(importer)
    own = search_path.added_by(project, importer)
    above = project.remember(("python conftests", folder), lambda: _by_conftests(project, folder))
    return Added(own.ahead + above.ahead, above.behind + own.behind)


def _by_conftests(project: Project, folder: str) -> Added:
    paths = (joined(at, "conftest.py") for at in (folder, *folders_above(folder)))
    found = [search_path.added_by(project, path) for path in paths if project.exists(path)]
    return Added(sum((a.ahead for a in found), ()), sum((a.behind for a in reversed(found)), ()))


def submodule(project: Project, module: Module, name: str) -> Module | None:
    return _at(project, joined(module.space.rstrip("/"), name)) if module.space else None


def _find(
    project: Project, folder: str, module: str, added: Added, is_test: Callable[[str], bool]
) -> Module | Outside | None:
    dotted = module.lstrip(".")
    inner = dotted.replace(".", "/")
    if dots := len(module) - len(dotted):
        above = [folder, *folders_above(folder)]
        return _at(project, joined(above[dots - 1], inner)) if dots <= len(above) else None
    top = dotted.partition(".")[0]
    if (top in STANDARD and top not in _SOMETIMES_STANDARD) or dotted in _MODELLED:
        # Only a script's own folder comes before the standard library.
        own = None if _is_package(project, folder) else _at(project, joined(folder, inner))
        if own and own.path and own.path != joined(folder, f"{top}/__init__.py"):
            return own
        return Module(PRELUDE) if dotted in _MODELLED else Outside(top)
    ours = False
    namespace = None
    for root in chain(added.ahead, _roots(project, folder, top, added.behind, is_test)):
        package = _at(project, joined(root, top))
        if package is None:
            continue
        ours = ours or bool(package.path)
        found = package if dotted == top else _at(project, joined(root, inner))
        if found and found.path:
            return found
        namespace = namespace or found
    if found := _renamed(project, folder, dotted):
        return found
    if top in STANDARD and not ours:  # A mere folder of that name hides nothing.
        return Outside(top)
    return namespace or (None if ours else Outside(top))


def _renamed(project: Project, folder: str, dotted: str) -> Module | None:
    """A module of a package that its build takes from a folder of another name."""
    homes = project.remember("python renamed", lambda: _renamed_packages(project))
    package = dotted
    while package and package not in homes:
        package = package.rpartition(".")[0]
    inner = dotted.removeprefix(package).strip(".").replace(".", "/")
    markers = nearest(joined(folder, "_"), [joined(home, "_") for home in homes.get(package, ())])
    return _at(project, joined(folder_of(markers[0]), inner)) if markers else None


def _renamed_packages(project: Project) -> dict[str, list[str]]:
    homes: dict[str, list[str]] = {}
    for folder in _projects(project):
        for package, home in builds.places(project, folder):
            if package:
                homes.setdefault(package, []).append(home)
    return homes


def _at(project: Project, stem: str) -> Module | None:
    """The package, module or namespace package at a path without a suffix."""
    for suffix in (".py", ".pyi"):
        if project.exists(path := joined(stem, f"__init__{suffix}")):
            return Module(path, f"{stem}/")
        if project.exists(path := f"{stem}{suffix}"):
            return Module(path)
    return Module("", f"{stem}/") if project.has_folder(stem) else None


def _is_package(project: Project, folder: str) -> bool:
    return bool(folder) and project.exists(f"{folder}/__init__.py")


def _roots(
    project: Project, folder: str, top: str, behind: Sequence[str], is_test: Callable[[str], bool]
) -> Iterator[str]:
    """The folders that may be on the importer's path, the likeliest first."""
    yield from project.remember(("python roots", folder), lambda: _own_roots(project, folder))
    yield from behind
    importer = joined(folder, "_.py")
    elsewhere = [
        folder_of(folder_of(path))
        for path, _ in project.published(package_key(top))
        if not _is_package(project, folder_of(folder_of(path)))
    ]
    elsewhere += project.remember("python projects", lambda: _project_roots(project))
    for marker in nearest(importer, {joined(root, "_.py") for root in elsewhere}):
        if is_test(importer) or not is_test(marker):
            yield folder_of(marker)


def _own_roots(project: Project, folder: str) -> list[str]:
    above = [at for at in (folder, *folders_above(folder)) if not _is_package(project, at)]
    return [root for at in above for root in _source_roots(project, at)]


def _project_roots(project: Project) -> list[str]:
    return [root for folder in _projects(project) for root in _source_roots(project, folder)]


def _projects(project: Project) -> list[str]:
    return sorted(
        {folder_of(path) for name in builds.PROJECT_FILES for path in project.named(name)}
    )


def _source_roots(project: Project, folder: str) -> list[str]:
    return project.remember(("python sources", folder), lambda: _configured(project, folder))


def _configured(project: Project, folder: str) -> list[str]:
    usual = [joined(folder, name) for name in _SOURCE_FOLDERS]
    roots = [root for root in usual if not _is_package(project, root)]
    roots += [root for package, root in builds.places(project, folder) if not package]
    return [root for root in dict.fromkeys(roots) if project.has_folder(root)]
