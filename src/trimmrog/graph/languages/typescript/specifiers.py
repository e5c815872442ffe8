"""From the string in an import to the source file that it means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from trimmrog.graph.facts.language import PRELUDE, Module, Outside, Project, folder_of, joined
from trimmrog.graph.languages.tables import resolved, strings, table
from trimmrog.graph.languages.typescript import bundlers, components, manifests, nuxt
from trimmrog.graph.languages.typescript.export_maps import exported, matching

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
_PLATFORMS = (".native", ".ios", ".android", ".web")
"""React Native's bundler tries each before a file's ending."""
_FOR_PLATFORM = re.compile(rf"(?:{'|'.join(map(re.escape, _PLATFORMS))})(?=\.[jt]sx?$)")
SCRIPT = "javascript script "
"""Before the path of a script with no suffix, whose name does not tell that it can be required."""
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
        found = found or _unbuilt(project, path) or _first(project, _merged(project, folder, path))
        found = found or _unusual(project, path)
        if not found and project.exists(f"{path}.json"):
            return Outside(f"{module}.json")
        return Module(found) if found else None
    paths = list(aliased(project, folder, module))
    # A package's name must not be taken for a file that merely resembles it.
    unusual = (_unusual(project, path) for path in paths if "/" in module or module[:1] in "@~")
    if found := _first(project, paths) or next(filter(None, unusual), None):
        return Module(found)
    if module.startswith("#"):
        return _private(project, folder, module)
    name, inside = manifests.split_package(module)
    home = manifests.local_package(project, folder, name)
    if home is not None and not _ASSET.search(module):
        found = _in_package(project, home, inside, folder)
        return Module(found) if found else None
    if module.startswith(_LOCAL):
        return None
    if module in MODELLED:
        return Module(PRELUDE, f'"{module.partition("/")[0]}"')
    return Outside(module if "://" in module else name)


def variants(project: Project, path: str, module: str) -> list[str]:
    """A file, and those that take its place on other platforms."""
    stem = _ENDING.sub("", _FOR_PLATFORM.sub("", path))
    if module.endswith(_PLATFORMS) or _FOR_PLATFORM.search(module):
        return [path]
    if not (_FOR_PLATFORM.search(path) or manifests.is_mobile(project, folder_of(path))):
        return [path]
    return sorted({path, *filter(None, (_file(project, stem + each) for each in _PLATFORMS))})


def _unusual(project: Project, path: str) -> str | None:
    """What only some tools find: a file for each platform, a Vue file, a script with no suffix."""
    for stem in (path, joined(path, "index")):
        for mark in (*_PLATFORMS, ".vue"):
            if found := _file(project, stem + mark):
                return found
    return path if project.published(SCRIPT + path) else None


def _merged(project: Project, folder: str, path: str) -> Iterator[str]:
    """The same place in the other folders that `rootDirs` lays over this one."""
    for config in manifests.configs(project, folder):
        for root in sorted(config.root_dirs, key=len, reverse=True):
            if root in manifests.upwards(path):
                inside = path.removeprefix(root).lstrip("/")
                yield from (joined(other, inside) for other in config.root_dirs)
                break


def _private(project: Project, folder: str, module: str) -> Module | Outside | None:
    """Follow a name that begins with `#` through the `imports` of its package."""
    home = manifests.package_around(project, folder) or ""
    listed = table(manifests.package(project, home).get("imports"))
    for target in matching(listed, module, manifests.conditions(project, folder)):
        if not target.startswith((".", "#")):
            return find(project, folder, target)
        if found := _first(project, _sources(project, home, target)):
            return Module(found)
    return nuxt.auto_imports(project, folder) if module == "#imports" else None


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
        return _in_package(project, path, "", path)
    return _file(project, joined(path, "index"))


def _first(project: Project, paths: Iterable[str]) -> str | None:
    found = (_file(project, path) or _folder(project, path) for path in paths)
    return next(filter(None, found), None)


def aliased(project: Project, folder: str, module: str) -> Iterator[str]:
    """The paths that settings and customs give a bare name, the likeliest first."""
    for config in manifests.configs(project, folder):
        start = config.paths_from if config.base_url is None else config.base_url
        for target in matching(config.paths, module):
            if target.startswith("${configDir}"):
                yield resolved(config.folder, target.replace("${configDir}", "."))
            else:
                yield resolved(start, target)
        if config.base_url is not None:
            yield resolved(config.base_url, module)
    for home, patterns in manifests.import_maps(project, folder):
        yield from (resolved(home, target) for target in matching(patterns, module))
    yield from (resolved("", path) for path in bundlers.aliased(project, folder, module))
    yield from nuxt.aliased(project, folder, module)
    alias, _, rest = module.partition("/")
    if inside := {"$lib": "src/lib", "@": "src"}.get(alias):  # SvelteKit's and Vue's.
        yield joined(joined(manifests.package_around(project, folder) or "", inside), rest)


def _unbuilt(project: Project, path: str) -> str | None:
    """The source of a build's output that is imported by its path."""
    home = manifests.package_around(project, path)
    inside = path[len(home) :].lstrip("/") if home is not None else ""
    if home is None:
        return None
    output = manifests.config(project, joined(home, "tsconfig.json")).out_dir
    if not (_BUILT.match(f"{inside}/") or (output and output in manifests.upwards(path))):
        return None
    return _source_of(project, home, [inside, f"{inside}/index"])


def _in_package(project: Project, home: str, inside: str, importing: str) -> str | None:
    manifest = manifests.package(project, home)
    targets = list(exported(manifest, inside, manifests.conditions(project, importing)))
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
    for name in ("tsconfig.json", "tsconfig.build.json"):
        config = manifests.config(project, joined(home, name))
        for output in filter(None, (config.out_dir, config.declaration_dir)):
            if stem.startswith(f"{output}/"):
                yield from (joined(at, stem[len(output) + 1 :]) for at in config.source_folders())
    inside = _ENDING.sub("", resolved("", target))
    yield joined(home, f"src/{inside}")
    while _BUILT.match(inside):
        inside = inside.partition("/")[2]
        yield from (joined(home, joined(source, inside)) for source in ("src", "", "lib", "source"))
