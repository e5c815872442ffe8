r"""From an absolute name, or an included path, to a file.

A module is written `App\User`, `function App\boot`, `const App\MAX`, or as a path. Declarations
are found wherever they are, as in a class map. Composer's rules settle which of several is meant,
and whether a name that nothing declares is the repository's own.
"""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from trimmrog.graph.facts import TOP, Imported, Scope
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
from trimmrog.graph.languages.tables import read_table, strings, table

CLASS, FUNCTION, CONSTANT = "", "function ", "const "
INCLUDED, GLOBAL = "included ", "global "
"""Before a global variable: the file that sets it, of a file and those that it includes; or
failing that, for `GLOBAL`, the only one that does."""
OR_GLOBAL = "?"
"""After the name of a function or constant: if its namespace has none, the global one is meant."""
ANY_FOLDER = "…/"
"""Before an included path whose beginning is only known at run time."""
_HOLDER = "<php "


class _Rules(NamedTuple):
    prefixes: list[tuple[str, str]]
    """A namespace prefix, and the folder of the names below it."""
    listed: list[str]
    """The files and folders under `classmap` and `files`."""


def holder_key(kind: str, namespace: str) -> str:
    """The key of the scope that binds a file's declarations of one kind in one namespace."""
    return f"{_HOLDER}{kind}{namespace.lower()}>"


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    for star in scopes[TOP].stars:
        if type(star) is Imported:  # This leads to a path as written, not to a scope's key.
            yield f"php {INCLUDED}{path}", star.module
    for name, bindings in scopes[TOP].names.items():
        if any(binding.symbol for binding in bindings):
            yield f"php {GLOBAL}{name}", TOP
    for key, scope in scopes.items():
        if key.startswith(_HOLDER):
            yield key, TOP
            for name in scope.names:
                yield member_key(key, name), TOP
                yield member_key(f"{key}@{path}", name), key


def files_of(project: Project, module: Module) -> Sequence[str]:
    if path := module.path or module.space.partition("@")[2]:
        return [path]
    return [path for path, _ in project.published(module.space)]


def find(project: Project, importer: str, module: str) -> Module | Outside | None:
    if module.startswith((INCLUDED, GLOBAL)):
        return _setter(project, importer, module)
    if "." in module or "/" in module:
        return _included(project, importer, module)
    kind = next(kind for kind in (FUNCTION, CONSTANT, CLASS) if module.startswith(kind))
    full = module.removeprefix(kind).removesuffix(OR_GLOBAL)
    namespace, _, name = full.rpartition("\\")
    holder = holder_key(kind, namespace)
    if paths := [path for path, _ in project.published(member_key(holder, name.lower()))]:
        return Module(space=f"{holder}@{_loaded(project, importer, full, paths)}")
    if module.endswith(OR_GLOBAL):
        return find(project, importer, kind + name)
    for inside in (CLASS, FUNCTION) if kind == CLASS else ():
        if project.published(space := holder_key(inside, full)):
            return Module(space=space)
    if not namespace:
        return Module(path=PRELUDE)
    # Other packages may share a prefix, but hardly a folder.
    if any(project.has_folder(folder_of(path)) for path in _expected(project, full, own=True)):
        return None
    return Outside("\\".join(namespace.split("\\")[:2]))


def _setter(project: Project, importer: str, module: str) -> Module | None:
    paths = [path for path, _ in project.published(f"php {GLOBAL}{module.partition(' ')[2]}")]
    if len(paths) > 1 or (paths and module.startswith(INCLUDED)):
        reached = project.remember(("php reach", importer), lambda: _reach(project, importer))
        paths = sorted(reached.keys() & paths, key=reached.__getitem__)
    return Module(path=paths[0]) if paths else None


def _reach(project: Project, start: str) -> dict[str, int]:
    """A file and all that its top level includes, numbered from the nearest on."""
    found = {start: 0}
    for path in (waiting := [start]):
        for _, written in project.published(f"php {INCLUDED}{path}"):
            other = _included(project, path, written)
            if type(other) is Module and other.path not in found:
                found[other.path] = len(found)
                waiting.append(other.path)
    return found


def _loaded(project: Project, importer: str, full: str, paths: list[str]) -> str:
    """Of the files that declare a name, the one that is in force for the importer."""
    if len(paths) == 1:
        return paths[0]
    if importer in paths:
        return importer
    expected = set(_expected(project, full, own=False))
    listed = tuple(f"{entry}/" for entry in _rules(project).listed)
    loaded = [path for path in paths if path in expected or f"{path}/".startswith(listed)]
    return nearest(importer, loaded or paths)[0]


def _expected(project: Project, full: str, own: bool) -> Iterator[str]:
    """Where autoloading looks for a class. With `own`, catch-all folders are left out."""
    for prefix, folder in _rules(project).prefixes:
        if full.startswith(prefix) and (prefix or not own):
            yield joined(folder, full[len(prefix) :].replace("\\", "/").lstrip("/") + ".php")


def _rules(project: Project) -> _Rules:
    return project.remember("php autoload", lambda: _read_rules(project))


def _read_rules(project: Project) -> _Rules:
    rules = _Rules([], [])
    for path in project.named("composer.json"):
        manifest = read_table(project, path, json.loads)
        for section in (table(manifest.get(key)) for key in ("autoload", "autoload-dev")):
            for standard in ("psr-4", "psr-0"):
                for prefix, folders in table(section.get(standard)).items():
                    below = prefix.replace("\\", "/").strip("/") if standard == "psr-0" else ""
                    rules.prefixes.extend((prefix, joined(f, below)) for f in _paths(path, folders))
            for key in ("classmap", "files"):
                rules.listed.extend(_paths(path, section.get(key)))
    return rules


def _paths(manifest: str, value: object) -> list[str]:
    return [_below(folder_of(manifest), path.replace("\\", "/")) for path in strings(value)]


def _below(folder: str, path: str) -> str:
    found = posixpath.normpath(posixpath.join(folder, path))
    return "" if found == "." else found


def _included(project: Project, importer: str, path: str) -> Module | Outside | None:
    if path.startswith(ANY_FOLDER):
        tail = path.removeprefix(ANY_FOLDER[:-1])
        found = [p for p in project.named(posixpath.basename(tail)) if f"/{p}".endswith(tail)]
        candidates = found if len(found) == 1 else []
    elif path.startswith("./"):
        candidates = [_below(folder_of(importer), path)]
    else:  # The include path or the working folder: most often a folder above.
        candidates = [_below(folder, path) for folder in folders_above(importer)]
    if target := next(filter(project.exists, candidates), ""):
        return Module(path=target)
    return Outside("composer") if "/vendor/" in f"/{path}" else None
