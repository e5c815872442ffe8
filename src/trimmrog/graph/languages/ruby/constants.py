"""Constants, which are found by their qualified name whichever file has loaded them.

A use of one is an `Imported` whose module spells the path as written and the modules around it.
Qualified names are joined by dots, like the keys of the classes' scopes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from trimmrog.graph.facts import TOP, Flag, Imported, Kind, Scope, Typed
from trimmrog.graph.facts.language import Module, Outside, Project, member_key
from trimmrog.graph.model import display_name

MARK = "\0"
"""Begins the module of a constant, as no file's name can."""
HOLDER = "<constants>"
"""Begins the key of the scope that holds what one file adds to one module's constants."""
UNDER = "<under>"
"""Begins the key of a class that stands for those which prepend a module."""
_OWNER = "::"
"""Ends the module of a constant that is only named on the way to another."""
MAX_ANCESTRY = 8
"""Levels of superclasses and mixins that a constant is looked for in."""


def use(nesting: Sequence[str], path: Sequence[str]) -> Imported:
    """The constant `A::B`, written inside these modules, the innermost last."""
    return Imported(f"{MARK}{' '.join(nesting)}|{'.'.join(path)}", path[-1])


def as_owner(constant: Imported) -> Imported:
    """The `A` of `A::B`. It leads nowhere if it is a namespace with no file of its own."""
    return Imported(constant.module + _OWNER, constant.name)


def inside(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name


def openings(project: Project, key: str) -> Sequence[tuple[str, str]]:
    """The scopes that make one class."""
    qualified = key.partition("#")[0].removeprefix(UNDER)
    if not key.startswith(UNDER):
        return [*_own_openings(project, qualified), *project.published(f"ruby-ahead {qualified}")]
    found: list[tuple[str, str]] = []
    for _, pair in project.published(f"ruby-prepends {qualified.rpartition('.')[2]}"):
        heir, _, module = pair.partition(" ")
        if _resolve(project, module, set()) == qualified:
            found += _own_openings(project, heir)
    return found


def _own_openings(project: Project, qualified: str) -> Sequence[tuple[str, str]]:
    return project.published(f"ruby-opening {qualified}")


def publishes(path: str, scopes: Mapping[str, Scope], is_test: bool) -> Iterator[tuple[str, str]]:
    for star in scopes[TOP].stars:  # `include` at the top level adds to every class's ancestors.
        if type(star) is Typed and type(star.type) is Imported:
            yield "ruby-base ", star.type.module
    for key, scope in scopes.items():
        if key.startswith(HOLDER):
            owner = key.removeprefix(HOLDER)
            for name in scope.names:
                yield member_key(f"ruby {owner} {path}", name), key
                yield f"ruby-constant {inside(owner, name)}", key
            while owner:  # An autoloader makes the module of `class Admin::User` from its folder.
                yield f"ruby-module {owner}", key
                owner = owner.rpartition(".")[0]
        elif scope.kind is Kind.CLASS:
            name, ahead = display_name(key), scope.flags & Flag.AHEAD
            if ahead and is_test and not scopes[name].flags & Flag.SYMBOL:
                continue  # A test's stand-in does not hide the real method.
            if scope.names or scope.bases or scope.stars:
                yield f"ruby-{'ahead' if ahead else 'opening'} {name}", key
            for base in scope.bases:
                if type(base) is Imported:  # These lead to a use, not to a scope's key.
                    yield f"ruby-base {name}", base.module
                    if ahead:
                        yield f"ruby-prepends {base.name}", f"{name} {base.module}"


def find(project: Project, module: str, is_test: Callable[[str], bool]) -> Module | Outside | None:
    """The space in which the last name of a constant's path is bound."""
    qualified = _resolve(project, module.removesuffix(_OWNER), set())
    if not qualified:
        return Outside()
    home, is_clear = project.remember(
        ("ruby", qualified), lambda: _home(project, qualified, is_test)
    )
    return home if is_clear or not module.endswith(_OWNER) else None


def is_named_for(path: str, qualified: str) -> bool:
    return re.sub(r"[-_]|.*/|\.\w+$", "", path).lower() == qualified.rpartition(".")[2].lower()


def _home(
    project: Project, qualified: str, is_test: Callable[[str], bool]
) -> tuple[Module | None, bool]:
    """Of the files that open a class, the one that stands for all, and whether it clearly does."""
    owner = qualified.rpartition(".")[0]

    def rank(path: str) -> tuple[bool, bool, int, str]:
        return is_test(path), not is_named_for(path, qualified), path.count("/"), path

    ranks = sorted(rank(path) for path, _ in project.published(f"ruby-constant {qualified}"))
    if not ranks:
        return None, False
    _, misnamed, _, path = ranks[0]
    return Module(space=f"ruby {owner} {path}"), len(ranks) == 1 or not misnamed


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
