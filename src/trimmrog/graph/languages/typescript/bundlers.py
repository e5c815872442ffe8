"""The aliases in the settings of bundlers and frameworks. These are programs, and are never run."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from trimmrog.graph.facts.language import Project, folder_of, nearest
from trimmrog.graph.languages.syntax import parts, text_of
from trimmrog.graph.languages.tables import resolved
from trimmrog.graph.languages.typescript.export_maps import matching
from trimmrog.graph.languages.typescript.manifests import upwards
from trimmrog.graph.languages.typescript.reader import parser
from trimmrog.graph.languages.typescript.spelled_paths import HERE, declared, path_of

_SETTINGS = re.compile(
    r"(?:(?:astro|babel|craco|electron\.vite|jest|next|nuxt|quasar|rollup|rsbuild|rspack|svelte"
    r"|vite|vitest|vue)\.config|webpack|\.babelrc)(?:\.[\w-]+)*\.[cm]?[jt]s"
)
_SETTINGS_FOLDER = re.compile(r"(?:^|/)(?:build|configs?|webpack)$")
_FOR_TESTS = re.compile(r"(?:^|/)(?:jest|vitest)[^/]*$")
_PLAIN_REGEX = re.compile(r"\^((?:[\w@~#/-]|\\\W)+)(\(\.[*+]\))?(\$)?")

Alias = tuple[str, str]
"""A name and its path, as in the `paths` of a tsconfig."""


def key_of(path: str) -> str | None:
    """What a file of settings is published under, so that no folder need be searched for one."""
    is_settings = _SETTINGS.fullmatch(path, path.rfind("/") + 1)
    return _key(_home(path)) if is_settings else None


def settings_in(project: Project, folder: str) -> list[str]:
    return [path for path, _ in project.published(_key(folder))]


def aliased(project: Project, folder: str, module: str) -> Iterator[str]:
    """The paths that a bare import may mean in a folder, the likeliest first."""
    for patterns in project.remember(("aliases", folder), lambda: _in_force(project, folder)):
        yield from nearest(f"{folder}/_", matching(patterns, module))


def setting(project: Project, path: str, name: str, inside: str = "") -> list[str]:
    """The path or paths that a setting spells, at the top or `inside` another."""
    named = (v for key, v in _settings(project, path) if key == name and _key_around(v) == inside)
    nodes = (
        each for value in named for each in (parts(value) if value.type == "array" else [value])
    )
    return [*filter(None, map(path_of, nodes))]


def place(path: str, spelled: str) -> str:
    """Where a path leads that a file of settings spells."""
    if spelled.startswith(HERE):
        return resolved(folder_of(path), spelled.replace(HERE, "."))
    return resolved(_home(path), "./" + spelled.removeprefix("<rootDir>"))


def _key(folder: str) -> str:
    return f"javascript settings {folder}"


def _home(path: str) -> str:
    """The folder that a tool is run in."""
    folder = folder_of(path)
    return _SETTINGS_FOLDER.sub("", folder) if "/webpack." in path else folder


def _in_force(project: Project, folder: str) -> list[dict[str, list[str]]]:
    return [found for above in upwards(folder) if (found := _patterns(project, above))]


def _patterns(project: Project, folder: str) -> dict[str, list[str]]:
    def collect() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in settings_in(project, folder):
            for name, target in _aliases(project, path):
                found.setdefault(name, []).append(target)
        return found

    return project.remember(("aliases of", folder), collect)


def _aliases(project: Project, path: str) -> Iterator[Alias]:
    for key, value in _settings(project, path):
        for name, node in _entries(key, value):
            spelled = path_of(node)
            # A bare word is a package, except in SvelteKit's settings and in a list of folders.
            if not spelled or (spelled[0] not in "./<" and "svelte." not in path and name != "*"):
                continue
            is_for_tests = _FOR_TESTS.search(path) or _key_around(value) == "test"
            for pattern, target in _as_patterns(name, spelled):
                found = place(path, target)
                # A test's stand-in for one module is not what the product imports.
                if not is_for_tests or project.has_folder(found.removesuffix("*").rstrip("/")):
                    yield pattern, found


def _settings(project: Project, path: str) -> list[tuple[str, Node]]:
    """Each name that is given a value, and each call of `set`, with the name "set"."""

    def collect() -> list[tuple[str, Node]]:
        found = []
        pending = [parser("typescript").parse((project.text(path) or "").encode()).root_node]
        while pending:
            pending += reversed(inner := parts(node := pending.pop()))
            if node.type in ("pair", "assignment_expression") and inner:
                found.append((_name(inner[0]), inner[-1]))
                if re.search(r"\balias$", text_of(inner[0].child_by_field_name("object"))):
                    found.append(("set", node))
            elif node.type == "shorthand_property_identifier":
                found.append((text_of(node), node))
            elif node.type == "call_expression" and len(inner) == 2:
                callee = text_of(inner[0])
                if callee.endswith(".set") and re.search(r"\balias\s*\.set", callee):
                    found.append(("set", inner[1]))
        return found

    return project.remember(("javascript settings", path), collect)


def _name(node: Node) -> str:
    """The last name in `a`, `"a"`, `x.a` or `x["a"]`. A regular expression is left as it is."""
    if node.type in ("member_expression", "subscript_expression", "regex"):
        node = node.child_by_field_name("pattern") or parts(node)[-1]
    text = text_of(node)
    return text[1:-1].replace("\\\\", "\\") if node.type == "string" else text


def _key_around(value: Node) -> str:
    """`test`, for the value of `test: { alias: … }`."""
    pair = value.parent and value.parent.parent and value.parent.parent.parent
    return _name(parts(pair)[0]) if pair and pair.type == "pair" else ""


def _entries(key: str, value: Node) -> Iterator[tuple[str, Node]]:
    if key == "set" and len(both := parts(value)) == 2:
        yield _name(both[0]), both[1]
    elif key == "modules" and _key_around(value) == "resolve":
        yield from (("*", folder) for folder in parts(value))
    elif key in ("alias", "moduleNameMapper", "resolveAlias"):
        listed = declared(value) if value.type.endswith("identifier") else value
        for entry in parts(listed):
            if entry.type == "pair":
                yield _name(parts(entry)[0]), parts(entry)[-1]
            elif entry.type == "shorthand_property_identifier":
                yield text_of(entry), entry
            fields = {_name(parts(p)[0]): parts(p)[-1] for p in parts(entry) if p.type == "pair"}
            if fields.keys() >= {"find", "replacement"}:
                yield _name(fields["find"]), fields["replacement"]


def _as_patterns(name: str, target: str) -> list[Alias]:
    if regex := _PLAIN_REGEX.fullmatch(name):
        name = regex[1].replace("\\", "")
        if regex[2]:
            return [(f"{name}*", target.replace("$1", "*"))]
        return [(name, target)] if regex[3] else [(f"{name}*", f"{target}/*")]
    if name.endswith("*"):
        return [(name, target if "*" in target else f"{target}/*")]
    if name.endswith("$"):  # For webpack, this name and nothing below it.
        return [(name[:-1], target)]
    return [(name, target), (f"{name.rstrip('/')}/*", f"{target}/*")]
