"""The include paths that `CMakeLists.txt` files set. They choose among headers of one name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from trimmrog.graph.facts.language import Project, folder_of, folders_above
from trimmrog.graph.languages.tables import resolved

MAX_WORDS = 5000
"""Arguments of one command that are kept, as each `set` can double a list."""
_TOKEN = re.compile(r'#\[\[.*?\]\]|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|[^\s()"#]+', re.DOTALL)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_IN_BUILD = re.compile(r"\$<BUILD_INTERFACE:(.*)>")
_SOURCES = ("add_executable", "add_library", "target_sources")


@dataclass
class _Target:
    folder: str = ""
    sources: set[str] = field(default_factory=set)
    paths: list[str] = field(default_factory=list)
    offered: list[str] = field(default_factory=list)
    """The paths that it passes on to the targets that link to it."""
    links: list[str] = field(default_factory=list)


@dataclass
class _Build:
    targets: dict[str, _Target] = field(default_factory=lambda: defaultdict(_Target))
    paths: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Those of all targets in and below a folder."""


def include_paths(project: Project, path: str) -> list[str]:
    """The folders searched for a file's includes: by its targets, or else by the nearest ones."""
    build = project.remember("cmake", lambda: _read(project))
    targets, above = list(build.targets.values()), list(folders_above(path))
    own = [target for target in targets if path in target.sources]
    for folder in above:
        own = own or [target for target in targets if target.sources and target.folder == folder]
    found = [each for folder in reversed(above) for each in build.paths.get(folder, ())]
    found += [each for target in own for each in target.paths]
    linked = list(dict.fromkeys(name for target in own for name in target.links))
    for name in linked:
        if other := build.targets.get(name):
            found += other.offered
            linked += [further for further in other.links if further not in linked]
    return found


def _read(project: Project) -> _Build:
    build = _Build()
    scopes: dict[str, dict[str, list[str]]] = {}
    for path in sorted(project.named("CMakeLists.txt"), key=lambda each: each.count("/")):
        folder = folder_of(path)
        here = [f"/{folder}"]
        outer = next((scopes[each] for each in folders_above(folder) if each in scopes), None)
        variables = scopes[folder] = {
            **(outer or {"CMAKE_SOURCE_DIR": here}),
            "CMAKE_CURRENT_SOURCE_DIR": here,
            "CMAKE_CURRENT_LIST_DIR": here,
        }
        for command, written in _commands(project.text(path) or ""):
            words = [each for word in written for each in _expanded(word, variables)][:MAX_WORDS]
            if command == "project" and words:
                variables |= {"PROJECT_SOURCE_DIR": here, f"{words[0]}_SOURCE_DIR": here}
                variables["PROJECT_NAME"] = words[:1]
            elif command == "set" and words:
                variables[words[0]] = words[1:]
            elif command == "include_directories":
                build.paths[folder] += [_place(folder, word) for word in words]
            elif words:
                _describe(build, folder, command, words[0], words[1:])
    return build


def _describe(build: _Build, folder: str, command: str, name: str, words: list[str]) -> None:
    if command in _SOURCES and "ALIAS" not in words:
        build.targets[name].folder = folder
        build.targets[name].sources.update(_place(folder, word) for word in words)
    elif command in (*_SOURCES, "target_link_libraries"):
        build.targets[name].links += words
    elif command == "target_include_directories":
        target, reach = build.targets[name], ""
        for word in words:
            if word in ("PRIVATE", "PUBLIC", "INTERFACE"):
                reach = word
            elif reach:
                target.paths += [_place(folder, word)] * (reach != "INTERFACE")
                target.offered += [_place(folder, word)] * (reach != "PRIVATE")


def _commands(text: str) -> Iterator[tuple[str, list[str]]]:
    name, depth = "", 0
    words: list[str] = []
    for token in _TOKEN.findall(text):
        if token in "()":
            depth = max(depth + (1 if token == "(" else -1), 0)
            if not depth:
                yield name.lower(), words
                words = []
        elif not token.startswith("#"):
            if depth:
                words += token.strip('"').split(";")
            else:
                name = token


def _expanded(word: str, variables: dict[str, list[str]]) -> list[str]:
    word = _IN_BUILD.sub(r"\1", word)
    if whole := _VARIABLE.fullmatch(word):
        return variables.get(whole[1], [word])
    return [
        _VARIABLE.sub(lambda name: "".join(variables.get(name[1], name[0])[:1]), word)[:MAX_WORDS]
    ]


def _place(folder: str, word: str) -> str:
    """A path in the repository. Variables stand for folders as if that were the disk's root."""
    return resolved("", word.lstrip("/")) if word.startswith("/") else resolved(folder, word)
