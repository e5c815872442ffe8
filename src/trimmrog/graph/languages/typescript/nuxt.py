"""What Nuxt declares in generated files: its aliases, and the names that need no import."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from trimmrog.graph.facts import EXPORTS, Scope
from trimmrog.graph.facts.language import Module, Project, joined, member_key
from trimmrog.graph.languages.tables import resolved
from trimmrog.graph.languages.typescript import bundlers
from trimmrog.graph.languages.typescript.manifests import upwards
from trimmrog.graph.languages.typescript.spelled_paths import HERE

SPACE = "nuxt user "
"""Before the folder of the file that uses the names."""
_EXPORTED = "nuxt exported"
_MAY_BE_SCANNED = re.compile(r"(?:^|/)(?:composables|stores?|utils|shared/types)/")
_MODULE = re.compile(r"(?:(.*)/)??([\w.-]+?)(?:/index)?\.[cm]?[jt]sx?")
_OF_AN_APP = ("components", "composables", "layouts", "pages")


class _App(NamedTuple):
    root: str
    source: str
    further: list[str]
    """The folders under `imports.dirs`. One with a `*` is scanned at any depth."""


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    """Each export of a file that Nuxt might scan. A default export is named after its file."""
    if EXPORTS in scopes and _MAY_BE_SCANNED.search(path) and (module := _MODULE.fullmatch(path)):
        by_file = re.sub(r"[-_.](\w)", lambda found: found[1].upper(), module[2])
        for export in scopes[EXPORTS].names:
            yield member_key(_EXPORTED, by_file if export == "default" else export), export


def aliased(project: Project, folder: str, module: str) -> Iterator[str]:
    alias, _, rest = module.partition("/")
    if alias in ("~", "@", "~~", "@@", "#shared", "#server") and (app := _app(project, folder)):
        start = app.source if len(alias) == 1 else joined(app.root, alias[1:].strip("~@"))
        yield joined(start, rest)


def auto_imports(project: Project, folder: str) -> Module | None:
    """The names that the files of a folder may use unasked, if it is part of a Nuxt app."""
    return Module(space=SPACE + folder) if _app(project, folder) else None


def barrels(project: Project, folder: str) -> list[Module]:
    """The `index` files of the scanned folders, whose `export *` publishes no names."""
    paths = (f"{each}/index{end}" for each in _scanned(project, folder) for end in (".ts", ".js"))
    return [Module(path) for path in paths if project.exists(path)]


def auto_imported(project: Project, module: Module, name: str) -> Module | None:
    offered = project.published(member_key(_EXPORTED, name))
    for scanned in _scanned(project, module.space.removeprefix(SPACE)) if offered else ():
        start, is_deep, _ = scanned.partition("/*")
        for path, export in offered:
            inside = path.removeprefix(f"{start}/")
            is_near = is_deep or "/" not in inside.replace("/index.", ".")
            if path == start or (inside != path and is_near):
                return Module(path, export=export)
    return None


def _scanned(project: Project, folder: str) -> list[str]:
    """The folders whose exports are in sight from a folder."""
    app = _app(project, folder)
    if app is None:
        return []
    own = [joined(app.source, each) for each in ("composables", "utils", "stores")] + app.further
    if f"{folder}/".startswith(server := joined(app.root, "server/")):
        own = [f"{server}utils"]
    return [*own, joined(app.root, "shared/utils"), joined(app.root, "shared/types")]


def _app(project: Project, folder: str) -> _App | None:
    def find() -> _App | None:
        for root in upwards(folder):
            for path in bundlers.settings_in(project, root):
                if path.startswith(joined(root, "nuxt.")):
                    return _read(project, root, path)
        return None

    return project.remember(("nuxt app", folder), find)


def _read(project: Project, root: str, path: str) -> _App:
    named = [bundlers.place(path, each) for each in bundlers.setting(project, path, "srcDir")]
    source = named[0] if named else _usual_source(project, root)
    further = []
    for each in bundlers.setting(project, path, "dirs", inside="imports"):
        start = root if each.startswith(("~~/", "@@/", HERE)) else source
        further.append(resolved(start, each.replace(HERE, "").lstrip("~@/")))
    return _App(root, source, further)


def _usual_source(project: Project, root: str) -> str:
    """Since version 4 it is `app`, unless the project still has the older layout."""
    app = joined(root, "app")
    is_used = any(project.has_folder(f"{app}/{each}") for each in _OF_AN_APP)
    return app if is_used or project.exists(f"{app}/app.vue") else root
