"""What the shared engine asks of a language. Only what differs between languages is here."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import ClassVar, Protocol, TypeVar

from msgspec import Struct
from tree_sitter import Tree

from trimmrog.graph.facts import Facts, ImportStatement, Scope
from trimmrog.graph.facts.choices import (
    Extensions,
    Inheritance,
    Namesakes,
    Overloads,
    Scoping,
    Typing,
)
from trimmrog.graph.facts.node_types import NodeTypes

T = TypeVar("T")

PRELUDE = "<prelude>"
"""The path of the module that models a language's built-in types."""
_SUITES = "(?:e2e|integration|functional|acceptance|unit|smoke)"
SUITE_FOLDER = f"e2e|tests?[-_]{_SUITES}|{_SUITES}[-_]tests?"
_TEST_FOLDER = re.compile(rf"(?:^|/)(?:tests?|__tests__|testdata|{SUITE_FOLDER})/", re.IGNORECASE)


class Malformed(Exception):
    """A file that wraps code, as a notebook does, is too broken to get the code out."""


class Module(Struct, frozen=True):
    """Something that can be imported: a file, a space that several files publish into, or both."""

    path: str = ""
    space: str = ""
    export: str = ""
    """For `Language.submodule`: not the file is meant, but what it exports under this name."""


class Outside(Struct, frozen=True):
    """Something from outside the repository, with its package where that is known."""

    package: str = ""
    type_name: str = ""
    """What its type is called, where that tells `NOMINAL` overloads apart."""
    name: str = ""
    """Its qualified name, if known. An instance or a result goes by that of what made it."""
    given: object = None
    step: int = 0
    """With `given`, how it may hold instances of the project; see `resolve/outside.py`."""


class Declared(Struct, frozen=True):
    """An entry point, as a manifest names it."""

    manifest: str
    line: int
    label: str
    module: str
    """As an import in the manifest's place would spell it."""
    name: str = ""
    """The dotted name in that module, unless the module itself is run."""


class Leeway(Struct, frozen=True):
    """What a language lets pass, for telling what a change has broken. By default, nothing."""

    predeclared: frozenset[str] = frozenset()
    """Names that need no declaration or import, besides those of the prelude."""
    universal: frozenset[str] = frozenset()
    """The members that every object has."""
    generators: frozenset[str] = frozenset()
    """The last names of the annotations for which a compiler writes members."""
    catch_alls: tuple[str, ...] = ()
    """The members that let a class or a module answer to any name."""
    open_objects: bool = False
    """An object has whatever its real class has, or is given at run time."""
    extra_arguments: bool = False
    """A function drops the arguments that it has no parameter for."""
    elements_as_calls: bool = False
    """An element of markup calls its component with one object, which that need not take."""
    keywords_as_map: bool = False
    """To a function that takes no keywords, they are one last argument."""
    results_as_arguments: bool = False
    """The several results of a call can be all the arguments of another."""
    receiver_as_argument: bool = False
    """A method that is named through its type takes the receiver first."""
    harmless_decorators: frozenset[str] | None = None
    """The last names of those that leave a signature alone. None stands for all."""
    records: Mapping[str, bool] | None = None
    """The last names of the decorators and bases by which a class is made of its `fields`, each
    with whether it refuses unknown ones. None: every class that has any is."""


class Project(Protocol):
    """The repository, as a language sees it.

    Every answer is noted, so that a file is resolved again when an answer it used has changed.
    A language must therefore keep nothing between calls, except through `remember`.
    """

    def exists(self, path: str) -> bool:
        """Is this a source file of the graph, or a manifest?"""

    def has_folder(self, folder: str) -> bool:
        """Is there such a file anywhere below this folder?"""

    def files_in(self, folder: str) -> Sequence[str]:
        """The paths of such files directly in a folder ("" is the root), sorted."""

    def folders_in(self, folder: str) -> Sequence[str]:
        """The paths of the folders directly in a folder that have such files, sorted."""

    def named(self, name: str) -> Sequence[str]:
        """The paths of such files that bear this name, sorted."""

    def text(self, path: str) -> str | None:
        """A manifest's text, with no BOM and with newlines as `\\n`."""

    def published(self, key: str) -> Sequence[tuple[str, str]]:
        """The files and scopes that `Language.publishes` put under a key, sorted."""

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once from the answers above. It must not depend on itself."""


def member_key(space: str, name: str) -> str:
    """The key to publish under, for a scope's `name` to be a member of `Module(space=space)`."""
    return f"{space}:{name}"


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterable[str]:
    """The folders that hold a path, nearest first, down to "" for the root."""
    while path:
        path = folder_of(path)
        yield path


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def nearest(origin: str, paths: Iterable[str]) -> list[str]:
    """Order paths by how many folders they share with `origin`, then by depth and name."""
    above = [f"{folder}/" for folder in folders_above(origin)]
    return sorted(paths, key=lambda p: (-sum(map(p.startswith, above)), p.count("/"), p))


