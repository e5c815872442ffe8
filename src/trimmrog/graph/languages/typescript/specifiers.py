"""From the string in an import to the source file that it means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from trimmrog.graph.facts.language import PRELUDE, Module, Outside, Project, joined
from trimmrog.graph.languages.tables import resolved, strings, table
from trimmrog.graph.languages.typescript import components, manifests

MODELLED = frozenset(
    (
        "react",
        "vue",
        "pinia",
        "zustand",
        "zustand/vanilla",
        "zustand/middleware",
        "zustand/middleware/immer",
    )
)
"""The packages that the prelude stands in for."""
_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts")
_WRITTEN_AS = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_ENDING = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_ASSET = re.compile(
    r"\.(?:css|s[ac]ss|less|styl|json[5c]?|svg|png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|eot"
    r"|mp[34]|webm|wav|ogg|pdf|txt|csv|mdx?|html?|ya?ml|toml|xml|graphql|gql|wasm|node|glsl"
    r"|astro|hbs|ejs|pug)(?:\?.*)?$",
    re.IGNORECASE,
)
_LOCAL = (".", "/", "@/", "~", "#")
_BUILT = re.compile(r"^(?:(?:dist|lib|build|out|es|esm|cjs|umd|types|modern|legacy)[\w-]*/)")
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings")


def is_asset(module: str) -> bool:
    """Is this a file of the project that is not code: a style sheet, a picture, data?"""
    return module.startswith(_LOCAL) and bool(_ASSET.search(module))


def find(project: Project, folder: str, module: str) -> Module | Outside | None:
    if is_asset(module):
        return Outside()
    module = module.partition("?")[0]
    if module.startswith("."):
        path = resolved(folder, module)
        is_folder = module.endswith(("/", "."))
        found = (None if is_folder else _file(project, path)) or _folder(project, path)
        found = found or _unbuilt(project, path)
        if not found and project.exists(f"{path}.json"):
            return Outside(f"{module}.json")
        return Module(found) if found else None
    if found := _first(project, _aliased(project, folder, module)):
        return Module(found)
    if found := _first(project, _conventional(project, folder, module)):
        return Module(found)
    name, inside = manifests.split_package(module)
    home = manifests.local_package(project, folder, name)
    if home is not None and not _ASSET.search(module):
        found = _in_package(project, home, inside)
        return Module(found) if found else None
    if module.startswith(_LOCAL):
        return None
    if module in MODELLED:
        return Module(PRELUDE, f'"{module.partition("/")[0]}"')
    return Outside(module if "://" in module else name)


def _conventional(project: Project, folder: str, module: str) -> Iterator[str]:
    """The aliases of SvelteKit and Vue, which are set in generated or executable files."""
    alias, _, rest = module.partition("/")
    if inside := {"$lib": "src/lib", "@": "src"}.get(alias):
        yield joined(joined(_package_around(project, folder) or "", inside), rest)


def _file(project: Project, path: str) -> str | None:
    stem, dot, ending = path.rpartition(".")
    choices = [stem + other for other in _WRITTEN_AS.get(dot + ending, ())]
    if _ENDING.search(path) or path.endswith(components.SUFFIXES):
        choices.append(path)
    choices += [path + other for other in _ENDINGS]
    return next((choice for choice in choices if project.exists(choice)), None)


def _folder(project: Project, path: str) -> str | None:
    if not project.has_folder(path):
        return None
    if project.exists(joined(path, "package.json")):
        return _in_package(project, path, "")
    return _file(project, joined(path, "index"))


def _first(project: Project, paths: Iterable[str]) -> str | None:
    found = (_file(project, path) or _folder(project, path) for path in paths)
    return next(filter(None, found), None)


def _matching(patterns: Mapping[str, Any], name: str) -> Iterator[str]:
    """The targets of the most specific pattern that fits a name, with its `*` filled in."""
    if name in patterns:
        yield from _leaves(patterns[name])
        return
    for pattern in sorted(patterns, key=lambda key: (-key.find("*"), -len(key))):
        head, star, tail = pattern.partition("*")
        if star and name.startswith(head) and name[len(head) :].endswith(tail):
            filler = name[len(head) : len(name) - len(tail)]
            yield from (target.replace("*", filler) for target in _leaves(patterns[pattern]))
            return


def _leaves(target: object) -> Iterator[str]:
    """The paths under all conditions, since which ones hold depends on who builds the project."""
    pending = [target]
    while pending:
        each = pending.pop()
        if isinstance(each, str):
            yield each
        elif isinstance(each, dict):  # Code tells more than its declarations do.
            conditions = sorted(each, key=lambda condition: condition == "types")
            pending += [each[condition] for condition in reversed(conditions)]
        elif isinstance(each, list):
            pending += reversed(each)


def _aliased(project: Project, folder: str, module: str) -> Iterator[str]:
    for config in manifests.configs(project, folder):
        start = config.paths_from if config.base_url is None else config.base_url
        for target in _matching(config.paths, module):
            if target.startswith("${configDir}"):
                yield resolved(config.folder, target.replace("${configDir}", "."))
            else:
                yield resolved(start, target)
        if config.base_url is not None:
            yield resolved(config.base_url, module)
    home = _package_around(project, folder)
    if home is not None and module.startswith("#"):
        for target in _matching(table(manifests.package(project, home).get("imports")), module):
            yield from _sources(project, home, target)


def _package_around(project: Project, folder: str) -> str | None:
    homes = manifests.upwards(folder)
    return next((home for home in homes if project.exists(joined(home, "package.json"))), None)


def _unbuilt(project: Project, path: str) -> str | None:
    """The source of a build's output that is imported by its path."""
    home = _package_around(project, path)
    inside = path[len(home) :].lstrip("/") if home is not None else ""
    if home is None or not _BUILT.match(f"{inside}/"):
        return None
    return _source_of(project, home, [inside, f"{inside}/index"])


def _in_package(project: Project, home: str, inside: str) -> str | None:
    manifest = manifests.package(project, home)
    exports = manifest.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": exports}
    targets = list(_matching(table(exports), joined(".", inside)))
    if not inside:
        targets += [target for field in _ENTRY_FIELDS for target in strings(manifest.get(field))]
    return _source_of(project, home, [*targets, inside or "index"])


def _source_of(project: Project, home: str, targets: list[str]) -> str | None:
    for target in targets:
        for path in _sources(project, home, target):
            if found := _file(project, path) or _file(project, joined(path, "index")):
                return found
    return None


def _sources(project: Project, home: str, target: str) -> Iterator[str]:
    """Where a package's file may be: as named, or where a build would have made it from."""
    path = resolved(home, target)
    yield path
    stem = _ENDING.sub("", path)
    config = manifests.config(project, joined(home, "tsconfig.json"))
    if config.out_dir and config.root_dir is not None and stem.startswith(f"{config.out_dir}/"):
        yield joined(config.root_dir, stem[len(config.out_dir) + 1 :])
    inside = _ENDING.sub("", resolved("", target))
    yield joined(home, f"src/{inside}")
    while _BUILT.match(inside):
        inside = inside.partition("/")[2]
        yield from (joined(home, joined(source, inside)) for source in ("src", "", "lib", "source"))
