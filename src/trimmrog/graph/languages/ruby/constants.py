"""Constants, which are found by their qualified name whichever file has loaded them.

A use of one is an `Imported` whose module spells the path as written and the modules around it.
Qualified names are joined by dots, like the keys of the classes' scopes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from trimmrog.graph.facts import TOP, Imported, Kind, Scope, Typed
from trimmrog.graph.facts.language import Module, Outside, Project, member_key
from trimmrog.graph.model import display_name

MARK = "\0"
"""Begins the module of a constant, as no file's name can."""
HOLDER = "<constants>"
"""Begins the key of the scope that holds what one file adds to one module's constants."""
PLACE = "^"
"""Begins the name that leads to a constant's class, or for a value, to the class around it."""
MAX_ANCESTRY = 8
"""Levels of superclasses and mixins that a constant is looked for in."""


def use(nesting: Sequence[str], path: Sequence[str]) -> Imported:
    """The constant `A::B`, written inside these modules, the innermost last."""
    return Imported(f"{MARK}{' '.join(nesting)}|{'.'.join(path)}", path[-1])


def inside(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name


def openings_key(qualified: str) -> str:
    return f"ruby-opening {qualified}"


def publishes(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    for star in scopes[TOP].stars:  # `include` at the top level adds to every class's ancestors.
        if type(star) is Typed and type(star.type) is Imported:
            yield "ruby-base ", star.type.module
    for key, scope in scopes.items():
        if key.startswith(HOLDER):
            owner = key.removeprefix(HOLDER)
            for name in scope.names:
                yield member_key(f"ruby {owner} {path}", name), key
                if not name.startswith(PLACE):
                    yield f"ruby-constant {inside(owner, name)}", key
            while owner:  # An autoloader makes the module of `class Admin::User` from its folder.
                yield f"ruby-module {owner}", key
                owner = owner.rpartition(".")[0]
        elif scope.kind is Kind.CLASS:
            if scope.names or scope.bases or scope.stars:
                yield openings_key(display_name(key)), key
            for base in scope.bases:
                if type(base) is Imported:  # Only `_member` reads these: a use, not a scope's key.
                    yield f"ruby-base {display_name(key)}", base.module


def find(project: Project, module: str, is_test: Callable[[str], bool]) -> Module | Outside | None:
    """The space in which the last name of a constant's path is bound."""
    qualified = _resolve(project, module, set())
    if not qualified:
        return Outside()
    return project.remember(("ruby", qualified), lambda: _home(project, qualified, is_test))


def _home(project: Project, qualified: str, is_test: Callable[[str], bool]) -> Module | None:
    """Of the files that open a class, the one that is named after it stands for all."""
    owner, _, name = qualified.rpartition(".")

    def rank(path: str) -> tuple[bool, bool, int, str]:
        stem = re.sub(r"[-_]|.*/|\.\w+$", "", path)
        return is_test(path), stem.lower() != name.lower(), path.count("/"), path

    paths = [path for path, _ in project.published(f"ruby-constant {qualified}")]
    return Module(space=f"ruby {owner} {min(paths, key=rank)}") if paths else None


def _resolve(project: Project, module: str, seen: set[str], depth: int = 0) -> str:
    """Ruby's order: the modules around the use, the innermost one's ancestors, the top level."""
    around, _, path = module.removeprefix(MARK).partition("|")
    nesting = around.split()
    first, *rest = path.split(".")
    lexical = (inside(owner, first) for owner in reversed(nesting))
    found = next((name for name in lexical if _exists(project, name)), "")
    if not found and nesting and not depth:
        found = _member(project, nesting[-1], first, seen, depth)
    found = found or _member(project, "", first, seen, depth)
    for name in rest:
        found = found and _member(project, found, name, seen, depth)
    return found


def _exists(project: Project, qualified: str) -> bool:
    return bool(
        project.published(f"ruby-constant {qualified}")
        or project.published(f"ruby-module {qualified}")
    )


def _member(project: Project, owner: str, name: str, seen: set[str], depth: int) -> str:
    qualified = inside(owner, name)
    if _exists(project, qualified):
        return qualified
    if depth < MAX_ANCESTRY and qualified not in seen:
        seen.add(qualified)
        for _, base in project.published(f"ruby-base {owner}"):
            above = _resolve(project, base, seen, depth + 1)
            if above and (found := _member(project, above, name, seen, depth + 1)):
                return found
    return ""