class Language:
    """One language's syntax, module rules and habits. The defaults suit most."""

    scoping: ClassVar[Scoping] = Scoping.LEXICAL
    typing: ClassVar[Typing] = Typing.DECLARED
    namesakes: ClassVar[Namesakes] = Namesakes.NONE
    inheritance: ClassVar[Inheritance] = Inheritance.DEPTH_FIRST
    overloads: ClassVar[Overloads] = Overloads.NONE
    extensions: ClassVar[Extensions] = Extensions.NONE
    leeway: ClassVar[Leeway] = Leeway()

    prelude: ClassVar[str]
    """The file beside the language's module that models its built-in types, in the language."""
    node_types: ClassVar[NodeTypes]
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For each implicit operation, the members that are read or called in turn to perform it.

    The resolver itself uses "index", "iterate", "call", "deref", whose result supplies missing
    members, "member", which stands for any member that is not declared, and "part 0" and so on,
    which take a value apart.
    What runs in place of an undeclared member is "read missing", "write missing" or "call missing".
    """
    optional_operations: ClassVar[frozenset[str]] = frozenset({"await"})
    """The operations whose result is the value itself, if that lacks their members."""
    adders: ClassVar[frozenset[str]] = frozenset()
    """The methods of the prelude's collections that put their last argument in."""
    invoker: ClassVar[str] = ""
    """The method that calls a function which is held as a value."""
    callbacks: ClassVar[Mapping[str, str]] = {}
    """By the qualified name of a library's method, globs of the overrides that it calls."""
    constructor: ClassVar[str] = ""
    """The member whose parameters a class is called with."""
    tuple_class: ClassVar[str] = ""
    """The prelude class that gives a tuple its members."""
    promise_class: ClassVar[str] = ""
    """The prelude class around the result of an asynchronous function."""
    rest_class: ClassVar[str] = ""
    """The prelude class of which one value can be passed as all of a `rest` parameter."""
    accessors: ClassVar[bool] = False
    """In its family, one language's property `x` is the other's `getX()` and `setX(…)`."""
    class_literals: ClassVar[frozenset[str]] = frozenset()
    """Prelude classes whose values stand for their type argument, as `Order.class` does."""
    primitives: ClassVar[frozenset[str]] = frozenset()
    """Prelude classes whose values are seldom passed as a type that the prelude lacks."""
    look_alikes: ClassVar[Mapping[str, str]] = {}
    """By a name that many libraries give to a generic type, the prelude class that it is like."""
    pointer_classes: ClassVar[tuple[str, str, str]] = ("", "", "")
    """The prelude classes of what any pointer may point to, of null, and of a truth value."""
    library_methods: ClassVar[frozenset[str]] = frozenset()
    """Common method names of libraries. Like those of the prelude, they are never guessed at."""
    test_files: ClassVar[re.Pattern[str] | None] = None
    """The paths that hold tests, besides the folders that do in any language."""

    def as_utf8(self, data: bytes) -> bytes:
        """Recode a file that declares another encoding."""
        return data

    def parse(self, data: bytes, suffix: str) -> Tree:
        raise NotImplementedError

    def extract(self, data: bytes, suffix: str) -> Facts:
        """Read one file, whose newlines are `\\n` and which has no BOM."""
        raise NotImplementedError

    def find_module(self, project: Project, importer: str, module: str) -> Module | Outside | None:
        """Follow an import. None means that it should be in the repository, but is not."""
        raise NotImplementedError

    def submodule(self, project: Project, module: Module, name: str) -> Module | None:
        """The module inside another, looked for when that has no member of this name."""
        return None

    def imported_files(
        self, project: Project, module: Module, statement: ImportStatement
    ) -> Sequence[str]:
        """The files that an import makes its file depend on."""
        return [module.path] if module.path else []

    def outside_package(self, module: str) -> str:
        """The package to name for an import that the prelude stands in for."""
        return module

    def outside_owner(self, module: str) -> str:
        """What stands before the name that is taken from a library's module, parted by dots."""
        return module

    def reopened(self, path: str, key: str) -> str:
        """The qualified name of the library's class that a class may only add to."""
        return ""

    def is_standard(self, package: str) -> bool:
        """Is this outside package known to come with the language?"""
        return False

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        """The modules whose members a file sees without importing them."""
        return ()

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        """The keys under which other files can find this one, each with a scope's key."""
        return ()

    def entry_points(self, project: Project, folder: str) -> Iterable[Declared]:
        """Those that the manifests directly in a folder name."""
        return ()

    def openings(self, project: Project, key: str, cls: Scope) -> Sequence[tuple[str, str]]:
        """The files and class scopes that make one class with the scope of this key."""
        return ()

    def named_like(self, project: Project, variable: str) -> Sequence[tuple[str, str]]:
        """The files and scopes of the classes and objects that a variable's name hints at."""
        return ()

    def extension_space(self, path: str) -> str:
        """A type and its extensions are in files that give the same answer here."""
        return ""

    def choose_files(self, project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
        """Of several files that publish one name or extend one type, those that `viewer` means."""
        return paths

    def members(self, project: Project, space: str, name: str) -> Sequence[tuple[str, str]]:
        """The files and scopes that put a name in a space."""
        return project.published(member_key(space, name))

    def choose_scopes(
        self, project: Project, viewer: str, published: Sequence[tuple[str, str]]
    ) -> Sequence[tuple[str, str]]:
        """Of the files and scopes that put one name in a space, those that `viewer` can see."""
        return published

    def star_offers(self, module: Scope, name: str) -> bool:
        """Does a star import of this module bring in the name?"""
        return True

    def sees_private(self, project: Project, viewer: str, path: str) -> bool:
        """Does one file's star import of another bring in its private names too?"""
        return False

    def bound_as(self, member: str) -> str:
        """The name that a member is bound under, where it can be written in several ways."""
        return member

    def is_lenient(self, path: str, text: str) -> bool:
        """May this file call a function with any arguments, and read any member?"""
        return False

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FOLDER.search(path) or (self.test_files and self.test_files.search(path)))
