"""Which package each file of a folder belongs to, and which of them see each other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from trimmrog.graph.facts import TOP, Binds, Scope
from trimmrog.graph.facts.language import Module, Project, folder_of, member_key
from trimmrog.graph.languages.go import constraints

_CLAUSE = "<package>"
_TESTS = "/<tests>"


class Clause(NamedTuple):
    """What the top of a file says."""

    package: str = ""
    constraint: str = ""

    @property
    def scope_key(self) -> str:
        """The key of an empty scope that stands for it, so that it can be published."""
        return f"{_CLAUSE}{self.package} {self.constraint}"


def _clause(scope_key: str) -> Clause:
    package, _, constraint = scope_key.removeprefix(_CLAUSE).partition(" ")
    return Clause(package, constraint)


def is_test_file(path: str) -> bool:
    return path.endswith("_test.go")


def _space(folder: str, package: str) -> str:
    return f"go/{folder}/{package}"


def _folder_key(folder: str) -> str:
    return f"go {folder}"


def name_of(module: Module) -> str:
    return module.space.rpartition("/")[2]


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    clause = next((key for key in scopes if key.startswith(_CLAUSE)), None)
    if clause is None:
        return
    folder = folder_of(path)
    yield _folder_key(folder), clause
    space = _space(folder, _clause(clause).package)
    for name, bindings in scopes[TOP].names.items():
        if bindings[0].kind != Binds.IMPORT:
            # What a test file exports is there for the folder's external tests to import.
            hidden = is_test_file(path) and not name[0].isupper()
            yield member_key(space + _TESTS if hidden else space, name), TOP


def _clauses(project: Project, folder: str) -> Mapping[str, Clause]:
    """The clause of each file in a folder, with the constraint that its name implies."""

    def read() -> dict[str, Clause]:
        written = {path: _clause(key) for path, key in project.published(_folder_key(folder))}
        return {
            path: Clause(package, constraints.with_file_name(constraint, path))
            for path, (package, constraint) in written.items()
        }

    return project.remember(("go clauses", folder), read)


def _clause_of(project: Project, path: str) -> Clause:
    return _clauses(project, folder_of(path)).get(path, Clause())


def in_folder(project: Project, folder: str) -> Module | None:
    """The package that importing a folder gives. Scripts and tests may lie beside its files."""
    usual = constraints.build_for("")

    def rank(file: tuple[str, Clause]) -> tuple[bool, ...]:
        path, (package, constraint) = file
        unbuilt = not constraints.holds(constraint, usual)
        return package.endswith("_test"), package == "main", is_test_file(path), unbuilt

    def choose() -> Module | None:
        best = min(_clauses(project, folder).items(), key=rank, default=None)
        return Module(space=_space(folder, best[1].package)) if best else None

    return project.remember(("go package", folder), choose)


def files_of(project: Project, module: Module) -> list[str]:
    folder, _, package = module.space.removeprefix("go/").rpartition("/")
    clauses = _clauses(project, folder)
    return [path for path in clauses if clauses[path].package == package and not is_test_file(path)]


def seen_from(project: Project, path: str) -> list[Module]:
    """The spaces of a file's own package."""
    space = _space(folder_of(path), _clause_of(project, path).package)
    return [Module(space=s) for s in ([space, space + _TESTS] if is_test_file(path) else [space])]


def built_with(project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
    """The files that are compiled along with the viewer; if none is, all of them."""
    if not is_test_file(viewer):
        paths = [path for path in paths if not is_test_file(path)] or paths
    build = constraints.build_for(_clause_of(project, viewer).constraint)
    built = [p for p in paths if constraints.holds(_clause_of(project, p).constraint, build)]
    return built or paths
