"""Packages and Maven or Gradle modules, for every language of the JVM.

A package is a space that its files publish their top-level names into. A class is one too, for the
classes inside it, so that an import needs no guess at where the package's name ends.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from trimmrog.graph.facts import TOP, Binding, Binds, ImportStatement, Inline, Kind, Scope
from trimmrog.graph.facts.language import Module, Outside, Project, member_key, nearest
from trimmrog.graph.languages.java import builds, source_sets

_MARK = "<package>"
_HIDDEN = "<hidden>"
_FILE_CLASS = "<file class>"
REVERSED_DOMAINS = ("com", "org", "net", "io", "dev")
_TEST = re.compile(
    r"(?:^|/)src/(?:test\w*|\w+Test|it)/|(?:^|/)(?:tests?|javatests)/(?!.*src/main/)"
    r"|[a-z0-9](?:Tests?|IT)\.\w+$"
)
_MAIN = re.compile(r"(?:^|/)src/(?:main|\w+Main)/")


def declare(scopes: dict[str, Scope], package: str) -> None:
    """Note in a file's facts which package it belongs to."""
    scopes[_MARK] = Scope(Kind.NAMESPACE, TOP, offers=(package,))


def hide(scopes: dict[str, Scope], names: Sequence[str]) -> None:
    """Note the top-level functions and properties that no other file can see."""
    scopes[_HIDDEN] = Scope(Kind.NAMESPACE, TOP, offers=tuple(names))


def declare_file_class(scopes: dict[str, Scope], names: dict[str, list[Binding]], own: str) -> None:
    """Note the class through which Java sees a file's top level: `TextKt`, or its `own`."""
    if names:
        scopes[_FILE_CLASS] = Scope(Kind.NAMESPACE, TOP, names=names, offers=(own,))


def package_of(scopes: Mapping[str, Scope]) -> str:
    offers = scopes[_MARK].offers if _MARK in scopes else None
    return offers[0] if offers else ""


def space(package: str) -> str:
    return f"jvm {package}"


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    """What a file publishes: its top-level names, and the classes inside its classes."""
    package = package_of(scopes)
    if holder := scopes.get(_FILE_CLASS):
        stem = re.sub(r"\W", "_", PurePosixPath(path).stem)
        name = "".join(holder.offers or ()) or f"{stem[:1].upper()}{stem[1:]}Kt"
        inside = space(f"{package}.{name}".lstrip("."))
        yield inside, _FILE_CLASS
        yield from ((member_key(inside, each), _FILE_CLASS) for each in holder.names)
    hidden = set(scopes[_HIDDEN].offers or ()) if _HIDDEN in scopes else ()
    pending = [(package, TOP)]
    for qualified, key in pending:
        if key == TOP:
            yield space(qualified), key
        for name, bindings in scopes[key].names.items():
            offered = key == TOP and name not in hidden
            for binding in bindings:
                if binding.kind is Binds.CLASS or (offered and binding.kind is not Binds.IMPORT):
                    yield member_key(space(qualified), name), key
                if binding.kind is Binds.CLASS and type(binding.value) is Inline:
                    pending.append((f"{qualified}.{name}".lstrip("."), binding.value.scope))


def find(project: Project, module: str) -> Module | Outside:
    """The package or class with a dotted name. The unnamed package is ""."""
    owner, _, name = module.rpartition(".")
    if project.published(member_key(space(owner), name)) or project.published(space(module)):
        return Module(space=space(module))
    return Outside(outside_package(module), name=module)


def file_class(project: Project, module: Module, name: str) -> Module | None:
    """The class of this name that holds the top-level functions of Kotlin files."""
    inside = space(f"{module.space.partition(' ')[2]}.{name}".lstrip("."))
    found = any(key == _FILE_CLASS for _, key in project.published(inside))
    return Module(space=inside) if found else None


def outside_package(module: str) -> str:
    """The leading part of a name that tells which library it is from."""
    parts = module.split(".")
    kept = parts[: 3 if parts[0] in REVERSED_DOMAINS else 2]
    return ".".join([kept[0], *[part for part in kept[1:] if part[:1].islower()]])


def imported_files(project: Project, module: Module, statement: ImportStatement) -> list[str]:
    """The file that declares what an import names, or a member of which it names.

    A whole package stands for no file, and neither does a name that several build modules declare:
    the uses of its classes make those links.
    """
    qualified = module.space.partition(" ")[2]
    owner, _, last = qualified.rpartition(".")
    keys = [member_key(module.space, name) for name in statement.names]
    for key in (*keys, member_key(space(owner), last)):
        if paths := sorted({path for path, _ in project.published(key)}):
            return paths if len(paths) == 1 else []
    return []


def choose_files(project: Project, viewer: str, paths: Sequence[str]) -> list[str]:
    """Of files that declare one name: the viewer's module, else those it needs, else the nearest.

    Tests are out of sight for other code.
    """
    home = builds.module_of(project, viewer)
    if not is_test(viewer):
        paths = [path for path in paths if not is_test(path)] or paths
    paths = source_sets.in_sight(viewer, paths)
    modules = {path: builds.module_of(project, path) for path in nearest(viewer, paths)}
    for wanted in (home, *builds.needed(project, home, list(modules.values()))):
        if chosen := [path for path, module in modules.items() if module == wanted]:
            return chosen
    closest = next(iter(modules.values()))
    return [path for path, module in modules.items() if module == closest]


def is_test(path: str) -> bool:
    return not _MAIN.search(path) and bool(_TEST.search(path))
