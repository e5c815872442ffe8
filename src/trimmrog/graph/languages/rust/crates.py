"""Which file a module is, and which crate a name is.

Besides a path such as `crate::a::b`, a module can be written in three ways: `mod a/b` for a
declaration, `path a/b.rs` for one with `#[path]`, and `macros name` for a crate's macros.
"""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeGuard

from trimmrog.graph.facts import TOP, Expr, Imported, Scope
from trimmrog.graph.facts.language import (
    PRELUDE,
    Module,
    Outside,
    Project,
    folder_of,
    folders_above,
    joined,
    member_key,
    nearest,
)
from trimmrog.graph.languages.rust.conditions import UNBUILT, UNBUILT_MODULES
from trimmrog.graph.languages.tables import read_table, resolved, table

STANDARD = ("std", "core", "alloc")
_MANIFEST = "Cargo.toml"
_FOLDER_OWNERS = ("lib.rs", "main.rs", "mod.rs")
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")
_TARGET_FOLDER = re.compile(r"(?:^|/)(?:src|tests|examples|benches)/")


def _candidates(path: str, declaration: str) -> list[str]:
    """The files that a `mod` line may mean, best first."""
    form, _, name = declaration.partition(" ")
    folder = folder_of(path)
    if form == "path":
        return [posixpath.normpath(joined(folder, name))]
    # A crate's root has its modules beside it, whatever it is called.
    homes = [folder] if posixpath.basename(path) in _FOLDER_OWNERS else [path[:-3], folder]
    return [joined(home, name + end) for home in homes for end in (".rs", "/mod.rs")]


def _declared(project: Project, path: str, declaration: str) -> str | None:
    files = _candidates(path, declaration)
    return next((f for f in files if f != path and f.endswith(".rs") and project.exists(f)), None)


def child(project: Project, path: str, name: str) -> str | None:
    """The file of a module that the file at `path` declares."""
    found = _declared(project, path, f"mod {name}")
    return found if found and path in _parents(project, found) else None


def _macro_space(path: str) -> str:
    return "rust macros " + _TARGET_FOLDER.split(path)[0]


def is_module_file(value: Expr | None) -> TypeGuard[Imported]:
    return type(value) is Imported and value.module.startswith(("mod ", "path "))


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    for key, scope in scopes.items():
        for name, bindings in scope.names.items():
            if name == UNBUILT:
                yield f"rust unbuilt {path}", key
            elif name.endswith("!"):
                yield member_key(_macro_space(path), name), key
            for value in [binding.value for binding in bindings]:
                if is_module_file(value):
                    for file in _candidates(path, value.module):
                        yield f"rust mod {file}", TOP
                        if name == UNBUILT_MODULES:
                            yield f"rust unbuilt mod {file}", TOP


def _parents(project: Project, path: str) -> list[str]:
    """The files that declare this one, the likeliest first."""
    claiming = [other for other, _ in project.published(f"rust mod {path}") if other != path]
    name = posixpath.basename(path.removesuffix("/mod.rs").removesuffix(".rs"))
    # `a.rs` that declares `b` means `a/b.rs`, if there is one, and not the `b.rs` beside it.
    sure = [other for other in claiming if _declared(project, other, f"mod {name}") in (path, None)]
    return sorted(sure, key=lambda other: (not other.endswith("lib.rs"), other))


def _ancestry(project: Project, path: str) -> list[str]:
    """A file, the one that declares it, and so on up to its crate's root."""
    seen = [path]
    while (above := _parents(project, seen[-1])) and above[0] not in seen:
        seen.append(above[0])
    return seen


def is_inside(project: Project, viewer: str, path: str) -> bool:
    return path in _ancestry(project, viewer)


def built(
    project: Project, viewer: str, published: Sequence[tuple[str, str]]
) -> Sequence[tuple[str, str]]:
    """The files and scopes that are compiled; for a viewer that is not, its own before all."""
    if len(published) < 2:
        return published
    if not _is_built(project, viewer, TOP):
        return sorted(published, key=lambda place: place[0] != viewer)
    return [place for place in published if _is_built(project, *place)] or published


def _is_built(project: Project, path: str, key: str) -> bool:
    unbuilt = project.remember(("rust unbuilt", path), lambda: _unbuilt_scopes(project, path))
    return not any(scope == TOP or f"{key}.".startswith(f"{scope}.") for scope in unbuilt)


