"""Python's module paths, worked out with no interpreter and no `sys.path`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator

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
# How setuptools, Poetry, Hatch and pytest name a folder that holds packages.
_CONFIGURED_FOLDERS = re.compile(
    r"""(?:\b(?:where|from|sources|pythonpath)|^\s*|"")\s*=\s*(\[[^\]]*\]|\S+)""", re.MULTILINE
)


def package_key(name: str) -> str:
    return f"python package {name}"


def find_module(
    project: Project, folder: str, module: str, is_test: Callable[[str], bool]
) -> Module | Outside | None:
    """Follow an import made by a file in `folder`."""
    return project.remember(
        ("python module", folder, module), lambda: _find(project, folder, module, is_test)
    )


def submodule(project: Project, module: Module, name: str) -> Module | None:
    return _at(project, joined(module.space.rstrip("/"), name)) if module.space else None


def _find(
    project: Project, folder: str, module: str, is_test: Callable[[str], bool]
) -> Module | Outside | None:
    dotted = module.lstrip(".")
    inner = dotted.replace(".", "/")
    if dots := len(module) - len(dotted):
        above = [folder, *folders_above(folder)]
        return _at(project, joined(above[dots - 1], inner)) if dots <= len(above) else None
    top = dotted.partition(".")[0]
    if top in sys.stdlib_module_names or dotted in _MODELLED:
        # Only a script's own folder comes before the standard library.
        own = None if _is_package(project, folder) else _at(project, joined(folder, inner))
        if own and own.path and own.path != joined(folder, f"{top}/__init__.py"):
            return own
        return Module(PRELUDE) if dotted in _MODELLED else Outside(top)
    ours = False
    namespace = None
    for root in _roots(project, folder, top, is_test):
        package = _at(project, joined(root, top))
        if package is None:
            continue
        ours = ours or bool(package.path)
        found = package if dotted == top else _at(project, joined(root, inner))
        if found and found.path:
            return found
        namespace = namespace or found
    return namespace or (None if ours else Outside(top))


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
    project: Project, folder: str, top: str, is_test: Callable[[str], bool]
) -> Iterator[str]:
    """The folders that may be on the importer's path, the likeliest first."""
    yield from project.remember(("python roots", folder), lambda: _own_roots(project, folder))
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
    manifests = [*project.named("pyproject.toml"), *project.named("setup.py")]
    return [root for path in manifests for root in _source_roots(project, folder_of(path))]


def _source_roots(project: Project, folder: str) -> list[str]:
    return project.remember(("python sources", folder), lambda: _configured(project, folder))


def _configured(project: Project, folder: str) -> list[str]:
    names = list(_SOURCE_FOLDERS)
    for manifest in ("pyproject.toml", "setup.cfg"):
        for value in _CONFIGURED_FOLDERS.findall(project.text(joined(folder, manifest)) or ""):
            names += re.findall(r"\w[\w./-]*\w", value)
    roots = [joined(folder, name) for name in dict.fromkeys(names)]
    return [r for r in roots if project.has_folder(r) and not _is_package(project, r)]
