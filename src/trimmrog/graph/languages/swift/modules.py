"""Which module a file is in: a target of a `Package.swift`, or else the project as a whole."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from trimmrog.graph.facts import EXPORTS, TOP, Scope
from trimmrog.graph.facts.language import (
    Module,
    Outside,
    Project,
    folder_of,
    joined,
    member_key,
    nearest,
)

OWN_MODULE = "."
TARGET = "target "
"""What the name of a target is bound after, in the file that declares it."""
_PROJECT = "swift *"
_IN_TARGET = re.compile(r"(?:(.*)/)?(?:Sources?|Tests|Plugins)/([^/]+)/")


def _space(package: str, target: str) -> str:
    return f"swift {joined(package, target)}"


def _place(path: str) -> tuple[str, str]:
    """The folder of a file's package and the name of its target, going by its path alone."""
    found = _IN_TARGET.match(path)
    return (found[1] or "", found[2]) if found else ("", "")


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    names = scopes[EXPORTS].names
    if path.rpartition("/")[2] == "Package.swift":
        yield from ((f"swift {name}", TOP) for name in names if name.startswith(TARGET))
        return
    package, target = _place(path)
    for space in (_PROJECT, _space(package, target)) if target else (_PROJECT,):
        yield space, TOP
        yield from ((member_key(space, name), TOP) for name in names)


def _manifests(project: Project, target: str) -> list[str]:
    return [path for path, _ in project.published(f"swift {TARGET}{target}")]


def own(project: Project, path: str) -> Module:
    package, target = _place(path)
    declared = joined(package, "Package.swift") in _manifests(project, target)
    return Module(space=_space(package, target) if declared else _PROJECT)


def find(project: Project, importer: str, module: str) -> Module | Outside:
    if module == OWN_MODULE:
        return own(project, importer)
    for manifest in nearest(importer, _manifests(project, module)):
        space = _space(folder_of(manifest), module)
        # A target with a `path:` of its own has its files among the project's.
        return Module(space=space if project.published(space) else _PROJECT)
    return Outside(module)


def closest(viewer: str, paths: Sequence[str]) -> Sequence[str]:
    """Of namesakes, those of the viewer's own target, or else of its top folder."""
    if _place(viewer)[1] and (same := [p for p in paths if _place(p) == _place(viewer)]):
        return same
    return [p for p in paths if p.partition("/")[0] == viewer.partition("/")[0]] or paths
