"""Reading tsconfig.json, package.json and workspace lists. A broken one counts as empty."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from trimmrog.graph.facts.language import (
    Declared,
    Project,
    folder_of,
    folders_above,
    joined,
    nearest,
)
from trimmrog.graph.languages.tables import read_table, resolved, strings, table
from trimmrog.graph.languages.typescript.export_maps import exported

MAX_EXTENDS = 16
"""Configuration files that are followed from one through `extends`."""
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_PNPM_LIST = re.compile(r"^packages[ \t]*:(.*(?:\n(?:[ \t#-].*)?)*)", re.MULTILINE)
_PNPM_ITEM = re.compile(r"""(?:^[ \t]*-|[\[,])\s*["']?([^\s"'#,\]]+)""", re.MULTILINE)
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies")
_DENO = ("deno.json", "deno.jsonc")
_FILE_PATTERN = re.compile(r"\*.*[^*/]")
"""It leaves out some files, not a whole folder."""
_FOLDER_OPTIONS = {
    "baseUrl": "base_url",
    "declarationDir": "declaration_dir",
    "outDir": "out_dir",
    "rootDir": "root_dir",
}
_WORD_OPTIONS = {"customConditions": "conditions", "moduleResolution": "resolution"}


class Config(NamedTuple):
    """The settings that imports depend on. Folders are relative to the repository's root."""

    folder: str
    base_url: str | None = None
    paths: Mapping[str, Any] = {}
    paths_from: str = ""
    out_dir: str | None = None
    declaration_dir: str | None = None
    root_dir: str | None = None
    root_dirs: Sequence[str] = ()
    include: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    files: Sequence[str] | None = None
    conditions: Sequence[str] = ()
    resolution: Sequence[str] = ()

    def covers(self, folder: str) -> bool:
        """Do the files of a folder belong to it, at least in part?"""
        if any(_reaches(each, folder) for each in self.exclude if not _FILE_PATTERN.search(each)):
            return False
        include = [self.folder] if self.include is None and self.files is None else self.include
        named = map(folder_of, self.files or ())
        return folder in named or any(_reaches(pattern, folder) for pattern in include or ())

    def source_folders(self) -> list[str]:
        """Which folder its output may mirror. With no `rootDir`, that which holds all inputs."""
        if self.root_dir is not None:
            return [self.root_dir]
        starts = [*map(_start, self.include or ()), *map(folder_of, self.files or ())]
        return [*starts, joined(self.folder, "src"), self.folder]


def _start(pattern: str) -> str:
    """The folder that a pattern begins with."""
    return folder_of(pattern.partition("*")[0]) if "*" in pattern else pattern


def _reaches(pattern: str, folder: str) -> bool:
    if "*" in pattern and "**" not in pattern:
        return fnmatchcase(folder, folder_of(pattern))
    return _start(pattern) in upwards(folder)


def loads(text: str) -> object:
    """JSON that may have comments and trailing commas. Errors keep their line numbers."""
    text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return json.loads(_TRAILING_COMMA.sub(r"\1", text)) if text.strip() else {}


def read(project: Project, path: str) -> Mapping[str, Any]:
    return read_table(project, path, loads)


def package(project: Project, folder: str) -> Mapping[str, Any]:
    return read(project, joined(folder, "package.json")) or _deno(project, folder)


def entry_points(project: Project, folder: str) -> Iterator[Declared]:
    """The commands of a package."""
    manifest = joined(folder, "package.json")
    about = read(project, manifest)
    label = str(about.get("name", "bin")).rpartition("/")[2]
    for name, paths in (table(about, "bin") or {label: about.get("bin")}).items():
        for path in strings(paths):
            before = (project.text(manifest) or "").partition('"bin"')
            line = (before[0] + before[2].partition(json.dumps(path))[0]).count("\n") + 1
            yield Declared(manifest, line, name, f"./{path}")


def _deno(project: Project, folder: str) -> Mapping[str, Any]:
    return read(project, joined(folder, _DENO[0])) or read(project, joined(folder, _DENO[1]))


def package_around(project: Project, folder: str) -> str | None:
    homes = upwards(folder)
    return next((home for home in homes if project.exists(joined(home, "package.json"))), None)


def is_mobile(project: Project, folder: str) -> bool:
    """Is a folder's code built by React Native's bundler?"""

    def find() -> bool:
        manifest = package(project, package_around(project, folder) or "")
        needed = {name for section in _DEPENDENCIES for name in table(manifest.get(section))}
        return not needed.isdisjoint({"expo", "react-native"})

    return project.remember(("react native", folder), find)


def conditions(project: Project, folder: str) -> set[str]:
    """The platforms' conditions of `exports` that hold for a folder's code."""
    own = next(iter(configs(project, folder)), Config(folder))
    if is_mobile(project, folder):
        return {"react-native", *own.conditions}
    is_bundled = "bundler" in map(str.lower, own.resolution)
    return {*own.conditions} if is_bundled else {"node", *own.conditions}


def import_maps(project: Project, folder: str) -> list[tuple[str, dict[str, str]]]:
    """Deno's import maps above a folder, each after the folder that its paths start from."""

    def collect() -> list[tuple[str, dict[str, str]]]:
        found = []
        for home in upwards(folder):
            settings = _deno(project, home)
            for other in strings(settings.get("importMap")):
                path = resolved(home, other)
                home, settings = folder_of(path), read(project, path)
            patterns = {
                name + "*" * name.endswith("/"): target + "*" * name.endswith("/")
                for name, target in table(settings.get("imports")).items()
                if isinstance(target, str) and target.startswith(".")
            }
            found += [(home, patterns)] if patterns else []
        return found

    return project.remember(("import maps", folder), collect)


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
                    own = [config(project, each) for each in _with_references(project, path)]
                    found += [each for each in own if each.covers(folder)]
                    # It is only a guess that `include` was not meant to leave this folder out.
                    found += [
                        c for c in own if not c.covers(folder) and c.folder in upwards(folder)
                    ]
        return found

    return project.remember(("tsconfigs", folder), collect)


def _with_references(project: Project, path: str) -> Iterator[str]:
    yield path
    references = read(project, path).get("references")
    for reference in references if isinstance(references, list) else ():
        for target in strings(table(reference).get("path")):
            other = resolved(folder_of(path), target)
            if other.endswith(".json"):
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
        # An option that is null is as good as never set, whatever a base says.
        for key in options.keys() & _FOLDER_OPTIONS.keys():
            places = _places(options[key], folder, own_folder)
            settings.setdefault(_FOLDER_OPTIONS[key], places[0] if places else None)
        for key in options.keys() & _WORD_OPTIONS.keys():
            settings.setdefault(_WORD_OPTIONS[key], strings(options[key]))
        if "rootDirs" in options:
            settings.setdefault("root_dirs", _places(options["rootDirs"], folder, own_folder))
        for key in data.keys() & {"include", "exclude", "files"}:
            settings.setdefault(key, _places(data[key], folder, own_folder))
        if "paths" in options and "paths" not in settings:
            settings.update(paths=table(options["paths"]), paths_from=folder)
        bases = [_extended(project, folder, base) for base in strings(data.get("extends"))]
        pending += [base for base in bases if base]
    return Config(own_folder, **settings)


def _places(value: object, folder: str, own_folder: str) -> list[str]:
    return [
        resolved(
            own_folder if "${configDir}" in each else folder, each.replace("${configDir}", ".")
        )
        for each in strings(value)
    ]


def _extended(project: Project, folder: str, base: str) -> str | None:
    targets = [base]
    if not base.startswith("."):
        name, inside = split_package(base)
        home = local_package(project, folder, name)
        if home is None:
            return None
        folder, manifest = home, package(project, home)
        own = [] if inside else strings(manifest.get("tsconfig"))
        targets = [*exported(manifest, inside, ()), *own, inside]
    stems = [resolved(folder, target) for target in targets]
    choices = (path for s in stems for path in (s, f"{s}.json", joined(s, "tsconfig.json")))
    return next((path for path in choices if path.endswith(".json") and project.exists(path)), None)


def local_package(project: Project, folder: str, name: str) -> str | None:
    """The folder of the repository's own package that a name means, seen from a folder."""
    for above in upwards(folder):
        manifest = package(project, above)
        if manifest.get("name") == name:
            return above
        for section in _DEPENDENCIES:
            for version in strings(table(manifest.get(section)).get(name)):
                protocol, _, place = version.partition(":")
                if protocol in ("file", "link", "portal") or version.startswith("workspace:."):
                    home = resolved(above, place)
                    return home if project.has_folder(home) else None
                if protocol == "workspace" and "@" in place[1:]:  # Under another name.
                    name = place.rpartition("@")[0]
                if protocol == "workspace" and (homes := _homes(project, folder, name)):
                    return homes[0]
        for home in _homes(project, folder, name):
            if _is_workspace(project, above, home):
                return home
    return None


def _homes(project: Project, folder: str, name: str) -> list[str]:
    """The folders of the packages that bear a name, nearest first."""
    namesakes = project.remember("npm packages", lambda: _packages(project)).get(name, [])
    return [folder_of(path) for path in nearest(joined(folder, "_"), namesakes)]


def _packages(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in (p for name in ("package.json", *_DENO) for p in project.named(name)):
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
    members = _deno(project, root).get("workspace")
    globs += strings(table(members).get("members", members))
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
