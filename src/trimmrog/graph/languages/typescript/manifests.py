"""Reading tsconfig.json, package.json and workspace lists. A broken one counts as empty."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from trimmrog.graph.facts.language import Project, folder_of, folders_above, joined, nearest
from trimmrog.graph.languages.tables import read_table, resolved, strings, table

MAX_EXTENDS = 16
"""Configuration files that are followed from one through `extends`."""
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_PNPM_LIST = re.compile(r"^packages[ \t]*:(.*(?:\n(?:[ \t#-].*)?)*)", re.MULTILINE)
_PNPM_ITEM = re.compile(r"""(?:^[ \t]*-|[\[,])\s*["']?([^\s"'#,\]]+)""", re.MULTILINE)
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies")


class Config(NamedTuple):
    """The settings that imports depend on. Folders are relative to the repository's root."""

    folder: str
    base_url: str | None = None
    paths: Mapping[str, Any] = {}
    paths_from: str = ""
    out_dir: str | None = None
    root_dir: str | None = None


def loads(text: str) -> object:
    """JSON that may have comments and trailing commas. Errors keep their line numbers."""
    text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return json.loads(_TRAILING_COMMA.sub(r"\1", text)) if text.strip() else {}


def read(project: Project, path: str) -> Mapping[str, Any]:
    return read_table(project, path, loads)


def package(project: Project, folder: str) -> Mapping[str, Any]:
    return read(project, joined(folder, "package.json"))


def upwards(folder: str) -> list[str]:
    return [folder, *folders_above(folder)]


def split_package(module: str) -> tuple[str, str]:
    """A bare specifier's package, and the path inside that."""
    steps = module.split("/")
    length = 2 if module.startswith("@") else 1
    return "/".join(steps[:length]), "/".join(steps[length:])


def configs(project: Project, folder: str) -> list[Config]:
    """The configurations that may govern a folder, nearest first."""

    def collect() -> list[Config]:
        found = []
        for above in upwards(folder):
            for path in (joined(above, "tsconfig.json"), joined(above, "jsconfig.json")):
                if project.exists(path):
                    found += [
                        config(project, each) for each in _with_references(project, path, folder)
                    ]
        return found

    return project.remember(("tsconfigs", folder), collect)


def _with_references(project: Project, path: str, folder: str) -> Iterator[str]:
    yield path
    references = read(project, path).get("references")
    for reference in references if isinstance(references, list) else ():
        for target in strings(table(reference).get("path")):
            other = resolved(folder_of(path), target)
            if other.endswith(".json") and folder_of(other) in upwards(folder):
                yield other


def config(project: Project, path: str) -> Config:
    return project.remember(("tsconfig", path), lambda: _config(project, path))


def _config(project: Project, path: str) -> Config:
    settings: dict[str, Any] = {}
    pending, own_folder = [path], folder_of(path)
    for _ in range(MAX_EXTENDS):  # A file outweighs what it extends, and a later base an earlier.
        if not pending:
            break
        current = pending.pop()
        data, folder = read(project, current), folder_of(current)
        options = table(data.get("compilerOptions"))
        for key, field in (("baseUrl", "base_url"), ("outDir", "out_dir"), ("rootDir", "root_dir")):
            for value in strings(options.get(key)):
                start = own_folder if value.startswith("${configDir}") else folder
                settings.setdefault(field, resolved(start, value.replace("${configDir}", ".")))
        if "paths" in options and "paths" not in settings:
            settings.update(paths=table(options["paths"]), paths_from=folder)
        bases = [_extended(project, folder, base) for base in strings(data.get("extends"))]
        pending += [base for base in bases if base]
    return Config(own_folder, **settings)


def _extended(project: Project, folder: str, base: str) -> str | None:
    if not base.startswith("."):
        name, base = split_package(base)
        home = local_package(project, folder, name)
        if home is None:
            return None
        folder = home
    stem = resolved(folder, base)
    choices = (stem, f"{stem}.json", joined(stem, "tsconfig.json"))
    return next((path for path in choices if project.exists(path)), None)


def local_package(project: Project, folder: str, name: str) -> str | None:
    """The folder of the repository's own package that a name means, seen from a folder."""
    namesakes = project.remember("npm packages", lambda: _packages(project)).get(name, [])
    namesakes = [folder_of(path) for path in nearest(joined(folder, "_"), namesakes)]
    for above in upwards(folder):
        manifest = package(project, above)
        if manifest.get("name") == name:
            return above
        for section in _DEPENDENCIES:
            for version in strings(table(manifest.get(section)).get(name)):
                protocol, _, place = version.partition(":")
                if protocol in ("file", "link", "portal"):
                    home = resolved(above, place)
                    return home if project.has_folder(home) else None
                if protocol == "workspace" and namesakes:
                    return namesakes[0]
        for home in namesakes:
            if _is_workspace(project, above, home):
                return home
    return None


def _packages(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in project.named("package.json"):
        for name in strings(read(project, path).get("name")):
            found.setdefault(name, []).append(path)
    return found


def _is_workspace(project: Project, root: str, home: str) -> bool:
    spec = project.remember(("npm workspaces", root), lambda: _workspaces(project, root))
    inside = posixpath.relpath(home or ".", root or ".")
    return not inside.startswith("..") and spec.match_file(resolved(inside, "package.json"))


def _workspaces(project: Project, root: str) -> GitIgnoreSpec:
    listed = package(project, root).get("workspaces")
    globs = strings(table(listed).get("packages", listed))
    globs += strings(read(project, joined(root, "lerna.json")).get("packages"))
    if pnpm := _PNPM_LIST.search(project.text(joined(root, "pnpm-workspace.yaml")) or ""):
        globs += _PNPM_ITEM.findall(pnpm[1])
    lines = [
        f"{'!' if glob.startswith('!') else ''}/{resolved(glob.lstrip('!'), 'package.json')}"
        for glob in globs
    ]
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):
        return GitIgnoreSpec.from_lines([])
