"""From an import path to a package."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from trimmrog.graph.facts.language import Module, Outside, Project, folder_of, folders_above, joined
from trimmrog.graph.languages.go import manifests, packages

UNDER_OWN_NAME = "<own name>"
"""Before an import path: a pretended module, whose one member is that package under its own name.

Only the imported package knows the name that an import binds. The extractor binds the usual one,
and where the file makes no use of that, adds a star import of this module.
"""

_STANDARD_FOLDERS = """archive bufio bytes cmp compress container context crypto database debug
    embed encoding errors expvar flag fmt go hash html image index io iter log maps math mime net os
    path plugin reflect regexp runtime slices sort strconv strings sync syscall testing text time
    unicode unique unsafe weak C"""
_STANDARD = frozenset(_STANDARD_FOLDERS.split())
_VERSION = re.compile(r"[/.]v(?:[2-9]|[1-9]\d+)$|\.v[01]$")

Roots = Mapping[str, str | None]
"""The folder of each module path; None for a module that comes from elsewhere."""


def usual_name(path: str) -> str:
    """The name that a package at this import path has by convention."""
    last = _VERSION.sub("", path).rpartition("/")[2]
    return re.sub(r"^go[-.]|[-.]go$|\W", "", last)


def find(project: Project, importer: str, module: str) -> Module | Outside | None:
    if module.startswith(UNDER_OWN_NAME):
        found = find(project, importer, module.removeprefix(UNDER_OWN_NAME))
        return Module(space=UNDER_OWN_NAME + found.space) if type(found) is Module else found
    if module.startswith("."):
        folder = manifests.relative_to(folder_of(importer), module)
        return None if folder is None else packages.in_folder(project, folder)
    home = _nearest(project, importer, "go.mod")
    roots = project.remember(("go roots", home), lambda: _roots(project, home))
    standard = module.partition("/")[0] in _STANDARD
    prefixes = [prefix for prefix in (module, *folders_above(module)) if prefix in roots]
    for prefix in prefixes:
        root = roots[prefix]
        if root is None:
            return Outside(prefix)
        if package := packages.in_folder(project, joined(root, module[len(prefix) + 1 :])):
            return package
    if standard:
        return Outside(module)
    if prefixes:
        return None
    return (None if home else _without_module(project, importer, module)) or Outside(module)


def named_import(module: Module, name: str) -> Module | None:
    """The package that an `UNDER_OWN_NAME` module holds, if it has this name."""
    if module.space.startswith(UNDER_OWN_NAME) and packages.name_of(module) == name:
        return Module(space=module.space.removeprefix(UNDER_OWN_NAME))
    return None


def _nearest(project: Project, path: str, name: str) -> str:
    candidates = (joined(folder, name) for folder in folders_above(path))
    return next(filter(project.exists, candidates), "")


def _roots(project: Project, home: str) -> Roots:
    """The modules that files under one go.mod can import. Later claims outweigh earlier ones."""
    roots: dict[str, str | None] = {}
    own = manifests.read(project, home) if home else None
    if own:
        roots.update(dict.fromkeys(own.requires))
    # A module that is required by version, but developed here, is this repository's code.
    others = [path for path in project.named("go.mod") if "/testdata/" not in f"/{path}"]
    roots.update(_declared(project, sorted(others, key=len, reverse=True)))
    if own:
        roots.update(own.replaces)
        if work := _nearest(project, home, "go.work"):
            workspace = manifests.read(project, work)
            members = [joined(folder, "go.mod") for folder in workspace.uses]
            if home in members:
                for member in members:
                    roots.update(manifests.read(project, member).replaces)
                roots.update(workspace.replaces)
                roots.update(_declared(project, members))
        roots.update(_declared(project, [home]))
    return roots


def _declared(project: Project, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    for path in paths:
        if module := manifests.read(project, path).module:
            yield module, folder_of(path)


def _without_module(project: Project, importer: str, path: str) -> Module | None:
    """With no go.mod, the repository holds a GOPATH, or is itself a project inside one."""
    for above in folders_above(importer):
        if package := packages.in_folder(project, joined(above, path)):
            return package
    steps = path.split("/")
    project_steps = 3 if "." in steps[0] else 1  # host/owner/project, or a bare project name
    package = packages.in_folder(project, "/".join(steps[project_steps:]))
    if package and len(steps) <= project_steps and packages.name_of(package) != usual_name(path):
        return None
    return package
