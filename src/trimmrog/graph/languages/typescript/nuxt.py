"""What Nuxt declares in generated files: its aliases, and the names that need no import."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from trimmrog.graph.facts import EXPORTS, Scope
from trimmrog.graph.facts.language import Module, Project, joined, member_key
from trimmrog.graph.languages.typescript import bundlers
from trimmrog.graph.languages.typescript.manifests import upwards

SPACE = "nuxt user "
"""Before the folder of the file that uses the names."""
_SCANNED_SPACE = "nuxt scanned "
_SCANNED = re.compile(
    r"((?:.*/)?(?:composables|stores|utils|shared/types))/([\w-]+)(?:/index)?\.[cm]?[jt]sx?"
)
_OF_AN_APP = ("components", "composables", "layouts", "pages")


class _App(NamedTuple):
    root: str
    source: str


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    """Each export of a file in a folder that Nuxt would scan, with the name it is exported by."""
    if EXPORTS in scopes and (scanned := _SCANNED.fullmatch(path)):
        for export in scopes[EXPORTS].names:
            by_file = re.sub(r"[-_](\w)", lambda found: found[1].upper(), scanned[2])
            yield (
                member_key(_SCANNED_SPACE + scanned[1], by_file if export == "default" else export),
                export,
            )


def aliased(project: Project, folder: str, module: str) -> Iterator[str]:
    alias, _, rest = module.partition("/")
    if alias in ("~", "@", "~~", "@@", "#shared", "#server") and (app := _app(project, folder)):
        start = app.source if len(alias) == 1 else joined(app.root, alias[1:].strip("~@"))
        yield joined(start, rest)


def auto_imports(project: Project, folder: str) -> Module | None:
    """The names that the files of a folder may use unasked, if it is part of a Nuxt app."""
    return Module(space=SPACE + folder) if _app(project, folder) else None


def auto_imported(project: Project, module: Module, name: str) -> Module | None:
    folder = module.space.removeprefix(SPACE)
    app = _app(project, folder)
    if app is None:
        return None
    scanned = [joined(app.source, each) for each in ("composables", "utils", "stores")]
    if f"{folder}/".startswith(server := joined(app.root, "server/")):
        scanned = [f"{server}utils"]
    for each in (*scanned, joined(app.root, "shared/utils"), joined(app.root, "shared/types")):
        for path, export in project.published(member_key(_SCANNED_SPACE + each, name)):
            return Module(path, export=export)
    return None


def _app(project: Project, folder: str) -> _App | None:
    def find() -> _App | None:
        for root in upwards(folder):
            for path in bundlers.settings_in(project, root):
                if path.startswith(joined(root, "nuxt.")):
                    source = bundlers.setting(project, path, "srcDir")
                    return _App(root, _usual_source(project, root) if source is None else source)
        return None

    return project.remember(("nuxt app", folder), find)


def _usual_source(project: Project, root: str) -> str:
    """Since version 4 it is `app`, unless the project still has the older layout."""
    app = joined(root, "app")
    is_used = any(project.has_folder(f"{app}/{each}") for each in _OF_AN_APP)
    return app if is_used or project.exists(f"{app}/app.vue") else root