def _unbuilt_scopes(project: Project, path: str) -> list[str]:
    files = _ancestry(project, path)
    for file, parent in pairwise(files):
        if (parent, TOP) in project.published(f"rust unbuilt mod {file}"):
            return [TOP]
        if (parent, TOP) in project.published(f"rust unbuilt {parent}"):
            return [TOP]
    return [key for _, key in project.published(f"rust unbuilt {path}")]


def find(project: Project, importer: str, module: str) -> Module | Outside | None:
    form, _, rest = module.partition(" ")
    if form == "macros":
        crate = find(project, importer, rest)
        return Module(space=_macro_space(crate.path)) if type(crate) is Module else crate
    if rest:
        declared = _declared(project, importer, module)
        return Module(declared) if declared else None
    first, *others = module.split("::")
    if first in STANDARD:
        return Module(PRELUDE)
    if first == "crate":
        path = _ancestry(project, importer)[-1]
    elif first in ("self", "super"):
        path, others = importer, [first, *others]
    elif library := _library(project, importer, first):
        path = library
    else:
        return Outside(first)
    for name in others:
        if name == "super":
            if not (above := _parents(project, path)):
                return None
            path = above[0]
        elif name != "self":
            if not (inner := child(project, path, name)):
                break
            path = inner
    return Module(path)


def check_manifest(text: str) -> None:
    """Raise ValueError for a `Cargo.toml` that tells nothing."""
    if not tomllib.loads(text).keys() & {"package", "workspace"}:
        raise ValueError("it has neither `[package]` nor `[workspace]`")


def _manifest(project: Project, folder: str) -> dict[str, Any]:
    return read_table(project, joined(folder, _MANIFEST), tomllib.loads)


def _in_code(name: object) -> str:
    return name.replace("-", "_") if isinstance(name, str) else ""


def _below(folder: str, path: object) -> str:
    return resolved(folder, path if isinstance(path, str) else "")


def _libraries(project: Project) -> dict[str, list[str]]:
    """The folders of the packages whose library bears each name."""
    found: dict[str, list[str]] = {}
    for folder in map(folder_of, project.named(_MANIFEST)):
        manifest = _manifest(project, folder)
        if name := table(manifest, "lib").get("name") or table(manifest, "package").get("name"):
            found.setdefault(_in_code(name), []).append(folder)
    return found


def _dependency(project: Project, importer: str, name: str) -> tuple[str, dict[str, Any]] | None:
    """How the importer's package asks for a crate, with the folder that a `path` starts from."""
    inherited = False
    for folder in folders_above(importer):
        manifest = _manifest(project, folder)
        own = [] if inherited else [manifest, *table(manifest, "target").values()]
        for holder in (*own, table(manifest, "workspace")):
            for section in _DEPENDENCIES:
                for key, entry in table(holder, section).items():
                    if _in_code(key) == name:
                        if not table(entry).get("workspace"):
                            return folder, table(entry)
                        inherited = True
        inherited |= "package" in manifest
    return None


def _patched(project: Project, importer: str, package: str) -> list[str]:
    """The folders that `[patch]` puts in a package's place. The outermost manifest's is last."""
    return [
        _below(folder, entry["path"])
        for folder in folders_above(importer)
        for source in table(_manifest(project, folder), "patch").values()
        for key, entry in table(source).items()
        if "path" in table(entry) and _in_code(entry.get("package", key)) == package
    ]


def _library(project: Project, importer: str, name: str) -> str | None:
    """The root file of the repository's library that a crate name means."""
    folders = project.remember("cargo libraries", lambda: _libraries(project)).get(name, [])
    if asked := _dependency(project, importer, name):
        base, entry = asked
        if "path" in entry:
            folders = [_below(base, entry["path"])]
        else:
            folders = _patched(project, importer, _in_code(entry.get("package", name)))[-1:]
    roots = []
    for folder in folders:
        root = table(_manifest(project, folder), "lib").get("path", "src/lib.rs")
        roots.append(_below(folder, root))
    found = [root for root in roots if root.endswith(".rs") and project.exists(root)]
    return nearest(importer, found)[0] if found else None
